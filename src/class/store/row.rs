//! One submission's result, on disk and in memory.

use std::collections::BTreeMap;

use jiff::Timestamp;
use regex::regex;
use serde::{Deserialize, Serialize};

use crate::base::shorten;
use crate::class::platforms::Sender;
use crate::grade::{CheckReport, Memory, Report, Status, StepReport, UniqueFiles, UniqueValues};
use crate::render::markup::PageExtras;
use crate::settings::LearnerId;

/// `reports/SUBMISSION.json`: a report, with whose it is.
#[derive(Clone, Serialize, Deserialize)]
pub struct StoredReport {
    #[serde(flatten)]
    pub sender: Sender,
    /// `None` if that was not recorded.
    pub graded_at: Option<Timestamp>,
    pub unique: UniqueValues,
    pub unique_files: UniqueFiles,
    /// Changes with anything that could change the verdicts. Empty if the report is never to be reused.
    pub digest: String,
    /// Of the uploads, the lab and the grader's build alone.
    pub work_digest: String,
    #[serde(flatten)]
    pub report: Report,
}

/// `memory/SUBMISSION.json`: how its checks came out, so that a mended lab runs only what has changed.
#[derive(Clone, Serialize, Deserialize)]
pub struct StoredMemory {
    /// A digest of the work that it is about.
    pub origin: String,
    pub seed: u32,
    pub checks: Memory,
}

/// What is kept in memory of each report.
pub struct ClassRow {
    pub sender: Sender,
    pub unique: UniqueValues,
    pub unique_files: UniqueFiles,
    pub status: Status,
    pub score: Option<u64>,
    pub cells: Vec<StepCell>,
    /// Why there is no score.
    pub trouble: Option<String>,
    pub warnings: Vec<String>,
    pub has_hidden_checks: bool,
    /// As in the report.
    pub learner: Option<LearnerId>,
    pub made_for: Option<LearnerId>,
    pub commit: Option<String>,
}

pub struct StepCell {
    pub status: Status,
    pub score: Option<u64>,
    pub started: bool,
    pub cause: Option<Cause>,
}

/// The check that gave a step its status.
pub struct Cause {
    pub title: String,
    pub message: String,
    /// The two parts of a failure's message.
    pub advice: Option<String>,
    pub finding: String,
    /// The same for all who made the same mistake.
    pub kind: String,
}

impl StoredReport {
    /// With only the titles and statuses of its hidden checks.
    pub fn withheld(&self) -> Self {
        let mut withheld = self.clone();
        withheld.report.withhold_hidden();
        // It has lost too much to be reused.
        withheld.digest.clear();
        withheld
    }

    /// What its page says if nothing is known of the class.
    pub fn extras(&self) -> PageExtras {
        PageExtras {
            whose: Some(self.sender.name.clone()),
            graded_at: self.graded_at,
            ..PageExtras::default()
        }
    }
}

impl From<StoredReport> for ClassRow {
    fn from(stored: StoredReport) -> Self {
        let report = stored.report;
        let mut cells: Vec<StepCell> = report.steps.iter().map(StepCell::of).collect();
        // One slip can fail several steps, each with advice of its own.
        let mut kinds = BTreeMap::new();
        for cause in cells.iter_mut().flat_map(|cell| &mut cell.cause) {
            let first = kinds
                .entry(cause.finding.clone())
                .or_insert(cause.kind.clone());
            cause.kind.clone_from(first);
        }
        let error = cells.iter().find(|cell| cell.status == Status::Error);
        Self {
            sender: stored.sender,
            unique: stored.unique,
            unique_files: stored.unique_files,
            status: report.status(),
            score: report.score(),
            trouble: error.and_then(|cell| Some(cell.cause.as_ref()?.message.clone())),
            cells,
            has_hidden_checks: report.has_hidden_checks(),
            warnings: report.warnings,
            learner: report.learner,
            made_for: report.made_for,
            commit: report.source.commit,
        }
    }
}

impl ClassRow {
    /// Each step that did not pass, with its id. `ids` are those of all the lab's steps.
    pub fn missed_steps<'a>(&self, ids: &'a [String]) -> Vec<(&'a str, Status)> {
        let steps = ids.iter().zip(&self.cells);
        let missed = steps.filter(|(_, cell)| cell.status != Status::Passed);
        missed
            .map(|(id, cell)| (id.as_str(), cell.status))
            .collect()
    }

    /// The path of the page that tells the instructor all.
    pub fn full_page(&self) -> String {
        let folder = if self.has_hidden_checks {
            "staff"
        } else {
            "reports"
        };
        format!("{folder}/{}.html", self.sender.name)
    }
}

impl StepCell {
    fn of(step: &StepReport) -> Self {
        let cause = step.cause().map(|check| {
            let failure = check.outcome.failure();
            let problem = failure.map_or("", |it| it.problem());
            let error = first_error(check).filter(|it| !problem.contains(&it["Error: ".len()..]));
            let error = error.map(|line| format!("\n{line}")).unwrap_or_default();
            Cause {
                title: shorten(&check.title, 200),
                message: shorten(&(check.outcome.message().to_owned() + &error), 500),
                advice: failure.and_then(|it| Some(shorten(it.advice.as_ref()?, 500))),
                finding: shorten(&(problem.to_owned() + &error), 500),
                kind: kind_of_mistake(step, check),
            }
        });
        Self {
            status: step.status(),
            score: step.score(),
            started: step.started,
            cause,
        }
    }

    pub fn is_to_do(&self) -> bool {
        self.status == Status::Failed && !self.started
    }
}

/// The line in which an engine says why it failed.
fn first_error(check: &CheckReport) -> Option<&str> {
    let excerpt = check.outcome.failure()?.excerpt.as_ref()?;
    Some(regex!("Error: .*").find(excerpt)?.as_str())
}

/// The author's advice names a mistake, and so does a statement such as that a file is missing,
/// whichever check came upon it. A wrong value is the check's own matter.
fn kind_of_mistake(step: &StepReport, check: &CheckReport) -> String {
    let Some(failure) = check.outcome.failure() else {
        return String::new();
    };
    let words = match (&failure.advice, &failure.mismatch) {
        (Some(advice), _) => advice.clone(),
        (None, None) => format!(
            "{} {}",
            failure.problem(),
            first_error(check).unwrap_or_default()
        ),
        (None, Some(mismatch)) => {
            // All repeats of a check count as one.
            let id = check.check_id();
            let subject = mismatch.subject.as_deref().unwrap_or_default();
            return format!("{}.{id} {}", step.id, without_own_values(subject));
        }
    };
    shorten(&without_own_values(&words), 500)
}

/// Quoted texts, numbers and random ids differ from one learner to the next.
fn without_own_values(text: &str) -> String {
    let value = regex!(r#""[^"]*"|\b[0-9]+\b|\b[0-9a-f]{4,}\b"#);
    value.replace_all(text, "…").into_owned()
}
