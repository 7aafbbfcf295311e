//! A worker's whole life.

use std::io;
use std::io::Write;
use std::process::ExitCode;

use serde::Serialize;

use super::protocol::{Assignment, FLAG, Message, Request};
use crate::base::{OrGraderFault, Result, TempDir, i18n, interrupt};
use crate::sandbox::platform;

/// `None` unless this process was started as a worker for such a request.
pub fn serve<R: Request>() -> Option<ExitCode> {
    let args = std::env::args_os().skip(1);
    if !args.eq([FLAG, R::NAME]) {
        return None;
    }
    let outcome = work::<R>();
    interrupt::die_if_signalled();
    Some(match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(fault) => {
            let _ = writeln!(io::stderr(), "{fault}");
            ExitCode::FAILURE
        }
    })
}

fn work<R: Request>() -> Result<()> {
    interrupt::watch(platform::is_hangup_ignored())?;
    // Where this is refused, a worker whose grader is killed still ends when its work is done.
    platform::end_with_parent();
    let assignment = serde_json::from_reader(io::stdin().lock());
    let assignment: Assignment<R> = assignment.could_not("read the assignment")?;
    // The grader may have died before that signal was asked for.
    if std::os::unix::process::parent_id() != assignment.grader {
        return Ok(());
    }
    i18n::set_language(assignment.language);
    TempDir::use_prefix(assignment.temp_prefix);
    // If the grader has gone, a signal is on its way.
    let forward = |event| drop(send(&Message::<()>::Event(event)));
    let answer = assignment.request.answer(&forward);
    // Interrupted work has no verdict.
    interrupt::check()?;
    send(&Message::Answer(answer)).could_not("send the answer")
}

fn send<A: Serialize>(message: &Message<A>) -> io::Result<()> {
    let line = serde_json::to_string(message)? + "\n";
    io::stdout().lock().write_all(line.as_bytes())
}
