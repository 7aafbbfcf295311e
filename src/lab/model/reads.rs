//! Which paths of a submission a lab's checks read.

use std::collections::BTreeSet;

use crate::files::RelPath;

/// Paths count from the top of the submission. A part that depends on the submission is `*`.
pub struct Reads {
    pub paths: BTreeSet<RelPath>,
    /// Those of them that are globs.
    pub globs: BTreeSet<RelPath>,
    /// The arguments of commands. Only the program knows which of them are paths.
    pub arguments: BTreeSet<RelPath>,
    /// Whether a check asks for the permissions of a file.
    pub modes: bool,
    /// The `lab:` paths that lead nowhere.
    pub missing: Vec<String>,
    /// What else is sure to go wrong in the lab itself, whatever is graded.
    pub slips: Vec<String>,
}

impl Reads {
    pub(super) fn is_named(&self, path: &RelPath) -> bool {
        path.name() != "*" || self.globs.contains(path)
    }

    /// For the files that are read by name. A name that is wholly unknown would match any file.
    pub fn file_patterns(&self) -> impl Iterator<Item = &RelPath> {
        self.paths
            .union(&self.arguments)
            .filter(|path| self.is_named(path))
    }

    /// Whether a check names this very path, or one below it.
    pub fn include(&self, path: &RelPath) -> bool {
        self.paths.iter().any(|read| read.below(path).is_some())
    }

    pub fn include_history(&self) -> bool {
        self.paths.iter().any(|path| path.has_part(".git"))
    }
}
