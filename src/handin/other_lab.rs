//! Tells work that was done for another lab, whose score here would mean nothing.

use super::submission::Submission;
use super::work_pattern::WorkPattern;
use crate::base::text::{printable, shorten};
use crate::base::{Fault, Result};
use crate::files::RelPath;
use crate::grade::{Report, Status};
use crate::lab::{Catalog, Lab};
use crate::settings::{Ownership, Settings};

/// `report` is of all the lab's steps.
pub fn require_this_lab(
    work: &Submission,
    report: &Report,
    lab: &Lab,
    settings: &Settings,
) -> Result<()> {
    match other_lab(work, report, lab, settings) {
        Some(other) => Err(for_other_lab(&other, lab)),
        None => Ok(()),
    }
}

pub fn for_other_lab(other: &str, lab: &Lab) -> Fault {
    Fault::wrong(tr!(
        "This is work for the lab {other}, and not for {lab}. Hand in the work for {lab}.",
        other = printable(&shorten(other, 60)),
        lab = lab.id
    ))
}

/// The id of the lab that the work is really for.
fn other_lab(work: &Submission, report: &Report, lab: &Lab, settings: &Settings) -> Option<String> {
    let pattern = WorkPattern::of(lab);
    let looks_right = pattern.is_mostly_in(&work.folder);
    let has_no_point = report.score() == Some(0);
    match work.marked_lab() {
        _ if report.status() == Status::Passed => None,
        Some(marked) if marked == lab.id => None,
        // A course may have renamed the lab that its learners began with.
        Some(_) if looks_right && !has_no_point => None,
        Some(marked) => Some(marked.to_owned()),
        // An author may well try a new lab on any folder.
        None if settings.ownership != Ownership::Foreign => None,
        None if looks_right || !has_no_point => None,
        None => {
            let found =
                |pattern: &WorkPattern| pattern.paths_found(&work.folder, &RelPath::default());
            let catalog = Catalog::new(settings);
            let ids = catalog.lab_ids().into_iter();
            let labs = ids.filter_map(|id| catalog.lab(&id).ok()?.load_translated(settings).ok());
            let patterns = labs.map(|lab| WorkPattern::of(&lab));
            let best = patterns
                .filter(|it| it.is_mostly_in(&work.folder))
                .max_by_key(found)?;
            // Nearly every lab has a file or two in common with another.
            (found(&best) > found(&pattern) + 2).then_some(best.lab)
        }
    }
}
