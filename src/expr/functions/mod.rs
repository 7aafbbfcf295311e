//! The functions, one table row each. Loading, evaluation, failure messages and the reference page
//! all read that row.

pub mod builtin;
mod collections;
mod conversions;
mod format;
mod numbers;
mod patterns;
mod re2;
mod readers;
mod repository;
mod strings;
#[cfg(test)]
mod tests;
mod typed;
mod yaml;

use builtin::Builtin;
pub use collections::is_true;

const GROUPS: [(&str, &[Builtin]); 7] = [
    ("Readers", readers::ROWS),
    ("Git", repository::ROWS),
    ("Strings", strings::ROWS),
    ("Typed answers and paths", typed::ROWS),
    ("Numbers and addresses", numbers::ROWS),
    ("Collections", collections::ROWS),
    ("Conversions and errors", conversions::ROWS),
];

pub fn all() -> impl Iterator<Item = &'static Builtin> {
    GROUPS.iter().flat_map(|(_, rows)| *rows)
}

pub fn find(name: &str) -> Option<&'static Builtin> {
    all().find(|function| function.name == name)
}
