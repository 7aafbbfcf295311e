//! The ways a command can end.

use regex::regex;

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

impl Ending {
    /// The signal that ended it. bubblewrap and shells pass one on as an exit code.
    pub fn signal(self) -> Option<i32> {
        match self {
            Self::Signalled(signal) => Some(signal),
            Self::Exited(code @ 129..=192) => Some(code - 128),
            _ => None,
        }
    }
}

impl ExceededLimit {
    /// The limit that the kernel held a failed program to, going by how it ended and complained.
    pub fn met_by(ending: Ending, stderr: &str) -> Option<Self> {
        let lacks_memory = regex!(
            r"(?mi)^MemoryError|out of memory|cannot allocate|memory exhausted|bad_alloc|allocation (of \d+ bytes )?failed"
        );
        let wrote_too_much = regex!(r"File too large|File size limit exceeded|\bEFBIG\b");
        match ending {
            Ending::Exited(0) => None,
            _ if ending.signal() == Some(libc::SIGXFSZ) => Some(Self::Disk),
            _ if wrote_too_much.is_match(stderr) => Some(Self::Disk),
            _ => lacks_memory.is_match(stderr).then_some(Self::Memory),
        }
    }

    /// `command` is how the learner knows it.
    pub fn fault(self, command: &str, limits: &Limits) -> Fault {
        Fault::over_limit(Finding::stated(match self {
            Self::Time => return out_of_time(command, limits, "limits.seconds"),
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

/// `setting` is where the time is stated.
pub fn out_of_time(command: &str, limits: &Limits, setting: &str) -> Fault {
    Fault::over_limit(Finding::stated(match limits.time.as_secs() {
        1 => tr!(
            "{command} did not finish in 1 second ({setting}).",
            command,
            setting
        ),
        limit => tr!(
            "{command} did not finish in {limit} seconds ({setting}).",
            command,
            limit,
            setting
        ),
    }))
}
