//! A running child, as the rest of the grader sees it.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::ending::Ending;
use super::supervisor;
use super::supervisor::ProcessState;
use crate::base::{OrGraderFault, Result, interrupt, lock};
use crate::sandbox::jail::command::Command;
use crate::sandbox::jail::launcher;

/// Dropping it kills the child and all that it started.
pub struct Process(Arc<ProcessState>);

impl Process {
    pub fn start(command: &Command) -> Result<Self> {
        interrupt::check()?;
        let attempt = format_args!("start {}", command.program.display());
        Ok(Self(supervisor::start(command.clone()).could_not(attempt)?))
    }

    pub fn ending(&self) -> Option<Ending> {
        self.0.ended.get().map(|(ending, _)| *ending)
    }

    pub fn wait(&self) -> Ending {
        self.0.ended.wait().0
    }

    pub fn kill(&self) {
        if let Some(mut lifeline) = lock(&self.0.lifeline).take() {
            // Closing is not enough while a child that is being started has a copy of the descriptor.
            let _ = self.ending().is_none().then(|| lifeline.write_all(b"."));
        }
        self.wait();
    }

    /// How long it has run, or ran.
    pub fn elapsed(&self) -> Duration {
        match self.0.ended.get() {
            Some((_, elapsed)) => *elapsed,
            None => self.0.started.elapsed(),
        }
    }

    /// The part of that in which the machine did not let it run.
    pub fn lost(&self) -> Duration {
        *lock(&self.0.lost)
    }

    /// The least that was free on the disk of its folders while it ran, in bytes.
    pub fn least_room(&self) -> u64 {
        self.0.least_room.load(Ordering::Relaxed)
    }

    pub fn stdout(&self) -> String {
        String::from_utf8_lossy(&lock(&self.0.stdout)).into_owned()
    }

    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&lock(&self.0.stderr)).into_owned()
    }

    /// Both streams, the output first.
    pub fn output(&self) -> String {
        format!("{}\n{}", self.stdout(), self.stderr())
    }

    /// Why the sandbox could not start the program, if that is how this ended.
    pub fn launch_failure(&self) -> Option<String> {
        match self.ending()? {
            Ending::Exited(1..) => launcher::complaint(&self.stderr()).map(str::to_owned),
            _ => None,
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}
