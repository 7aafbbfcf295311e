//! Each learner's report, with their standing in it.

use crate::render::markup::{PageExtras, html};
use std::collections::BTreeSet;

use serde::Serialize;

use super::standing_notes;
use crate::base::{Fault, Result, interrupt};
use crate::class::marks::lateness::Lateness;
use crate::class::marks::register::Results;
use crate::class::marks::standing::Ruling;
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
    #[serde(skip_serializing_if = "Option::is_none")]
    comment: Option<&'a str>,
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
        let extras = PageExtras {
            is_for_staff: true,
            ..standing_notes::for_report(standing, &stored, &results.manifest)
        };
        if row.has_hidden_checks {
            output.write(&row.full_page(), &html(&stored.report, &extras)?)?;
            if !releases_hidden {
                stored = stored.withheld();
            }
        }
        output.write(
            &format!("reports/{name}.html"),
            &html(&stored.report, &extras)?,
        )?;
        let penalty = standing.penalty();
        let whole = ReportWithStanding {
            stored: &stored,
            late: standing
                .lateness
                .clone()
                .map(|late| Lateness { penalty, ..late }),
            adjustments: &standing.rulings,
            comment: standing.comment.as_deref(),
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
            let page = html(&stored.withheld().report, &stored.extras())?;
            output.write(&format!("reports/{name}.html"), &page)?;
        }
    }
    Ok(())
}
