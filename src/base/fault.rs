//! The ways a check can stop short of passing.
//!
//! Whose fault it is decides whether a point is lost. Code settles that where the trouble arises,
//! and nothing later changes it.

use std::fmt;
use std::fmt::Display;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::i18n::sentence;
use super::text::excerpt;

pub type Result<T, E = Fault> = std::result::Result<T, E>;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Fault {
    /// The fault lies with the submission, and the check fails.
    Wrong(Box<Finding>),
    /// As `Wrong`, but `try` and `can` do not catch it, or a huge file could hide a wrong one.
    OverLimit(Box<Finding>),
    /// The grader could not tell. Never costs a point.
    Grader(Box<Finding>),
}

/// What went wrong, in words for a learner.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Finding {
    /// Relative to the submission.
    pub file: Option<String>,
    /// In that file, counted from 1.
    pub line: Option<usize>,
    pub problem: Problem,
    /// The text or output at fault. It stays whole until its secrets are masked, because a secret
    /// that has been cut can no longer be found.
    pub evidence: Option<Arc<str>>,
    /// Whether all that is wrong is that the file or folder is not there.
    pub is_absence: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Problem {
    Stated(String),
    Mismatch(Mismatch),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Mismatch {
    /// Where the value was found.
    #[serde(rename = "where")]
    pub subject: Option<String>,
    pub found: String,
    pub expected: String,
}

impl Fault {
    pub fn wrong(statement: impl Into<String>) -> Self {
        Finding::stated(statement).into()
    }

    pub fn grader(statement: impl Into<String>) -> Self {
        Self::Grader(Box::new(Finding::stated(statement)))
    }

    /// A file that is unfit. `cause` continues a sentence that starts with its name.
    pub fn bad_file(file: impl Display, cause: impl Display) -> Self {
        Finding::about(file, cause).into()
    }

    pub fn over_limit(finding: Finding) -> Self {
        Self::OverLimit(Box::new(finding))
    }

    pub fn finding(&self) -> &Finding {
        let (Self::Wrong(finding) | Self::OverLimit(finding) | Self::Grader(finding)) = self;
        finding
    }
}

impl Finding {
    pub fn stated(statement: impl Into<String>) -> Self {
        Self {
            file: None,
            line: None,
            problem: Problem::Stated(statement.into()),
            evidence: None,
            is_absence: false,
        }
    }

    pub fn about(file: impl Display, cause: impl Display) -> Self {
        let mut finding = Self::stated(sentence(&file, cause));
        finding.file = Some(file.to_string());
        finding
    }

    pub fn with_evidence(mut self, text: &str) -> Self {
        self.evidence = Some(text.into());
        self
    }
}

impl From<Finding> for Fault {
    fn from(finding: Finding) -> Self {
        Self::Wrong(Box::new(finding))
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stated(statement) => f.write_str(statement),
            Self::Mismatch(mismatch) => f.write_str(&mismatch.sentence()),
        }
    }
}

impl Mismatch {
    pub fn sentence(&self) -> String {
        let Self {
            found, expected, ..
        } = self;
        match &self.subject {
            Some(subject) => tr!(
                "{subject}: found {found}, expected {expected}.",
                subject,
                found,
                expected
            ),
            None => tr!("Found {found}, expected {expected}.", found, expected),
        }
    }
}

/// The problem, and the first lines of its evidence.
impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.evidence.as_deref().and_then(excerpt) {
            Some(excerpt) => write!(f, "{}\n{excerpt}", self.problem),
            None => self.problem.fmt(f),
        }
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Wrong(finding) | Self::OverLimit(finding) => finding.problem.fmt(f),
            Self::Grader(finding) => finding.fmt(f),
        }
    }
}

/// Classifies a failure as the grader's own.
pub trait OrGraderFault<T> {
    /// `attempt` completes the sentence "Could not ...".
    fn could_not(self, attempt: impl Display) -> Result<T>;
}

impl<T, E: Display> OrGraderFault<T> for Result<T, E> {
    fn could_not(self, attempt: impl Display) -> Result<T> {
        self.map_err(|error| Fault::grader(format!("Could not {attempt}: {error}.")))
    }
}
