//! The small changes that make right code wrong: a block less, another value, a reference cut.

use std::ops::Range;

use hcl_edit::Span;
use hcl_edit::expr::{Expression, ObjectKey};
use hcl_edit::structure::{Attribute, Structure};
use hcl_edit::visit::{Visit, visit_expr};
use regex::regex;

use super::code::{Code, Part, Rewrite, spliced};
use crate::base::{join, shorten};
use crate::terraform::code::hcl::Splice;

/// Of each kind, in one attribute. Each costs a grading.
const MOST_EDITS: usize = 3;
/// Prose, and what only `init` reads.
const SPARED: [&str; 6] = [
    "description",
    "error_message",
    "source",
    "version",
    "required_version",
    "required_providers",
];

/// The changes of one kind to one block or attribute.
pub struct Attack {
    /// Such as `changed resource.random_id.web.byte_length in main.tf`.
    pub name: String,
    pub line: usize,
    /// Each with a few words that show it.
    pub forms: Vec<(String, Rewrite)>,
}

/// On all that `code` has beyond the `starter`.
pub fn attacks(code: &Code, starter: &Code) -> Vec<Attack> {
    let (all, mut attacks) = (code.parts(), Vec::new());
    for part in code.parts_beyond(starter) {
        if part
            .address
            .split('.')
            .skip(1)
            .any(|it| SPARED.contains(&it))
            && part.name().is_none()
        {
            continue;
        }
        let removal = (part.span.clone(), String::new());
        let kinds = match part.structure {
            Structure::Block(_) => vec![("dropped", vec![removal])],
            Structure::Attribute(attribute) => {
                let Leaves {
                    literals,
                    references,
                } = Leaves::of(attribute);
                let changes = literals
                    .into_iter()
                    .filter_map(|it| changed(it, part.source));
                let cuts = references.into_iter().filter_map(|it| cut(it, &part, &all));
                let mut cuts = Vec::from_iter(cuts.take(MOST_EDITS));
                cuts.extend((!cuts.is_empty()).then_some(removal));
                vec![
                    ("changed", changes.take(MOST_EDITS).collect()),
                    ("cut", cuts),
                ]
            }
        };
        for (verb, edits) in kinds.into_iter().filter(|(_, edits)| !edits.is_empty()) {
            attacks.push(Attack {
                name: format!("{verb} {} in {}", part.address, part.file),
                line: part.line(),
                forms: edits.into_iter().map(|edit| form(&part, edit)).collect(),
            });
        }
    }
    attacks
}

fn form(part: &Part<'_>, (span, new): Splice) -> (String, Rewrite) {
    let brief = |text: &str| shorten(&join(text.split_whitespace(), " "), 60);
    let words = match part.source.get(span.clone()) {
        Some(old) if !new.is_empty() => format!("{} in place of {}", brief(&new), brief(old)),
        _ => "that it is gone".to_owned(),
    };
    // `splice` would add the line breaks of a heredoc once more.
    let text = match new.contains('\n') {
        true => [&part.source[..span.start], &new, &part.source[span.end..]].concat(),
        false => spliced(part.source, vec![(span, new)]),
    };
    let files = [(part.file.clone(), Some(text))].into();
    (
        words,
        Rewrite {
            files,
            ..Rewrite::default()
        },
    )
}

/// Another value of the same form, so that the engine is likely to take it.
fn changed(span: Range<usize>, source: &str) -> Option<Splice> {
    let old = source.get(span.clone())?;
    let last_number = regex!("[0-9]{1,9}").find_iter(old).last();
    let new = match (old, last_number) {
        ("true", _) => "false".to_owned(),
        ("false", _) => "true".to_owned(),
        _ if old.starts_with("<<") => old.replacen('\n', "\nx", 1),
        (_, Some(digits)) if !old.contains("${") => {
            let next = digits.as_str().parse::<u64>().ok()? + 1;
            let width = digits.len();
            format!(
                "{}{next:0width$}{}",
                &old[..digits.start()],
                &old[digits.end()..]
            )
        }
        _ => old.replacen('"', "\"x", 1),
    };
    Some((span, new))
}

/// A constant in place of a reference. For a variable that is its default, so that only a check which
/// tries other values can tell.
fn cut(span: Range<usize>, part: &Part<'_>, all: &[Part<'_>]) -> Option<Splice> {
    let old = part.source.get(span.clone())?;
    let default_of = |name: &str| {
        let address = format!("variable.{name}.default");
        let default = all
            .iter()
            .find(|it| it.address == address && it.file.parent() == part.file.parent())?;
        default
            .source
            .get(default.structure.as_attribute()?.value.span()?)
    };
    let new = match regex!(r"(?s)^var\.([\w-]+)(.*)").captures(old) {
        Some(found) if let Some(default) = default_of(&found[1]) => {
            format!("({default}){}", &found[2])
        }
        _ if old == "count.index" => "0".to_owned(),
        _ if old.starts_with("path.") => return None,
        _ => "\"x\"".to_owned(),
    };
    Some((span, new))
}

/// Where the constants and the references of an expression stand.
#[derive(Default)]
struct Leaves {
    literals: Vec<Range<usize>>,
    references: Vec<Range<usize>>,
}

impl Leaves {
    fn of(attribute: &Attribute) -> Self {
        let mut leaves = Self::default();
        leaves.visit_expr(&attribute.value);
        leaves
    }
}

impl Visit for Leaves {
    fn visit_expr(&mut self, expression: &Expression) {
        use Expression::{Bool, HeredocTemplate, Number, String, StringTemplate, Traversal};
        match expression {
            Traversal(it) if it.expr.is_variable() => {
                return self.references.extend(expression.span());
            }
            Bool(_) | Number(_) | String(_) | StringTemplate(_) | HeredocTemplate(_) => {
                self.literals.extend(expression.span());
            }
            _ => {}
        }
        visit_expr(self, expression);
    }

    fn visit_object_key(&mut self, _: &ObjectKey) {}
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Fixture;

    const STARTER: &str = "variable \"size\" { default = 2 }\n";

    #[test]
    fn each_block_value_and_reference_beyond_the_starter_is_attacked() {
        let added = r#"resource "a_b" "c" {
  description = "Spared"
  range       = "10.0.0.0/16"
  name        = "web-${var.size}"
  rule { open = true }
}
"#;
        let code = |text: &str| Code::of(&Fixture::new(&[("main.tf", text)]).folder());
        let mut seen = Vec::new();
        for attack in attacks(&code(&format!("{STARTER}{added}")), &code(STARTER)) {
            let name = attack
                .name
                .replace("resource.a_b.", "")
                .replace(" in main.tf", "");
            for (words, rewrite) in attack.forms {
                let text = rewrite.files.into_values().flatten().next().unwrap();
                assert!(
                    text.starts_with(STARTER) && hcl_edit::parser::parse_body(&text).is_ok(),
                    "{text}"
                );
                seen.push(format!("{} {name}: {words}", attack.line));
            }
        }
        let expected = [
            "2 dropped c: that it is gone",
            r#"4 changed c.range: "10.0.0.0/17" in place of "10.0.0.0/16""#,
            r#"5 changed c.name: "xweb-${var.size}" in place of "web-${var.size}""#,
            "5 cut c.name: (2) in place of var.size",
            "5 cut c.name: that it is gone",
            "6 dropped c.rule: that it is gone",
            "6 changed c.rule.open: false in place of true",
        ];
        assert_eq!(seen, expected);
    }
}
