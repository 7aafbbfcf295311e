//! Runs a learner's own shell on their terminal. It is no submission, so it has their files and no limits.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::bridge::{Bridge, Port, exit_code};
use crate::base::{OrGraderFault, Result};

pub struct AttachedCommand {
    pub program: PathBuf,
    pub args: Vec<OsString>,
    pub dir: PathBuf,
    /// The whole environment. Later entries win.
    pub env: Vec<(OsString, OsString)>,
}

impl AttachedCommand {
    /// Returns its exit code.
    pub fn run(&self) -> Result<u8> {
        self.wait_for(Command::new(&self.program))
    }

    /// The same, in a network that has these ports and nothing else.
    pub fn run_reaching(&self, bwrap: &Path, ports: Vec<Port>) -> Result<u8> {
        let bridge = Bridge {
            served: None,
            reached: ports,
        };
        let mut command = Command::new(bwrap);
        // The processes stay in view, or `check` could not make its own jails from in there.
        command.args([
            "--dev-bind",
            "/",
            "/",
            "--unshare-net",
            "--die-with-parent",
            "--",
        ]);
        command.args(bridge.prefix().could_not("find the grader's binary")?);
        command.arg(&self.program);
        self.wait_for(command)
    }

    fn wait_for(&self, mut command: Command) -> Result<u8> {
        command.args(&self.args).current_dir(&self.dir);
        let status = command.env_clear().envs(self.env.clone()).status();
        let attempt = format_args!("start {}", self.program.display());
        Ok(exit_code(status.could_not(attempt)?))
    }
}
