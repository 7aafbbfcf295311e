//! All that differs between Linux and other systems. Both implementations have the same items.
//!
//! `build.rs` picks the portable one on macOS, and on Linux with the feature `portable`. It holds
//! commands to their limits, and confines nothing.

#[cfg(not(portable))]
mod linux;
#[cfg(portable)]
mod portable;

#[cfg(not(portable))]
use linux as system;
#[cfg(portable)]
use portable as system;
pub use system::{
    HAS_SANDBOX, ReadEvents, adopt_orphans, claim_name, confine, cpu_time, end_with_parent,
    exit_event, flush_disk, is_hangup_ignored, is_noexec, landlock_reach, nameless_file,
    own_binary, processes, resident_bytes, thread_times,
};
