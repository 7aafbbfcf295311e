//! The only code that starts processes.
//!
//! Every child but a learner's own shell gets a process group of its own, a time limit and a cap on its output, and nothing
//! that it starts outlives it. All but installers also start from an empty environment, in a jail.
//! `docs/security.md` says what each kind of jail stops.

mod budget;
mod facts;
mod jail;
pub mod machine;
pub mod platform;
mod process;
pub mod worker;

pub use budget::{Budget, TURNS_PER_CORE, Turn};
pub use jail::attached::{AttachedCommand, Curtain};
pub use jail::bridge::Port;
pub use jail::command::{Command, Isolation, OWN_PID};
pub use jail::gaps::{closes_common_folders, gaps, landlock_is_tight};
pub use jail::launcher;
pub use jail::spare_user::{SpareUser, is_open_to_all};
pub use process::child::Process;
pub use process::ending::{Ending, ExceededLimit, out_of_time};
