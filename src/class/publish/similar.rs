//! Finds the submissions that share a value which the lab says is unique.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::table::{cells};
use crate::base::join;
use crate::class::spelling::inert;
use crate::class::store::row::ClassRow;

pub struct Pair<'r> {
    pub a: &'r ClassRow,
    pub b: &'r ClassRow,
    /// Each value, after the name that it has for `a`.
    shared: BTreeSet<(&'r str, &'r str)>,
}

/// In the rows' order. They are made as they are asked for, since n copies give n² pairs.
pub fn pairs<'r>(rows: &'r [&'r ClassRow]) -> impl Iterator<Item = Pair<'r>> {
    // A value counts under any name: one learner's lost state may be another's current one.
    let mut holders: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, row) in rows.iter().enumerate() {
        for value in values(row).into_keys() {
            holders.entry(value).or_default().push(index);
        }
    }
    rows.iter().enumerate().flat_map(move |(index, row)| {
        let mut shared: BTreeMap<usize, BTreeSet<(&str, &str)>> = BTreeMap::new();
        for (value, name) in values(row) {
            for other in holders[value].iter().filter(|other| **other > index) {
                shared.entry(*other).or_default().insert((name, value));
            }
        }
        shared.into_iter().map(|(other, shared)| Pair {
            a: row,
            b: rows[other],
            shared,
        })
    })
}

/// Each distinct value, with the first name that it has.
fn values(row: &ClassRow) -> BTreeMap<&str, &str> {
    let mut names = BTreeMap::new();
    for (name, values) in &row.unique {
        for value in values {
            names.entry(value.as_str()).or_insert(name.as_str());
        }
    }
    names
}

impl Pair<'_> {
    /// For `similar.csv`.
    pub fn line(&self) -> Vec<String> {
        let evidence = self
            .shared
            .iter()
            .map(|(name, value)| format!("{name} {value}"));
        cells([
            &self.a.sender.name,
            &self.b.sender.name,
            &inert(&join(evidence, "; ")),
        ])
    }

    /// One for each value.
    pub fn sentences(&self) -> Vec<String> {
        let sentence = |(name, value): &(&str, &str)| {
            let (first, second) = (places(self.a, value), places(self.b, value));
            format!(
                "The {} {value} is in {first}, and in {second}.",
                name.replace(['-', '_'], " ")
            )
        };
        self.shared.iter().map(sentence).collect()
    }
}

/// As in "ada's lost/terraform.tfstate, push.txt".
fn places(row: &ClassRow, value: &str) -> String {
    let holders = row
        .unique
        .iter()
        .filter(|(_, values)| values.iter().any(|it| it == value));
    let files = BTreeSet::from_iter(holders.flat_map(|(name, _)| row.unique_files.get(name)));
    let whose = &row.sender.name;
    if files.is_empty() {
        return format!("{whose}'s work");
    }
    format!("{whose}'s {}", join(files, ", "))
}
