//! Runs a check's actions in a scratch copy of the submission.

mod actions;
mod as_written;
mod command_log;
mod commands;
mod context;
mod copy;
mod doubts;
mod edits;
mod init;
mod job;
mod mishaps;
mod narration;
mod other_engine;
mod programs;
mod read_watch;
mod redact;
mod scope;
mod scratch;
mod secret_search;
mod servers;
mod short_secrets;
mod sleep_hold;
mod stand_ins;
mod surroundings;
mod syntax_error;
mod trace;

pub use actions::ActionFailure;
pub use context::{Context, Grader, ProseScope};
pub use copy::export;
pub use narration::{Told, narrate};
pub use redact::Redactor;
pub use scope::{AdviceScope, Scenario};
pub use servers::{Servers, port_of, require_bubblewrap};
