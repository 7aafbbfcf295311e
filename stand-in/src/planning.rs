//! What an object is to become: its configuration, the profile's defaults, and what it has already.
//!
//! The engine's own proposal is not used. It cannot know the defaults, so it would take each element of
//! a set that has one for a new element.

use serde_json::Value as Json;

use crate::Result;
use crate::profile::Rules;
use crate::shape::{Field, Role, Shape, path_to};
use crate::templates::{self, Names};
use crate::value::{Attributes, Value};

pub struct Planner<'a> {
    pub rules: &'a Rules,
    /// `None` while a part of the provider's own configuration is unknown.
    pub names: Option<&'a Names>,
}

impl Planner<'_> {
    /// `prior` is null for what is yet to be made.
    pub fn plan(&self, shape: &Shape, path: &str, config: &Value, prior: &Value) -> Result<Value> {
        Ok(match (shape, config) {
            (Shape::Object(fields), Value::Map(_)) => {
                let mut planned = Attributes::new();
                for (name, field) in fields {
                    planned.insert(name.clone(), self.field(field, path, name, config, prior)?);
                }
                Value::Map(planned)
            }
            (Shape::List(item), Value::List(items)) => {
                let priors = prior.items().iter().chain(std::iter::repeat(&Value::Null));
                let planned = items
                    .iter()
                    .zip(priors)
                    .map(|(it, prior)| self.plan(item, path, it, prior));
                Value::List(planned.collect::<Result<_>>()?)
            }
            (Shape::Set(item), Value::List(items)) => {
                let planned = items
                    .iter()
                    .map(|it| self.element(item, path, it, prior.items()));
                Value::List(planned.collect::<Result<_>>()?)
            }
            (Shape::Map(item), Value::Map(entries)) => {
                let mut planned = Attributes::new();
                for (key, it) in entries {
                    planned.insert(key.clone(), self.plan(item, path, it, prior.get(key))?);
                }
                Value::Map(planned)
            }
            _ => config.clone(),
        })
    }

    /// An element of a set has no place, so it is an earlier one only if nothing about that would change.
    fn element(
        &self,
        shape: &Shape,
        path: &str,
        config: &Value,
        priors: &[Value],
    ) -> Result<Value> {
        let new = self.plan(shape, path, config, &Value::Null)?;
        if new.is_wholly_known() {
            return Ok(new);
        }
        for prior in priors.iter().filter(|it| could_become(&new, it)) {
            if self.plan(shape, path, config, prior)? == *prior {
                return Ok(prior.clone());
            }
        }
        Ok(new)
    }

    /// `config` and `prior` are the objects that have this field.
    fn field(
        &self,
        field: &Field,
        outer: &str,
        name: &str,
        config: &Value,
        prior: &Value,
    ) -> Result<Value> {
        let (path, written) = (path_to(outer, name), config.get(name));
        if field.role == Role::WriteOnly {
            return Ok(Value::Null);
        }
        if field.is_set(written) {
            return match self.rules.respells.get(&path) {
                Some(spelling) => self.filled(
                    field,
                    spelling,
                    &Value::Map([("value".to_owned(), written.clone())].into()),
                ),
                None => self.plan(&field.shape, &path, written, prior.get(name)),
            };
        }
        if let Some(default) = self.rules.defaults.get(&path)
            && let default = self.filled(field, default, config)?
            && default != Value::Null
        {
            return Ok(default);
        }
        // A schema does not say which blocks are computed.
        let is_computed = match field.role {
            Role::Block(..) => self.rules.values.contains_key(&path),
            role => matches!(role, Role::Computed | Role::OptionalComputed),
        };
        Ok(match prior {
            _ if !is_computed => written.clone(),
            Value::Null => Value::Unknown,
            _ => prior.get(name).clone(),
        })
    }

    /// Unknown if the template needs something that is.
    fn filled(&self, field: &Field, template: &Json, beside: &Value) -> Result<Value> {
        let mut names = Names::new();
        for name in templates::names_in(template) {
            let value = match (beside.get(&name), self.names) {
                (Value::Null, Some(all)) => all.get(&name).cloned(),
                (own, _) if *own != Value::Null && own.is_wholly_known() => Some(own.to_json()),
                _ => return Ok(Value::Unknown),
            };
            names.extend(value.map(|it| (name, it)));
        }
        Ok(field.shape.conform(&templates::fill(template, &names)?))
    }
}

/// A quick test, so that a large set is not planned again for each pair of its elements.
fn could_become(new: &Value, prior: &Value) -> bool {
    let Value::Map(fields) = new else { return true };
    fields
        .iter()
        .all(|(name, it)| !it.is_wholly_known() || it == prior.get(name))
}

/// The fields at the top whose change, at one of these paths, forces a replacement.
pub fn replacing<'p>(paths: &'p [String], prior: &Value, planned: &Value) -> Vec<&'p str> {
    let changed = paths
        .iter()
        .filter(|path| values_at(prior, path) != values_at(planned, path));
    let mut names = Vec::from_iter(changed.filter_map(|path| path.split('.').next()));
    names.sort_unstable();
    names.dedup();
    names
}

fn values_at<'v>(value: &'v Value, path: &str) -> Vec<&'v Value> {
    match (value, path.split_once('.')) {
        (Value::List(items), _) => items.iter().flat_map(|it| values_at(it, path)).collect(),
        (Value::Unknown, _) => vec![value],
        (_, Some((first, rest))) => values_at(value.get(first), rest),
        (_, None) => vec![value.get(path)],
    }
}
