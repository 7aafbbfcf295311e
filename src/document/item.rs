//! A key or a value in a TOML file, with its position.
//!
//! An accessor that meets a mistake notes it and returns `None`, so its caller can carry on.

use std::fmt::Display;
use std::ops::Range;
use std::rc::Rc;

use super::diagnostics::{Diagnostics, SourceFile};
use super::escapes::offset_as_written;
use super::schema::Key;
use crate::base::{is_plain, join, nearest, suggest};

/// A key or value, and where it stands.
#[derive(Clone)]
pub struct Item {
    pub data: Toml,
    span: Range<usize>,
    file: Rc<SourceFile>,
    diagnostics: Diagnostics,
}

#[derive(Clone)]
pub enum Toml {
    String(String),
    Number(f64),
    Bool(bool),
    Array(Vec<Item>),
    /// In the order written, with each key as an item of its own.
    Table(Vec<(Item, Item)>),
    /// Already reported.
    Invalid,
}

/// A table whose unknown keys have been reported.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub item: &'a Item,
    has_unknown_keys: bool,
}

impl Item {
    /// A text that is no TOML, for mistakes to point into.
    pub fn plain_text(name: impl Display, text: String, diagnostics: &Diagnostics) -> Self {
        let name = name.to_string();
        Self {
            data: Toml::Invalid,
            span: 0..0,
            file: Rc::new(SourceFile { name, text }),
            diagnostics: diagnostics.clone(),
        }
    }

    /// Another item of the same file.
    pub(super) fn at(&self, span: Range<usize>, data: Toml) -> Self {
        Self {
            data,
            span,
            file: Rc::clone(&self.file),
            diagnostics: self.diagnostics.clone(),
        }
    }

    /// The same for any two that say the same, wherever they stand.
    pub fn content(&self) -> String {
        match &self.data {
            Toml::String(text) => serde_json::json!(text).to_string(),
            Toml::Number(number) => number.to_string(),
            Toml::Bool(truth) => truth.to_string(),
            Toml::Array(items) => format!("[{}]", join(items.iter().map(Self::content), ",")),
            Toml::Table(entries) => format!(
                "{{{}}}",
                join(
                    entries
                        .iter()
                        .map(|(key, value)| key.content() + &value.content()),
                    ","
                )
            ),
            Toml::Invalid => String::new(),
        }
    }

    /// A table that is not in the file. Mistakes in it point at this item.
    pub fn made_up_table<'k>(&self, entries: impl IntoIterator<Item = (&'k str, Self)>) -> Self {
        let entries = entries
            .into_iter()
            .map(|(key, value)| (self.made_up_string(key), value));
        self.at(self.span.clone(), Toml::Table(entries.collect()))
    }

    /// An array that is not in the file, with this item alone.
    pub fn in_made_up_array(self) -> Self {
        self.at(self.span.clone(), Toml::Array(vec![self.clone()]))
    }

    /// A string that is not in the file.
    pub fn made_up_string(&self, text: &str) -> Self {
        self.at(self.span.clone(), Toml::String(text.to_owned()))
    }

    /// The value under `key`. Unlike the other accessors, this one notes no mistake.
    pub fn peek(&self, key: &str) -> Option<&Self> {
        let Toml::Table(entries) = &self.data else {
            return None;
        };
        let (_, value) = entries.iter().find(|(name, _)| name.name() == key)?;
        Some(value)
    }

    /// The same, to change it.
    pub fn peek_mut(&mut self, key: &str) -> Option<&mut Self> {
        let Toml::Table(entries) = &mut self.data else {
            return None;
        };
        let (_, value) = entries.iter_mut().find(|(name, _)| name.name() == key)?;
        Some(value)
    }

    /// The keys and values of the table under `key`. There are none if that is no table.
    pub fn peek_entries(&self, key: &str) -> &[(Self, Self)] {
        match self.peek(key).map(|table| &table.data) {
            Some(Toml::Table(entries)) => entries,
            _ => &[],
        }
    }

    /// The keys of the table under `key`.
    pub fn peek_keys(&self, key: &str) -> Vec<&str> {
        Vec::from_iter(self.peek_entries(key).iter().map(|(name, _)| name.name()))
    }

    /// Adds an entry, if this is a table.
    pub fn insert(&mut self, key: &str, value: Self) {
        if let Toml::Table(entries) = &mut self.data {
            entries.push((value.made_up_string(key), value));
        }
    }

    /// Adds an item, if this is an array.
    pub fn push(&mut self, item: Self) {
        if let Toml::Array(items) = &mut self.data {
            items.push(item);
        }
    }

    pub fn reject(&self, message: impl Display) {
        self.reject_at(self.span.clone(), message);
    }

    /// Notes a mistake at `span` within this string's own text.
    pub fn reject_inside(&self, span: &Range<usize>, message: impl Display) {
        let in_file = |offset: usize| match self.is_verbatim() {
            true => self.span.start + offset,
            false => self.span.start + offset_as_written(self.written(), offset),
        };
        self.reject_at(in_file(span.start)..in_file(span.end), message);
    }

    pub fn written(&self) -> &str {
        self.file.text.get(self.span.clone()).unwrap_or_default()
    }

    /// Whether this text stands in its file without quotes, as it does in Markdown.
    pub fn is_verbatim(&self) -> bool {
        self.written() == self.name()
    }

    pub fn reject_at(&self, span: Range<usize>, message: impl Display) {
        self.diagnostics.add(&self.file, span, message);
    }

    /// Notes that `wanted` should stand here.
    pub fn expected<T>(&self, wanted: impl Display) -> Option<T> {
        if !matches!(self.data, Toml::Invalid) {
            self.reject(format!("expected {wanted}"));
        }
        None
    }

    /// Notes that this names none of the `known` things of its kind.
    pub fn reject_unknown(&self, kind: &str, known: impl IntoIterator<Item: AsRef<str>>) {
        let name = self.name();
        self.reject(format!("unknown {kind} `{name}`{}", suggest(name, known)));
    }

    /// `file:line:column`.
    pub fn location(&self) -> String {
        let before = self.file.text.get(..self.span.start).unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
        format!("{}:{line}:{column}", self.file.name)
    }

    /// The text of a key.
    pub fn name(&self) -> &str {
        match &self.data {
            Toml::String(name) => name,
            _ => "",
        }
    }

    pub fn str(&self) -> Option<&str> {
        match &self.data {
            Toml::String(text) => Some(text),
            _ => self.expected("a string"),
        }
    }

    pub fn string(&self) -> Option<String> {
        self.str().map(String::from)
    }

    /// A name or a version that is safe in a path.
    pub fn plain(&self, wanted: &str) -> Option<String> {
        match is_plain(self.str()?) {
            true => self.string(),
            false => self.expected(wanted),
        }
    }

    pub fn bool(&self) -> Option<bool> {
        match self.data {
            Toml::Bool(truth) => Some(truth),
            _ => self.expected("true or false"),
        }
    }

    pub fn whole(&self, range: std::ops::RangeInclusive<u32>) -> Option<u32> {
        let (least, most) = range.into_inner();
        let fits = |n: f64| n.fract() == 0.0 && n >= least.into() && n <= most.into();
        match self.data {
            Toml::Number(number) if fits(number) => Some(number as u32),
            _ => self.expected(format!("a whole number from {least} to {most}")),
        }
    }

    /// The items of an array, or this item alone.
    pub fn one_or_many(&self) -> &[Self] {
        match &self.data {
            Toml::Array(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// The entries of a table whose keys are the author's to choose.
    pub fn entries(&self) -> &[(Self, Self)] {
        match &self.data {
            Toml::Table(entries) => entries,
            _ => self.expected("a table").unwrap_or_default(),
        }
    }

    /// A table with the keys of these groups.
    pub fn record(&self, groups: &[&[Key]]) -> Option<Table<'_>> {
        let keys = groups.iter().copied().flatten();
        self.table(&Vec::from_iter(keys.map(|key| key.name)))
    }

    /// A table with these keys.
    pub fn table(&self, known: &[&str]) -> Option<Table<'_>> {
        let Toml::Table(entries) = &self.data else {
            return self.expected("a table");
        };
        let mut has_unknown_keys = false;
        for (key, _) in entries {
            if !known.contains(&key.name()) {
                key.reject_unknown("key", known);
                has_unknown_keys = true;
            }
        }
        Some(Table {
            item: self,
            has_unknown_keys,
        })
    }
}

impl<'a> Table<'a> {
    pub fn get(&self, key: &str) -> Option<&'a Item> {
        self.item.peek(key)
    }

    pub fn require(&self, key: &str) -> Option<&'a Item> {
        let found = self.get(key);
        if found.is_none() && !self.has_misspelt(key) {
            self.item.reject(format!("`{key}` is missing"));
        }
        found
    }

    /// Whether an unknown key looks like this one, which then need not be reported as missing too.
    pub fn has_misspelt(&self, key: &str) -> bool {
        let is_alike = |(name, _): &(Item, Item)| nearest(name.name(), [key]).is_some();
        self.has_unknown_keys && self.item.entries().iter().any(is_alike)
    }

    pub fn list(&self, key: &str) -> &'a [Item] {
        self.get(key).map_or(&[], Item::one_or_many)
    }

    /// What `read` makes of each item of a list.
    pub fn each<T>(&self, key: &str, read: impl FnMut(&'a Item) -> Option<T>) -> Vec<T> {
        self.list(key).iter().filter_map(read).collect()
    }

    pub fn bool_or(&self, key: &str, default: bool) -> bool {
        self.get(key).and_then(Item::bool).unwrap_or(default)
    }

    pub fn entries(&self, key: &str) -> &'a [(Item, Item)] {
        self.get(key).map_or(&[], Item::entries)
    }

    /// Refuses a file from a later release, which this one would misread.
    pub fn check_format(&self) -> Option<()> {
        let Some(format) = self.get("format") else {
            return Some(());
        };
        if matches!(format.data, Toml::Number(1.0)) {
            return Some(());
        }
        let help = match format.data {
            Toml::Number(_) => "A later format needs a later iac-grader.",
            _ => "Write the number without quotes.",
        };
        format.reject(format!("this release reads `format = 1` only\n{help}"));
        None
    }
}
