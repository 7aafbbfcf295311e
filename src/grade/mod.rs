//! Grades a submission, and holds the one model of a report.

mod advice;
mod check;
mod hidden;
mod json;
pub mod prose;
mod readings;
mod report;
mod scheduler;
mod unique;

pub use hidden::hidden_notes;
pub use json::{FORMAT, to_json};
pub use readings::by_what_is_built;
pub use report::{CheckReport, Failure, Outcome, Report, Source, Status, StepReport};
pub use scheduler::{Portion, Scheduler, inspect, is_started, refused};
pub use unique::{UniqueFiles, UniqueValues, unique_values};
