//! Runs a learner's own shell on their terminal. It is no submission, so it has no limits.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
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

/// Parts of the user's files that a command finds empty.
pub struct Curtain {
    hidden: BTreeSet<PathBuf>,
    /// What lies in those, and is seen all the same.
    shown: BTreeSet<PathBuf>,
}

impl Curtain {
    pub fn new(hidden: Vec<PathBuf>, shown: Vec<PathBuf>) -> Self {
        // Nothing can be mounted on a link, so what it leads to counts.
        let real =
            |paths: Vec<PathBuf>| BTreeSet::from_iter(paths.iter().flat_map(fs::canonicalize));
        let (mut hidden, mut shown) = (real(hidden), real(shown));
        hidden.retain(|path| !shown.contains(path) && (path.is_dir() || path.is_file()));
        shown.retain(|path| hidden.iter().any(|outer| path.starts_with(outer)));
        Self { hidden, shown }
    }

    /// Outer paths go first, so that none covers an inner one.
    fn draw(&self, bwrap: &mut Command) {
        for path in self.hidden.union(&self.shown) {
            if self.shown.contains(path) {
                bwrap.arg("--bind").arg(path)
            } else if path.is_dir() {
                bwrap.arg("--tmpfs")
            } else {
                bwrap.args(["--dev-bind", "/dev/null"])
            }
            .arg(path);
        }
    }
}

impl AttachedCommand {
    /// Returns its exit code.
    pub fn run(&self) -> Result<u8> {
        self.wait_for(Command::new(&self.program))
    }

    /// The same, behind a curtain. If there are `ports`, its network has those and nothing else.
    pub fn run_behind(&self, bwrap: &Path, curtain: &Curtain, ports: Vec<Port>) -> Result<u8> {
        let mut command = Command::new(bwrap);
        // The processes stay in view, or `check` could not make its own jails from in there.
        command.args(["--dev-bind", "/", "/", "--die-with-parent"]);
        curtain.draw(&mut command);
        if ports.is_empty() {
            command.arg("--");
        } else {
            let bridge = Bridge {
                served: None,
                reached: ports,
            };
            command.args(["--unshare-net", "--"]);
            command.args(bridge.prefix().could_not("find the grader's binary")?);
        }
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
