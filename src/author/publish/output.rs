//! Puts an edition in place of the last one, and touches no file that `publish` did not write.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::{CommandError, OrGraderFault, Result, digest, digest_file};
use crate::files::{FileKind, Folder, RelPath, Tree};
use crate::lab::Edition;
use crate::settings::FILE_NAME;

const CONTENTS: &str = ".iac-grader-edition";

/// What `publish` has written into a folder.
#[derive(Default, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct EditionContents {
    /// Each with its digest, or with two while it is being replaced.
    files: BTreeMap<String, BTreeSet<String>>,
    folders: BTreeSet<String>,
}

pub fn write(edition: &Edition, folder: &Folder) -> Result<(), CommandError> {
    let earlier = EditionContents::read(folder)?;
    let name = |path: &PathBuf| path.display().to_string();
    let files = edition.files.iter();
    let next = EditionContents {
        files: files
            .map(|(path, (bytes, _))| (name(path), [digest(bytes)].into()))
            .collect(),
        folders: edition.folders.iter().map(name).collect(),
    };
    let stale = earlier.make_way_for(&next, folder)?;

    // Listed first, so that a run which is cut short leaves nothing that the next would not know.
    let mut both = next.clone();
    both.folders.extend(earlier.folders.clone());
    for (path, digests) in earlier.files {
        both.files.entry(path).or_default().extend(digests);
    }
    both.write(folder)?;
    for path in &stale {
        let removed = folder.handle().remove_file(path);
        removed.could_not(format_args!("remove {path}"))?;
    }
    let folders = earlier.folders.iter().rev().flat_map(RelPath::new);
    for path in stale.iter().map(RelPath::parent).chain(folders) {
        // Each of these works only on a folder that is empty now.
        for above in path.as_ref().ancestors() {
            let _ = folder.handle().remove_dir(above);
        }
    }
    for (path, (bytes, mode)) in &edition.files {
        let path = RelPath::new(path)?;
        folder.write(&path, bytes)?;
        folder.set_mode(&path, *mode)?;
    }
    for path in &edition.folders {
        folder.make_folder(&RelPath::new(path)?)?;
    }
    Ok(next.write(folder)?)
}

impl EditionContents {
    fn read(folder: &Folder) -> Result<Self, CommandError> {
        let path = RelPath::new(CONTENTS)?;
        match folder.handle().symlink_metadata(&path) {
            Err(_) => return Ok(Self::default()),
            Ok(found) if !found.is_file() => return Err(foreign(folder, &path)),
            Ok(_) => {}
        }
        let bytes = folder.read(&path)?;
        if let Ok(contents) = serde_json::from_slice(&bytes) {
            return Ok(contents);
        }
        // The first release listed only the paths, so those files count as written as they are.
        let text = String::from_utf8_lossy(&bytes);
        if !text.lines().any(|line| line == FILE_NAME) {
            return Err(foreign(folder, &path));
        }
        let as_it_is = |line: &str| {
            let digest = digest_at(folder, &RelPath::new(line).ok()?)?;
            Some((line.to_owned(), [digest].into()))
        };
        Ok(Self {
            files: text.lines().filter_map(as_it_is).collect(),
            folders: BTreeSet::new(),
        })
    }

    fn write(&self, folder: &Folder) -> Result<()> {
        let json = serde_json::to_string_pretty(self).could_not("list the edition")?;
        folder.write(&RelPath::new(CONTENTS)?, (json + "\n").as_bytes())
    }

    /// The files to remove. Fails if anything else is in the way, before anything is changed.
    fn make_way_for(
        &self,
        next: &Self,
        folder: &Folder,
    ) -> Result<BTreeSet<RelPath>, CommandError> {
        let exists = |path: &RelPath| folder.handle().symlink_metadata(path).is_ok();
        let mut stale = BTreeSet::new();
        for (path, digests) in &self.files {
            let path = RelPath::new(path)?;
            if digest_at(folder, &path).is_some_and(|it| digests.contains(&it)) {
                stale.insert(path);
            } else if exists(&path) {
                return Err(CommandError::usage(format!(
                    "{} has changed since it was published; make that change in the course, and remove the file",
                    folder.root().join(&path).display()
                )));
            }
        }
        for name in next.files.keys().chain(&next.folders) {
            let steps = RelPath::new(name)?;
            let steps = steps.as_ref().ancestors().flat_map(RelPath::new);
            for (up, path) in steps.enumerate() {
                let is_folder = up > 0 || next.folders.contains(name);
                let fits = is_folder && is_plainly(FileKind::Dir, folder, &path);
                if exists(&path) && !fits && !stale.contains(&path) {
                    return Err(foreign(folder, &path));
                }
            }
        }
        Ok(stale)
    }
}

/// With no link on the way, which would lead to somebody else's files.
fn is_plainly(kind: FileKind, folder: &Folder, path: &RelPath) -> bool {
    folder.resolve(path).is_ok_and(|it| it == *path) && folder.is(kind, path).unwrap_or(false)
}

fn digest_at(folder: &Folder, path: &RelPath) -> Option<String> {
    let is_file = is_plainly(FileKind::File, folder, path);
    is_file.then(|| digest_file(&folder.root().join(path)).ok())?
}

fn foreign(folder: &Folder, path: &RelPath) -> CommandError {
    CommandError::usage(format!(
        "{} exists, and is from no earlier edition; move it away, or publish into another folder",
        folder.root().join(path).display()
    ))
}
