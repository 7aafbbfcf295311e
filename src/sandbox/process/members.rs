//! A child together with all that it started.

use std::time::{Duration, Instant};

use nix::unistd::getsid;
use rustix::io::Errno;
use rustix::process::{
    Pid, Signal, WaitOptions, getpgid, kill_process, kill_process_group, waitpgid, waitpid,
};

use crate::sandbox::platform;

/// A process that is stuck in the kernel must not hold up the report for ever.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct SessionMember {
    pub pid: Pid,
    /// Bytes of memory that it holds.
    pub resident: u64,
}

/// The processes in the session that `leader` began.
pub fn of(leader: Pid) -> Vec<SessionMember> {
    let member = |pid: Pid| {
        // Far cheaper than asking for each process's usage. rustix's `getsid` cannot return the 0 of a
        // kernel thread.
        let session = getsid(Some(nix::unistd::Pid::from_raw(pid.as_raw_pid()))).ok()?;
        if session.as_raw() != leader.as_raw_pid() {
            return None;
        }
        let resident = platform::resident_bytes(pid)?;
        Some(SessionMember { pid, resident })
    };
    platform::processes()
        .into_iter()
        .filter_map(member)
        .collect()
}

/// Kills its group, and returns once they are gone. duct's own kill reaches only the child, and a
/// provisioner's `sleep` outlives its engine. There is no grace period, because their work is thrown away.
pub fn end(child: &duct::Handle, leader: Pid) {
    let _ = child.kill();
    let _ = child.wait();
    let _ = kill_process_group(leader, Signal::KILL);
    while let Ok(_) | Err(Errno::INTR) = waitpgid(leader, WaitOptions::empty()) {}
}

pub fn end_session(leader: Pid) {
    let deadline = Instant::now() + PATIENCE;
    while let strays @ [_, ..] = &of(leader)[..]
        && Instant::now() < deadline
    {
        for SessionMember { pid, .. } in strays {
            // The whole group at once, so that none can fork in between.
            let _ = getpgid(Some(*pid)).and_then(|group| kill_process_group(group, Signal::KILL));
            let _ = kill_process(*pid, Signal::KILL);
            let _ = waitpid(Some(*pid), WaitOptions::NOHANG);
        }
    }
}
