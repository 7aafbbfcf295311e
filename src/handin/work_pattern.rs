//! How well a folder matches a lab. All that looks for the work, or doubts it, asks here.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::marker::MARKER;
use crate::files::clutter::is_litter;
use crate::files::{FileKind, Folder, RelPath, Tree};
use crate::lab::{Lab, Reads};
use crate::terraform::names;

/// The names in a folder, each with whether it is a folder.
pub type FolderNames = BTreeMap<String, bool>;

/// What a lab's work looks like.
#[derive(Clone, Serialize, Deserialize)]
pub struct WorkPattern {
    pub lab: String,
    pub workdir: Option<PathBuf>,
    /// What the work is likely to hold, counted from its top.
    paths: BTreeSet<RelPath>,
    /// Words that commands are given. A file of such a name is work, and a folder is chance.
    arguments: BTreeSet<RelPath>,
    /// Whether the work is a whole repository, with its code in any of its folders.
    is_repository: bool,
}

/// How well one folder matches, if it is taken as the top of the work.
pub struct Likeness {
    /// The names in it that belong to the work. Any other is a stray.
    pub parts: BTreeMap<String, WorkPart>,
    /// How many of the lab's paths are there, at any depth.
    pub paths: usize,
    /// Whether that is more than half of them, and more than one.
    pub has_most_paths: bool,
}

/// What one name at the top of the work is to the lab.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WorkPart {
    Marker,
    /// A configuration or a state, whatever its name.
    EngineFile,
    /// A file or a folder that the lab names.
    File,
    Folder,
    /// The same, with an engine's file in it.
    BegunFolder,
    /// The lab names it, but a repository around the work has it too.
    OfAnyRepository,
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
            arguments.clone_from(&reads.arguments);
        }
        Self {
            lab: lab.id.clone(),
            workdir: lab.workdir.clone(),
            paths,
            arguments,
            is_repository: lab.build.is_some(),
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

    /// `None` for a stray.
    pub fn part(&self, name: &str, is_dir: bool) -> Option<WorkPart> {
        Some(match name {
            MARKER => WorkPart::Marker,
            _ if is_litter(name) => return None,
            _ if names::is_sign_of_work(name) && !is_dir => WorkPart::EngineFile,
            _ if !self.names(name, is_dir) => return None,
            ".git" | ".gitignore" => WorkPart::OfAnyRepository,
            _ if is_dir => WorkPart::Folder,
            _ => WorkPart::File,
        })
    }

    /// `list` gives the names in a folder, by the way to it from the one that is measured.
    pub fn likeness(&self, list: &dyn Fn(&RelPath) -> FolderNames) -> Likeness {
        let top = list(&RelPath::default());
        let mut parts = BTreeMap::new();
        for (name, is_dir) in &top {
            let is_begun = || {
                let inside = RelPath::new(name).map(|it| list(&it)).unwrap_or_default();
                inside
                    .keys()
                    .any(|it| names::is_sign_of_work(it) && !is_litter(it))
            };
            parts.extend(self.part(name, *is_dir).map(|part| match part {
                WorkPart::Folder if is_begun() => (name.clone(), WorkPart::BegunFolder),
                _ => (name.clone(), part),
            }));
        }
        let mut folders = BTreeMap::from([(RelPath::default(), top)]);
        let mut exists = |path: &&RelPath| {
            let names = folders.entry(path.parent()).or_insert_with_key(list);
            names.contains_key(path.name())
        };
        Likeness {
            parts,
            paths: self
                .paths
                .union(&self.arguments)
                .filter(&mut exists)
                .count(),
            has_most_paths: self.paths.iter().filter(exists).count()
                > (self.paths.len() / 2).max(1),
        }
    }

    /// Of the folder `top` in a submission. What is past a limit counts as empty, and the checks say why.
    pub fn likeness_in(&self, folder: &Folder, top: &RelPath) -> Likeness {
        let mut likeness = self.likeness(&|way| {
            let entries = top
                .join(way)
                .and_then(|dir| folder.list(&dir))
                .unwrap_or_default();
            let names = entries
                .iter()
                .map(|it| (it.path.name().to_owned(), it.kind == FileKind::Dir));
            names.collect()
        });
        if self.is_repository {
            let holders = self.folders_with_code(folder, top).into_iter();
            likeness
                .parts
                .extend(holders.map(|name| (name, WorkPart::BegunFolder)));
        }
        likeness
    }

    /// Those directly in `top`. None if it is only a wrapper: around one folder, or around one that says
    /// that it is the work.
    fn folders_with_code(&self, folder: &Folder, top: &RelPath) -> Vec<String> {
        let mut entries = folder.list(top).unwrap_or_default();
        entries.retain(|it| !is_litter(it.path.name()));
        let is_visible = |dir: &RelPath| !dir.name().starts_with('.');
        let has_code = |dir: &&RelPath| {
            let below = folder.walk(dir, &is_visible).unwrap_or_default();
            is_visible(dir)
                && below
                    .iter()
                    .any(|it| names::ConfigName::of(it.path.name()).is_some())
        };
        let holders = Vec::from_iter(entries.iter().map(|it| &it.path).filter(has_code));
        let is_work = |dir: &&RelPath| {
            let has = |name| matches!(dir.join(name).and_then(|it| folder.kind(&it)), Ok(Some(_)));
            self.is_folder_name(dir.name()) || has(MARKER) || has(".git")
        };
        match entries.len() == 1 || holders.iter().any(is_work) {
            true => Vec::new(),
            false => holders.iter().map(|it| it.name().to_owned()).collect(),
        }
    }
}

impl Likeness {
    pub fn has(&self, part: WorkPart) -> bool {
        self.parts.values().any(|it| *it == part)
    }

    /// How many names show that the work is here. Those of any repository count only beside others.
    pub fn weight(&self) -> usize {
        let is_telling = self
            .parts
            .values()
            .any(|it| *it != WorkPart::OfAnyRepository);
        if is_telling { self.parts.len() } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::join;
    use crate::testing::{Fixture, pattern_of};

    #[test]
    fn a_folder_is_measured_by_the_lab_s_names_and_an_engine_s_files() {
        let pattern = pattern_of("a.txt app/b.txt .gitignore");
        for (files, parts, weight, paths, has_most_paths) in [
            ("essay.pdf x/a.txt ._main.tf y.tf/z", "", 0, 0, false),
            (".gitignore .git/HEAD", "OfAnyRepository", 0, 1, false),
            (".gitignore a.txt", "OfAnyRepository File", 2, 2, true),
            (".iac-grader other.tf", "Marker EngineFile", 2, 0, false),
            ("app/index.js", "Folder", 1, 0, false),
            ("app/b.txt app/main.tf", "BegunFolder", 1, 1, false),
            ("a.txt app/b.txt notes.md", "File Folder", 2, 2, true),
        ] {
            let fixture = Fixture::with_files(files);
            let it = pattern.likeness_in(&fixture.folder(), &RelPath::default());
            assert_eq!(
                join(it.parts.values().map(|it| format!("{it:?}")), " "),
                parts
            );
            assert_eq!(
                (it.weight(), it.paths, it.has_most_paths),
                (weight, paths, has_most_paths),
                "{files}"
            );
        }
    }
}
