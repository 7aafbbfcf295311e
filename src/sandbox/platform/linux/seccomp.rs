//! System call filters. Each applies to this process and all that it starts, for good.

use std::collections::BTreeMap;

use libc::c_long;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, apply_filter, sock_filter,
};

use crate::sandbox::jail::launch::LaunchResult;

/// An "error" of zero: the call does nothing and reports success.
const PRETEND: i32 = 0;

// These have one number on all architectures, and are too new for the libc crate on some.
const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;
const FILE_SETATTR: c_long = 469;

/// The old forms that x86-64 has beside the `*at` calls.
#[cfg(target_arch = "x86_64")]
const OLD_METADATA_CALLS: &[c_long] = &[
    libc::SYS_chmod,
    libc::SYS_chown,
    libc::SYS_lchown,
    libc::SYS_utime,
    libc::SYS_utimes,
    libc::SYS_futimesat,
];
#[cfg(not(target_arch = "x86_64"))]
const OLD_METADATA_CALLS: &[c_long] = &[];

/// Calls to answer, each with the rules under which to do so. No rules means always.
type Calls = BTreeMap<c_long, Vec<SeccompRule>>;

/// No descendant can leave the session, so all of them can be found and ended.
pub fn keep_in_session() -> LaunchResult {
    answer(always(&[libc::SYS_setsid]), PRETEND)
}

/// Shuts what no lab needs and neither kind of jail covers.
pub fn close_kernel() -> LaunchResult {
    refuse_x32()?;
    #[rustfmt::skip]
    let mut calls = always(&[
        libc::SYS_keyctl, libc::SYS_add_key, libc::SYS_request_key, libc::SYS_syslog,
        libc::SYS_bpf, libc::SYS_perf_event_open, libc::SYS_userfaultfd,
        // io_uring does its work without system calls, and so past every filter.
        libc::SYS_io_uring_setup,
    ]);
    // A virtual machine's link to its host belongs to no network namespace.
    let to_host = when(0, SeccompCmpOp::Eq, libc::AF_VSOCK)?;
    calls.insert(libc::SYS_socket, vec![to_host]);
    answer(calls, libc::EPERM)
}

/// Does what namespaces do under bubblewrap, on top of the filters that it has too.
pub fn stand_in_for_namespaces() -> LaunchResult {
    keep_in_session()?;
    close_kernel()?;
    #[rustfmt::skip]
    let mut refused = always(&[
        libc::SYS_ptrace, libc::SYS_process_vm_readv, libc::SYS_process_vm_writev, libc::SYS_unshare, libc::SYS_setns,
        libc::SYS_shmget, libc::SYS_shmat, libc::SYS_shmctl, libc::SYS_mq_open, libc::SYS_mq_unlink,
        libc::SYS_msgget, libc::SYS_msgsnd, libc::SYS_msgrcv, libc::SYS_msgctl,
        libc::SYS_semget, libc::SYS_semop, libc::SYS_semtimedop, libc::SYS_semctl,
        libc::SYS_inotify_add_watch, libc::SYS_fanotify_init, libc::SYS_setpriority, libc::SYS_ioprio_set,
        // Landlock controls truncation only from Linux 6.2.
        libc::SYS_truncate,
    ]);
    // Providers talk to the engine over Unix sockets.
    let is_not_unix = when(0, SeccompCmpOp::Ne, libc::AF_UNIX)?;
    refused.insert(libc::SYS_socket, vec![is_not_unix]);
    let as_new_user = has_flags(0, libc::CLONE_NEWUSER, libc::CLONE_NEWUSER)?;
    refused.insert(libc::SYS_clone, vec![as_new_user]);
    // With the process id 0, these act on the caller alone.
    for on_a_process in [
        libc::SYS_prlimit64,
        libc::SYS_sched_setaffinity,
        libc::SYS_sched_setscheduler,
        libc::SYS_sched_setattr,
    ] {
        refused.insert(on_a_process, vec![when(0, SeccompCmpOp::Ne, 0)?]);
    }
    // Opening to read can truncate too. The flags are a different argument in each call.
    let truncates_unwritten =
        |flags: u8| has_flags(flags, libc::O_ACCMODE | libc::O_TRUNC, libc::O_TRUNC);
    refused.insert(libc::SYS_openat, vec![truncates_unwritten(2)?]);
    #[cfg(target_arch = "x86_64")]
    refused.insert(libc::SYS_open, vec![truncates_unwritten(1)?]);
    answer(refused, libc::EPERM)?;

    // A filter cannot see into their arguments. On this answer, programs use the older calls.
    answer(always(&[libc::SYS_clone3, libc::SYS_openat2]), libc::ENOSYS)
}

pub fn refuse_hard_links() -> LaunchResult {
    #[cfg(target_arch = "x86_64")]
    answer(always(&[libc::SYS_link]), libc::EPERM)?;
    answer(always(&[libc::SYS_linkat]), libc::EPERM)
}

/// Landlock does not control modes, owners, times or attributes, and a filter cannot tell paths apart.
/// Failing would break `cp`, `touch` and the like inside the copy.
pub fn freeze_metadata() -> LaunchResult {
    #[rustfmt::skip]
    let metadata = [
        libc::SYS_fchmod, libc::SYS_fchmodat, FCHMODAT2, libc::SYS_fchown, libc::SYS_fchownat, libc::SYS_utimensat,
        libc::SYS_setxattr, libc::SYS_lsetxattr, libc::SYS_fsetxattr, SETXATTRAT, FILE_SETATTR,
        libc::SYS_removexattr, libc::SYS_lremovexattr, libc::SYS_fremovexattr, REMOVEXATTRAT,
    ];
    answer(always(&[&metadata, OLD_METADATA_CALLS].concat()), PRETEND)
}

fn always(calls: &[c_long]) -> Calls {
    calls.iter().map(|call| (*call, Vec::new())).collect()
}

fn when(argument: u8, test: SeccompCmpOp, value: i32) -> LaunchResult<SeccompRule> {
    let value = value.cast_unsigned().into();
    let condition = SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value)?;
    Ok(SeccompRule::new(vec![condition])?)
}

fn has_flags(argument: u8, mask: i32, flags: i32) -> LaunchResult<SeccompRule> {
    let test = SeccompCmpOp::MaskedEq(mask.cast_unsigned().into());
    when(argument, test, flags)
}

/// Has these calls return `error` without doing anything.
fn answer(calls: Calls, error: i32) -> LaunchResult {
    let answer = SeccompAction::Errno(error.cast_unsigned());
    let architecture = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(calls, SeccompAction::Allow, answer, architecture)?;
    Ok(apply_filter(&BpfProgram::try_from(filter)?)?)
}

/// x86-64 can offer every call again with one more bit in its number, which no list would match.
fn refuse_x32() -> LaunchResult {
    const X32_BIT: u32 = 0x4000_0000;
    let refuse = libc::SECCOMP_RET_ERRNO | libc::ENOSYS.cast_unsigned();
    let step = |code: u32, jf: u8, k: u32| sock_filter {
        code: code as u16,
        jt: 0,
        jf,
        k,
    };
    Ok(apply_filter(&[
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JGE | libc::BPF_K, 1, X32_BIT),
        step(libc::BPF_RET | libc::BPF_K, 0, refuse),
        step(libc::BPF_RET | libc::BPF_K, 0, libc::SECCOMP_RET_ALLOW),
    ])?)
}
