//! Labs and their checks, as loaded from TOML.
//!
//! Raw text becomes a [`Lab`] in one place. Later code never meets an unknown name or a cycle.

mod course;
mod dir;
mod edition;
mod load;
mod model;
mod texts;

pub use course::catalog::{Catalog, Definition};
pub use course::check_source::CheckSource;
pub use course::lab_source::LabSource;
pub use course::layout::course_around;
pub use course::lint::{lint, translatable};
pub use dir::LAB_FILE;
pub use edition::Edition;
pub use load::keys;
pub use load::syntax::{EACH, ENGINE, NONCE, PARAM};
pub use model::action::{
    Action, CommandAction, CommandMode, CopyOptions, Edit, Expectation, ExpectedExit,
};
pub use model::at_start::{AT_START, START_FILE};
pub use model::build::{Build, GIVEN};
pub use model::intro::Level;
pub use model::lab::{Check, ForEach, Lab, Step};
pub use model::reads::Reads;
pub use model::service::{Service, ToolCall};
pub use model::solution::{Alternative, RecordedMistake, STARTER_FOLDER, Solution, starter};
pub use model::variant::VARIANT;
pub use texts::locale::{ORIGINAL, locale_file, require_language};
