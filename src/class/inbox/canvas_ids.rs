//! Tells Canvas's user id from the other numbers in a file's name.

use std::collections::{BTreeMap, BTreeSet};

use regex::regex;

use crate::class::people::roster::Roster;
use crate::class::platforms::{DownloadPart, Identity, Platform};
use crate::files::archive::has_ending;

/// Without a roster, a number below this is taken for the end of a name such as `team_12`.
const SMALLEST_LIKELY_ID: u64 = 100;

#[derive(PartialEq)]
pub enum Certainty {
    Known,
    Guessed,
}

/// In `a_1_2_3_x.zip`, the user is 1 if the learner called the file `3_x.zip`, and 2 if the
/// learner's own name is `a_1`.
pub fn settle(part: &mut DownloadPart, roster: &Roster) -> Certainty {
    let mut readings = Vec::from_iter(std::iter::successors(Some(part.clone()), with_longer_name));
    if readings.len() == 1 {
        return Certainty::Known;
    }
    let fit = |it: &DownloadPart| (roster.knows_name(&it.from), roster.knows_id(&it.from));
    let best = readings.iter().map(fit).max();
    readings.retain(|reading| Some(fit(reading)) == best);
    let is_end_of_name = |it: &DownloadPart| {
        it.from
            .id
            .parse()
            .is_ok_and(|id: u64| id < SMALLEST_LIKELY_ID)
    };
    let (chosen, certainty) = match &readings[..] {
        [only] => (only, Certainty::Known),
        [first, second, ..] if is_end_of_name(first) && !is_end_of_name(second) => {
            (second, Certainty::Guessed)
        }
        [first, ..] => (first, Certainty::Guessed),
        [] => return Certainty::Known,
    };
    *part = chosen.clone();
    certainty
}

/// The reading in which the id is a part of the name, and the next number is the id.
fn with_longer_name(part: &DownloadPart) -> Option<DownloadPart> {
    // The mark stands right before the id.
    if part.from.platform != Platform::Canvas || part.receipt.is_marked_late {
        return None;
    }
    let rest = regex!(r"(?s)^([0-9]+)_(.*)$").captures(&part.original)?;
    let mut longer = part.clone();
    longer.from.name = format!("{}_{}", part.from.name, part.from.id);
    longer.from.id = part.order.to_string();
    longer.order = rest[1].parse().ok()?;
    longer.receipt.attachment = Some(longer.order);
    longer.original = rest[2].to_owned();
    Some(longer)
}

/// Other names have numbers where Canvas has its ids. An id is false if several people or several
/// archives would share it. All are false if they all read as a year and a month.
pub fn false_ids<'p>(parts: impl Iterator<Item = &'p DownloadPart>) -> BTreeSet<String> {
    let parts = Vec::from_iter(parts.filter(|part| part.from.platform == Platform::Canvas));
    let is_date =
        |it: &&DownloadPart| matches!((it.from.id.parse(), it.order), (Ok(2020..=2099), 1..=12));
    let are_dates = parts.iter().all(is_date);
    let mut names = BTreeMap::new();
    let mut archives = BTreeMap::new();
    let mut false_ids = BTreeSet::new();
    for part in parts {
        let Identity { id, name, .. } = &part.from;
        let mut is_shared = *names.entry(id).or_insert(name) != name;
        if has_ending(&part.original) {
            let first = archives.entry((id, part.order)).or_insert(&part.original);
            is_shared |= **first != part.original;
        }
        if are_dates || is_shared {
            false_ids.insert(id.clone());
        }
    }
    false_ids
}
