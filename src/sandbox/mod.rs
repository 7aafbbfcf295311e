//! The only code that starts processes.
//!
//! Every child but a learner's own shell gets a process group of its own, a time limit and a cap on its output, and nothing
//! that it starts outlives it. All but installers also start from an empty environment, in a jail.
//! `docs/security.md` says what each kind of jail stops.

mod attached;
mod bridge;
mod budget;
mod clock;
mod command;
mod ending;
mod facts;
mod gaps;
mod guardian;
mod launch;
pub mod launcher;
pub mod machine;
mod members;
mod pipes;
pub mod platform;
mod process;
mod spare_user;
mod supervisor;
mod usage_limits;
pub mod worker;

pub use attached::{AttachedCommand, Curtain};
pub use bridge::Port;
pub use budget::{Budget, Turn};
pub use command::{Command, Isolation};
pub use ending::{Ending, ExceededLimit, out_of_time};
pub use gaps::{closes_common_folders, gaps, landlock_is_tight};
pub use process::Process;
pub use spare_user::{SpareUser, is_open_to_all};
