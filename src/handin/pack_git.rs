//! Commits gathered work to the hand-in branch, with its secrets sealed.

use std::collections::BTreeSet;

use super::marker::MARKER;
use super::pack::{PackedItem, PackedWork};
use crate::base::text::{join, printable, shorten, decode};
use crate::base::{Fault, Result};
use crate::files::{Folder, RelPath};
use crate::git::{FileMode, HandInCommit, HandedFile, PLACEHOLDER};
use crate::scenario::Redactor;
use crate::settings::CourseKey;
use crate::terraform::Secrets;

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
        let paths = self.files_with_secrets(folder);
        for path in &paths {
            if let Some(PackedItem::File(bytes, _)) = self.items.get_mut(path) {
                *bytes = key.seal(bytes).ok_or_else(|| no_key(&paths))?;
                self.marker.sealed.push(path.to_string());
            }
        }
        Ok(paths)
    }

    fn files_with_secrets(&self, folder: &Folder) -> Vec<RelPath> {
        let secrets = Secrets::in_folder(folder);
        let sources = secrets.files.clone();
        let redactor = Redactor::default().with(secrets);
        // A private key, and the JSON that `output` and `show` print of a secret that has since changed.
        let is_marked = regex::regex!(r#"PRIVATE KEY-----|"sensitive":\s*true,\s*"(type|value)""#);
        let holds_secret = |(path, bytes): &(&RelPath, &[u8])| {
            let text = decode(bytes);
            // Sealing hides nothing that is on the learner's own branch, and would keep their CI from it.
            let is_public = self
                .checkout
                .as_ref()
                .is_some_and(|it| it.has_already(path, bytes));
            sources.contains(path)
                || (!is_public && (is_marked.is_match(&text) || redactor.finds_secret_in(&text)))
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
                PackedItem::Dir if filled_folders.contains(path) => continue,
                PackedItem::Dir => {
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
        paths = printable(&shorten(&join(paths, ", "), 400))
    ))
}
