//! Finds the groups of submissions that share a value which the lab says is unique, or the structure of their code.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::table::{CsvRows, cells};
use crate::base::{join, short_list};
use crate::class::marks::standing::Standing;
use crate::class::spelling::inert;
use crate::class::store::row::ClassRow;

/// People who work alone share a few blocks by chance.
const FEWEST_BLOCKS: usize = 5;
/// Of the uncommon blocks that either of two submissions has.
const LEAST_SHARED_PERCENT: usize = 60;

pub struct ComparedWork<'r> {
    pub standing: &'r Standing,
    pub row: &'r ClassRow,
    pub shapes: BTreeSet<String>,
}

#[derive(Default)]
pub struct Group {
    /// As people know them.
    pub members: Vec<String>,
    pub sentences: Vec<String>,
    /// Just enough pairs of submissions to tie it together, each with its evidence.
    ties: Vec<[String; 3]>,
}

/// Joins places into sets, each of which goes by its first.
struct Sets(Vec<usize>);

impl Sets {
    fn first(&mut self, mut place: usize) -> usize {
        while self.0[place] != place {
            self.0[place] = self.0[self.0[place]];
            place = self.0[place];
        }
        place
    }

    /// Returns whether they were apart.
    fn join(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.first(a), self.first(b));
        self.0[a.max(b)] = a.min(b);
        a != b
    }
}

/// In the order of their first members.
pub fn groups(class: &[ComparedWork<'_>]) -> Vec<Group> {
    let mut sets = Sets((0..class.len()).collect());
    let mut ties = Vec::new();
    let mut sentences = Vec::new();
    // A value counts under any name: one learner's lost state may be another's current one.
    let by_value = holders(class.iter().map(|work| values(work.row).into_keys()));
    for (value, places) in by_value.iter().filter(|(_, places)| places.len() > 1) {
        let (first, name) = (places[0], values(class[places[0]].row)[value]);
        for other in places.iter().filter(|other| sets.join(first, **other)) {
            ties.push((
                first,
                *other,
                shared_values(class[first].row, class[*other].row),
            ));
        }
        let files = short_list(places.iter().map(|place| file_with(&class[*place], value)));
        sentences.push((
            first,
            format!(
                "The {} {value} is in {files}.",
                name.replace(['-', '_'], " ")
            ),
        ));
    }
    let shapes = Vec::from_iter(class.iter().map(|work| &work.shapes));
    alike(&shapes, |a, b, shared, of| {
        if sets.join(a, b) {
            let evidence = format!("the structure of {shared} of their {of} uncommon blocks");
            let [first, second] = [a, b].map(|it| class[it].standing.label());
            sentences.push((a, format!("{first} and {second} share {evidence}.")));
            ties.push((a, b, evidence));
        }
    });

    let mut groups = BTreeMap::<usize, Group>::new();
    for (a, b, evidence) in ties {
        let [first, second] = [a, b].map(|it| class[it].row.sender.name.clone());
        groups
            .entry(sets.first(a))
            .or_default()
            .ties
            .push([first, second, inert(&evidence)]);
    }
    for (place, sentence) in sentences {
        groups
            .entry(sets.first(place))
            .or_default()
            .sentences
            .push(sentence);
    }
    for (place, work) in class.iter().enumerate() {
        groups
            .entry(sets.first(place))
            .and_modify(|it| it.members.push(work.standing.label()));
    }
    groups.into_values().collect()
}

/// `similar.csv`.
pub fn table(groups: &[Group]) -> CsvRows {
    let mut rows = vec![cells(["a", "b", "evidence", "group"])];
    for (group, number) in groups.iter().zip(1_usize..) {
        rows.extend(
            group
                .ties
                .iter()
                .map(|tie| cells(tie.iter().chain([&number.to_string()]))),
        );
    }
    rows
}

/// For each text, the places of those who have it.
fn holders<'t>(
    class: impl Iterator<Item = impl Iterator<Item = &'t str>>,
) -> BTreeMap<&'t str, Vec<usize>> {
    let mut holders = BTreeMap::<_, Vec<_>>::new();
    for (place, texts) in class.enumerate() {
        texts.for_each(|text| holders.entry(text).or_default().push(place));
    }
    holders
}

/// Calls `found` with two places, how many uncommon blocks they share, and how many they have together.
fn alike(class: &[&BTreeSet<String>], mut found: impl FnMut(usize, usize, usize, usize)) {
    let mut holders = holders(class.iter().map(|shapes| shapes.iter().map(String::as_str)));
    let with_code = class.iter().filter(|shapes| !shapes.is_empty()).count();
    holders.retain(|_, places| places.len() <= (with_code / 2).max(2));
    let uncommon = |shapes: &&BTreeSet<String>| {
        Vec::from_iter(shapes.iter().filter_map(|it| holders.get(it.as_str())))
    };
    let blocks = Vec::from_iter(class.iter().map(uncommon));
    for (place, own) in blocks.iter().enumerate() {
        let mut shared = HashMap::<usize, usize>::new();
        for other in own
            .iter()
            .copied()
            .flatten()
            .filter(|other| **other > place)
        {
            *shared.entry(*other).or_default() += 1;
        }
        for (other, shared) in BTreeMap::from_iter(shared) {
            let together = own.len() + blocks[other].len() - shared;
            if shared >= FEWEST_BLOCKS && shared * 100 >= together * LEAST_SHARED_PERCENT {
                found(place, other, shared, together);
            }
        }
    }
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

fn shared_values(a: &ClassRow, b: &ClassRow) -> String {
    let theirs = values(b);
    let shared = values(a)
        .into_iter()
        .filter(|(value, _)| theirs.contains_key(value));
    join(
        BTreeSet::from_iter(shared.map(|(value, name)| format!("{name} {value}"))),
        "; ",
    )
}

/// As in "Ada's lost/terraform.tfstate and push.txt".
fn file_with(ComparedWork { standing, row, .. }: &ComparedWork<'_>, value: &str) -> String {
    let names = row
        .unique
        .iter()
        .filter(|(_, values)| values.iter().any(|it| it == value));
    let files = BTreeSet::from_iter(names.flat_map(|(name, _)| row.unique_files.get(name)));
    let files = Some(join(files, " and ")).filter(|it| !it.is_empty());
    format!(
        "{}'s {}",
        standing.label(),
        files.as_deref().unwrap_or("work")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_most_of_the_class_has_ties_nobody() {
        // Each letter is a block.
        let class = [
            "abcdefGHIJK",
            "abcdefGHIJKL",
            "abcdef",
            "abcdef",
            "abcdefMNOP",
            "abcdefMNOP",
            "abcdefGHIJKqrstuv",
            "ab",
        ];
        let class = class.map(|blocks| BTreeSet::from_iter(blocks.chars().map(String::from)));
        let mut pairs = Vec::new();
        alike(&class.each_ref(), |a, b, shared, of| {
            pairs.push((a, b, shared, of))
        });
        assert_eq!(pairs, [(0, 1, 5, 6)]);
    }
}
