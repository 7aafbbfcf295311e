//! Grades a submission, and holds the one model of a report.

mod advice;
mod check;
mod hidden;
mod inputs;
mod json;
mod memory;
mod portion;
pub mod prose;
mod readings;
mod remembering;
mod report;
mod scheduler;
mod unique;

pub use hidden::hidden_notes;
pub use inputs::conditions;
pub use json::{FORMAT, to_json};
pub use memory::{Memory, Recall};
pub use portion::{Portion, refused};
pub use readings::by_what_is_built;
pub use remembering::remembering;
pub use report::{CheckReport, Failure, Outcome, Report, Source, Status, StepReport};
pub use scheduler::{Scheduler, inspect, is_started};
pub use unique::{UniqueFiles, UniqueValues, unique_values};
