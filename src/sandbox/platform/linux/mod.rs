//! Linux: jails, and what `/proc` knows.

mod bubblewrap;
mod landlock;
mod read_events;
mod rights;
mod seccomp;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::os::fd::OwnedFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

pub use landlock::landlock_reach;
pub use read_events::ReadEvents;
use rustix::fs::{MemfdFlags, StatVfsMountFlags, memfd_create, statvfs, syncfs};
use rustix::param::{clock_ticks_per_second, page_size};
use rustix::process::{
    Pid, PidfdFlags, Resource, Signal, getpid, pidfd_open, set_child_subreaper,
    set_parent_process_death_signal,
};

use crate::sandbox::facts::{LandlockReach, ThreadTimes};
use crate::sandbox::jail::command::Isolation;
use crate::sandbox::jail::launch::{Launch, LaunchResult, NICENESS, lower_limit};

pub const HAS_SANDBOX: bool = true;

/// Takes on the jail's restrictions, and returns what this process is to become.
pub fn confine(launch: &Launch) -> LaunchResult<Command> {
    if launch.yields {
        // Linux may share time out by session first. Failing here costs only speed.
        let _ = fs::write("/proc/self/autogroup", NICENESS.to_string());
    }
    // Not the address space, because Go reserves far more of it than it uses.
    lower_limit(Resource::Data, launch.memory)?;
    match &launch.jail.isolation {
        Isolation::Bubblewrap(bwrap) => {
            seccomp::keep_in_session()?;
            seccomp::close_kernel()?;
            return bubblewrap::command(bwrap, launch);
        }
        Isolation::Landlock => {
            landlock::confine(&launch.jail)?;
            rights::drop_capabilities()?;
            seccomp::stand_in_for_namespaces()?;
            seccomp::freeze_metadata()?;
        }
        Isolation::User => {
            if links_are_unprotected() {
                seccomp::refuse_hard_links()?;
            }
            if landlock_reach() != LandlockReach::Nothing {
                landlock::confine(&launch.jail)?;
            }
            rights::become_user(launch.user.ok_or("no user was named")?)?;
            seccomp::stand_in_for_namespaces()?;
        }
        // This only tidies up, and `off` has to work where there is no seccomp.
        Isolation::Off => {
            let _ = seccomp::keep_in_session();
        }
    }
    Ok(launch.bare_command())
}

/// Whether a user can make a hard link to another's file, which the grader would take for the copy's own.
fn links_are_unprotected() -> bool {
    !fs::read("/proc/sys/fs/protected_hardlinks").is_ok_and(|it| it.starts_with(b"1"))
}

/// Only one process at a time can have a name, and it is free again when that one ends.
pub fn claim_name(name: &str) -> io::Result<UnixListener> {
    UnixListener::bind_addr(&SocketAddr::from_abstract_name(name)?)
}

/// This path stays good even if an upgrade has replaced the binary meanwhile.
pub fn own_binary() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

/// Orphans then become our children, so that we can wait until they are really gone.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(set_child_subreaper(Some(getpid()))?)
}

/// Has this process get SIGTERM when its parent dies, where that is allowed.
pub fn end_with_parent() {
    let _ = set_parent_process_death_signal(Some(Signal::TERM));
}

/// Can be read once this child has ended. `None` on a kernel that has no such thing.
pub fn exit_event(child: Pid) -> Option<OwnedFd> {
    pidfd_open(child, PidfdFlags::empty()).ok()
}

/// As `nohup` leaves it. Asking with `sigaction` would be `unsafe`.
pub fn is_hangup_ignored() -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|it| it.strip_prefix("SigIgn:"));
    let mask = mask.and_then(|hex| u64::from_str_radix(hex.trim(), 16).ok());
    mask.is_some_and(|mask| mask & (1 << (libc::SIGHUP - 1)) != 0)
}

/// It is in memory, so it works on a full disk.
pub fn nameless_file() -> io::Result<File> {
    Ok(memfd_create("stdin", MemfdFlags::CLOEXEC)?.into())
}

/// Writes out all that is pending for the disk that holds `path`.
pub fn flush_disk(path: &Path) -> io::Result<()> {
    Ok(syncfs(File::open(path)?)?)
}

pub fn is_noexec(folder: &Path) -> bool {
    statvfs(folder).is_ok_and(|disk| disk.f_flag.contains(StatVfsMountFlags::NOEXEC))
}

pub fn processes() -> Vec<Pid> {
    let id = |entry: fs::DirEntry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?);
    let entries = fs::read_dir("/proc").into_iter().flatten();
    entries.flatten().filter_map(id).collect()
}

/// The memory that one process holds, without its children's.
pub fn resident_bytes(process: Pid) -> Option<u64> {
    let sizes = fs::read_to_string(format!("/proc/{process}/statm")).ok()?;
    let pages: u64 = sizes.split(' ').nth(1)?.parse().ok()?;
    Some(pages * page_size() as u64)
}

/// Without that of its children.
pub fn cpu_time(process: Pid) -> Option<Duration> {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    // The user and system times are the 12th and 13th fields after the name.
    let times = stat.rsplit_once(") ")?.1.split(' ').skip(11).take(2);
    let ticks: u64 = times.flat_map(str::parse::<u64>).sum();
    Some(Duration::from_millis(
        ticks * 1000 / clock_ticks_per_second(),
    ))
}

/// By thread id. Empty on a kernel that keeps no such counts.
pub fn thread_times(processes: impl Iterator<Item = Pid>) -> BTreeMap<i32, ThreadTimes> {
    let of_thread = |thread: fs::DirEntry| {
        let counts = fs::read_to_string(thread.path().join("schedstat")).ok()?;
        let mut counts = counts
            .split(' ')
            .flat_map(str::parse)
            .map(Duration::from_nanos);
        let times = ThreadTimes {
            running: counts.next()?,
            waiting: counts.next()?,
        };
        Some((thread.file_name().to_str()?.parse().ok()?, times))
    };
    let folders = processes.flat_map(|pid| fs::read_dir(format!("/proc/{pid}/task")));
    folders.flatten().flatten().filter_map(of_thread).collect()
}
