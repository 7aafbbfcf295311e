//! Ctrl-C and its kin. Children have process groups of their own, so the terminal's signal misses them.
//! The handler only sets a flag: every wait sees it and unwinds, which ends children and removes scratch
//! folders on the way.

use std::io::PipeReader;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

use super::fault::{Fault, OrGraderFault, Result};
use super::temp_dir::TempDir;

/// How long the grader gets to unwind by itself.
const GRACE: Duration = Duration::from_secs(2);

static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static ALARM: OnceLock<PipeReader> = OnceLock::new();

/// `nohup` has a program ignore the hangup.
pub fn watch(is_hangup_ignored: bool) -> Result<()> {
    let attempt = "watch for signals";
    let mut watched = vec![SIGINT, SIGTERM, SIGQUIT];
    watched.extend((!is_hangup_ignored).then_some(SIGHUP));
    let (alarm, bell) = std::io::pipe().could_not(attempt)?;
    let _ = ALARM.set(alarm);
    for signal in &watched {
        signal_hook::flag::register_usize(*signal, Arc::clone(&SIGNAL), *signal as usize)
            .could_not(attempt)?;
        bell.try_clone()
            .and_then(|it| signal_hook::low_level::pipe::register(*signal, it))
            .could_not(attempt)?;
    }
    let mut arrivals = Signals::new(watched).could_not(attempt)?;
    // Without this thread, a signal is still seen at the next wait.
    let _ = thread::Builder::new().spawn(move || arrivals.forever().next().map(end_after_grace));
    Ok(())
}

/// A parser that is busy looks at no flag. Children are gone by then, since each has its own thread.
fn end_after_grace(signal: i32) {
    thread::sleep(GRACE);
    TempDir::remove_all();
    let _ = signal_hook::low_level::emulate_default_handler(signal);
}

/// The signal that has arrived, if one has.
pub fn signal() -> Option<i32> {
    let signal = SIGNAL.load(Ordering::Relaxed) as i32;
    (signal != 0).then_some(signal)
}

/// Can be read once a signal has arrived.
pub fn alarm() -> Option<BorrowedFd<'static>> {
    ALARM.get().map(AsFd::as_fd)
}

/// For when everything is cleaned up. Dying of the signal itself lets a calling shell stop too.
pub fn die_if_signalled() {
    if let Some(signal) = signal() {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
}

/// Fails once a signal has arrived.
pub fn check() -> Result<()> {
    match signal() {
        Some(_) => Err(Fault::grader("Interrupted.")),
        None => Ok(()),
    }
}
