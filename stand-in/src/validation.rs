//! What a real provider refuses in a configuration, as far as its schema and its profile tell.

use ipnet::IpNet;
use regex::Regex;
use serde_json::Value as Json;

use crate::Result;
use crate::profile::{Allowed, Rules};
use crate::shape::{Field, Role, Shape, path_to};
use crate::value::Value;

pub struct Refusal {
    /// The field at the top that it is about, whose line the engine then shows.
    pub field: String,
    pub summary: String,
    pub detail: String,
}

struct Validator<'a> {
    rules: &'a Rules,
    refusals: Vec<Refusal>,
}

pub fn refusals(shape: &Shape, rules: &Rules, config: &Value) -> Result<Vec<Refusal>> {
    let mut validator = Validator {
        rules,
        refusals: Vec::new(),
    };
    validator.visit(shape, "", config)?;
    let groups = rules.exactly_one_of.iter().map(|it| (it, 1));
    for (group, fewest) in groups.chain(rules.at_most_one_of.iter().map(|it| (it, 0))) {
        validator.count(shape, config, group, fewest);
    }
    Ok(validator.refusals)
}

impl Validator<'_> {
    fn refuse(&mut self, path: &str, summary: impl Into<String>, detail: String) {
        let field = path.split('.').next().unwrap_or_default().to_owned();
        self.refusals.push(Refusal {
            field,
            summary: summary.into(),
            detail,
        });
    }

    fn visit(&mut self, shape: &Shape, path: &str, value: &Value) -> Result<()> {
        match (shape, value) {
            (Shape::Object(fields), Value::Map(_)) => {
                for (name, field) in fields {
                    let path = path_to(path, name);
                    self.check_role(field, &path, value.get(name));
                    self.visit(&field.shape, &path, value.get(name))?;
                }
            }
            (Shape::List(item) | Shape::Set(item), Value::List(items)) => {
                items.iter().try_for_each(|it| self.visit(item, path, it))?;
            }
            (Shape::Map(item), Value::Map(entries)) => {
                entries
                    .values()
                    .try_for_each(|it| self.visit(item, path, it))?;
            }
            (_, Value::Plain(_)) if let Some(allowed) = self.rules.allows.get(path) => {
                // The value is not quoted, since it may be a secret. The engine shows its line.
                if let Some(wanted) = allowed.unmet_by(&value.to_json())? {
                    self.refuse(
                        path,
                        format!("Invalid value for {path}"),
                        format!("It must {wanted}."),
                    );
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn check_role(&mut self, field: &Field, path: &str, value: &Value) {
        match (field.role, value) {
            (Role::Required, Value::Null) => {
                let detail = format!("The argument \"{path}\" is required, and must not be null.");
                self.refuse(path, "Missing required argument", detail);
            }
            (Role::Computed, given) if *given != Value::Null => {
                let detail = format!("Only the provider can give \"{path}\" a value.");
                self.refuse(path, "Value for unconfigurable attribute", detail);
            }
            (Role::Block(fewest, _), Value::List(blocks)) if blocks.len() < fewest => {
                let detail = format!("There must be at least {fewest}.");
                self.refuse(path, format!("Insufficient {path} blocks"), detail);
            }
            // Two that are not known yet may turn out to be one element of a set.
            (Role::Block(_, most), Value::List(blocks))
                if blocks.len() > most && value.is_wholly_known() =>
            {
                let detail = format!("There may be at most {most}.");
                self.refuse(path, format!("Too many {path} blocks"), detail);
            }
            _ => {}
        }
    }

    /// Of a group of fields at the top, at most one and at least `fewest` must be set.
    fn count(&mut self, shape: &Shape, config: &Value, group: &[String], fewest: usize) {
        let is_set = |name: &&String| {
            shape
                .field(name)
                .is_some_and(|it| it.is_set(config.get(name)))
        };
        let set = Vec::from_iter(group.iter().filter(is_set));
        // What is unknown may turn out to be null.
        let known = set
            .iter()
            .filter(|name| *config.get(name) != Value::Unknown);
        if set.len() < fewest || known.count() > 1 {
            let how_many = if fewest == 0 { "At most" } else { "Exactly" };
            let detail = format!("{how_many} one of {} must be given.", group.join(", "));
            self.refuse(
                set.first().map_or("", |it| it),
                "Invalid combination of arguments",
                detail,
            );
        }
    }
}

impl Allowed {
    /// What the value must do, if it does not.
    fn unmet_by(&self, value: &Json) -> Result<Option<String>> {
        let text = value.as_str().map_or(value.to_string(), str::to_owned);
        let (is_met, wanted) = match self {
            Self::OneOf(choices) => {
                let names = Vec::from_iter(choices.iter().map(Json::to_string));
                (
                    choices.contains(value),
                    format!("be one of {}", names.join(", ")),
                )
            }
            Self::Pattern(pattern) => {
                let is_met = Regex::new(&format!("^(?:{pattern})$"))?.is_match(&text);
                (is_met, format!("match the pattern {pattern}"))
            }
            Self::Between(least, most) => {
                let is_met = text.parse().is_ok_and(|it| (*least..=*most).contains(&it));
                (is_met, format!("be from {least} to {most}"))
            }
            Self::Network(shortest, longest) => {
                let fits = |it: IpNet| {
                    it == it.trunc() && (*shortest..=*longest).contains(&it.prefix_len())
                };
                // Code that serves IPv4 and IPv6 alike gives an empty text for the one that it lacks.
                let is_met = text.is_empty() || text.parse().is_ok_and(fits);
                (
                    is_met,
                    format!(
                        "be a network's first address, with a prefix from /{shortest} to /{longest}"
                    ),
                )
            }
        };
        Ok((!is_met).then_some(wanted))
    }
}
