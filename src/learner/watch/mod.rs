//! Grading whenever the work changes.

pub mod screen;
pub mod watcher;
