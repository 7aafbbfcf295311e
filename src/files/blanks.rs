//! Files and folders that the work has, and whose content did not reach the grader.
//!
//! They are listed like any other. Reading one gives no verdict, since it may well be right.

use std::collections::BTreeMap;

use super::listing::{Entry, FileKind};
use super::path::RelPath;
use crate::base::{Fault, Finding, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lack {
    /// For a key that is not at hand.
    Sealed,
    /// Git ignores it, and the lab was not known to need it.
    Ignored,
    /// A folder of provider binaries.
    Providers,
    /// A repository within the repository, of which a clone has only the name.
    Gitlink,
}

#[derive(Debug, Clone, Default)]
pub struct Blanks(BTreeMap<RelPath, (FileKind, Lack)>);

impl Blanks {
    pub fn add(&mut self, path: RelPath, kind: FileKind, lack: Lack) {
        if !path.is_root() {
            self.0.insert(path, (kind, lack));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, path: &RelPath) -> bool {
        self.0.contains_key(path)
    }

    pub fn kind(&self, path: &RelPath) -> Option<FileKind> {
        Some(self.0.get(path)?.0)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&RelPath, Lack)> {
        self.0.iter().map(|(path, (_, lack))| (path, *lack))
    }

    /// Those below a folder, counted from there.
    pub fn below(&self, dir: &RelPath) -> Self {
        // Paths sort by their parts, so all that lies in a folder comes right after it.
        let inside = self
            .0
            .range(dir..)
            .map_while(|(path, it)| Some((path.below(dir)?, *it)));
        Self(inside.filter(|(path, _)| !path.is_root()).collect())
    }

    pub fn only(&self, lack: Lack) -> Self {
        let mut blanks = self.clone();
        blanks.0.retain(|_, (_, own)| *own == lack);
        blanks
    }

    pub(super) fn directly_in(&self, dir: &RelPath) -> impl Iterator<Item = Entry> {
        let inside = self
            .0
            .range(dir..)
            .take_while(move |(path, _)| path.below(dir).is_some());
        let children = inside.filter(move |(path, _)| path.parent() == *dir);
        children.map(|(path, (kind, _))| Entry::new(path.clone(), *kind))
    }

    /// Fails if this path is a blank, or lies in one.
    pub fn require_content(&self, path: &RelPath) -> Result<()> {
        let mut outer = path.clone();
        while !self.0.is_empty() && !outer.is_root() {
            if let Some((_, lack)) = self.0.get(&outer) {
                return Err(lack.fault(&outer));
            }
            outer = outer.parent();
        }
        Ok(())
    }
}

impl Lack {
    pub fn fault(self, path: &RelPath) -> Fault {
        let cause = match self {
            Self::Sealed => tr!(
                "holds a secret, so it is sealed, and the key that opens it is not here. The course's staff grade it with `--key`."
            ),
            Self::Ignored => tr!(
                "was not handed in, because Git ignores it. If the lab needs it, stop ignoring it, and pack again."
            ),
            Self::Providers => tr!("holds providers, which are never handed in."),
            Self::Gitlink => tr!(
                "was committed as a repository of its own, so a clone lacks its files. Remove the .git folder in it, run `git rm --cached` on it, and commit it again."
            ),
        };
        Fault::Grader(Box::new(Finding::about(path, cause)))
    }
}
