//! The values that a lab derives from a learner's id.
//!
//! The names `variant` and `learner` exist only in a lab that has a `[variant]` table, so any other
//! lab may use them for its own ends.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use crate::base::{Fault, Result};
use crate::document::Item;
use crate::expr::{DryRun, Expression, Names, Scope, Shape};
use crate::files::ReadScope;
use crate::lab::load::syntax::{expression, global_names, id};
use crate::settings::LearnerId;
use crate::value::Value;

pub const VARIANT: &str = "variant";
const LEARNER: &str = "learner";

/// In the order written, since each may use those before it.
pub struct Variant(pub Vec<(String, Expression)>);

/// The names that every expression of this lab may use, also in its starter and its solution.
pub fn names_of(lab: &Item) -> Names {
    let mut names = global_names();
    let values = lab.peek_keys(VARIANT);
    if !values.is_empty() {
        names.bind(VARIANT, Shape::record(values));
    }
    names
}

impl Variant {
    /// `None` if the lab is the same for everybody.
    pub fn read(lab: &Item) -> Option<Self> {
        let table = lab.peek(VARIANT)?;
        if table.entries().is_empty() {
            return table.expected("at least one value");
        }
        if let Some(fact) = lab.peek("facts").and_then(|facts| facts.peek(VARIANT)) {
            fact.reject("in a lab with [variant], no fact can have that name");
        }
        let mut names = Names::default();
        names.bind(LEARNER, Shape::record(["id", "number", "hex"]));
        let mut values: Vec<(String, Expression)> = Vec::new();
        for (name, item) in table.entries() {
            names.bind(VARIANT, Shape::record(values.iter().map(|(name, _)| name)));
            let value = expression(item, &names).unwrap_or(Expression::literal(Value::NULL));
            if reads_the_work(&value) {
                item.reject(
                    "a variant is fixed before there is any work, so it can read only `lab:` files",
                );
            }
            values.push((id(name), value));
        }
        Some(Self(values))
    }

    /// A map. `files` is for the lab's own.
    pub fn of(&self, learner: &LearnerId, files: ReadScope<'_>) -> Result<Value> {
        let mut values = Vec::new();
        for (name, expression) in &self.0 {
            let scope = VariantScope {
                learner: drawn_for(learner, name),
                earlier: Value::map(values.clone()),
                files,
            };
            let blame = |fault| {
                Fault::grader(format!(
                    "The lab cannot make variant.{name} for {learner}. {fault}"
                ))
            };
            values.push((name, expression.eval(&scope).map_err(blame)?));
        }
        Ok(Value::map(values))
    }
}

fn reads_the_work(value: &Expression) -> bool {
    let facts = BTreeMap::new();
    let mut run = DryRun::new(&facts);
    run.eval(value);
    !run.paths.is_empty()
}

/// Each value has a draw of its own. Learners have work that was made from this formula, so it
/// cannot change.
fn drawn_for(learner: &LearnerId, name: &str) -> Value {
    let digest = Sha256::digest(format!("{name}\n{learner}"));
    // Six bytes fit a number exactly.
    let number = digest[..6]
        .iter()
        .fold(0.0, |sum, byte| sum * 256.0 + f64::from(*byte));
    Value::map([
        ("id", learner.to_string().into()),
        ("number", Value::finite(number).into()),
        ("hex", format!("{digest:x}").into()),
    ])
}

struct VariantScope<'a> {
    learner: Value,
    earlier: Value,
    files: ReadScope<'a>,
}

impl Scope for VariantScope<'_> {
    fn fact(&self, name: &str) -> Result<Value> {
        Err(Fault::grader(format!("A variant cannot use `{name}`.")))
    }

    fn name(&self, name: &str, field: Option<&str>) -> Result<Value> {
        let whole = if name == LEARNER {
            &self.learner
        } else {
            &self.earlier
        };
        field.map_or(Ok(whole.clone()), |field| whole.get(field))
    }

    fn read_scope(&self) -> ReadScope<'_> {
        self.files
    }
}
