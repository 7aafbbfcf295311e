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
use std::path::Path;

use crate::base::{OrGraderFault, Result, atomic};
use crate::files::{Copier, Entry, FileKind, Folder, RelPath, Tree};
use crate::lab::{Lab, Reads};
use crate::terraform::names;

pub struct Contents {
    folder: Folder,
    /// Parents come first.
    entries: BTreeMap<RelPath, Entry>,
}

impl Contents {
    pub fn of(folder: &Folder, lab: &Lab) -> Result<Self> {
        let has_history = Reads::of(lab).include_history();
        let is_listed = |path: &RelPath| {
            let is_own_repository = path.name() == ".git" && !has_history;
            !is_own_repository && !folder.blanks.has(path) && folder.left_out_around(path).is_none()
        };
        let mut entries = folder.walk(&RelPath::default(), &is_listed)?;
        entries.retain(|Entry { path, kind, .. }| {
            let is_provider = *kind == FileKind::File && names::is_downloaded_provider(path);
            is_listed(path) && *kind != FileKind::Special && !is_provider
        });
        folder.limits().check_total_size(
            entries
                .iter()
                .map(|it| it.size)
                .fold(0, u64::saturating_add),
        )?;
        Ok(Self {
            // Opened again, since what lies in a big folder may have to be put aside too.
            folder: Folder::open(folder.root(), *folder.limits()).could_not("open the work")?,
            entries: entries
                .into_iter()
                .map(|it| (it.path.clone(), it))
                .collect(),
        })
    }

    fn kind(&self, path: &RelPath) -> Option<FileKind> {
        Some(self.entries.get(path)?.kind)
    }

    /// Lists too what stands in a big folder at one of the paths that `wanted` has.
    pub fn take_in_places_of(&mut self, wanted: &Self) {
        for path in wanted.entries.keys() {
            // Parents come first, so this never goes through a link.
            let parent = path.parent();
            if (parent.is_root() || self.kind(&parent) == Some(FileKind::Dir))
                && let Ok(found) = self.folder.handle().symlink_metadata(path)
                && let entry = Entry::of(path.clone(), &found)
                && entry.kind != FileKind::Special
            {
                self.entries.insert(path.clone(), entry);
            }
        }
    }

    /// `to` is an empty folder.
    pub fn copy_to(&self, to: &Path) -> Result<()> {
        let to = Folder::open(to, *self.folder.limits())
            .could_not(format_args!("write to {}", to.display()))?;
        let mut copier = Copier::new(&self.folder, &to);
        copier.home = self.folder.root();
        copier.copy(self.entries.values())
    }

    pub fn equals(&self, other: &Self) -> bool {
        self.entries.len() == other.entries.len()
            && self.entries.keys().all(|path| self.has_same(path, other))
    }

    /// Changes the folder in place, so that a shell in it stays where it is. Run again after an
    /// interruption, it comes to the same end.
    pub fn turn_into(&self, wanted: &Self) -> Result<()> {
        for Entry { path, kind, .. } in self.entries.values().rev() {
            let is_stale_link = *kind == FileKind::Link && !self.has_same(path, wanted);
            if wanted.kind(path) != Some(*kind) || is_stale_link {
                self.remove(path, *kind)
                    .could_not(format_args!("remove {path}"))?;
            }
        }
        for entry in wanted
            .entries
            .values()
            .filter(|it| !self.has_same(&it.path, wanted))
        {
            wanted.restore(entry, &self.folder.root().join(&entry.path))?;
        }
        Ok(())
    }

    fn has_same(&self, path: &RelPath, other: &Self) -> bool {
        let (Some(own), Some(theirs)) = (self.entries.get(path), other.entries.get(path)) else {
            return false;
        };
        let [here, there] = [self, other].map(|it| it.folder.root().join(path));
        match own.kind {
            kind if kind != theirs.kind => false,
            FileKind::Link => {
                matches!((here.read_link(), there.read_link()), (Ok(a), Ok(b)) if a == b)
            }
            FileKind::File if own.mode != theirs.mode => false,
            FileKind::File => matches!((fs::read(here), fs::read(there)), (Ok(a), Ok(b)) if a == b),
            _ => true,
        }
    }

    fn remove(&self, path: &RelPath, kind: FileKind) -> io::Result<()> {
        let place = self.folder.root().join(path);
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

    fn restore(&self, entry: &Entry, to: &Path) -> Result<()> {
        let Entry {
            path, kind, mode, ..
        } = entry;
        let from = self.folder.root().join(path);
        let attempt = format_args!("put {path} back");
        match kind {
            FileKind::Dir => fs::create_dir(to).could_not(attempt),
            FileKind::Link => fs::read_link(from)
                .and_then(|it| symlink(it, to))
                .could_not(attempt),
            _ => atomic::fill(to, 0o600, |file| {
                io::copy(&mut File::open(&from)?, file)?;
                file.set_permissions(fs::Permissions::from_mode(*mode))
            }),
        }
    }
}
