//! Watching a running command, and ending it with all that it has started.

pub mod child;
pub mod clock;
pub mod ending;
pub mod guardian;
pub mod members;
pub mod pipes;
pub mod supervisor;
pub mod usage_limits;
