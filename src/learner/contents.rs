//! What `reset` looks after in a folder, and how that is copied and put back.
//!
//! What is not listed here is never changed: big folders that are not graded, pipes and sockets, and a
//! Git repository that the lab does not look at. The binaries of downloaded providers are not copied, and
//! go only with their folder.

use std::collections::BTreeMap;
use std::fs;
use std::fs::File;
use std::io;
use std::io::ErrorKind;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use crate::base::{OrGraderFault, Result, atomic, interrupt};
use crate::files::{Entry, FileKind, Folder, RelPath, Tree};
use crate::lab::{Lab, Reads};
use crate::terraform::names;

pub struct Contents {
    root: PathBuf,
    /// Parents come first.
    entries: BTreeMap<RelPath, FileKind>,
}

impl Contents {
    pub fn of(folder: &Folder, lab: &Lab) -> Result<Self> {
        let has_history = Reads::of(lab).include_history();
        let is_listed = |path: &RelPath| {
            let is_own_repository = path.name() == ".git" && !has_history;
            !is_own_repository && !folder.blanks.has(path) && folder.left_out_around(path).is_none()
        };
        let mut entries = BTreeMap::new();
        let mut bytes = 0;
        for Entry { path, kind } in folder.walk(&RelPath::default(), &is_listed)? {
            let is_provider = kind == FileKind::File && names::is_downloaded_provider(&path);
            if is_listed(&path) && kind != FileKind::Special && !is_provider {
                let metadata = folder.handle().symlink_metadata(&path);
                bytes += metadata.could_not(format_args!("read {path}"))?.len();
                entries.insert(path, kind);
            }
        }
        folder.limits().check_total_size(bytes)?;
        let root = folder.root().to_owned();
        Ok(Self { root, entries })
    }

    /// Lists too what stands in a big folder at one of the paths that `wanted` has.
    pub fn take_in_places_of(&mut self, wanted: &Self) {
        for path in wanted.entries.keys() {
            // Parents come first, so this never goes through a link.
            let parent = path.parent();
            if parent.is_root() || self.entries.get(&parent) == Some(&FileKind::Dir) {
                let kind = match self.root.join(path).symlink_metadata() {
                    Ok(found) if found.is_dir() => FileKind::Dir,
                    Ok(found) if found.is_file() => FileKind::File,
                    Ok(found) if found.is_symlink() => FileKind::Link,
                    _ => continue,
                };
                self.entries.insert(path.clone(), kind);
            }
        }
    }

    /// `to` is an empty folder.
    pub fn copy_to(&self, to: &Path) -> Result<()> {
        for (path, kind) in &self.entries {
            interrupt::check()?;
            let (from, to) = (self.root.join(path), to.join(path));
            let copied = match kind {
                FileKind::Dir => fs::create_dir(&to),
                FileKind::Link => fs::read_link(from).and_then(|target| symlink(target, &to)),
                _ => fs::copy(from, &to).map(drop),
            };
            copied.could_not(format_args!("write {}", to.display()))?;
        }
        Ok(())
    }

    pub fn equals(&self, other: &Self) -> bool {
        let is_same = |path: &RelPath| self.has_same(path, other).unwrap_or(false);
        self.entries == other.entries && self.entries.keys().all(is_same)
    }

    /// Changes the folder in place, so that a shell in it stays where it is. Run again after an
    /// interruption, it comes to the same end.
    pub fn turn_into(&self, wanted: &Self) -> Result<()> {
        for (path, kind) in self.entries.iter().rev() {
            let is_stale_link =
                *kind == FileKind::Link && !self.has_same(path, wanted).unwrap_or(false);
            if wanted.entries.get(path) != Some(kind) || is_stale_link {
                let removed = self.remove(path, *kind);
                removed.could_not(format_args!("remove {path}"))?;
            }
        }
        for (path, kind) in &wanted.entries {
            if !self.has_same(path, wanted).unwrap_or(false) {
                wanted.restore(path, *kind, &self.root.join(path))?;
            }
        }
        Ok(())
    }

    fn has_same(&self, path: &RelPath, other: &Self) -> io::Result<bool> {
        let kind = self.entries.get(path);
        let (here, there) = (self.root.join(path), other.root.join(path));
        Ok(match kind {
            _ if kind != other.entries.get(path) => false,
            Some(FileKind::Link) => fs::read_link(here)? == fs::read_link(there)?,
            Some(FileKind::File) => {
                mode_of(&here)? == mode_of(&there)? && fs::read(here)? == fs::read(there)?
            }
            _ => true,
        })
    }

    fn remove(&self, path: &RelPath, kind: FileKind) -> io::Result<()> {
        let place = self.root.join(path);
        match kind {
            FileKind::Dir => {
                for entry in place.read_dir()?.flatten() {
                    if path
                        .join(entry.file_name())
                        .is_ok_and(|it| names::is_downloaded_provider(&it))
                    {
                        fs::remove_file(entry.path())?;
                    }
                }
                match fs::remove_dir(place) {
                    Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => Ok(()),
                    removed => removed,
                }
            }
            _ => fs::remove_file(place),
        }
    }

    fn restore(&self, path: &RelPath, kind: FileKind, to: &Path) -> Result<()> {
        let from = self.root.join(path);
        let attempt = format_args!("put {path} back");
        match kind {
            FileKind::Dir => fs::create_dir(to).could_not(attempt),
            FileKind::Link => fs::read_link(from)
                .and_then(|it| symlink(it, to))
                .could_not(attempt),
            _ => atomic::fill(to, 0o600, |file| {
                io::copy(&mut File::open(&from)?, file)?;
                file.set_permissions(from.metadata()?.permissions())
            }),
        }
    }
}

fn mode_of(file: &Path) -> io::Result<u32> {
    Ok(fs::metadata(file)?.permissions().mode() & 0o777)
}
