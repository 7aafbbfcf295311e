//! The thread that starts a child, collects its output, holds it to its limits, and ends it.

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::time::{Duration, Instant};

use rustix::process::Pid;

use super::clock::Clock;
use super::ending::{Ending, ExceededLimit};
use super::guardian::GuardedSession;
use super::pipes::{Pipes, file_with};
use super::{members, usage_limits};
use crate::base::{interrupt, lock};
use crate::sandbox::jail::command::{Command, Isolation};
use crate::sandbox::jail::launcher;
use crate::sandbox::machine;
use crate::sandbox::platform::{adopt_orphans, exit_event, thread_times};

/// How often to look for a child's end on a system that cannot tell of it.
const TICK: Duration = Duration::from_millis(10);
/// How often time, memory, processes and disk are measured. All else is an event.
const USAGE_INTERVAL: Duration = Duration::from_millis(250);

/// A command is given up when it has been kept waiting for this many times its limit, and this long.
const MOST_LOST_FACTOR: u32 = 4;
const LEAST_PATIENCE: Duration = Duration::from_mins(2);

/// What the thread shares with whoever started the child.
pub struct ProcessState {
    pub stdout: Mutex<Vec<u8>>,
    pub stderr: Mutex<Vec<u8>>,
    pub started: Instant,
    /// The part of its time in which the machine did not let it run.
    pub lost: Mutex<Duration>,
    /// The least that was free on the disk of its folders, in bytes.
    pub least_room: AtomicU64,
    /// Taking it away ends the child.
    pub lifeline: Mutex<Option<PipeWriter>>,
    /// With how long the child ran.
    pub ended: OnceLock<(Ending, Duration)>,
}

struct Supervisor<'a> {
    command: &'a Command,
    state: &'a ProcessState,
    child: duct::Handle,
    leader: Pid,
    /// Can be read once the child has ended.
    exit: Option<OwnedFd>,
    lifeline: PipeReader,
    pipes: Pipes<'a>,
}

/// Returns once the child has started.
pub fn start(command: Command) -> io::Result<Arc<ProcessState>> {
    let (lifeline, held_end) = io::pipe()?;
    let state = Arc::new(ProcessState {
        stdout: Mutex::default(),
        stderr: Mutex::default(),
        started: Instant::now(),
        lost: Mutex::default(),
        least_room: u64::MAX.into(),
        lifeline: Some(held_end).into(),
        ended: OnceLock::new(),
    });
    let shared = Arc::clone(&state);
    let (sender, receiver) = mpsc::channel();
    // The thread starts the child itself, so that there is never a child without a thread.
    let supervise = move || match Supervisor::new(&command, &shared, lifeline) {
        Ok(supervisor) => {
            let _ = sender.send(Ok(()));
            supervisor.run();
        }
        Err(error) => {
            let _ = sender.send(Err(error));
        }
    };
    std::thread::Builder::new().spawn(supervise)?;
    receiver.recv().map_err(io::Error::other)??;
    Ok(state)
}

impl<'a> Supervisor<'a> {
    fn new(
        command: &'a Command,
        state: &'a ProcessState,
        lifeline: PipeReader,
    ) -> io::Result<Self> {
        adopt_orphans()?;
        let child = match &command.jail {
            Some(jail) => launcher::expression(command, jail)?,
            None => unconfined(command),
        };
        let child = match &command.stdin {
            Some(text) => child.stdin_file(file_with(text)?),
            None => child.stdin_null(),
        };
        let most_bytes = command.limits.output.bytes() as usize;
        let (pipes, to_stdout, to_stderr) = Pipes::new(&state.stdout, &state.stderr, most_bytes)?;
        let child = child.stdout_file(to_stdout).stderr_file(to_stderr);
        let child = child.unchecked().start()?;
        let pid = child.pids().first().map_or(0, |pid| pid.cast_signed());
        let leader = Pid::from_raw(pid).ok_or_else(|| io::Error::other("it has no process id"))?;
        Ok(Self {
            command,
            state,
            child,
            leader,
            exit: exit_event(leader),
            lifeline,
            pipes,
        })
    }

    fn run(mut self) {
        let guarded = GuardedSession::new(self.leader);
        // After a bug of ours, the child must still go, and whoever waits for it must hear of it.
        let watched = catch_unwind(AssertUnwindSafe(|| self.watch()));
        let mut ending = watched.unwrap_or(Ending::Signalled(0));
        let elapsed = self.state.started.elapsed();
        self.measure_room();
        members::end(&self.child, self.leader);
        // A namespace of processes ends with its first. Elsewhere, programs such as `timeout` make groups of their own.
        if !self
            .command
            .jail
            .as_ref()
            .is_some_and(|it| matches!(it.isolation, Isolation::Bubblewrap(_)))
        {
            members::end_session(self.leader);
        }
        drop(guarded);
        while !self.pipes.has_overflowed && self.pipes.collect(Duration::ZERO, &[]) {}
        if self.pipes.has_overflowed {
            ending = Ending::Exceeded(ExceededLimit::Output);
        }
        let _ = self.state.ended.set((ending, elapsed));
    }

    fn watch(&mut self) -> Ending {
        let limits = &self.command.limits;
        let patience = LEAST_PATIENCE.max(limits.time.saturating_mul(MOST_LOST_FACTOR));
        let mut next_measure = USAGE_INTERVAL;
        let mut clock = Clock::starting_at(self.state.started);
        loop {
            let alarms = [
                Some(self.lifeline.as_fd()),
                self.exit.as_ref().map(AsFd::as_fd),
                interrupt::alarm(),
            ];
            let until_measure = next_measure
                .saturating_sub(self.state.started.elapsed())
                .min(USAGE_INTERVAL);
            let wait = if self.exit.is_some() {
                until_measure
            } else {
                TICK
            };
            self.pipes
                .collect(wait, &Vec::from_iter(alarms.into_iter().flatten()));
            let had = clock.tick(Instant::now());
            *lock(&self.state.lost) = clock.lost;
            if let Some(ending) = self.own_ending() {
                return ending;
            }
            if self.pipes.has_overflowed {
                return Ending::Exceeded(ExceededLimit::Output);
            }
            if lock(&self.state.lifeline).is_none() || interrupt::signal().is_some() {
                return Ending::Killed;
            }
            let elapsed = self.state.started.elapsed();
            if had > limits.time {
                return Ending::Exceeded(ExceededLimit::Time);
            }
            if clock.lost > patience {
                return Ending::Starved;
            }
            if elapsed < next_measure {
                continue;
            }
            next_measure = elapsed + USAGE_INTERVAL;
            if let Some(jail) = &self.command.jail {
                self.measure_room();
                let members = members::of(self.leader);
                if let Some(limit) = usage_limits::inspect(&members, &jail.writable, limits) {
                    return Ending::Exceeded(limit);
                }
                clock.sample(thread_times(members.iter().map(|member| member.pid)));
                // Counting many files takes long, and must not become the grader's main work.
                let cost = self.state.started.elapsed() - elapsed;
                next_measure = elapsed + (cost * 32).clamp(USAGE_INTERVAL, USAGE_INTERVAL * 4);
            }
        }
    }

    fn measure_room(&self) {
        let mut writable = self.command.jail.iter().flat_map(|jail| &jail.writable);
        if let Some(room) = writable.next().map(|folder| machine::room_in(folder)) {
            self.state.least_room.fetch_min(room, Ordering::Relaxed);
        }
    }

    /// How the child ended by itself, if it has.
    fn own_ending(&self) -> Option<Ending> {
        let Ok(output) = self.child.try_wait() else {
            return Some(Ending::Signalled(0));
        };
        let status = output?.status;
        let signalled = Ending::Signalled(status.signal().unwrap_or(0));
        Some(status.code().map_or(signalled, Ending::Exited))
    }
}

fn unconfined(command: &Command) -> duct::Expression {
    let child = duct::cmd(&command.program, &command.args).dir(&command.dir);
    child.full_env(command.env.clone()).before_spawn(|child| {
        child.process_group(0);
        Ok(())
    })
}
