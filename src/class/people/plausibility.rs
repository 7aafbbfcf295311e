//! Warns where the instructor's files may not mean what they have been taken to mean.

use std::collections::BTreeSet;

use super::roster::Roster;
use crate::base::{Notices, folded};
use crate::class::marks::standing::Standing;
use crate::class::sheets::Export;
use crate::class::store::record::Record;

pub fn check(
    roster: &Roster,
    record: &Record,
    export: Option<&Export>,
    standings: &[Standing],
    notices: &mut Notices,
) {
    for name in &roster.with_another_s_id {
        notices.warn_about(
            name,
            "The export gives their id on the roster to somebody else, so it was passed over.",
        );
    }
    if export.is_some_and(|it| it.is_in_unknown_language) {
        notices.warn("Lateness, drafts and groups are read only from a worksheet in English, French or Japanese.");
    }
    let mut exported = record.exported.iter().flat_map(|it| &it.value);
    if export.is_none() && record.penalty.is_some() && exported.any(|it| it.receipt.time.is_some())
    {
        notices.warn("The times of handing in are those of an earlier worksheet. If any work has come since, give `--gradebook` a fresh one.");
    }
    let (handed_in, absent): (Vec<_>, Vec<_>) =
        standings.iter().partition(|it| it.sender.is_some());
    if record.listed.is_some() && !handed_in.iter().any(|it| it.is_on_roster()) {
        notices.warn("The roster fits no submission. It finds one by the columns `submission`, `login`, `github`, `email`, `name` and `group`.");
    }

    let people = handed_in.iter().flat_map(|it| &it.people);
    let groups_with_work = BTreeSet::from_iter(people.map(|it| folded(&it.group)));
    for person in absent.iter().flat_map(|it| &it.people) {
        let has_times = person.deadlines().next().is_some() || person.receipt.time.is_some();
        if roster.is_exported && person.account.is_none() && has_times {
            notices.warn_about(person.label(), "Is not in the exported gradebook, so the times in their row of the roster count for nobody. Give the row their `email`, or the name that the export has.");
        }
        if !person.group.is_empty() && groups_with_work.contains(&folded(&person.group)) {
            notices.warn_about(person.label(), "Handed in nothing, but a member of their group did, under their own name. If that is the team's work, name it for each member in the roster's `submission` column.");
        }
    }
    for standing in handed_in.iter().filter(|it| it.sections().len() > 1) {
        if standing.people.iter().any(|it| !it.group.is_empty()) {
            notices.warn_about(standing.name(), "The group has members in several sections, and all get its grade. If these are different groups, give them different names.");
        }
    }
}
