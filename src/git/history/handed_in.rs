//! Reads the files of the latest hand-in.

use std::collections::BTreeMap;
use std::path::Path;

use git2::Commit;

use super::reader::{CommittedFile, History, TreeWalk};
use crate::base::{Fault, Result};
use crate::files::clutter::MARKER;
use crate::files::unpack::add_link;
use crate::files::{Folder, RelPath};
use crate::git::hand_in::{self, PLACEHOLDER};
use crate::git::refs::Refs;
use crate::git::safe_copy;

pub struct HandIn {
    pub commit: String,
    /// Whether other work has been committed since.
    pub is_out_of_date: bool,
}

impl History {
    /// The repository at the top of a folder, if it has a hand-in branch. It may be shallow.
    pub fn with_hand_in(top: &Folder) -> Result<Option<Self>> {
        let path = RelPath::new(".git")?;
        // Refs are cheap to read, and most repositories have no such branch.
        let has_branch =
            Refs::read(top, &path).is_ok_and(|refs| refs.0.keys().any(|it| is_named_so(it)));
        if !has_branch {
            return Ok(None);
        }
        let (repository, copy) = safe_copy::open_objects(top, &path)?;
        Self::of_copy(repository, copy, top, path).map(Some)
    }

    /// Writes what the latest hand-in has below `way` into an empty folder.
    pub fn check_out_hand_in(&self, way: &RelPath, to: &Folder) -> Result<Option<HandIn>> {
        let tip = |name: &String| {
            let commit = self.commit(name).ok()?;
            hand_in::is_hand_in(name, &commit).then_some(commit)
        };
        let names = self.refs.0.keys();
        let tips = names.filter(|it| is_named_so(it)).filter_map(tip);
        let Some(commit) = hand_in::latest_of(&self.repository, tips.collect()) else {
            if self.borrows_objects {
                return Err(Fault::grader(safe_copy::kept_elsewhere()));
            }
            return Ok(None);
        };
        let is_placeholder = |it: &CommittedFile| Path::new(&it.path).ends_with(PLACEHOLDER);
        let all = self.files_below(&commit, way)?.into_iter();
        let (placeholders, files): (Vec<_>, Vec<_>) = all.partition(is_placeholder);
        for placeholder in placeholders {
            to.make_folder(&RelPath::new(&placeholder.path)?.parent())?;
        }
        self.write_files(&files, to)?;
        for link in files.iter().filter(|file| file.is_link()) {
            let target = self.read(link, &mut TreeWalk::default())?;
            let target = String::from_utf8_lossy(&target);
            add_link(to, &RelPath::new(&link.path)?, &target)?;
        }
        Ok(Some(HandIn {
            commit: commit.id().to_string(),
            is_out_of_date: self.has_later_work(&commit, way).unwrap_or(false),
        }))
    }

    /// Whether `HEAD` has changed a file since the hand-in, to something that the hand-in lacks.
    fn has_later_work(&self, hand_in: &Commit<'_>, way: &RelPath) -> Option<bool> {
        let blobs = |commit: &Commit<'_>| {
            let files = self.files_below(commit, way).ok()?.into_iter();
            Some(BTreeMap::from_iter(files.map(|it| (it.path, it.blob))))
        };
        let head = self.commit("HEAD").ok()?;
        let base_id = hand_in::base_of(hand_in);
        if base_id == Some(head.id()) || head.time().seconds() < hand_in.time().seconds() {
            return Some(false);
        }
        // A shallow clone may lack the base, and then every file of `HEAD` counts as changed.
        let base = base_id.and_then(|id| blobs(&self.repository.find_commit(id).ok()?));
        let base = base.unwrap_or_default();
        let now = blobs(&head)?;
        let handed = blobs(hand_in)?;
        let is_later = |path: &String| {
            let is_changed = now.get(path) != base.get(path);
            // `pack` writes its own marker.
            is_changed && now.get(path) != handed.get(path) && path != MARKER
        };
        Some(now.keys().chain(base.keys()).any(is_later))
    }

    /// With their paths counted from `way`.
    fn files_below(&self, commit: &Commit<'_>, way: &RelPath) -> Result<Vec<CommittedFile>> {
        let below = |file: CommittedFile| {
            let path = RelPath::new(&file.path).ok()?.below(way)?.to_string();
            Some(CommittedFile { path, ..file })
        };
        let files = self.new_files(commit, &mut TreeWalk::default())?;
        Ok(files.into_iter().filter_map(below).collect())
    }
}

fn is_named_so(name: &str) -> bool {
    name.rsplit('/').next() == Some(hand_in::BRANCH)
}
