//! Commits gathered work to the hand-in branch, with its secrets sealed.

use std::collections::BTreeSet;

use regex::regex;

use super::marker::MARKER;
use super::needs::Need;
use super::pack::{PackedItem, PackedWork};
use crate::base::{Fault, Result, decode, short_list};
use crate::files::archive::is_meant_as_archive;
use crate::files::{Folder, RelPath};
use crate::git::{FileMode, HandInCommit, HandedFile, PLACEHOLDER};
use crate::scenario::Redactor;
use crate::settings::CourseKey;
use crate::terraform::Secrets;
use crate::terraform::names::{self, ConfigName};

impl PackedWork {
    /// Seals each file that holds a secret, and returns their paths. `Fault::Wrong` says why it cannot.
    pub fn seal(&mut self, folder: &Folder, key: &CourseKey) -> Result<Vec<RelPath>> {
        // A commit has no place for a repository.
        let is_history = |path: &RelPath| {
            path.as_ref()
                .iter()
                .any(|it| it.eq_ignore_ascii_case(".git"))
        };
        self.items.retain(|path, _| !is_history(path));
        let with_secrets = self.files_with_secrets(folder);
        let mut paths = with_secrets.clone();
        if key.public.is_some() {
            paths.extend(self.private_input());
            paths.sort();
            paths.dedup();
        }
        for path in &paths {
            if let Some(PackedItem::File(bytes, _)) = self.items.get_mut(path) {
                *bytes = key.seal(bytes).ok_or_else(|| no_key(&with_secrets))?;
                self.marker.sealed.push(path.to_string());
            }
        }
        Ok(paths)
    }

    /// The files that are handed in though Git ignores them, and that may hold a secret which nothing marks.
    pub fn private_input(&self) -> Vec<RelPath> {
        let mut paths = Vec::from_iter(self.files().map(|(path, _)| path.clone()));
        paths.retain(|path| self.ignored_but_needed.get(path) == Some(&Need::Private));
        paths
    }

    fn files_with_secrets(&self, folder: &Folder) -> Vec<RelPath> {
        let secrets = Secrets::in_folder(folder);
        let sources = secrets.files.clone();
        let has_any = !sources.is_empty();
        let redactor = Redactor::default().with(secrets);
        // The second is in the JSON that `output` and `show` print, whose secret may be nowhere else by now.
        let is_marked =
            regex!(r#"PRIVATE KEY-----|"sensitive":\s*true|sensitive(_values)?":\s*\{[^}]*true"#);
        let sets_a_credential = regex!(
            r#"(?i)(secret|password|passwd|token|credential|(access|api|private|client)[_-]?key)[\w-]*"?\s*[=:]\s*\S"#
        );
        let holds_secret = |(path, bytes): &(&RelPath, &[u8])| {
            if sources.contains(path) {
                return true;
            }
            // Sealing hides nothing that is on the learner's own branch, and would keep their CI from it.
            if self
                .checkout
                .as_ref()
                .is_some_and(|it| it.has_already(path, bytes))
            {
                return false;
            }
            let text = decode(bytes);
            let is_ignored =
                self.ignored_but_needed.contains_key(path) && !names::may_hold_secrets(path.name());
            let is_code = ConfigName::of(path.name()).is_some();
            redactor.finds_secret_in(&text)
                || (!is_code && is_marked.is_match(&text))
                || (is_ignored && sets_a_credential.is_match(&text))
                // Nobody can see into an archive, which may be a backup of a state.
                || (has_any && is_meant_as_archive(&folder.root().join(path)))
        };
        self.files()
            .filter(holds_secret)
            .map(|(path, _)| path.clone())
            .collect()
    }

    /// Returns whether the commit starts the branch anew, so that pushing it takes force.
    pub fn commit(&self, folder: &Folder) -> Result<bool> {
        let marker = self.marker.to_bytes();
        let mut files = vec![HandedFile {
            path: MARKER.to_owned(),
            bytes: &marker,
            mode: FileMode::Blob,
        }];
        let filled_folders = BTreeSet::from_iter(self.items.keys().map(RelPath::parent));
        for (path, item) in &self.items {
            let mut name = path.to_string();
            let (bytes, mode) = match item {
                PackedItem::Dir(_) if filled_folders.contains(path) => continue,
                PackedItem::Dir(_) => {
                    name = format!("{path}/{PLACEHOLDER}");
                    (&[][..], FileMode::Blob)
                }
                PackedItem::Link(target) => (target.as_bytes(), FileMode::Link),
                PackedItem::File(bytes, mode) if mode & 0o100 != 0 => {
                    (&bytes[..], FileMode::BlobExecutable)
                }
                PackedItem::File(bytes, _) => (&bytes[..], FileMode::Blob),
            };
            files.push(HandedFile {
                path: name,
                bytes,
                mode,
            });
        }
        let private = self
            .ignored
            .iter()
            .map(RelPath::to_string)
            .chain(self.marker.sealed.clone());
        let commit = HandInCommit {
            lab: &self.marker.lab,
            files,
            private: private.collect(),
        };
        commit.write(folder.root())
    }
}

fn no_key(paths: &[RelPath]) -> Fault {
    Fault::wrong(tr!(
        "Nothing was committed, since these files hold secrets and the course has no key to seal them with: {paths}. Run `iac-grader pack` without --git, and hand in that archive. Or ask the course to run `iac-grader new key` and to publish again.",
        paths = short_list(paths)
    ))
}
