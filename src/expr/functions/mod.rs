//! The functions, one table row each. Loading, evaluation, failure messages and the reference page
//! all read that row.

mod built;
pub mod builtin;
mod collections;
mod conversions;
mod format;
mod lists;
mod networks;
mod numbers;
mod patterns;
mod readers;
mod repository;
mod strings;
#[cfg(test)]
mod tests;
mod typed;
mod yaml;

use builtin::Builtin;
pub use collections::is_true;

const GROUPS: [(&str, &[Builtin]); 10] = [
    ("Readers", readers::ROWS),
    ("What the work builds", built::ROWS),
    ("Git", repository::ROWS),
    ("Strings", strings::ROWS),
    ("Typed answers and paths", typed::ROWS),
    ("Numbers", numbers::ROWS),
    ("Network addresses", networks::ROWS),
    ("Collections", collections::ROWS),
    ("Regrouping lists", lists::ROWS),
    ("Conversions and errors", conversions::ROWS),
];

pub fn all() -> impl Iterator<Item = &'static Builtin> {
    GROUPS.iter().flat_map(|(_, rows)| *rows)
}

pub fn find(name: &str) -> Option<&'static Builtin> {
    all().find(|function| function.name == name)
}

pub fn is_built_in(name: &str) -> bool {
    find(name).is_some()
}
