//! Canvas's import file for several labs together, with a column for each.
//!
//! Moodle gets none. Its only import for several assignments overrides every cell, and erases where one is empty.

use super::import_tables::canvas_heading;
use super::imports::{ImportLines, Importer};
use super::table::{CsvRows, cells};
use crate::base::{Notices, Severity};
use crate::class::marks::term::{TermLab, TermLearner};
use crate::class::platforms::Platform;
use crate::class::sheets::GradeColumn;
use crate::class::spelling::{decimal, inert, readings};
use crate::class::store::record::Record;

const CANVAS: Platform = Platform::Canvas;

/// `None` without an export, since each cell replaces what Canvas has.
pub fn table(
    labs: &[TermLab],
    learners: &[TermLearner<'_>],
    record: &mut Record,
    notices: &mut Notices,
) -> Option<CsvRows> {
    let columns = labs
        .iter()
        .map(|lab| Some(&lab.register.export_of(CANVAS)?.column));
    let Some(columns) = columns.collect::<Option<Vec<_>>>() else {
        notices.note("There is no import file. For Canvas, give `--gradebook` a fresh export. For Moodle, upload each lab's own worksheet.");
        return None;
    };
    let mut lines_by_lab = Vec::new();
    for (lab, column) in labs.iter().zip(&columns) {
        lines_by_lab.push(lines_of(lab, column, record, notices).unwrap_or_default());
    }
    let mut table = canvas_heading(columns);
    for learner in learners {
        let new_grade = |lab: usize| {
            let (_, person) = learner.only_entry(lab)?;
            Some(lines_by_lab[lab].get(person.id_on(CANVAS)?)?.grade.clone())
        };
        let person = &learner.person;
        if let Some(id) = person.id_on(CANVAS)
            && (0..labs.len()).any(|lab| new_grade(lab).is_some())
        {
            let mut row = cells([&inert(&person.name), id, &inert(&person.section)]);
            row.extend(
                (0..labs.len())
                    .map(|lab| new_grade(lab).unwrap_or_else(|| held_grade(learner, lab))),
            );
            table.push(row);
        }
    }
    Some(table)
}

fn lines_of<'l>(
    lab: &'l TermLab,
    column: &GradeColumn,
    record: &mut Record,
    notices: &mut Notices,
) -> Option<ImportLines<'l>> {
    let mut own = Notices::default();
    let importer = Importer {
        platform: CANVAS,
        penalty: lab.register.policy().penalty,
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
