//! How a lab's work is told from whatever else was handed in with it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::marker::MARKER;
use crate::files::{Folder, RelPath, Tree};
use crate::lab::{Lab, Reads};
use crate::terraform::names;

#[derive(Clone, Serialize, Deserialize)]
pub struct WorkPattern {
    pub lab: String,
    pub workdir: Option<PathBuf>,
    /// What the work is likely to hold, counted from its top.
    paths: BTreeSet<RelPath>,
    /// Words that commands are given. A file of such a name is work, and a folder is chance.
    arguments: BTreeSet<RelPath>,
}

impl WorkPattern {
    /// By the files that the lab declares, or else by the paths that its checks read.
    pub fn of(lab: &Lab) -> Self {
        let mut paths = BTreeSet::from_iter(lab.files.clone());
        let mut arguments = BTreeSet::new();
        if paths.is_empty() {
            let reads = Reads::of(lab);
            let nested = reads.arguments.iter().filter(|path| path.depth() > 1);
            paths.extend(reads.paths.iter().chain(nested).map(RelPath::before_glob));
            paths.remove(&RelPath::default());
            arguments = reads.arguments;
        }
        Self {
            lab: lab.id.clone(),
            workdir: lab.workdir.clone(),
            paths,
            arguments,
        }
    }

    /// Whether the work's own folder is likely to have this name.
    pub fn is_folder_name(&self, name: &str) -> bool {
        let workdir = self.workdir.as_deref().and_then(Path::file_name);
        name == self.lab || workdir == Some(name.as_ref())
    }

    /// Whether the lab itself expects this name at the top of the work.
    pub fn names(&self, name: &str, is_dir: bool) -> bool {
        let is_argument = self.arguments.iter().any(|it| it.as_ref() == name);
        let leads_to_path = |path: &RelPath| path.as_ref().iter().next() == Some(name.as_ref());
        self.paths.iter().any(leads_to_path) || (is_argument && !is_dir)
    }

    /// Whether a file or folder of this name belongs at the top of the work.
    pub fn is_work(&self, name: &str, is_dir: bool) -> bool {
        name == MARKER || self.names(name, is_dir) || (names::is_sign_of_work(name) && !is_dir)
    }

    /// Whether more than half of the expected paths are there, and more than one.
    pub fn is_mostly_in(&self, folder: &Folder) -> bool {
        let exists = |path: &&RelPath| matches!(folder.kind(path), Ok(Some(_)));
        self.paths.iter().filter(exists).count() > (self.paths.len() / 2).max(1)
    }

    /// How many of the expected paths are there, if `top` is taken as the top of the work.
    pub fn paths_found(&self, folder: &Folder, top: &RelPath) -> usize {
        let exists = |path: &&RelPath| {
            let kind = top.join(path).and_then(|path| folder.kind(&path));
            matches!(kind, Ok(Some(_)))
        };
        self.paths.union(&self.arguments).filter(exists).count()
    }
}
