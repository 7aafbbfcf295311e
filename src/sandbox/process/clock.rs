//! Counts the time that a command has really had. A pause or a busy machine takes none of it.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::sandbox::facts::ThreadTimes;

/// A longer gap between two looks means that the grader itself was not running.
const LONGEST_TICK: Duration = Duration::from_secs(1);

pub struct Clock {
    started: Instant,
    last_tick: Instant,
    last_sample: Instant,
    threads: BTreeMap<i32, ThreadTimes>,
    /// The time in which the command could not run.
    pub lost: Duration,
}

impl Clock {
    pub fn starting_at(now: Instant) -> Self {
        Self {
            started: now,
            last_tick: now,
            last_sample: now,
            threads: BTreeMap::new(),
            lost: Duration::ZERO,
        }
    }

    /// Returns the time that the command has had by now.
    pub fn tick(&mut self, now: Instant) -> Duration {
        let gap = now - self.last_tick;
        if gap > LONGEST_TICK {
            self.lost += gap;
            self.last_sample = now;
        }
        self.last_tick = now;
        (now - self.started).saturating_sub(self.lost)
    }

    /// Takes the times of all the command's threads.
    pub fn sample(&mut self, threads: BTreeMap<i32, ThreadTimes>) {
        let mut running = Duration::ZERO;
        let mut longest_wait = Duration::ZERO;
        for (id, now) in &threads {
            let before = self.threads.get(id).copied().unwrap_or_default();
            running += now.running.saturating_sub(before.running);
            longest_wait = longest_wait.max(now.waiting.saturating_sub(before.waiting));
        }
        // A command that keeps the processors busy by itself has had its time.
        let interval = self.last_tick - self.last_sample;
        self.lost += longest_wait.min(interval.saturating_sub(running));
        self.last_sample = self.last_tick;
        self.threads = threads;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The milliseconds that count of one second, given each thread's running and waiting time.
    fn counted(threads: &[(u64, u64)]) -> u128 {
        let start = Instant::now();
        let end = start + Duration::from_secs(1);
        let mut clock = Clock::starting_at(start);
        clock.tick(end);
        let times = threads.iter().map(|(running, waiting)| ThreadTimes {
            running: Duration::from_millis(*running),
            waiting: Duration::from_millis(*waiting),
        });
        clock.sample((1..).zip(times).collect());
        clock.tick(end).as_millis()
    }

    #[test]
    fn sleeping_and_working_count_and_waiting_for_others_does_not() {
        assert_eq!(counted(&[(0, 0)]), 1000);
        assert_eq!(counted(&[(1000, 0)]), 1000);
        assert_eq!(counted(&[(100, 900), (0, 0)]), 100);
        assert_eq!(counted(&[(250, 750); 8]), 1000);
    }

    #[test]
    fn a_pause_does_not_count() {
        let start = Instant::now();
        let mut clock = Clock::starting_at(start);
        clock.tick(start + Duration::from_millis(10));
        assert_eq!(clock.tick(start + Duration::from_secs(90)).as_millis(), 10);
    }
}
