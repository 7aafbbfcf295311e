//! Holds a provisioner inside its `sleep`, so that a race takes as long as its events and no longer.
//!
//! A stand-in for `sleep` goes first on `PATH`. It logs what it was asked for, then reads a line from a
//! FIFO that stays empty until the release. If the grader dies, the read ends and the provisioner goes on.

use std::fs::{File, OpenOptions};
use std::io::{Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;
use std::{fs, io};

use nix::sys::stat::Mode;
use nix::unistd::mkfifo;

use crate::base::{OrGraderFault, Result};
use crate::sandbox::Command;

const STAND_IN: &str = include_str!("sleep.sh");

pub struct SleepHold {
    dir: PathBuf,
    gate: File,
    asked: File,
    /// How long the command had run when it was released.
    released: OnceLock<Duration>,
}

impl SleepHold {
    /// Sets up in the new folder `dir`.
    pub fn new(dir: PathBuf) -> Result<Self> {
        Self::create(dir).could_not("prepare to hold `sleep`")
    }

    /// Puts the stand-in first on the command's `PATH`.
    pub fn install(&self, command: Command) -> Command {
        let log = self.dir.join("asked");
        command.first_on_path(&self.dir).writing(log)
    }

    fn create(dir: PathBuf) -> io::Result<Self> {
        fs::create_dir(&dir)?;
        let mut new = OpenOptions::new();
        new.read(true).write(true).create_new(true).mode(0o700);
        new.open(dir.join("sleep"))?
            .write_all(STAND_IN.as_bytes())?;
        // rustix has only `mkfifoat`, which macOS lacks before release 13.
        mkfifo(&dir.join("gate"), Mode::S_IRUSR | Mode::S_IWUSR)?;
        // Open for reading too, or this would block until the first `sleep`.
        let mut gate = OpenOptions::new();
        gate.read(true).write(true).custom_flags(libc::O_NONBLOCK);
        Ok(Self {
            gate: gate.open(dir.join("gate"))?,
            asked: new.open(dir.join("asked"))?,
            released: OnceLock::new(),
            dir,
        })
    }

    /// Lets every waiting `sleep` go, and every later one too: they find no gate to wait at.
    pub fn release(&self, elapsed: Duration) -> Result<()> {
        let _ = self.released.set(elapsed);
        let _ = fs::remove_file(self.dir.join("gate"));
        match (&self.gate).write(&[b'\n'; 4096]) {
            // A full gate lets them through as well.
            Err(error) if error.kind() != io::ErrorKind::WouldBlock => {
                Err(error).could_not("release `sleep`")
            }
            _ => Ok(()),
        }
    }

    /// The seconds that `sleep` was asked for. A wait that is no `sleep` counts with its real time, in
    /// whole seconds and without the time spent held, so that a slow machine adds nothing to a `sleep`.
    pub fn slept(&self, elapsed: Duration) -> f64 {
        let mut log = String::new();
        let mut file = &self.asked;
        let _ = io::Seek::rewind(&mut file);
        let _ = file.take(1 << 20).read_to_string(&mut log);
        let asked: f64 = log.split_whitespace().filter_map(seconds).sum();
        let held = match self.released.get() {
            _ if log.is_empty() => Duration::ZERO,
            Some(until) => *until,
            None => elapsed,
        };
        // Rounded, or 150 sleeps of 0.1 would fall short of 15.
        let asked = (asked * 1000.0).round() / 1000.0;
        asked.max(elapsed.saturating_sub(held).as_secs() as f64)
    }
}

fn seconds(duration: &str) -> Option<f64> {
    let units = [('s', 1.0), ('m', 60.0), ('h', 3600.0), ('d', 86_400.0)];
    for (suffix, scale) in units {
        if let Some(number) = duration.strip_suffix(suffix) {
            return Some(number.parse::<f64>().ok()? * scale);
        }
    }
    duration.parse().ok()
}
