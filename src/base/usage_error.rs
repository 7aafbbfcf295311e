//! The ways a command can stop without a result.

use std::fmt;
use std::fmt::Display;
use std::path::Path;

use annotate_snippets::{Group, Level, Renderer};
use serde::{Deserialize, Serialize};

use super::fault::Fault;

/// Settings, a definition or a command line that cannot be used, with the whole message for it.
#[derive(Debug, Serialize, Deserialize)]
pub struct UsageError(String);

/// Why a command stopped without a report.
#[derive(Debug, Serialize, Deserialize)]
pub enum CommandError {
    Usage(UsageError),
    Fault(Fault),
}

impl UsageError {
    pub fn new(message: impl Display) -> Self {
        let title = Level::ERROR.primary_title(message.to_string());
        Self::drawn(Group::with_title(title))
    }

    /// For a message that quotes a file.
    pub fn drawn(message: Group<'_>) -> Self {
        Self(Renderer::styled().render(&[message]))
    }

    /// Fails with all of these at once, each told only once. Succeeds if there are none.
    pub fn all(errors: impl IntoIterator<Item = Self>) -> Result<(), Self> {
        let mut messages: Vec<String> = errors.into_iter().map(|error| error.0).collect();
        messages.dedup();
        if messages.is_empty() {
            return Ok(());
        }
        Err(Self(messages.join("\n\n")))
    }
}

impl Display for UsageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl CommandError {
    pub fn usage(message: impl Display) -> Self {
        Self::Usage(UsageError::new(message))
    }
}

impl From<UsageError> for CommandError {
    fn from(error: UsageError) -> Self {
        Self::Usage(error)
    }
}

impl From<Fault> for CommandError {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// A file that the user has named.
pub fn read_given(path: &Path) -> Result<Vec<u8>, UsageError> {
    let unreadable = |error| UsageError::new(format!("cannot read {}: {error}", path.display()));
    std::fs::read(path).map_err(unreadable)
}
