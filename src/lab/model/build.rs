//! How a lab has work applied that comes as code alone: its `[build]` table.

use regex::{Regex, RegexBuilder};

use crate::document::{Item, Toml};
use crate::expr::{Expression, Names};
use crate::lab::load::keys;
use crate::lab::load::syntax::named_values;
use crate::value::Value;

pub const GIVEN: &str = "given";

#[derive(Default)]
pub struct Build {
    /// The variables whose values the lab decides.
    pub given: Vec<(String, Expression)>,
    /// The root module is the one that declares the first of these types that any does.
    pub root: Vec<String>,
    /// For the names of the variables whose own value may be replaced, if it is empty or the engine refuses it.
    pub personal: Option<Regex>,
    /// For the values that may be replaced in any variable, if the engine refuses them.
    pub placeholder: Option<Regex>,
    /// The values to try, by a pattern for the variable's name.
    pub variables: Vec<(Regex, Vec<Value>)>,
    /// The content of a missing file, by a pattern for its path.
    pub files: Vec<(Regex, String)>,
}

impl Build {
    /// `names` are those that exist before there is any work.
    pub fn read(item: &Item, names: &Names) -> Option<Self> {
        let table = item.record(keys::BUILD)?;
        let values = |(names, values): &(Item, Item)| {
            pattern(names).zip(Some(values.one_or_many().iter().map(plain_value).collect()))
        };
        let content = |(paths, text): &(Item, Item)| pattern(paths).zip(text.string());
        Some(Self {
            given: named_values(table.entries(GIVEN), names),
            root: table.each("root", |it| it.plain("a type of resource")),
            placeholder: table.get("placeholder").and_then(pattern),
            personal: table.get("personal").and_then(pattern),
            variables: table
                .entries("variables")
                .iter()
                .filter_map(values)
                .collect(),
            files: table.entries("files").iter().filter_map(content).collect(),
        })
    }
}

fn pattern(item: &Item) -> Option<Regex> {
    let compiled = RegexBuilder::new(item.str()?)
        .case_insensitive(true)
        .build();
    compiled.inspect_err(|error| item.reject(error)).ok()
}

fn plain_value(item: &Item) -> Value {
    match &item.data {
        Toml::String(text) => text.as_str().into(),
        Toml::Number(number) => Value::finite(*number).into(),
        Toml::Bool(truth) => (*truth).into(),
        Toml::Array(items) => items.iter().map(plain_value).collect(),
        Toml::Table(entries) => Value::map(
            entries
                .iter()
                .map(|(key, it)| (key.name(), plain_value(it))),
        ),
        Toml::Invalid => Value::NULL,
    }
}
