//! The work that a learner hands in: packing it, finding it again, and its road to a report.

mod bulk;
mod marker;
mod needs;
mod other_lab;
mod own_ids;
mod pack;
mod pack_archive;
mod pack_git;
mod pipeline;
mod sealed;
mod search;
mod submission;
mod through_git;
mod work_pattern;

pub use marker::{MARKER, Marker};
pub use own_ids::{IdSource, OwnIds};
pub use pack::PackedWork;
pub use pack_archive::is_as_packed;
pub use pipeline::{Grading, GradingOptions};
pub use search::{Search, locate_work, work_at};
pub use submission::Submission;
pub use through_git::Requester;
pub use work_pattern::{FolderNames, Likeness, WorkPart, WorkPattern};
