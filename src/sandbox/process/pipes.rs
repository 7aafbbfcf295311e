//! A child's standard streams.

use std::fs::File;
use std::io;
use std::io::{PipeReader, PipeWriter, Read, Seek, Write};
use std::os::fd::BorrowedFd;
use std::sync::Mutex;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use crate::base::lock;
use crate::sandbox::platform;

/// They are pipes and not files, so that a full disk can still be reported. No read may block, since
/// a grandchild may hold one open.
pub struct Pipes<'a> {
    /// Each with where its bytes go.
    open: Vec<(PipeReader, &'a Mutex<Vec<u8>>)>,
    most_bytes: usize,
    pub has_overflowed: bool,
}

impl<'a> Pipes<'a> {
    /// Also returns the child's ends. `most_bytes` is for each stream.
    pub fn new(
        stdout: &'a Mutex<Vec<u8>>,
        stderr: &'a Mutex<Vec<u8>>,
        most_bytes: usize,
    ) -> io::Result<(Self, PipeWriter, PipeWriter)> {
        let (from_stdout, to_stdout) = io::pipe()?;
        let (from_stderr, to_stderr) = io::pipe()?;
        let pipes = Self {
            open: vec![(from_stdout, stdout), (from_stderr, stderr)],
            most_bytes,
            has_overflowed: false,
        };
        Ok((pipes, to_stdout, to_stderr))
    }

    pub fn are_open(&self) -> bool {
        !self.open.is_empty()
    }

    /// Takes what the pipes have within `patience`, and says whether they had anything. The wait also ends
    /// when one of `alarms` can be read.
    pub fn collect(&mut self, patience: Duration, alarms: &[BorrowedFd<'_>]) -> bool {
        let pipes = self.open.iter();
        let mut polled = Vec::from_iter(pipes.map(|(pipe, _)| PollFd::new(pipe, PollFlags::IN)));
        polled.extend(alarms.iter().map(|it| PollFd::new(it, PollFlags::IN)));
        let timeout = Timespec::try_from(patience).ok();
        while poll(&mut polled, timeout.as_ref()) == Err(Errno::INTR) {}
        let is_ready = Vec::from_iter(
            polled[..self.open.len()]
                .iter()
                .map(|pipe| !pipe.revents().is_empty()),
        );

        // From the last, so that removing a closed pipe moves none that is still to be read.
        for index in (0..self.open.len()).rev().filter(|index| is_ready[*index]) {
            let (pipe, printed) = &mut self.open[index];
            let mut chunk = [0; 1 << 16];
            let length = pipe.read(&mut chunk).unwrap_or(0);
            let mut printed = lock(printed);
            let room = self.most_bytes - printed.len();
            printed.extend(&chunk[..length.min(room)]);
            self.has_overflowed |= length > room;
            if length == 0 {
                self.open.remove(index);
            }
        }
        is_ready.contains(&true)
    }
}

/// For a child's input.
pub fn file_with(text: &str) -> io::Result<File> {
    let mut file = platform::nameless_file()?;
    file.write_all(text.as_bytes())?;
    file.rewind()?;
    Ok(file)
}
