//! The exit codes, which are a documented interface.

use crate::grade::Status;

pub const EXIT_CODES: &str = "\nExit codes: 0 everything passed; 1 something failed; 2 bad usage, settings or lab; 3 could not grade.";

#[derive(Debug, Clone, Copy)]
pub enum Exit {
    Passed,
    Failed,
    Invalid,
    CouldNotGrade,
    /// Whatever the learner's shell exited with.
    OfShell(u8),
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Passed => 0,
            Self::Failed => 1,
            Self::Invalid => 2,
            Self::CouldNotGrade => 3,
            Self::OfShell(code) => code,
        }
    }
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        match status {
            Status::Passed => Self::Passed,
            Status::Blocked | Status::Failed => Self::Failed,
            Status::Error => Self::CouldNotGrade,
        }
    }
}
