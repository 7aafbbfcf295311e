//! An expression or template, and the ways to evaluate one.

use std::sync::Arc;

use super::eval::Evaluator;
use super::node::Node;
use super::scope::Scope;
use super::shape::Shape;
use crate::base::Result;
use crate::value::{Type, Value};

/// An expression or template whose names and calls have been checked.
#[derive(Clone)]
pub struct Expression {
    pub(super) node: Arc<Node>,
    source: Arc<str>,
    shape: Shape,
}

impl Expression {
    pub fn literal(value: impl Into<Value>) -> Self {
        let value = value.into();
        let source = value.to_json();
        Self::new(Node::Literal(value), &source, Shape::Any)
    }

    pub fn list(items: &[Self]) -> Self {
        let items = items.iter().map(|item| Node::clone(&item.node));
        Self::new(Node::List(items.collect()), "", Shape::Any)
    }

    pub fn map(entries: &[(&str, Self)]) -> Self {
        let key = |key: &str| Node::Literal(key.into());
        let entry = |(name, value): &(&str, Self)| (key(name), Node::clone(&value.node));
        let entries = entries.iter().map(entry).collect();
        Self::new(Node::Map(entries), "", Shape::Any)
    }

    pub(super) fn new(node: Node, source: &str, shape: Shape) -> Self {
        Self {
            node: Arc::new(node),
            source: source.into(),
            shape,
        }
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn shape(&self) -> Shape {
        self.shape.clone()
    }

    /// The type of the result where the text alone settles it, else `Any`.
    pub fn kind(&self) -> Type {
        match &*self.node {
            Node::Literal(value) => value.kind(),
            Node::Template(_) => Type::String,
            Node::List(_) => Type::List,
            Node::Map(_) => Type::Map,
            _ => Type::Any,
        }
    }

    /// The value, if it is written out in full.
    pub fn constant(&self) -> Option<&Value> {
        match &*self.node {
            Node::Literal(value) => Some(value),
            _ => None,
        }
    }

    /// For each item of a list, its value if that is written out. Any other expression is one unknown item.
    pub fn written_items(&self) -> Vec<Option<&Value>> {
        let Node::List(items) = &*self.node else {
            return vec![None];
        };
        let items = items.iter().map(|item| match item {
            Node::Literal(value) => Some(value),
            _ => None,
        });
        items.collect()
    }

    pub fn eval(&self, scope: &dyn Scope) -> Result<Value> {
        Evaluator::new(scope).eval(&self.node)
    }

    pub fn text(&self, scope: &dyn Scope) -> Result<String> {
        self.eval(scope)?.text()
    }

    /// A template as a person should read it: `None` if it cannot be filled in, masked if it is secret.
    pub fn prose(&self, scope: &dyn Scope) -> Option<String> {
        let mut evaluator = Evaluator::new(scope);
        evaluator.masking = true;
        let value = evaluator.eval(&self.node).ok()?;
        Some(value.in_prose().unwrap_or_else(|_| value.show()))
    }

    /// `None` if it cannot be evaluated, or gives no bool.
    pub fn truth(&self, scope: &dyn Scope) -> Option<bool> {
        self.eval(scope).ok()?.bool().ok()
    }

    /// Fails, with what was found and what was expected, unless this is true.
    pub fn expect(&self, scope: &dyn Scope) -> Result<()> {
        if self.eval(scope)?.bool()? {
            return Ok(());
        }
        Err(Evaluator::new(scope).explain(&self.node, true)?.into())
    }
}
