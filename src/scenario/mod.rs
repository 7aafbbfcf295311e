//! Runs a check's actions in a scratch copy of the submission.

mod actions;
mod blame;
mod build;
mod commands;
mod context;
mod copy;
mod edits;
mod names;
mod narration;
mod notes;
mod scope;
mod secrets;
mod trace;

pub use actions::ActionFailure;
pub use build::drawing::{Drawing, DrawnBox};
pub use build::known_applies::KnownApplies;
pub use build::reading::{MOST_READINGS, Reading};
pub use commands::packed_services;
pub use commands::playing::{CLOUD, whole_cast};
pub use commands::servers::{Servers, port_of, require_bubblewrap};
pub use context::{Context, Grader};
pub use copy::work::export;
pub use names::ProseScope;
pub use narration::{Told, narrate};
pub use notes::{ProviderInUse, RunNotes};
pub use scope::{AdviceScope, Scenario};
pub use secrets::redact::Redactor;
