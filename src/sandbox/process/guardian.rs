//! Ends the commands of a grader that was killed.
//!
//! The guardian is one more run of this binary. It is told of each session that begins and ends, and
//! its input closes when the grader is gone, however that came about.

use std::collections::BTreeSet;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{ChildStdin, Command, Stdio};
use std::sync::{LazyLock, Mutex};

use rustix::process::{Pid, Signal, kill_process_group};

use super::members;
use crate::base::lock;
use crate::sandbox::platform;

pub const FLAG: &str = "--guard-sessions";

/// `None` if the guardian could not be started. Commands then still end with a grader that lives.
static INPUT: LazyLock<Mutex<Option<ChildStdin>>> = LazyLock::new(|| Mutex::new(start()));

/// A session that is guarded until this is dropped.
pub struct GuardedSession(Pid);

impl GuardedSession {
    pub fn new(leader: Pid) -> Self {
        tell(leader.as_raw_pid());
        Self(leader)
    }
}

impl Drop for GuardedSession {
    fn drop(&mut self) {
        tell(-self.0.as_raw_pid());
    }
}

fn start() -> Option<ChildStdin> {
    let mut guardian = Command::new(platform::own_binary().ok()?);
    // In a group of its own, it is missed by a kill that is meant for the grader's.
    guardian
        .arg(FLAG)
        .env_clear()
        .current_dir("/")
        .process_group(0);
    // It keeps standard error open, so whoever reads that to its end knows that the commands are gone.
    guardian.stdout(Stdio::null());
    guardian.stdin(Stdio::piped()).spawn().ok()?.stdin
}

/// A line has a session's id, with a minus sign once it has ended.
fn tell(number: i32) {
    if let Some(input) = &mut *lock(&INPUT) {
        let _ = input.write_all(format!("{number}\n").as_bytes());
    }
}

/// The guardian's whole life.
pub fn serve() {
    let mut sessions = BTreeSet::new();
    for line in std::io::stdin().lines().map_while(Result::ok) {
        match line.parse::<i32>() {
            Ok(begun @ 2..) => sessions.insert(begun),
            Ok(ended) => sessions.remove(&ended.saturating_neg()),
            Err(_) => continue,
        };
    }
    for leader in sessions.into_iter().filter_map(Pid::from_raw) {
        // An installer has a group of its own, and no session.
        let _ = kill_process_group(leader, Signal::KILL);
        members::end_session(leader);
    }
}
