//! Whose code a command is about to run, which decides how weak a sandbox will do.

use serde::{Deserialize, Serialize};

/// From the most trusted to the least.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Ownership {
    /// A lab's own actions, or a folder that this user began with `start` on this machine.
    #[default]
    Own,
    /// Any other folder.
    Unproven,
    /// An archive, an upload, a class, and anything in CI.
    Foreign,
}
