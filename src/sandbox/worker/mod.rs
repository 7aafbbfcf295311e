//! Has a submission read by a worker: one more run of this binary, under limits of memory and CPU time.
//!
//! Parsers and libgit2 can be made to hang or to eat memory. In a worker, that costs one submission
//! its score, and stops nothing else.

mod inside;
mod protocol;
mod usage;

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::sync::Mutex;
use std::time::{Duration, Instant};

pub use inside::serve;
pub use protocol::Request;
use protocol::{Assignment, FLAG, Message};
use rustix::process::{Pid, Signal, kill_process};
use usage::{WorkerUsage, out_of_memory};

use super::machine::complaint;
use super::process::pipes::{Pipes, file_with};
use super::{machine, platform};
use crate::base::{
    CommandError, Event, Fault, Limits, Listener, OrGraderFault, TempDir, i18n, interrupt, lock,
    shorten,
};

/// How often the worker's usage is measured.
const TICK: Duration = Duration::from_millis(20);
/// How long an interrupted worker gets to clean up by itself.
const GRACE: Duration = Duration::from_secs(1);

/// A worker that gave no answer.
pub struct LostWorker {
    pub fault: Fault,
    /// The lab that it had chosen by then.
    pub lab: Option<String>,
}

/// What a worker has said so far.
struct Conversation<A> {
    answer: Option<A>,
    lab: Option<String>,
}

pub fn ask<R: Request>(
    request: &R,
    limits: &Limits,
    listener: &dyn Listener,
) -> Result<R::Answer, LostWorker> {
    let temp_prefix = TempDir::new_prefix();
    let assignment = Assignment {
        request,
        grader: std::process::id(),
        language: i18n::language(),
        temp_prefix: temp_prefix.clone(),
    };
    let mut heard = Conversation {
        answer: None,
        lab: None,
    };
    let ended = converse(&assignment, limits, listener, &mut heard);
    let fault = match (heard.answer, ended.could_not("run a worker process")) {
        (Some(answer), _) => return Ok(answer),
        (None, Ok(fault) | Err(fault)) => fault,
    };
    TempDir::remove_with_prefix(&temp_prefix);
    Err(LostWorker {
        fault,
        lab: heard.lab,
    })
}

/// Runs the worker to its end. The fault says how it ended, for if it has given no answer.
fn converse<R: Request>(
    assignment: &Assignment<&R>,
    limits: &Limits,
    listener: &dyn Listener,
    heard: &mut Conversation<R::Answer>,
) -> io::Result<Fault> {
    let stdout = Mutex::default();
    let stderr = Mutex::default();
    let (mut worker, mut pipes) = start(assignment, &stdout, &stderr)?;
    let pid = Pid::from_child(&worker);
    let mut usage = WorkerUsage::new(pid, limits);
    let mut excess = None;
    let mut interrupted = None;
    // They close when the worker and all its commands are gone.
    while pipes.are_open() {
        pipes.collect(TICK, &[]);
        for line in take_lines(&mut lock(&stdout)).split(|byte| *byte == b'\n') {
            match serde_json::from_slice(line) {
                Ok(Message::Answer(answer)) => heard.answer = Some(answer),
                Ok(Message::Event(Event::ChoseLab(address))) => heard.lab = Some(address),
                Ok(Message::Event(event)) => listener.hear(event),
                Err(_) => {}
            }
        }
        if interrupt::signal().is_some() && interrupted.is_none() {
            let _ = kill_process(pid, Signal::TERM);
            interrupted = Some(Instant::now());
        }
        excess = excess.or_else(|| usage.excess());
        if excess.is_some() || interrupted.is_some_and(|since| since.elapsed() > GRACE) {
            let _ = worker.kill();
        }
    }
    let status = worker.wait()?;
    let complaints = String::from_utf8_lossy(&lock(&stderr)).into_owned();
    Ok(excess.unwrap_or_else(|| death(status, &complaints, limits)))
}

fn start<'a, R: Request>(
    assignment: &Assignment<&R>,
    stdout: &'a Mutex<Vec<u8>>,
    stderr: &'a Mutex<Vec<u8>>,
) -> io::Result<(Child, Pipes<'a>)> {
    // The worker's own memory bounds what it can print.
    let (pipes, to_stdout, to_stderr) = Pipes::new(stdout, stderr, usize::MAX)?;
    let mut worker = Command::new(platform::own_binary()?);
    worker.arg0(env!("CARGO_PKG_NAME")).args([FLAG, R::NAME]);
    worker.stdin(file_with(&serde_json::to_string(assignment)?)?);
    Ok((worker.stdout(to_stdout).stderr(to_stderr).spawn()?, pipes))
}

/// Takes nothing while a line is half written.
fn take_lines(printed: &mut Vec<u8>) -> Vec<u8> {
    if printed.ends_with(b"\n") {
        std::mem::take(printed)
    } else {
        Vec::new()
    }
}

/// Why a worker ended by itself.
fn death(status: ExitStatus, complaints: &str, limits: &Limits) -> Fault {
    let said = match (machine::low_limit(limits), status.signal()) {
        (Some(name), _) => complaint::low_limit(name),
        _ if complaints.contains("memory allocation of") => out_of_memory(limits),
        (None, Some(signal)) => tr!(
            "The process that read the submission was ended by signal {signal}.",
            signal
        ),
        // Only the first line, since a panic's message may quote the submission.
        (None, None) => tr!(
            "The process that read the submission broke down: {reason}",
            reason = shorten(complaints.trim().lines().next().unwrap_or_default(), 200)
        ),
    };
    Fault::grader(said)
}

impl From<LostWorker> for CommandError {
    fn from(lost: LostWorker) -> Self {
        lost.fault.into()
    }
}
