//! Tells work that was done for another lab, whose score here would mean nothing.

use std::cell::LazyCell;

use super::submission::Submission;
use super::work_pattern::{Likeness, WorkPattern};
use crate::base::{Fault, Result, printable, shorten};
use crate::files::RelPath;
use crate::grade::{Report, Status};
use crate::lab::{Catalog, Lab};
use crate::settings::{Ownership, Settings, namespace_and_name};
use crate::terraform::{BUILT_IN_PROVIDER, Configurations};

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
    let own = LazyCell::new(|| likeness(work, lab));
    let other = match work.marked_lab() {
        Some(marked) if marked == lab.id => None,
        Some(marked) => Some(marked.to_owned()),
        // An author may well try a new lab on any folder.
        None if settings.ownership != Ownership::Foreign || own.has_most_paths => None,
        None => better_match(work, &own, settings),
    };
    if other.is_none() {
        return Ok(None);
    }
    let report = whole()?;
    // A course may have renamed the lab that its learners began with.
    let may_be_this_lab = work.marker.is_none() || own.has_most_paths;
    let stands =
        report.status() == Status::Passed || (may_be_this_lab && report.score() != Some(0));
    Ok(if stands { None } else { other })
}

fn likeness(work: &Submission, lab: &Lab) -> Likeness {
    WorkPattern::of(lab).likeness_in(&work.folder, &RelPath::default())
}

fn better_match(work: &Submission, own: &Likeness, settings: &Settings) -> Option<String> {
    let catalog = Catalog::new(settings);
    let ids = catalog.lab_ids().into_iter();
    let labs = ids.filter_map(|id| catalog.lab(&id).ok()?.load_translated(settings).ok());
    let code = LazyCell::new(|| Configurations::of(&work.folder));
    let measured = labs.map(|lab| (likeness(work, &lab), lab));
    let (best, lab) = measured
        .filter(|(it, lab)| it.has_most_paths && has_providers_for(&code, lab, settings))
        .max_by_key(|(it, _)| it.paths)?;
    // Nearly every lab has a file or two in common with another.
    (best.paths > own.paths + 2).then_some(lab.id)
}

/// Any repository has a `main.tf` and a `backend.tf`. One that builds in a cloud is not for a lab without that cloud.
fn has_providers_for(code: &Configurations, lab: &Lab, settings: &Settings) -> bool {
    let offered = settings.providers.keys().chain(&lab.played);
    let mut names = Vec::from_iter(offered.map(|it| namespace_and_name(it).1));
    names.push(BUILT_IN_PROVIDER);
    code.resource_types()
        .all(|kind| names.contains(&kind.split('_').next().unwrap_or_default()))
}
