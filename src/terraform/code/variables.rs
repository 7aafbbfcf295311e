//! The variables of a root module, and the files that may have their values.

use std::collections::BTreeMap;

use hcl_edit::expr::Expression;
use regex::regex;

use super::block::Block;
use super::roots::Configurations;
use super::{config, hcl};
use crate::base::join;
use crate::files::{Folder, RelPath, Tree};
use crate::terraform::names;
use crate::value::{Data, Value};

/// What a variable's `type` asks for.
#[derive(Debug, Clone, PartialEq)]
pub enum VariableType {
    Any,
    Text,
    Number,
    Bool,
    /// Also a set.
    List(Box<Self>),
    Map(Box<Self>),
    /// Without the optional attributes.
    Object(Vec<(String, Self)>),
}

/// A file of values that lies in the work.
pub struct VariableFile {
    pub path: RelPath,
    pub kind: VariableFileKind,
    pub values: BTreeMap<String, Value>,
}

/// In order of precedence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum VariableFileKind {
    /// The engine loads it by itself.
    Automatic,
    /// It needs `-var-file`.
    Committed,
    /// It is meant to be copied, and may hold placeholders.
    Example,
}

impl VariableType {
    pub fn of(variable: &Block) -> Self {
        let written = variable
            .attr("type")
            .and_then(|it| it.text().ok())
            .unwrap_or_default();
        let bare = written
            .strip_prefix("${")
            .and_then(|it| it.strip_suffix('}'));
        hcl_edit::parser::parse_expr(bare.unwrap_or(&written))
            .map_or(Self::Any, |it| Self::spelled(&it))
    }

    fn spelled(expression: &Expression) -> Self {
        let (name, inner) = match expression {
            Expression::Variable(name) => (name.as_str(), None),
            Expression::FuncCall(call) => (call.name.name.as_str(), call.args.get(0)),
            _ => return Self::Any,
        };
        let item = || Box::new(inner.map_or(Self::Any, Self::spelled));
        match (name, inner) {
            ("string", _) => Self::Text,
            ("number", _) => Self::Number,
            ("bool", _) => Self::Bool,
            ("list" | "set", _) => Self::List(item()),
            ("map", _) => Self::Map(item()),
            ("object", Some(Expression::Object(fields))) => {
                let is_optional = |it: &Expression| {
                    it.as_func_call()
                        .is_some_and(|it| it.name.name.as_str() == "optional")
                };
                let required = fields.iter().filter(|(_, it)| !is_optional(it.expr()));
                Self::Object(
                    required
                        .map(|(key, it)| (hcl::key_name(key), Self::spelled(it.expr())))
                        .collect(),
                )
            }
            _ => Self::Any,
        }
    }

    pub fn fits(&self, value: &Value) -> bool {
        match (self, value.data()) {
            (Self::Any, _)
            | (Self::Text, Data::String(_))
            | (Self::Number, Data::Number(_))
            | (Self::Bool, Data::Bool(_)) => true,
            (Self::List(item), Data::List(items)) => items.iter().all(|it| item.fits(it)),
            (Self::Map(item), Data::Map(entries)) => entries.iter().all(|(_, it)| item.fits(it)),
            (Self::Object(fields), Data::Map(_)) => fields
                .iter()
                .all(|(name, kind)| value.find(name).is_some_and(|it| kind.fits(&it))),
            _ => false,
        }
    }
}

/// The plain texts that a variable's conditions hold it against, as in `contains(["dev", "prod"], var.tier)`.
pub fn texts_in_validations(variable: &Block) -> Vec<Value> {
    let conditions = join(
        variable
            .of_kind("validation")
            .filter_map(|it| it.attr("condition")?.text().ok()),
        "\n",
    );
    let texts = regex!(r#"(?:==|\[|,)\s*"([\w.-]+)""#).captures_iter(&conditions);
    texts.map(|it| it[1].into()).collect()
}

impl VariableFile {
    /// Those that can be read and belong to no other configuration, in order of precedence.
    pub fn all_for(work: &Folder, root: &RelPath, configurations: &Configurations) -> Vec<Self> {
        let is_ours = |path: &RelPath| {
            let mut dir = path.parent();
            while !dir.is_root() && !configurations.has(&dir) {
                dir = dir.parent();
            }
            dir == *root || (root.below(&dir).is_some() && !configurations.has(&path.parent()))
        };
        let read = |path: RelPath| {
            let kind = VariableFileKind::of(&path, root).filter(|_| is_ours(&path))?;
            let values = config::variables_in(work, &path)?.entries().ok()?;
            Some(Self {
                path,
                kind,
                values: values.into_iter().collect(),
            })
        };
        let mut files = Vec::from_iter(
            work.work_files()
                .unwrap_or_default()
                .into_iter()
                .filter_map(read),
        );
        files.sort_by_key(|it| (it.kind, it.path.below(root).is_none()));
        files
    }
}

impl VariableFileKind {
    fn of(path: &RelPath, root: &RelPath) -> Option<Self> {
        let name = path.name();
        let is_example = regex!(r"(?i)example|sample|template|\.(tpl|tmpl|dist)$").is_match(name);
        match names::is_variables(name) {
            _ if name.starts_with('.') || !name.contains(".tfvars") => None,
            true if names::is_loaded_unasked(name) && path.parent() == *root => {
                Some(Self::Automatic)
            }
            _ if is_example => Some(Self::Example),
            true => Some(Self::Committed),
            false => None,
        }
    }
}
