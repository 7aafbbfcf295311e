//! What this machine withholds from commands, whatever the settings allow them.

use std::path::Path;

use rustix::fs::statvfs;
use rustix::process::{Resource, getrlimit, getuid};

pub use super::platform::is_noexec;
use crate::base::Limits;

/// The two limits on processes and threads.
pub const TASK_LIMITS: &str = "ulimit -u, pids.max";
/// With less than this free, a disk counts as full.
pub const LEAST_ROOM: u64 = 1 << 20;
const LEAST_FREE_FILES: u64 = 16;
const LEAST_OPEN_FILES: u64 = 256;
const LEAST_STACK: u64 = 1 << 20;
/// Go and Node reserve several times the memory that they use.
const ADDRESS_SPACE_FACTOR: u64 = 4;

/// The bytes that can still be written in a folder.
pub fn room_in(folder: &Path) -> u64 {
    match statvfs(folder) {
        Ok(disk) if disk.f_files > 0 && disk.f_favail < LEAST_FREE_FILES => 0,
        // Some file systems keep no counts.
        Ok(disk) if disk.f_blocks > 0 => disk.f_bavail.saturating_mul(disk.f_frsize),
        _ => u64::MAX,
    }
}

/// How many processes and threads the user or their container may have in all.
pub fn most_tasks() -> Option<u64> {
    let of_user = match getuid().is_root() {
        true => None,
        false => getrlimit(Resource::Nproc).current,
    };
    let of_container = std::fs::read_to_string("/sys/fs/cgroup/pids.max").unwrap_or_default();
    of_user.into_iter().chain(of_container.trim().parse()).min()
}

/// The operator's limit that gives a command less than `limits` promises, if there is one.
pub fn low_limit(limits: &Limits) -> Option<&'static str> {
    let soft = |resource| getrlimit(resource).current;
    // The launcher raises these two as far as it may.
    let hard = |resource| getrlimit(resource).maximum;
    let (memory, disk) = (limits.memory.bytes(), limits.total_size.bytes());
    let address_space = memory.saturating_mul(ADDRESS_SPACE_FACTOR);
    let needs = [
        (TASK_LIMITS, most_tasks(), limits.processes as u64),
        ("ulimit -n", soft(Resource::Nofile), LEAST_OPEN_FILES),
        ("ulimit -s", soft(Resource::Stack), LEAST_STACK),
        ("ulimit -t", soft(Resource::Cpu), limits.time.as_secs()),
        ("ulimit -v", soft(Resource::As), address_space),
        ("ulimit -d", hard(Resource::Data), memory),
        ("ulimit -f", hard(Resource::Fsize), disk),
    ];
    let mut needs = needs.into_iter();
    let (name, ..) = needs.find(|(_, given, needed)| given.is_some_and(|given| given < *needed))?;
    Some(name)
}

/// A sentence for each of the machine's faults, with its cure.
pub mod complaint {
    pub fn held_up() -> String {
        tr!("The grading machine was paused or too busy. Grade again.")
    }

    pub fn killed() -> String {
        tr!(
            "A command was killed, and not by the grader. The grading machine may be short of memory. Grade again."
        )
    }
    pub fn full_disk() -> String {
        tr!("The grading machine's temporary folder is full. Make room, or set TMPDIR to another.")
    }

    pub fn noexec() -> String {
        tr!(
            "The grading machine's temporary folder is mounted noexec, so no script runs there. Set TMPDIR to another."
        )
    }

    pub fn low_limit(name: &str) -> String {
        tr!(
            "The grading machine allows commands less than the settings do ({name}). Raise that limit.",
            name
        )
    }
}
