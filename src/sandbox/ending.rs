//! The ways a command can end.

use crate::base::{Fault, Finding, Limits};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    /// By a signal that the grader did not send.
    Signalled(i32),
    /// On request, or because the grader was interrupted.
    Killed,
    Exceeded(ExceededLimit),
    /// The machine was paused, or too busy to run it.
    Starved,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ExceededLimit {
    Time,
    Output,
    Memory,
    Processes,
    Disk,
}

impl ExceededLimit {
    /// `command` is how the learner knows it.
    pub fn fault(self, command: &str, limits: &Limits) -> Fault {
        let seconds = limits.time.as_secs();
        Fault::over_limit(Finding::stated(match self {
            Self::Time if seconds == 1 => tr!(
                "{command} did not finish in 1 second (limits.seconds).",
                command
            ),
            Self::Time => tr!(
                "{command} did not finish in {limit} seconds (limits.seconds).",
                command,
                limit = seconds
            ),
            Self::Output => tr!(
                "{command} printed more than {limit} (limits.output).",
                command,
                limit = limits.output
            ),
            Self::Memory => tr!(
                "{command} needed more than {limit} of memory (limits.memory).",
                command,
                limit = limits.memory
            ),
            Self::Processes => tr!(
                "{command} ran more than {limit} processes at once (limits.processes).",
                command,
                limit = limits.processes
            ),
            Self::Disk => tr!(
                "{command} wrote too much to its folder (limits.total_size, file_count or depth).",
                command
            ),
        }))
    }
}
