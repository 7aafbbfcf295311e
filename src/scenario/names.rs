//! The names that facts and texts can use, and that every check has too.

use super::context::Context;
use crate::base::{Fault, Result};
use crate::expr::{Builder, Scope};
use crate::files::{ReadScope, RelPath, Tree};
use crate::lab::{AT_START, ENGINE, GIVEN, NONCE, START_FILE, VARIANT};
use crate::toolchain::engine::Engine;
use crate::value::{Origin, Value};

impl Context<'_> {
    /// What the name `engine` stands for.
    pub(super) fn describe_engine(&self, engine: &Engine, field: Option<&str>) -> Result<Value> {
        let whole = Value::map([
            ("name", engine.release.flavour.name().into()),
            ("version", engine.release.version.as_str().into()),
            (
                "path",
                self.engine_program(engine)?.display().to_string().into(),
            ),
        ]);
        whole_or_field(whole, field)
    }

    /// The learner's own values. Null in a lab without variants.
    pub fn variant(&self) -> Result<Value> {
        let derive = || match (&self.lab.variant, &self.learner) {
            (None, _) => Ok(Value::NULL),
            (Some(variant), Some(learner)) => variant.of(learner, self.read_scope()),
            (Some(_), None) => Err(Fault::grader(tr!(
                "The lab {lab} is different for each learner, and the work does not say whose it is. Hand in what `iac-grader pack` makes, or give `--learner ID`.",
                lab = self.lab.id
            ))),
        };
        self.variant.get_or_init(derive).clone()
    }

    /// Work that was begun in another way, or before the lab noted this value, cannot be judged by it.
    fn at_start(&self, field: Option<&str>) -> Result<Value> {
        let bytes = self.submission.read(&RelPath::new(START_FILE)?).ok();
        let noted = bytes.and_then(|it| Value::from_json(&it).ok());
        let value = noted.and_then(|it| whole_or_field(it, field).ok());
        let value = value.ok_or_else(|| Fault::grader(tr!(
            "The work lacks what `iac-grader start` notes in {file}, so it cannot be compared with how it began. Hand that file in too.",
            file = START_FILE
        )))?;
        Ok(value.at(Origin::described(tr!("the work as it was started"))))
    }

    /// The values that the lab gives to variables in its build.
    pub(super) fn given(&self) -> Result<Value> {
        let mut values = Vec::new();
        for (name, value) in self.lab.build.iter().flat_map(|it| &it.given) {
            let blame = |fault| Fault::grader(format!("The lab cannot make given.{name}. {fault}"));
            values.push((name, value.eval(self).map_err(blame)?));
        }
        Ok(Value::map(values))
    }

    /// The nonce, the variant, and the facts that have been asked for and have a value.
    pub(super) fn values_so_far(&self) -> Vec<(String, Value)> {
        let mut values = vec![(NONCE.to_owned(), self.nonce().into())];
        values.extend(
            self.variant()
                .ok()
                .filter(|it| !it.is_null())
                .map(|it| (VARIANT.to_owned(), it)),
        );
        for (name, fact) in &self.facts {
            if let Some(Ok(value)) = fact.get() {
                values.push((name.to_string(), value.clone()));
            }
        }
        values
    }

    /// Sixteen hex digits. The first is a letter, so that it can be a name as well.
    fn nonce(&self) -> String {
        let mut random = fastrand::Rng::with_seed(self.seed.into());
        format!("{:x}", random.u64(0xa << 60..))
    }
}

impl Scope for Context<'_> {
    fn fact(&self, name: &str) -> Result<Value> {
        let (name, fact) = self
            .lab
            .facts
            .get_key_value(name)
            .ok_or_else(|| unset(name))?;
        // Loading has ruled out cycles, so no fact waits for itself.
        self.facts[name].get_or_init(|| fact.eval(self)).clone()
    }

    fn name(&self, name: &str, field: Option<&str>) -> Result<Value> {
        match name {
            NONCE => whole_or_field(self.nonce().into(), field),
            ENGINE => self.describe_engine(&self.engine()?, field),
            VARIANT if self.lab.variant.is_some() => whole_or_field(self.variant()?, field),
            GIVEN if self.lab.names.bound.contains_key(GIVEN) => {
                whole_or_field(self.given()?, field)
            }
            AT_START if !self.lab.at_start.is_empty() => self.at_start(field),
            _ => Err(unset(name)),
        }
    }

    fn read_scope(&self) -> ReadScope<'_> {
        ReadScope {
            folder: self.submission,
            view: self.submission,
            base: &self.top,
            lab: &*self.lab.dir.files,
            journal: self.journal,
            parsed: &self.parsed,
        }
    }

    fn builder(&self) -> Option<&dyn Builder> {
        Some(self)
    }
}

/// The scope of titles, tasks and hints. There `engine` is the one that the learner is likely to
/// use, and naming it neither installs nor starts one.
pub struct ProseScope<'a>(pub &'a Context<'a>);

impl Scope for ProseScope<'_> {
    fn fact(&self, name: &str) -> Result<Value> {
        self.0.fact(name)
    }

    fn name(&self, name: &str, field: Option<&str>) -> Result<Value> {
        match (name, field) {
            (ENGINE, Some("name")) => Ok(self.0.finder().likely_flavour().name().into()),
            (ENGINE, _) => self.0.describe_engine(&self.0.installed_engine()?, field),
            _ => self.0.name(name, field),
        }
    }

    fn read_scope(&self) -> ReadScope<'_> {
        self.0.read_scope()
    }
}

pub fn whole_or_field(value: Value, field: Option<&str>) -> Result<Value> {
    match field {
        Some(field) => value.get(field),
        None => Ok(value),
    }
}

/// Reached by an `explain` or a `hint` that names the result of an action which never ran.
fn unset(name: &str) -> Fault {
    Fault::wrong(format!("`{name}` has no value yet."))
}
