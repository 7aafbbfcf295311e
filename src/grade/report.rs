//! The result of a grading. Statuses and scores are derived here, once, and each format only renders.

use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::Problem;
use crate::base::text::printable;
use crate::settings::{LearnerId, SandboxMode};
use crate::terraform::Release;

#[derive(Debug, Serialize, Deserialize)]
pub struct Report {
    pub lab: String,
    pub title: String,
    /// These two are `None` in a stored report that is older than they are.
    pub source: Option<Source>,
    pub grader_version: Option<String>,
    /// `None` in a stored report that does not say.
    pub graded_at: Option<Timestamp>,
    /// `None` if the graded steps need no engine, or none was found.
    pub engine: Option<Release>,
    /// `None` if no sandbox works, or if none was asked for and no command ran.
    pub sandbox: Option<SandboxMode>,
    /// What that sandbox leaves open. Empty for the user's own work.
    pub sandbox_gaps: Vec<String>,
    /// Whose variant the work was graded as.
    pub learner: Option<LearnerId>,
    /// Set if the work says that it is somebody else's.
    pub made_for: Option<LearnerId>,
    /// What casts doubt on the verdicts.
    pub warnings: Vec<String>,
    /// How the copies that commands ran in differed from the submission.
    pub adaptations: Vec<String>,
    /// Why the submission could not be opened. Every check is then an error.
    pub refusal: Option<String>,
    /// In a learner's edition, what to know about the checks that it lacks.
    pub notes: Vec<String>,
    /// Whether its hidden checks have been cut down to their titles and statuses.
    pub is_withheld: bool,
    pub seed: u32,
    pub steps: Vec<StepReport>,
}

/// What was graded.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Source {
    /// The folder or archive, or the name of the upload in a class.
    pub path: String,
    pub commit: Option<String>,
    /// Set if the commit is not the one that was checked out.
    pub branch: Option<String>,
}

impl Source {
    pub fn at(path: &Path) -> Self {
        Self {
            path: printable(&path.to_string_lossy()).replace('\n', " "),
            commit: None,
            branch: None,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StepReport {
    pub id: String,
    pub title: String,
    /// In Markdown.
    pub task: Option<String>,
    /// False if the step fails because the learner has not begun it.
    pub started: bool,
    pub points: u32,
    /// The parts of `points` that single checks earn. The rest is earned when all of them pass.
    pub shares: Vec<Share>,
    pub checks: Vec<CheckReport>,
    /// How many hidden checks were not run. With any, only `shares` can be earned.
    pub unpublished: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Share {
    /// The check's id.
    pub check: String,
    pub points: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CheckReport {
    pub id: String,
    pub title: String,
    pub is_hidden: bool,
    pub outcome: Outcome,
    /// What it ran, as lines for a shell.
    pub commands: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Outcome {
    Passed,
    /// The fault lies with the submission.
    Failed(Box<Failure>),
    /// A step or check that this one needs has failed.
    Blocked {
        /// Which, if that is known. A stored report has only the message.
        by: Option<String>,
        message: String,
    },
    /// The grader could not tell, so there is no score.
    Errored(String),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Failure {
    /// The author's words for this very mistake.
    pub advice: Option<String>,
    pub problem: Problem,
    /// Relative to the submission.
    pub file: Option<String>,
    /// A few lines of the text or output at fault.
    pub excerpt: Option<String>,
    pub hint: Option<String>,
    /// The expression that failed and its `file:line:column`.
    pub expectation: Option<(String, String)>,
    /// Whether right work looks like this when it is halfway. It never affects the score.
    pub is_unfinished: bool,
}

/// In order of precedence: a whole has the greatest status of its parts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Blocked,
    Failed,
    Error,
}

impl Status {
    /// As in the JSON report.
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Blocked => "blocked",
            Self::Failed => "failed",
            Self::Error => "error",
        }
    }

    /// In the reader's language.
    pub fn word(self) -> String {
        match self {
            Self::Passed => tr!("passed"),
            Self::Blocked => tr!("blocked"),
            Self::Failed => tr!("failed"),
            Self::Error => tr!("error"),
        }
    }

    pub fn worst(parts: impl Iterator<Item = Self>) -> Self {
        parts.max().unwrap_or(Self::Passed)
    }
}

impl Failure {
    /// With nothing but the problem.
    pub fn of(problem: Problem) -> Self {
        Self {
            advice: None,
            problem,
            file: None,
            excerpt: None,
            hint: None,
            expectation: None,
            is_unfinished: false,
        }
    }
}

impl Outcome {
    pub fn blocked_by(need: String) -> Self {
        Self::Blocked {
            message: tr!("This needs {by} to pass first.", by = need),
            by: Some(need),
        }
    }

    pub fn failure(&self) -> Option<&Failure> {
        match self {
            Self::Failed(failure) => Some(failure),
            _ => None,
        }
    }
    pub fn status(&self) -> Status {
        match self {
            Self::Passed => Status::Passed,
            Self::Failed(_) => Status::Failed,
            Self::Blocked { .. } => Status::Blocked,
            Self::Errored(_) => Status::Error,
        }
    }

    /// Its status and message, with the expectation that failed.
    pub fn for_author(&self) -> String {
        let mut text = format!("{}\n{}", self.status().name(), self.message());
        if let Some((expression, place)) = self.failure().and_then(|it| it.expectation.as_ref()) {
            text += &format!("\n\n{place}\n{expression}");
        }
        text
    }

    /// The whole story in a few sentences. Empty for a pass.
    pub fn message(&self) -> String {
        match self {
            Self::Passed => String::new(),
            Self::Failed(failure) => match &failure.advice {
                Some(advice) => format!("{advice}\n{}", failure.problem),
                None => failure.problem.to_string(),
            },
            Self::Blocked { message, .. } | Self::Errored(message) => message.clone(),
        }
    }
}

impl StepReport {
    pub fn failures(&self) -> impl Iterator<Item = (&CheckReport, &Failure)> {
        let checks = self.checks.iter();
        checks.filter_map(|check| Some((check, check.outcome.failure()?)))
    }

    /// The first check that gives the step its status. `None` if it passes.
    pub fn cause(&self) -> Option<&CheckReport> {
        let status = self.status();
        let cause = self.checks.iter().find(|it| it.outcome.status() == status);
        cause.filter(|_| status != Status::Passed)
    }

    pub fn status(&self) -> Status {
        Status::worst(self.checks.iter().map(|check| check.outcome.status()))
    }

    pub fn score(&self) -> Option<u64> {
        let earned: Option<u64> = self.shares.iter().map(|it| self.score_of(it)).sum();
        match self.status() {
            Status::Passed if self.unpublished == 0 => Some(self.points.into()),
            Status::Passed | Status::Blocked | Status::Failed => earned,
            Status::Error => None,
        }
    }

    /// A check with several rows earns its share if all of them pass.
    pub fn score_of(&self, share: &Share) -> Option<u64> {
        let rows = self.checks.iter().filter(|it| it.check_id() == share.check);
        match Status::worst(rows.map(|row| row.outcome.status())) {
            Status::Passed => Some(share.points.into()),
            Status::Blocked | Status::Failed => Some(0),
            Status::Error => None,
        }
    }
}

impl CheckReport {
    /// Without the key that tells a check's rows apart.
    pub fn check_id(&self) -> &str {
        self.id.split('[').next().unwrap_or_default()
    }
}

impl Report {
    /// Never `Blocked`. A blocked step means that another has failed, even if that one was not
    /// asked for.
    pub fn status(&self) -> Status {
        match Status::worst(self.steps.iter().map(StepReport::status)) {
            Status::Blocked => Status::Failed,
            status => status,
        }
    }

    pub fn score(&self) -> Option<u64> {
        self.steps.iter().map(StepReport::score).sum()
    }

    pub fn max_score(&self) -> u64 {
        self.steps.iter().map(|step| u64::from(step.points)).sum()
    }
}
