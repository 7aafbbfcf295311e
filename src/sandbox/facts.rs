//! What a system tells about processes and about itself.

use std::time::Duration;

/// What the kernel has counted for one thread.
#[derive(Clone, Copy, Default)]
pub struct ThreadTimes {
    pub running: Duration,
    /// Ready to run, while the processors were busy.
    pub waiting: Duration,
}

/// What this kernel's Landlock can stop, of the things that older ones cannot.
#[derive(Default)]
pub struct LandlockAbilities {
    pub sockets_by_path: bool,
    pub signals: bool,
}
