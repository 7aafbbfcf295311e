//! The result of a grading. It is the one model that is rendered, stored and sent between processes.
//! Statuses and scores are derived here, once.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::{Mismatch, Problem, join, printable};
use crate::scenario::{Drawing, ProviderInUse};
use crate::settings::{LearnerId, SandboxMode};
use crate::terraform::Release;

#[derive(Debug, Clone, Default, Deserialize)]
pub struct Report {
    pub lab: String,
    pub title: String,
    pub source: Source,
    pub grader_version: String,
    /// `None` if the graded steps need no engine, or none was found.
    pub engine: Option<Release>,
    #[serde(default)]
    pub providers: Vec<ProviderInUse>,
    /// `None` if no sandbox works, or if none was asked for and no command ran.
    pub sandbox: Option<SandboxMode>,
    /// What that sandbox leaves open. Empty for the user's own work.
    #[serde(default)]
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
    /// What its score leaves out: the checks that a learner's edition lacks, and the rubric.
    #[serde(default)]
    pub notes: Vec<String>,
    /// Whether its hidden checks have been cut down to their titles and statuses.
    #[serde(default, rename = "withheld")]
    pub is_withheld: bool,
    /// Of what the work builds.
    pub drawing: Option<Drawing>,
    pub seed: u32,
    pub steps: Vec<StepReport>,
}

/// What was graded.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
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

#[derive(Debug, Clone, Deserialize)]
pub struct StepReport {
    pub id: String,
    pub title: String,
    /// In Markdown.
    pub task: Option<String>,
    /// False if the step fails because the learner has not begun it.
    pub started: bool,
    #[serde(rename = "max_score")]
    pub points: u32,
    /// The parts of `points` that single checks earn. The rest is earned when all of them pass.
    #[serde(default, rename = "check_points")]
    pub shares: Vec<Share>,
    pub checks: Vec<CheckReport>,
    /// How many hidden checks were not run. With any, only `shares` can be earned.
    #[serde(default, rename = "hidden_checks")]
    pub unpublished: u32,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Share {
    /// The check's id.
    pub check: String,
    #[serde(rename = "max_score")]
    pub points: u32,
}

#[derive(Debug, Clone, Deserialize)]
pub struct CheckReport {
    pub id: String,
    pub title: String,
    #[serde(default, rename = "hidden")]
    pub is_hidden: bool,
    #[serde(flatten)]
    pub outcome: Outcome,
    /// What it ran, as lines for a shell.
    #[serde(default)]
    pub commands: Vec<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Outcome {
    Passed,
    /// The fault lies with the submission.
    Failed(Box<Failure>),
    /// A step or check that this one needs has failed.
    Blocked {
        #[serde(default, rename = "blocked_by")]
        by: String,
        message: String,
    },
    /// The grader could not tell, so there is no score.
    #[serde(rename = "error")]
    Errored {
        message: String,
    },
}

#[derive(Debug, Clone, Default, Deserialize)]
pub struct Failure {
    /// The advice on a line of its own, if there is any, and then the problem.
    message: String,
    /// The author's words for this very mistake.
    pub advice: Option<String>,
    /// The parts of the problem, if it is that two values differ.
    #[serde(flatten)]
    pub mismatch: Option<Mismatch>,
    /// Relative to the submission.
    pub file: Option<String>,
    pub line: Option<usize>,
    /// A few lines of the text or output at fault.
    pub excerpt: Option<String>,
    /// Empty if there is none.
    pub hint: String,
    /// The expression that failed and its `file:line:column`. It may give the answer away, so it is
    /// only there if it was asked for.
    pub expectation: Option<(String, String)>,
    /// Whether right work looks like this when it is halfway. It never affects the score.
    #[serde(default, rename = "unfinished")]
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
    pub fn new(advice: Option<String>, problem: Problem) -> Self {
        Self {
            message: join(advice.iter().chain([&problem.to_string()]), "\n"),
            advice,
            mismatch: match problem {
                Problem::Mismatch(mismatch) => Some(mismatch),
                Problem::Stated(_) => None,
            },
            ..Self::default()
        }
    }

    /// What is wrong, without the advice.
    pub fn problem(&self) -> &str {
        let start = self.advice.as_ref().map_or(0, |advice| advice.len() + 1);
        self.message.get(start..).unwrap_or_default()
    }
}

impl Outcome {
    pub fn blocked_by(by: String) -> Self {
        let message = tr!("This needs {by} to pass first.", by);
        Self::Blocked { by, message }
    }

    pub fn error(message: impl Into<String>) -> Self {
        let message = message.into();
        Self::Errored { message }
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
            Self::Errored { .. } => Status::Error,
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
    pub fn message(&self) -> &str {
        match self {
            Self::Passed => "",
            Self::Failed(failure) => &failure.message,
            Self::Blocked { message, .. } | Self::Errored { message } => message,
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
