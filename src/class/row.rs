//! One submission's result, on disk and in memory.

use serde::{Deserialize, Serialize};

use super::lms::Identity;
use super::manifest::Manifest;
use crate::base::text::shorten;
use crate::grade::{Status, StepReport, UniqueValues};
use crate::render::JsonReport;

/// `reports/SUBMISSION.json`: a report, with whose it is.
#[derive(Serialize, Deserialize)]
pub struct StoredReport {
    pub submission: String,
    pub lms: Option<Identity>,
    pub unique: UniqueValues,
    /// Changes with anything that could change the verdicts. Empty if the report is never to be reused.
    pub digest: String,
    #[serde(flatten)]
    pub json: JsonReport,
}

pub struct GradedClass {
    pub manifest: Manifest,
    /// Sorted by name.
    pub rows: Vec<ClassRow>,
    /// How many reports an earlier run had made.
    pub reused: usize,
}

/// What is kept in memory of each report.
pub struct ClassRow {
    pub name: String,
    pub lms: Option<Identity>,
    pub unique: UniqueValues,
    pub status: Status,
    pub score: Option<u64>,
    pub cells: Vec<StepCell>,
    /// Why there is no score.
    pub trouble: Option<String>,
    pub warnings: Vec<String>,
}

pub struct StepCell {
    pub status: Status,
    pub score: Option<u64>,
    pub started: bool,
    pub cause: Option<Cause>,
}

/// The check that gave a step its status.
pub struct Cause {
    pub id: String,
    pub title: String,
    pub advice: Option<String>,
    pub message: String,
}

impl From<StoredReport> for ClassRow {
    fn from(stored: StoredReport) -> Self {
        let report = stored.json.to_report();
        let cells: Vec<StepCell> = report.steps.iter().map(StepCell::of).collect();
        let error = cells.iter().find(|cell| cell.status == Status::Error);
        Self {
            name: stored.submission,
            lms: stored.lms,
            unique: stored.unique,
            status: report.status(),
            score: report.score(),
            trouble: error.and_then(|cell| Some(cell.cause.as_ref()?.message.clone())),
            cells,
            warnings: report.warnings,
        }
    }
}

impl StepCell {
    fn of(step: &StepReport) -> Self {
        let cause = step.cause().map(|check| {
            let advice = check.outcome.failure().and_then(|it| it.advice.as_ref());
            Cause {
                // All repeats of a check count as one.
                id: check.id.split('[').next().unwrap_or_default().to_owned(),
                title: shorten(&check.title, 200),
                advice: advice.map(|advice| shorten(advice, 300)),
                message: shorten(&check.outcome.message(), 300),
            }
        });
        Self {
            status: step.status(),
            score: step.score(),
            started: step.started,
            cause,
        }
    }
}
