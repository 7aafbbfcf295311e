//! One thing that `verify` tries, and how it came out.

use super::trial::Trial;
use crate::base::{Fault, Result};
use crate::grade::Status;

pub struct Case {
    /// As an `accept` in `solution.toml` spells it.
    pub name: String,
    pub verdict: Verdict,
}

pub enum Verdict {
    /// With what happened.
    Holds(String),
    Broken(String),
    /// A change to the code that costs no point. That may be as the author wants it.
    Unnoticed(String),
    /// Broken or unnoticed, for a reason that the author has given.
    Accepted(String),
    /// The grader could not tell.
    Unknown(String),
}

impl Case {
    pub fn status(&self) -> Status {
        match self.verdict {
            Verdict::Holds(_) | Verdict::Accepted(_) | Verdict::Unnoticed(_) => Status::Passed,
            Verdict::Broken(_) => Status::Failed,
            Verdict::Unknown(_) => Status::Error,
        }
    }
}

impl Verdict {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Holds(_) => "good",
            Self::Accepted(_) => "accepted",
            Self::Unnoticed(_) => "unnoticed",
            Self::Broken(_) => "broken",
            Self::Unknown(_) => "unknown",
        }
    }
}

pub fn holds(what_happened: impl Into<String>) -> Result<Verdict> {
    Ok(Verdict::Holds(what_happened.into()))
}

pub fn broken(what_happened: impl Into<String>) -> Result<Verdict> {
    Ok(Verdict::Broken(what_happened.into()))
}

/// A case that is yet to run.
pub struct PendingCase<'t> {
    pub name: String,
    pub run: Box<CaseFn<'t>>,
}

type CaseFn<'t> = dyn Fn(&Trial<'_>) -> Result<Verdict> + Sync + 't;

impl<'t> PendingCase<'t> {
    pub fn new(
        name: impl Into<String>,
        run: impl Fn(&Trial<'_>) -> Result<Verdict> + Sync + 't,
    ) -> Self {
        Self {
            name: name.into(),
            run: Box::new(run),
        }
    }
}

impl From<Fault> for Verdict {
    fn from(fault: Fault) -> Self {
        let said = fault.finding().to_string();
        match fault {
            Fault::Grader(_) => Self::Unknown(said),
            Fault::Wrong(_) | Fault::OverLimit(_) => Self::Broken(said),
        }
    }
}
