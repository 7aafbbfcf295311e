//! What one row of the table of functions holds.

use super::patterns::{between_slashes, compile};
use crate::base::{Result, count};
use crate::expr::shape::Shape;
use crate::files::{ReadScope, RelPath, compile_glob};
use crate::git::History;
use crate::terraform::Inventory;
use crate::value::{Type, Value};

pub struct Builtin {
    pub name: &'static str,
    pub params: &'static [Param],
    pub last: LastParam,
    /// Whether it takes no number for a text, nor the like. Only the engines' functions do that.
    pub is_strict: bool,
    pub doc: &'static str,
    /// An expression and its result as JSON. Tests run it.
    pub example: (&'static str, &'static str),
    /// The shape of the result, given the one that all arguments share.
    pub shape: fn(Shape) -> Shape,
    /// What it reads in the base directory, whatever its arguments.
    pub always_reads: Option<&'static str>,
    pub body: Implementation,
    pub failure: FailureText,
}

#[derive(Clone, Copy)]
pub enum Param {
    Of(Type),
    OrNull(Type),
    /// A file or folder that the function reads.
    Path,
    Regex,
    /// Plain text, or a regular expression between slashes.
    TextOrRegex,
    Glob,
}

/// How often the last parameter may be given.
#[derive(PartialEq, Eq)]
pub enum LastParam {
    Once,
    Optional,
    Repeated,
    /// Also not at all.
    AnyNumber,
    /// As `Optional`, and so is the one before it.
    TwoOptional,
}

pub enum Implementation {
    /// Gets as many arguments as its row declares, of the declared types. Its result takes on their
    /// origin and secrecy.
    Pure(fn(&[Value]) -> Result<Value>),
    /// As `Pure`, for one that reads files.
    Reader(fn(&ReadScope<'_>, &[Value]) -> Result<Value>),
    /// The same, for one that reads the repository in the base directory.
    Repository(fn(&History, &[Value]) -> Result<Value>),
    /// The same, for one that looks at what the work builds.
    Built(fn(&dyn Builder, &[Value]) -> Result<Value>),
    /// Sets the origin of its result itself.
    Origin,
    // These two evaluate their own arguments.
    Try,
    Can,
}

/// Builds the work, when that is first needed.
pub trait Builder {
    /// This applies nothing.
    fn root_module(&self) -> RelPath;

    fn inventory(&self) -> Result<&Inventory>;
}

/// How a false result is put to a learner.
pub enum FailureText {
    Plain,
    /// What the first argument should have been, or should not. `{value}` is the second.
    Relation {
        yes: &'static str,
        no: &'static str,
    },
    /// What is so of the path when the result is true, and when it is false.
    OfPath {
        yes: &'static str,
        no: &'static str,
    },
    Exists,
    Succeeds,
    /// The failure is that of the item which decided the result.
    Quantifier,
}

pub const ANY: Param = Param::Of(Type::Any);
pub const NUMBER: Param = Param::Of(Type::Number);
pub const STRING: Param = Param::Of(Type::String);
pub const LIST: Param = Param::Of(Type::List);
pub const MAP: Param = Param::Of(Type::Map);

/// The fields that most rows leave alone.
pub const ROW: Builtin = Builtin {
    name: "",
    params: &[],
    last: LastParam::Once,
    is_strict: false,
    doc: "",
    example: ("", ""),
    shape: |_| Shape::Any,
    always_reads: None,
    body: Implementation::Try,
    failure: FailureText::Plain,
};

impl Builtin {
    /// The parameters in order, with the last one repeated without end.
    pub fn each_param(&self) -> impl Iterator<Item = &Param> {
        self.params
            .iter()
            .chain(self.params.last().into_iter().cycle())
    }

    pub fn converts(&self) -> bool {
        !self.is_strict && matches!(self.body, Implementation::Pure(_))
    }

    pub fn check_count(&self, given: usize) -> Result<(), String> {
        let declared = self.params.len();
        let arguments = count(declared, "argument");
        let wanted = match self.last {
            LastParam::Once if given != declared => arguments,
            LastParam::Optional if given != declared && given + 1 != declared => {
                format!("{} or {arguments}", declared - 1)
            }
            LastParam::TwoOptional if !(declared - 2..=declared).contains(&given) => {
                format!("{} to {arguments}", declared - 2)
            }
            LastParam::Repeated if given < declared => format!("at least {arguments}"),
            _ => return Ok(()),
        };
        let help = format!("{} For example: {}", self.doc, self.example.0);
        let name = self.name;
        Err(format!("`{name}` takes {wanted}, not {given}\n{help}"))
    }
}

impl Param {
    pub fn kind(self) -> Type {
        match self {
            Self::Of(kind) | Self::OrNull(kind) => kind,
            _ => Type::String,
        }
    }

    /// Finds a bad pattern when the lab loads, not when a learner reaches it.
    pub fn check_literal(self, text: &str) -> Result<(), String> {
        match (self, between_slashes(text)) {
            (Self::Regex, _) => compile(text).map(drop),
            (Self::TextOrRegex, Some(pattern)) => compile(pattern).map(drop),
            (Self::Glob, _) => compile_glob(text).map(drop),
            _ => Ok(()),
        }
    }
}
