//! A scenario's files as its expressions read them: with what the check has done, and without what the
//! grader has changed so that its own engine could run.

use crate::base::{Result, lock};
use crate::files::{Entry, FileKind, OWNER_S_ACCESS, RelPath, Tree};
use crate::scenario::scope::Scenario;
use crate::terraform::names;

/// Where a file is read from.
enum Version<'s> {
    InCopy,
    /// At this path of the submission.
    HandedIn(RelPath),
    /// As it was before it was adapted, which may be not at all.
    Earlier(Option<&'s [u8]>),
}

impl Scenario<'_> {
    fn version_of(&self, path: &RelPath) -> Version<'_> {
        let Some(copy) = self.copy().filter(|_| !self.context.is_making_work) else {
            return Version::InCopy;
        };
        // Whichever `init` wrote the one in the copy, it lists the grader's providers.
        if path.name() == names::LOCK_FILE
            && !self.edited.contains(path)
            && self.original().is_dir(&path.parent()).unwrap_or(false)
        {
            return Version::HandedIn(path.clone());
        }
        if let Some(target) = self.in_returned_folder(path) {
            return Version::HandedIn(target);
        }
        match copy.surroundings().adapted.get(path) {
            Some(file) if copy.folder().read(path).ok() == file.after => {
                Version::Earlier(file.before.as_deref())
            }
            _ => Version::InCopy,
        }
    }

    /// Where `path` leads, if that is a large folder which the copy has passed on, or lies in one.
    fn in_returned_folder(&self, path: &RelPath) -> Option<RelPath> {
        let copy = self.copy()?;
        let returned = &lock(&copy.loans).returned;
        let target = returned
            .first()
            .and_then(|_| copy.folder().resolve(path).ok())?;
        returned
            .iter()
            .any(|top| target.below(top).is_some())
            .then_some(target)
    }

    /// What the copy had below `dir` before it passed that on.
    fn returned_below(
        &self,
        dir: &RelPath,
        enter: &dyn Fn(&RelPath) -> bool,
    ) -> Result<Vec<Entry>> {
        let Some(target) = self.in_returned_folder(dir) else {
            return Ok(Vec::new());
        };
        let as_asked = |path: &RelPath| dir.join(path.below(&target).unwrap_or_default());
        let mut entries = self
            .original()
            .walk(&target, &|it| as_asked(it).is_ok_and(|it| enter(&it)))?;
        for entry in &mut entries {
            entry.path = as_asked(&entry.path)?;
        }
        Ok(entries)
    }

    /// `entries` are the copy's, in these folders.
    fn as_written(&self, mut entries: Vec<Entry>, dirs: &[RelPath]) -> Result<Vec<Entry>> {
        let Some(copy) = self.copy() else {
            return Ok(entries);
        };
        let mut others = Vec::from_iter(copy.surroundings().adapted.keys().cloned());
        others.retain(|path| dirs.contains(&path.parent()));
        others.extend(dirs.iter().flat_map(|dir| dir.join(names::LOCK_FILE)));
        others.retain(|path| !matches!(self.version_of(path), Version::InCopy));
        others.sort();
        entries.retain(|entry| others.binary_search(&entry.path).is_err());
        for path in others {
            if self.is_file(&path)? {
                entries.push(Entry::new(path, FileKind::File));
            }
        }
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(entries)
    }

    /// Whether it still is what was handed in, but that it may have been made writable.
    fn is_untouched(&self, path: &RelPath) -> bool {
        let (original, copy) = (self.original(), self.folder());
        let made_writable = names::is_state_or_backup(path.name()).then_some(OWNER_S_ACCESS);
        copy.mode(path) == original.mode(path) | made_writable.unwrap_or(0)
            && original
                .read(path)
                .is_ok_and(|bytes| copy.read(path).ok() == Some(bytes))
    }
}

impl Tree for Scenario<'_> {
    fn kind(&self, path: &RelPath) -> Result<Option<FileKind>> {
        match self.version_of(path) {
            Version::InCopy => self.folder().kind(path),
            Version::HandedIn(path) => self.original().kind(&path),
            Version::Earlier(bytes) => Ok(bytes.map(|_| FileKind::File)),
        }
    }

    fn read(&self, path: &RelPath) -> Result<Vec<u8>> {
        match self.version_of(path) {
            Version::HandedIn(path) => self.original().read(&path),
            Version::Earlier(Some(bytes)) => Ok(bytes.to_vec()),
            Version::Earlier(None) => Err(self.missing(path, FileKind::File)),
            Version::InCopy => {
                // The check has changed the file since its pins were lifted.
                let pins = self
                    .copy()
                    .into_iter()
                    .flat_map(|it| &it.surroundings().lifted);
                let pins = pins.filter(|pin| pin.path == *path);
                Ok(pins.fold(self.folder().read(path)?, |file, pin| pin.put_back(&file)))
            }
        }
    }

    fn list(&self, dir: &RelPath) -> Result<Vec<Entry>> {
        let entries = [
            self.folder().list(dir)?,
            self.returned_below(dir, &|_| false)?,
        ];
        self.as_written(entries.concat(), std::slice::from_ref(dir))
    }

    fn walk(&self, dir: &RelPath, enter: &dyn Fn(&RelPath) -> bool) -> Result<Vec<Entry>> {
        let mut entries = self.folder().walk(dir, enter)?;
        let entered = entries
            .iter()
            .filter(|it| it.kind == FileKind::Dir && enter(&it.path));
        let mut dirs = Vec::from_iter(entered.map(|it| it.path.clone()));
        dirs.push(dir.clone());
        for dir in &dirs {
            entries.extend(self.returned_below(dir, enter)?);
        }
        self.as_written(entries, &dirs)
    }

    fn resolve(&self, path: &RelPath) -> Result<RelPath> {
        self.folder().resolve(path)
    }

    fn mode(&self, path: &RelPath) -> u32 {
        match self.version_of(path) {
            Version::InCopy if !self.is_untouched(path) => self.folder().mode(path),
            Version::HandedIn(path) => self.original().mode(&path),
            _ => self.original().mode(path),
        }
    }

    fn knows_mode(&self, path: &RelPath) -> bool {
        self.original().knows_mode(path)
            || (self.in_returned_folder(path).is_none() && !self.is_untouched(path))
    }
}
