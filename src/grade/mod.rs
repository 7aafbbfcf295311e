//! Grades a submission, and holds the one model of a report.

mod advice;
mod check;
mod hidden;
mod json;
mod memory;
pub mod prose;
mod readings;
mod report;
mod scheduler;
mod unique;

pub use hidden::hidden_notes;
pub use json::{FORMAT, to_json};
pub use memory::{Memory, Recall, conditions};
pub use readings::by_what_is_built;
pub use report::{CheckReport, Failure, Outcome, Report, Source, Status, StepReport};
pub use scheduler::{Portion, Scheduler, inspect, is_started, refused, remembering};
pub use unique::{UniqueFiles, UniqueValues, unique_values};
