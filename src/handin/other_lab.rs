//! Tells work that was done for another lab, whose score here would mean nothing.

use std::cell::LazyCell;

use super::submission::Submission;
use super::work_pattern::WorkPattern;
use crate::base::text::{printable, shorten};
use crate::base::{Fault, Result};
use crate::files::RelPath;
use crate::grade::{Report, Status};
use crate::lab::{Catalog, Lab};
use crate::settings::{Ownership, Settings};

pub fn for_other_lab(other: &str, lab: &Lab) -> Fault {
    Fault::wrong(tr!(
        "This is work for the lab {other}, and not for {lab}. Hand in the work for {lab}.",
        other = printable(&shorten(other, 60)),
        lab = lab.id
    ))
}

/// The id of the lab that the work is really for. `whole` grades all steps, and is asked only in doubt.
pub fn other_lab(
    work: &Submission,
    lab: &Lab,
    settings: &Settings,
    whole: impl FnOnce() -> Result<Report>,
) -> Result<Option<String>> {
    let own = LazyCell::new(|| WorkPattern::of(lab));
    let other = match work.marked_lab() {
        Some(marked) if marked == lab.id => None,
        Some(marked) => Some(marked.to_owned()),
        // An author may well try a new lab on any folder.
        None if settings.ownership != Ownership::Foreign || own.is_mostly_in(&work.folder) => None,
        None => better_match(work, &own, settings),
    };
    if other.is_none() {
        return Ok(None);
    }
    let report = whole()?;
    // A course may have renamed the lab that its learners began with.
    let may_be_this_lab = work.marker.is_none() || own.is_mostly_in(&work.folder);
    let stands =
        report.status() == Status::Passed || (may_be_this_lab && report.score() != Some(0));
    Ok(if stands { None } else { other })
}

fn better_match(work: &Submission, own: &WorkPattern, settings: &Settings) -> Option<String> {
    let found = |pattern: &WorkPattern| pattern.paths_found(&work.folder, &RelPath::default());
    let catalog = Catalog::new(settings);
    let ids = catalog.lab_ids().into_iter();
    let labs = ids.filter_map(|id| catalog.lab(&id).ok()?.load_translated(settings).ok());
    let patterns = labs.map(|lab| WorkPattern::of(&lab));
    let best = patterns
        .filter(|it| it.is_mostly_in(&work.folder))
        .max_by_key(found)?;
    // Nearly every lab has a file or two in common with another.
    (found(&best) > found(own) + 2).then_some(best.lab)
}
