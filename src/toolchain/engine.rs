//! An installed engine.

use std::path::PathBuf;

use crate::sandbox::Command;
use crate::terraform::Release;

#[derive(Debug, Clone)]
pub struct Engine {
    pub release: Release,
    pub path: PathBuf,
}

/// Keeps an engine from reading the user's CLI configuration and from phoning home.
pub const ISOLATION: [(&str, &str); 2] = [
    ("TF_CLI_CONFIG_FILE", "/dev/null"),
    ("CHECKPOINT_DISABLE", "1"),
];

pub fn isolated(command: Command) -> Command {
    let set = |command: Command, (name, value)| command.env(name, value);
    ISOLATION.into_iter().fold(command, set)
}
