//! What an expression can reach: known by name when it is loaded, and by value when it runs.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::functions::builtin::Builder;
use super::node::Function;
use super::shape::Shape;
use crate::base::Result;
use crate::files::ReadScope;
use crate::value::Value;

/// What an expression can reach while it is evaluated.
pub trait Scope {
    fn fact(&self, name: &str) -> Result<Value>;

    /// A bound name, or one field of it. Asking for the field alone lets a costly one stay unread.
    fn name(&self, name: &str, field: Option<&str>) -> Result<Value>;

    fn read_scope(&self) -> ReadScope<'_>;

    /// `None` where nothing may be applied, as in a lesson.
    fn builder(&self) -> Option<&dyn Builder> {
        None
    }
}

/// The names that an expression may use, as known when it is loaded.
#[derive(Clone, Default)]
pub struct Names {
    /// Each check has its own names, and they share these.
    pub facts: Arc<BTreeMap<String, Shape>>,
    pub bound: BTreeMap<String, Shape>,
    pub functions: Arc<BTreeMap<String, Arc<Function>>>,
    /// Whether it may ask what the work builds.
    pub has_build: bool,
}

impl Names {
    pub fn add_fact(&mut self, name: &str, shape: Shape) {
        Arc::make_mut(&mut self.facts).insert(name.to_owned(), shape);
    }
    pub fn define(&mut self, function: Arc<Function>) {
        Arc::make_mut(&mut self.functions).insert(function.name.clone(), function);
    }

    pub fn bind(&mut self, name: &str, shape: Shape) {
        self.bound.insert(name.to_owned(), shape);
    }
}
