//! Any Unix, such as macOS. There is no jail, and a process that starts a session of its own gets away.

use std::collections::BTreeMap;
use std::fs::{File, FileTimes, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::os::unix::process::parent_id;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::{Duration, UNIX_EPOCH};

use rustix::fs::{Access, access};
use rustix::process::Pid;
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

use crate::sandbox::facts::{LandlockReach, ThreadTimes};
use crate::sandbox::jail::command::Isolation;
use crate::sandbox::jail::launch::{Launch, LaunchResult};

pub const HAS_SANDBOX: bool = false;

const PARENT_POLL: Duration = Duration::from_millis(100);

/// macOS does not enforce a limit on memory, so only the grader's own measuring does.
pub fn confine(launch: &Launch) -> LaunchResult<Command> {
    match launch.jail.isolation {
        Isolation::Off => Ok(launch.bare_command()),
        _ => Err("this system has no sandbox".into()),
    }
}

pub fn landlock_reach() -> LandlockReach {
    LandlockReach::Nothing
}

pub fn claim_name(_name: &str) -> io::Result<UnixListener> {
    Err(io::Error::other("this system has no sandbox"))
}

pub fn own_binary() -> io::Result<PathBuf> {
    std::env::current_exe()
}

/// The system adopts them here. They stay in their session, where they can still be found.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(())
}

pub fn end_with_parent() {
    let parent = parent_id();
    let _ = thread::Builder::new().spawn(move || {
        while parent_id() == parent {
            thread::sleep(PARENT_POLL);
        }
        signal_hook::low_level::raise(libc::SIGTERM)
    });
}

/// A child inherits the ignoring of a signal, and then survives it.
pub fn is_hangup_ignored() -> bool {
    let hangs_itself_up = Command::new("/bin/sh")
        .args(["-c", "kill -HUP $$"])
        .output();
    hangs_itself_up.is_ok_and(|child| child.status.success())
}

pub fn nameless_file() -> io::Result<File> {
    tempfile::tempfile()
}

pub fn flush_disk(_path: &Path) -> io::Result<()> {
    rustix::fs::sync();
    Ok(())
}

/// POSIX has no flag for that, but it refuses to let any file on such a mount be run.
pub fn is_noexec(folder: &Path) -> bool {
    let mut builder = tempfile::Builder::new();
    let program = builder
        .permissions(Permissions::from_mode(0o700))
        .tempfile_in(folder);
    program.is_ok_and(|program| access(program.path(), Access::EXEC_OK).is_err())
}

pub fn processes() -> Vec<Pid> {
    let Ok(mut system) = System::new() else {
        return Vec::new();
    };
    let only_ids = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::All, false, only_ids);
    let ids = system.processes().keys();
    ids.filter_map(|id| Pid::from_raw(id.as_u32().cast_signed()))
        .collect()
}

pub fn resident_bytes(process: Pid) -> Option<u64> {
    let wanted = ProcessRefreshKind::nothing().with_memory();
    measure(process, wanted, sysinfo::Process::memory)
}

pub fn cpu_time(process: Pid) -> Option<Duration> {
    let wanted = ProcessRefreshKind::nothing().with_cpu();
    measure(process, wanted, sysinfo::Process::accumulated_cpu_time).map(Duration::from_millis)
}

/// `None` for a dead process too, since only the system can take that away.
fn measure(
    process: Pid,
    wanted: ProcessRefreshKind,
    figure: fn(&sysinfo::Process) -> u64,
) -> Option<u64> {
    let id = sysinfo::Pid::from_u32(process.as_raw_pid().cast_unsigned());
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[id]),
        false,
        wanted.without_tasks(),
    );
    let found = system.process(id)?;
    (found.status() != ProcessStatus::Zombie).then(|| figure(found))
}

/// Nothing tells how long a thread has waited, so the time that a busy machine takes counts too.
pub fn thread_times(_processes: impl Iterator<Item = Pid>) -> BTreeMap<i32, ThreadTimes> {
    BTreeMap::new()
}

/// Nothing tells which files were read, but for their times of access. So these are set far back first.
pub struct ReadEvents(Vec<PathBuf>);

impl ReadEvents {
    pub fn in_folders(folders: impl Iterator<Item = PathBuf>) -> io::Result<Self> {
        let long_ago = FileTimes::new().set_accessed(UNIX_EPOCH);
        let mut files = Vec::new();
        for folder in folders {
            for entry in folder.read_dir()?.flatten() {
                if entry.file_type()?.is_file() {
                    File::open(entry.path())?.set_times(long_ago)?;
                    files.push(entry.path());
                }
            }
        }
        Ok(Self(files))
    }

    pub fn files_read(&self) -> Option<Vec<PathBuf>> {
        let accessed = |file: &Path| file.metadata().and_then(|it| it.accessed());
        // One that is gone may have been read under another name.
        let was_read = |file: &&PathBuf| accessed(file).map_or(true, |time| time > UNIX_EPOCH);
        Some(self.0.iter().filter(was_read).cloned().collect())
    }
}

pub fn exit_event(_: Pid) -> Option<std::os::fd::OwnedFd> {
    None
}
