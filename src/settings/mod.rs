//! `grader.toml`, and the flags and variables that win over it.

mod course_key;
mod file;
// Its tables have one row to a line.
#[rustfmt::skip]
mod keys;
mod lab_choice;
mod learner_id;
mod modules;
mod ownership;
mod providers;
mod sources;
mod syllabus;
mod trust;

pub use course_key::{CourseKey, KEY_FILE};
pub use file::{FILE_NAME, SandboxMode, Settings, seconds, size};
pub use keys::KEYS;
pub use learner_id::LearnerId;
pub use modules::{ListedModule, listed_modules};
pub use ownership::Ownership;
pub use providers::{NAMESPACES, namespace_and_name, provider_key, read_provider};
pub use sources::{Overrides, StartedWith};
pub use syllabus::Syllabus;
pub use trust::Trust;
