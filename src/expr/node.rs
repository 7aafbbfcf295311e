//! The tree of an expression whose names and calls have been checked.

use std::sync::Arc;

use hcl_edit::expr::BinaryOperator;

use super::functions::builtin::{Builtin, Param};
use super::shape::Shape;
use crate::base::{Fault, Result};
use crate::value::Value;

#[derive(Clone)]
pub enum Node {
    Literal(Value),
    /// The parts' texts, joined.
    Template(Vec<Node>),
    /// The texts of a list's items, joined: a template's `for` directive.
    Join(Box<Node>),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
    Fact(String),
    Name {
        name: String,
        field: Option<String>,
    },
    /// A variable of an enclosing `for`.
    Local(String),
    Index(Box<Node>, Box<Node>),
    /// A list as it is, null as an empty list, and anything else as a list of one: what a splat walks.
    AsList(Box<Node>),
    Call(Call),
    /// A call of an author's function, with its arguments.
    Defined(Arc<Function>, Vec<Node>),
    Not(Box<Node>),
    Binary(BinaryOperator, Box<Node>, Box<Node>),
    If(Box<If>),
    For(Box<For>),
}

#[derive(Clone)]
pub struct Call {
    pub function: &'static Builtin,
    pub args: Vec<Node>,
    /// Whether the last argument is followed by `...`.
    pub spread: bool,
}

/// A function that a lab or a library defines. It can call only those defined before it, so it ends.
pub struct Function {
    /// As it is called, with its library.
    pub name: String,
    pub(super) params: Vec<String>,
    pub(super) body: Node,
    pub(super) shape: Shape,
    /// Whether it asks what the work builds.
    pub(super) needs_build: bool,
}

#[derive(Clone)]
pub struct If {
    pub condition: Node,
    pub then: Node,
    pub otherwise: Node,
}

#[derive(Clone)]
pub struct For {
    pub key_name: Option<String>,
    pub value_name: String,
    pub collection: Node,
    pub filter: Option<Node>,
    /// Present when the result is a map.
    pub key: Option<Node>,
    pub value: Node,
    /// Whether items with the same key are gathered in a list, which `...` asks for.
    pub grouped: bool,
    /// Of the result, worked out while the variables are in scope.
    pub shape: Shape,
}

impl Call {
    /// The values of its arguments as the function takes them: spread, and of the declared types.
    pub fn checked(&self, mut args: Vec<Value>) -> Result<Vec<Value>> {
        if self.spread
            && let Some(last) = args.pop()
        {
            args.extend(last.items()?);
            self.function
                .check_count(args.len())
                .map_err(Fault::wrong)?;
        }
        for (arg, param) in args.iter_mut().zip(self.function.each_param()) {
            match param {
                Param::OrNull(_) if arg.is_null() => {}
                _ if self.function.converts() => *arg = arg.converted(param.kind())?,
                _ => arg.require(param.kind())?,
            }
        }
        Ok(args)
    }
}

impl Node {
    /// The text, if this is a literal one.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Literal(value) => value.str().ok(),
            _ => None,
        }
    }
}
