//! `grader.toml`, and the flags and variables that win over it.

mod file;
mod keys;
mod lab_choice;
mod sources;
mod syllabus;
mod trust;

pub use file::{FILE_NAME, SandboxMode, Settings, seconds};
pub use keys::KEYS;
pub use sources::{Overrides, StartedWith};
pub use syllabus::Syllabus;
pub use trust::Trust;
