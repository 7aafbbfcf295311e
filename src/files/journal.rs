//! A record of which files were used and how. `verify` learns from it what to sabotage, and `watch` what a save can affect.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::path::RelPath;
use crate::base::lock;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileUse {
    /// Only asked whether it exists.
    Presence,
    Text,
    Transcript,
    IgnoreRules,
    /// Read in a format that a tool defines.
    Data,
    /// Read by an engine or another program.
    Command,
    /// Written or removed by an action, as a learner would do it by hand.
    Edited,
    /// Written by an action, with what a command printed.
    Saved,
}

/// In the order in which things happened.
#[derive(Default)]
pub struct Journal {
    uses: Mutex<Vec<(RelPath, FileUse)>>,
    is_closed: AtomicBool,
    /// Whether it is to have every read, also those of commands in the background.
    pub is_exhaustive: bool,
    has_gap: AtomicBool,
}

impl Journal {
    pub fn note(&self, path: &RelPath, how: FileUse) {
        if !self.is_closed.load(Ordering::Relaxed) {
            lock(&self.uses).push((path.clone(), how));
        }
    }

    pub fn exhaustive() -> Self {
        Self {
            is_exhaustive: true,
            ..Self::default()
        }
    }

    /// Any file may have been used.
    pub fn note_gap(&self) {
        self.has_gap.store(true, Ordering::Relaxed);
    }

    /// The files and folders whose content was used. `None` after a gap.
    pub fn all_read(&self) -> Option<BTreeSet<RelPath>> {
        let uses = lock(&self.uses);
        let reads = uses.iter().filter(|(_, how)| {
            !matches!(how, FileUse::Presence | FileUse::Edited | FileUse::Saved)
        });
        (!self.has_gap.load(Ordering::Relaxed))
            .then(|| reads.map(|(path, _)| path.clone()).collect())
    }

    /// Nothing is noted after this.
    pub fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
    }

    pub fn has(&self, path: &RelPath, how: FileUse) -> bool {
        lock(&self.uses).contains(&(path.clone(), how))
    }

    /// How a file was read before any action wrote or removed it.
    pub fn reads_of(&self, file: &RelPath) -> Vec<FileUse> {
        let mut reads = Vec::new();
        for (path, how) in lock(&self.uses).iter() {
            match how {
                FileUse::Edited | FileUse::Saved if file.below(path).is_some() => break,
                _ if path == file => reads.push(*how),
                _ => {}
            }
        }
        reads
    }
}
