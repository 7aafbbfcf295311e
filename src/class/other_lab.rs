//! Tells work that was done for another lab, whose score here would mean nothing.

use crate::base::text::{printable, shorten};
use crate::files::RelPath;
use crate::grade::{Report, Status};
use crate::handin::{Submission, WorkPattern};
use crate::lab::{Catalog, Lab};
use crate::settings::Settings;

/// The id of the lab that the work is really for.
pub fn other_lab(
    work: &Submission,
    report: &Report,
    lab: &Lab,
    settings: &Settings,
) -> Option<String> {
    let pattern = WorkPattern::of(lab);
    let looks_right = pattern.is_mostly_in(&work.folder);
    let has_no_point = report.score() == Some(0);
    match work.marked_lab() {
        _ if report.status() == Status::Passed => None,
        Some(marked) if marked == lab.id => None,
        // A course may have renamed the lab that its learners began with.
        Some(_) if looks_right && !has_no_point => None,
        Some(marked) => Some(printable(&shorten(marked, 60))),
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
