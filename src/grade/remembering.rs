//! A grading that takes what it can from the memory of earlier ones, and adds to that.

use std::collections::{BTreeMap, BTreeSet};

use super::memory::{Recall, Recollection};
use super::portion::Portion;
use super::report::Report;
use super::scheduler::Scheduler;
use crate::base::{Listener, Result};
use crate::files::Journal;
use crate::scenario::Context;

/// Makes the report, and runs only the checks that `recall` cannot answer for.
pub fn remembering(
    context: &Context<'_>,
    recall: &Recall,
    portion: &Portion,
    listener: &dyn Listener,
) -> Result<Report> {
    let lab = context.lab;
    let slow = lab.checks_where(|check| lab.runs_commands(check));
    let families = BTreeSet::from_iter(slow.iter().map(|check| lab.family_of(*check)));
    let with_journal = |family| (family, recall.follows_reads.then(Journal::exhaustive));
    let journals = Vec::from_iter(families.iter().map(with_journal));
    let parts = journals
        .iter()
        .map(|(family, it)| (*family, context.part(it.as_ref())));
    let parts = BTreeMap::from_iter(parts);
    let part_of = |check: usize| Some((check, parts.get(&lab.family_of(check))?));

    let memory = Recollection::new(recall, context);
    let of_checks = lab.all_checks().into_iter().filter_map(part_of).collect();
    let scheduler = Scheduler::recalling(context, &memory, of_checks);
    let report = scheduler.report(portion, listener);

    let ran = slow.into_iter().filter_map(part_of);
    let ran = ran.filter_map(|(check, part)| Some((check, scheduler.fresh_rows(check)?, part)));
    memory.keep(&Vec::from_iter(ran));
    report
}
