//! Finds every learner's uploads in what a platform or a person has collected.

mod bulk;
mod canvas_ids;
mod collection;
mod entry;
mod finder;
mod layout;
mod naming;

pub use bulk::{SurveyRequest, UnpackRequest};
pub use collection::Collection;
pub use entry::{InboxEntry, UploadsDigest};
pub use finder::Inbox;
