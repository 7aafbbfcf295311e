//! Holds a worker to its limits, by looking at it from outside.
//!
//! The kernel's own limits would pass to the worker's commands, and would count the stacks that its
//! threads only reserve.

use std::time::{Duration, Instant};

use rustix::process::Pid;

use crate::base::{Fault, Limits};
use crate::sandbox::platform::{cpu_time, resident_bytes, thread_times};
use crate::sandbox::process::clock::Clock;

/// How often it is asked whether the worker still moves.
const PULSE_INTERVAL: Duration = Duration::from_millis(500);

pub struct WorkerUsage<'a> {
    worker: Pid,
    limits: &'a Limits,
    clock: Clock,
    /// The sum of its threads' times, which changes whenever any of them runs.
    pulse: Duration,
    pulse_taken: Duration,
    last_moved: Duration,
}

impl<'a> WorkerUsage<'a> {
    pub fn new(worker: Pid, limits: &'a Limits) -> Self {
        Self {
            worker,
            limits,
            clock: Clock::starting_at(Instant::now()),
            pulse: Duration::ZERO,
            pulse_taken: Duration::ZERO,
            last_moved: Duration::ZERO,
        }
    }

    /// The limit that it has passed by now, if any.
    pub fn excess(&mut self) -> Option<Fault> {
        let Limits {
            worker_memory,
            worker_time,
            ..
        } = *self.limits;
        let limit = worker_time.as_secs();
        let cpu_time = cpu_time(self.worker).unwrap_or_default();
        let said = if resident_bytes(self.worker) > Some(worker_memory.bytes()) {
            out_of_memory(self.limits)
        } else if cpu_time > worker_time {
            tr!(
                "Reading the submission took more than {limit} s of CPU time (limits.worker_seconds).",
                limit
            )
        } else if self.time_standing_still(cpu_time) > worker_time {
            tr!(
                "Reading the submission stood still for {limit} s (limits.worker_seconds).",
                limit
            )
        } else {
            return None;
        };
        Some(Fault::grader(said))
    }

    /// A worker that waits for a command keeps looking at it, so only a stuck one stands still.
    fn time_standing_still(&mut self, cpu_time: Duration) -> Duration {
        let now = self.clock.tick(Instant::now());
        if now > self.pulse_taken + PULSE_INTERVAL {
            let threads = thread_times([self.worker].into_iter()).into_values();
            // Not every kernel has the finer counts.
            let pulse = cpu_time + threads.map(|it| it.running).sum();
            if pulse != self.pulse {
                self.last_moved = now;
            }
            self.pulse = pulse;
            self.pulse_taken = now;
        }
        self.pulse_taken.saturating_sub(self.last_moved)
    }
}

pub fn out_of_memory(limits: &Limits) -> String {
    tr!(
        "Reading the submission took more than {limit} of memory (limits.worker_memory).",
        limit = limits.worker_memory
    )
}
