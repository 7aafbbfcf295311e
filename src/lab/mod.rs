//! Labs and their checks, as loaded from TOML.
//!
//! Raw text becomes a [`Lab`] in one place. Later code never meets an unknown name or a cycle.

mod action;
mod catalog;
mod check_source;
mod command_limits;
mod course;
mod dir;
mod edition;
mod intro;
pub mod keys;
mod lab_source;
mod library;
mod lint;
mod load_actions;
mod load_check;
mod load_lab;
mod locale;
mod model;
mod order;
mod points;
mod reads;
#[cfg(test)]
mod reference;
mod service;
mod solution;
mod stamps;
mod syntax;
mod texts_file;
mod variant;
mod verb;

pub use action::{Action, CommandAction, CommandMode, Edit, Expectation, ExpectedExit};
pub use catalog::{Catalog, Definition};
pub use check_source::CheckSource;
pub use course::course_around;
pub use edition::Edition;
pub use intro::Level;
pub use lab_source::{LAB_FILE, LabSource};
pub use lint::{lint, translatable};
pub use locale::{ORIGINAL, locale_file, require_language};
pub use model::{Check, ForEach, Lab, Step};
pub use reads::Reads;
pub use service::{Service, ToolCall};
pub use solution::{Alternative, RecordedMistake, Solution, starter};
pub use syntax::{EACH, ENGINE, NONCE, PARAM};
pub use variant::VARIANT;
