//! Each learner's report with their standing in it, and `feedback.zip`, which has them all under the
//! names that a platform's feedback upload matches.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;

use serde::Serialize;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::standing_notes;
use crate::base::{Fault, Notices, Result, interrupt};
use crate::class::marks::lateness::Lateness;
use crate::class::marks::register::Results;
use crate::class::marks::standing::{Ruling, Standing};
use crate::class::platforms::Platform;
use crate::class::spelling::letters;
use crate::class::store::output::OutputDir;
use crate::class::store::row::StoredReport;
use crate::grade::to_json;

/// The stored report's own fields stay the grader's verdict.
#[derive(Serialize)]
struct ReportWithStanding<'a> {
    #[serde(flatten)]
    stored: &'a StoredReport,
    #[serde(skip_serializing_if = "Option::is_none")]
    late: Option<Lateness>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    adjustments: &'a [Ruling],
    final_score: Option<f64>,
}

pub fn write_reports(results: &Results, releases_hidden: bool, output: &OutputDir) -> Result<()> {
    for standing in &results.standings {
        let Some(row) = &standing.row else {
            continue;
        };
        interrupt::check()?;
        let name = standing.name();
        let lost = || Fault::grader(format!("The report of {name} was removed during the run."));
        let mut stored = output.report(name).ok_or_else(lost)?;
        let notes = standing_notes::for_report(standing, &results.manifest);
        if row.has_hidden_checks {
            output.write(&row.full_page(), &stored.page(&notes)?)?;
            if !releases_hidden {
                stored = stored.withheld();
            }
        }
        output.write(&page_of(standing), &stored.page(&notes)?)?;
        let penalty = standing.penalty();
        let whole = ReportWithStanding {
            stored: &stored,
            late: standing
                .lateness
                .clone()
                .map(|late| Lateness { penalty, ..late }),
            adjustments: &standing.rulings,
            final_score: standing
                .final_score()
                .map(|score| (score * 100.0).round() / 100.0),
        };
        output.write(&format!("reports/{name}.json"), &to_json(&whole))?;
    }
    if !releases_hidden {
        withhold_the_rest(results, output)?;
    }
    Ok(())
}

/// An earlier run may have released the details in the reports of work that this one lacks.
fn withhold_the_rest(results: &Results, output: &OutputDir) -> Result<()> {
    let present = BTreeSet::from_iter(results.rows().map(|row| &row.sender.name));
    for name in output
        .report_names()
        .iter()
        .filter(|it| !present.contains(it))
    {
        if let Some(stored) = output
            .report(name)
            .filter(|it| it.report.has_hidden_checks())
        {
            output.store(&stored)?;
            let page = stored.withheld().page(&Notices::default())?;
            output.write(&format!("reports/{name}.html"), &page)?;
        }
    }
    Ok(())
}

fn page_of(standing: &Standing) -> String {
    format!("reports/{}.html", standing.name())
}

pub fn write_feedback(results: &Results, output: &OutputDir) -> Result<()> {
    output.fill("feedback.zip", |file| {
        let mut archive = ZipWriter::new(file);
        let mut taken = BTreeSet::new();
        for standing in results.standings.iter().filter(|it| it.row.is_some()) {
            for name in feedback_names(standing) {
                if taken.insert(name.clone()) {
                    archive.start_file(name, SimpleFileOptions::default())?;
                    io::copy(
                        &mut File::open(output.path(&page_of(standing)))?,
                        &mut archive,
                    )?;
                }
            }
        }
        archive.finish()?;
        Ok(())
    })
}

/// Both platforms split a name at `_` and look for numbers, so the learner's name has no `_` here.
fn feedback_names(standing: &Standing) -> Vec<String> {
    let mut names = Vec::new();
    if let Some(sender) = &standing.sender
        && let (Some(identity), Some(attachment)) = (&sender.lms, sender.receipt.attachment)
    {
        // Canvas takes the first two numbers for the user and the upload, and tells the whole group.
        let name = Some(letters(&identity.name)).filter(|it| it.contains(char::is_alphabetic));
        let name = name.unwrap_or("learner".to_owned());
        names.push(format!("{name}_{}_{attachment}_feedback.html", identity.id));
    }
    // Moodle takes a participant's number, also for a team, and a file that it did not hand out.
    for person in &standing.people {
        if let Some(id) = person.id_on(Platform::Moodle) {
            let name = person.name.replace(|c: char| !c.is_alphanumeric(), " ");
            let name = Some(name.trim())
                .filter(|it| !it.is_empty())
                .unwrap_or("Participant");
            names.push(format!("{name}_{id}_assignsubmission_file_/feedback.html"));
        }
    }
    if names.is_empty() {
        names.push(format!("{}.html", standing.name()));
    }
    names
}
