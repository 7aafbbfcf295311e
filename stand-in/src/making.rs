//! Makes up what a plan has left unknown.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value as Json, json};

use crate::Result;
use crate::cloud::Cloud;
use crate::planning::Planner;
use crate::profile::Rules;
use crate::shape::{Field, Role, Shape, path_to};
use crate::templates::{self, Names};
use crate::value::{Attributes, Value};

pub struct Maker<'a> {
    pub rules: &'a Rules,
    pub names: &'a Names,
    pub cloud: &'a Cloud,
    /// Each made-up value follows from it.
    pub seed: u64,
    /// Whether the object is taken to exist. Then it also has what a configuration could leave empty.
    pub is_looked_up: bool,
}

impl Maker<'_> {
    pub fn complete(&mut self, shape: &Shape, path: &str, value: &mut Value) -> Result<()> {
        match (shape, value) {
            (Shape::Object(fields), Value::Map(attributes)) => {
                self.object(fields, path, attributes)
            }
            (Shape::List(item) | Shape::Set(item), Value::List(items)) => items
                .iter_mut()
                .try_for_each(|it| self.complete(item, path, it)),
            (Shape::Map(item), Value::Map(entries)) => entries
                .values_mut()
                .try_for_each(|it| self.complete(item, path, it)),
            _ => Ok(()),
        }
    }

    fn object(
        &mut self,
        fields: &BTreeMap<String, Field>,
        outer: &str,
        attributes: &mut Attributes,
    ) -> Result<()> {
        for (name, field) in fields {
            if let Some(value) = attributes.get_mut(name) {
                self.complete(&field.shape, &path_to(outer, name), value)?;
            }
        }
        for name in fields.keys() {
            self.settle(fields, outer, name, attributes)?;
        }
        Ok(())
    }

    /// Gives one field its value, after those that its template names.
    fn settle(
        &mut self,
        fields: &BTreeMap<String, Field>,
        outer: &str,
        name: &str,
        attributes: &mut Attributes,
    ) -> Result<()> {
        let (Some(field), Some(Value::Unknown)) = (fields.get(name), attributes.get(name)) else {
            return Ok(());
        };
        // So a circle of templates ends here.
        attributes.insert(name.to_owned(), Value::Null);
        let path = path_to(outer, name);
        let mut value = Value::Null;
        if let Some(template) = self.rules.values.get(&path) {
            let mut names = Names::new();
            for needed in templates::names_in(template) {
                self.settle(fields, outer, &needed, attributes)?;
                names.extend(self.value_of(&needed, attributes).map(|it| (needed, it)));
            }
            value = field.shape.conform(&templates::fill(template, &names)?);
            // The blocks that a profile gives have defaults and computed parts like any other.
            let planner = Planner {
                rules: self.rules,
                names: Some(self.names),
            };
            value = planner.plan(&field.shape, &path, &value, &Value::Null)?;
            self.complete(&field.shape, &path, &mut value)?;
        }
        if value == Value::Null {
            let is_expected = self.is_looked_up && matches!(field.shape, Shape::Text);
            value = match field.role == Role::Computed || name == "id" || is_expected {
                true => self.made_up(&field.shape, name),
                false => field.shape.empty(),
            };
        }
        attributes.insert(name.to_owned(), value);
        Ok(())
    }

    fn value_of(&mut self, name: &str, attributes: &Attributes) -> Option<Json> {
        Some(match name {
            _ if let Some(own) = attributes.get(name).filter(|it| **it != Value::Null) => {
                own.to_json()
            }
            "hex" => self.hex(64).into(),
            "number" => self.random().u32(..).into(),
            "uuid" => [8, 4, 4, 4, 12]
                .map(|digits| self.hex(digits))
                .join("-")
                .into(),
            "objects" => json!(self.cloud.near(&Value::Map(attributes.clone()).to_json())),
            _ => self.names.get(name)?.clone(),
        })
    }

    /// For what the profile does not describe. Code often takes the first of a computed list.
    fn made_up(&mut self, shape: &Shape, name: &str) -> Value {
        match shape {
            Shape::Text => Value::text(format!("{}-{}", name.replace('_', "-"), self.hex(16))),
            Shape::List(item) | Shape::Set(item) => Value::List(vec![self.made_up(item, name)]),
            Shape::Object(fields) => Value::Map(
                fields
                    .iter()
                    .map(|(name, it)| (name.clone(), self.made_up(&it.shape, name)))
                    .collect(),
            ),
            _ => shape.empty(),
        }
    }

    fn hex(&mut self, digits: usize) -> String {
        let mut random = self.random();
        (0..digits).map(|_| random.digit(16)).collect()
    }

    fn random(&mut self) -> fastrand::Rng {
        self.seed = seed_of(&self.seed);
        fastrand::Rng::with_seed(self.seed)
    }
}

pub fn seed_of(parts: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}
