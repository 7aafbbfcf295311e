//! Finds, opens and packs the work that a learner hands in.

mod bulk;
mod marker;
mod needs;
mod other_lab;
mod pack;
mod pack_archive;
mod pack_git;
mod sealed;
mod search;
mod submission;
mod submitters;
mod through_git;
mod work_pattern;

pub use marker::{MARKER, Marker};
pub use other_lab::{for_other_lab, require_this_lab};
pub use pack::PackedWork;
pub use pack_archive::is_as_packed;
pub use search::{Search, locate_work};
pub use submission::Submission;
pub use submitters::Submitters;
pub use through_git::{Requester, follow as follow_git};
pub use work_pattern::WorkPattern;
