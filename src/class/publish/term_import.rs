//! The import file for several labs together, with a column for each.
//!
//! Moodle's grading worksheet is for one assignment. So its file is for the import of its gradebook,
//! which knows people by their address.

use super::import_tables::canvas_heading;
use super::imports::{ImportLines, Importer};
use super::table::{CsvRows, cells, inert};
use crate::base::{Notices, Severity};
use crate::class::marks::term::{TermLab, TermLearner};
use crate::class::people::person::Person;
use crate::class::platforms::Platform;
use crate::class::sheets::GradeColumn;
use crate::class::spelling::{decimal, readings};
use crate::class::store::record::Record;

/// `None` if no lab has anybody with an id on the platform.
pub fn table(
    platform: Platform,
    labs: &[TermLab],
    learners: &[TermLearner<'_>],
    record: &mut Record,
    notices: &mut Notices,
) -> Option<CsvRows> {
    let columns = Vec::from_iter(labs.iter().map(|lab| lab.column(platform)));
    let mut lines_by_lab = Vec::new();
    for (lab, column) in labs.iter().zip(&columns) {
        lines_by_lab.push(lines_of(platform, lab, column, record, notices));
    }
    if lines_by_lab.iter().all(Option::is_none) {
        return None;
    }
    if labs
        .iter()
        .any(|lab| lab.register.export_of(platform).is_none())
    {
        notices.warn(format!(
            "The import file knows {platform}'s grades only from each lab's last export. It replaces those that were set since, also where its cell is empty."
        ));
    }

    let mut table = match platform {
        Platform::Canvas => canvas_heading(&columns),
        _ => moodle_heading(labs),
    };
    for learner in learners {
        let new_grade = |lab: usize| {
            let (_, person) = learner.only_entry(lab)?;
            let line = lines_by_lab[lab].as_ref()?.get(person.id_on(platform)?)?;
            Some(line.grade.clone())
        };
        if (0..labs.len()).all(|lab| new_grade(lab).is_none()) {
            continue;
        }
        let Some(mut row) = identity_cells(&learner.person, platform) else {
            let warning =
                "No email address is known, which Moodle's gradebook needs. Give `--roster` one.";
            notices.warn_about(learner.person.label(), warning);
            continue;
        };
        for lab in 0..labs.len() {
            row.push(new_grade(lab).unwrap_or_else(|| held_grade(learner, lab)));
        }
        table.push(row);
    }
    Some(table)
}

fn moodle_heading(labs: &[TermLab]) -> CsvRows {
    let mut header = cells(["Email address"]);
    header.extend(labs.iter().map(|lab| inert(&lab.results.manifest.title)));
    vec![header]
}

/// The start of a row, which says who it is about.
fn identity_cells(person: &Person, platform: Platform) -> Option<Vec<String>> {
    match person.id_on(platform) {
        Some(id) => Some(cells([&inert(&person.name), id, &inert(&person.section)])),
        None if !person.email.is_empty() => Some(vec![inert(&person.email)]),
        None => None,
    }
}

fn lines_of<'l>(
    platform: Platform,
    lab: &'l TermLab,
    column: &GradeColumn,
    record: &mut Record,
    notices: &mut Notices,
) -> Option<ImportLines<'l>> {
    let mut own = Notices::default();
    let importer = Importer {
        platform,
        manifest: &lab.results.manifest,
        column,
        overwrite: lab.register.instructions.overwrite,
        ledger: &mut record.written,
        notices: &mut own,
    };
    let lines = importer.lines(&lab.results.standings);
    notices.warn_under(lab.id(), own.lines(Severity::Warning));
    lines
}

/// An empty cell would wipe what the gradebook has, so that is written back.
fn held_grade(learner: &TermLearner<'_>, lab: usize) -> String {
    let held = learner.entries[lab]
        .first()
        .map_or("", |(_, person)| &person.held_grade);
    match readings(held)[..] {
        [number] if held.parse() != Ok(number) => decimal(number),
        _ if held.parse::<f64>().is_ok() => held.to_owned(),
        _ => inert(held),
    }
}
