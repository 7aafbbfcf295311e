//! What a system tells about processes and about itself.

use std::time::Duration;

/// What the kernel has counted for one thread.
#[derive(Clone, Copy, Default)]
pub struct ThreadTimes {
    pub running: Duration,
    /// Ready to run, while the processors were busy.
    pub waiting: Duration,
}

/// What this kernel's Landlock can keep a process from.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(portable, expect(dead_code))]
pub enum LandlockReach {
    Nothing,
    Files,
    FilesSocketsAndSignals,
}
