//! A folder on disk that nothing can lead out of.
//!
//! Every access goes through a `cap_std` handle, so it stays inside even if a running submission swaps
//! a folder for a link halfway.

use super::listing::FOLDER_ACCESS;
use std::collections::BTreeSet;
use std::io;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, File, OpenOptions, OpenOptionsExt, Permissions, PermissionsExt};

use super::blanks::Blanks;
use super::listing::{Entry, FileKind, Listing, MOST_ENTRIES_FACTOR, PLAIN_MODE};
use super::path::RelPath;
use super::tree::Tree;
use crate::base::{Fault, Finding, Limits, OrGraderFault, Result};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;
/// With less room, a file is read in many small pieces.
const USUAL_FILE_BYTES: usize = 8 << 10;

pub struct Folder {
    dir: Dir,
    root: PathBuf,
    /// The absolute paths that mean this folder: its own, and those where the work may have been done.
    original_roots: Vec<PathBuf>,
    /// The likeliest of those to be where the work was done.
    done_at: Option<PathBuf>,
    /// What is too large to grade. A walk passes over it, and reading in it meets the limit.
    left_out: BTreeSet<RelPath>,
    pub blanks: Blanks,
    /// False for files that came through Git or from Windows.
    pub has_modes: bool,
    /// `None` for a folder that commands change, which is listed anew each time.
    listing: Option<Listing>,
    /// Whether its entries have their size, mode and stamp, which cost a call to the kernel each.
    lists_details: bool,
    limits: Limits,
}

impl Folder {
    pub fn open(path: &Path, limits: Limits) -> io::Result<Self> {
        let root = path.canonicalize()?;
        let dir = Dir::open_ambient_dir(&root, cap_std::ambient_authority())?;
        Ok(Self {
            dir,
            original_roots: vec![root.clone(), std::path::absolute(path)?],
            done_at: None,
            left_out: BTreeSet::new(),
            blanks: Blanks::default(),
            has_modes: true,
            listing: None,
            lists_details: true,
            root,
            limits,
        })
    }

    /// A copy of this folder, with all that is known of this one.
    pub fn with_root(&self, copy: Self) -> Self {
        Self {
            original_roots: self.original_roots.clone(),
            done_at: self.done_at.clone(),
            left_out: self.left_out.clone(),
            blanks: self.blanks.clone(),
            has_modes: self.has_modes,
            ..copy.listed_once()
        }
    }

    /// For files that are taken as they stand now.
    pub fn listed_once(self) -> Self {
        Self {
            listing: Some(Listing::default()),
            ..self
        }
    }

    /// For a folder that is listed again and again, for the names and kinds of its entries alone.
    pub fn without_details(self) -> Self {
        Self {
            lists_details: false,
            ..self
        }
    }

    /// For whoever has changed it, or must know whether somebody has.
    pub fn list_anew(&self) {
        self.listing.iter().for_each(Listing::forget);
    }

    /// One of its folders, with what is known of that.
    pub fn below(&self, path: &RelPath) -> Result<Self> {
        let opened = Self::open(&self.root.join(path), self.limits);
        Ok(Self {
            left_out: self
                .left_out
                .iter()
                .filter_map(|it| it.below(path))
                .collect(),
            blanks: self.blanks.below(path),
            has_modes: self.has_modes,
            listing: self.listing.clone(),
            ..opened.could_not(format_args!("open {}", path.as_folder()))?
        })
    }

    /// What the disk has in a folder, even past the limits. `dir` has no links, and the paths count from it.
    pub fn on_disk(&self, dir: &RelPath) -> Result<Vec<Entry>> {
        let read = || {
            let attempt = format!("list {}", dir.as_folder());
            let mut entries = Vec::new();
            for entry in self.dir.read_dir(dir).could_not(&attempt)? {
                let entry = entry.could_not(&attempt)?;
                let name = RelPath::default().child(&entry.file_name());
                // Some file systems tell no kind in a listing.
                let kind = entry.file_type().map(FileKind::of);
                let is_enough =
                    !self.lists_details && kind.as_ref().is_ok_and(|it| *it != FileKind::Special);
                entries.push(match (!is_enough).then(|| entry.metadata()) {
                    Some(Ok(metadata)) => Entry::of(name, &metadata),
                    _ => Entry::new(name, kind.could_not(&attempt)?),
                });
                self.limits
                    .check_file_count(entries.len() / MOST_ENTRIES_FACTOR)?;
            }
            Ok(entries)
        };
        match &self.listing {
            Some(listing) => listing.entries(self.root.join(dir), read),
            None => read(),
        }
    }

    /// Takes these absolute paths to mean this folder too.
    pub fn add_roots<'p>(&mut self, roots: impl IntoIterator<Item = &'p Path>) {
        let roots = roots.into_iter().map(Path::to_owned);
        self.original_roots.extend(roots);
    }

    pub fn set_done_at(&mut self, root: Option<PathBuf>) {
        self.done_at = root;
    }

    pub fn leave_out(&mut self, paths: impl IntoIterator<Item = RelPath>) {
        self.left_out.extend(paths);
    }

    pub fn left_out(&self) -> &BTreeSet<RelPath> {
        &self.left_out
    }

    /// The path that is left out and is this one, or holds it.
    pub fn left_out_around(&self, path: &RelPath) -> Option<&RelPath> {
        self.left_out
            .iter()
            .find(|outer| path.below(outer).is_some())
    }

    fn require_kept(&self, path: &RelPath) -> Result<()> {
        let Some(outer) = self.left_out_around(path) else {
            return Ok(());
        };
        let cause = tr!("is too large to grade (limits.file_size, total_size or file_count).");
        Err(Fault::over_limit(Finding::about(outer, cause)))
    }

    pub fn done_at(&self) -> Option<&Path> {
        self.done_at.as_deref()
    }

    /// The rest of an absolute path that leads into this folder.
    pub fn inside<'p>(&self, absolute: &'p Path) -> Option<&'p Path> {
        let mut roots = self.original_roots.iter();
        roots.find_map(|root| absolute.strip_prefix(root).ok())
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    pub fn original_roots(&self) -> &[PathBuf] {
        &self.original_roots
    }

    /// The confined handle, for the code that fills and edits scratch copies.
    pub fn handle(&self) -> &Dir {
        &self.dir
    }

    /// What a link says, which may lead anywhere.
    pub fn link_target(&self, path: &RelPath) -> Result<PathBuf> {
        let target = self.dir.read_link_contents(path);
        target.could_not(format_args!("read {path}"))
    }

    /// Opens a regular file that is within the size limit.
    pub fn open_file(&self, path: &RelPath) -> Result<File> {
        let file = self.open_any_size(path, self.plain_kind(path))?;
        let size = file
            .metadata()
            .could_not(format_args!("read {path}"))?
            .len();
        self.limits_for(path).check_file_size(path, size)?;
        Ok(file)
    }

    /// Opens a file from one of its walks, of whatever size.
    pub fn open_listed(&self, entry: &Entry) -> Result<File> {
        self.open_any_size(&entry.path, self.is_whole().then_some(entry.kind))
    }

    fn open_any_size(&self, path: &RelPath, known_kind: Option<FileKind>) -> Result<File> {
        // Without NONBLOCK, a FIFO that took the file's place just now would hang the grader.
        let mut options = OpenOptions::new();
        options.read(true).custom_flags(libc::O_NONBLOCK);
        if known_kind == Some(FileKind::File)
            && let Ok(file) = self.dir.open_with(path, &options)
        {
            return Ok(file);
        }
        let target = self.resolve(path)?;
        self.blanks.require_content(&target)?;
        let unfit = |cause: String| Err(Fault::bad_file(path, cause));
        match self.kind(path)? {
            Some(FileKind::File) => {}
            Some(FileKind::Dir) => return unfit(tr!("is a folder, not a file.")),
            Some(_) => return unfit(tr!("is a pipe, socket or device, not a file.")),
            None => return Err(self.missing(path, FileKind::File)),
        }
        self.dir
            .open_with(target, &options)
            .could_not(format_args!("read {path}"))
    }

    /// The quick answer for most paths: those that lead to something, in a folder that has all of its files.
    fn plain_kind(&self, path: &RelPath) -> Option<FileKind> {
        let metadata = self.is_whole().then(|| self.dir.metadata(path))?;
        Some(FileKind::of(metadata.ok()?.file_type()))
    }

    fn is_whole(&self) -> bool {
        self.blanks.is_empty() && self.left_out.is_empty()
    }

    /// Writes a file, and makes its folders. Never used on a submission.
    pub fn write(&self, path: &RelPath, bytes: &[u8]) -> Result<()> {
        let target = self.resolve(path)?;
        if !matches!(self.kind(&target)?, None | Some(FileKind::File)) {
            let cause = tr!("is in the way: it should be a file.");
            return Err(Fault::bad_file(path, cause));
        }
        self.make_folder(&target.parent())?;
        let mode = self.mode(&target);
        if mode & 0o200 == 0 {
            self.set_mode(&target, mode | 0o200)?;
        }
        let written = self.dir.write(&target, bytes);
        self.list_anew();
        written.could_not(format_args!("write {path}"))
    }

    /// The owner can always read it afterwards, or it could not be graded.
    pub fn set_mode(&self, path: &RelPath, mode: u32) -> Result<()> {
        let mode = Permissions::from_mode(mode & 0o777 | 0o400);
        let set = self.dir.set_permissions(path, mode);
        set.could_not(format_args!("set the mode of {path}"))
    }

    pub fn make_folder(&self, path: &RelPath) -> Result<()> {
        let in_the_way = || Fault::bad_file(path, tr!("is in the way: it should be a folder."));
        match self.kind(path)? {
            Some(FileKind::Dir) => Ok(()),
            Some(_) => Err(in_the_way()),
            None => {
                self.make_folder(&path.parent())?;
                let made = self.dir.create_dir(self.resolve(path)?);
                made.could_not(format_args!("make {}", path.as_folder()))
            }
        }
    }

    /// The limits for one file. Git keeps many files in one pack, which may therefore be as large as a
    /// whole submission.
    pub fn limits_for(&self, path: &RelPath) -> Limits {
        let mut limits = self.limits;
        if format!("/{path}").contains("/.git/objects/") {
            limits.file_size = limits.total_size;
        }
        limits
    }
}

impl Tree for Folder {
    fn resolve(&self, path: &RelPath) -> Result<RelPath> {
        let leads_out = || {
            let cause = tr!("is a link that leads out of the submission, so it is not read.");
            Fault::bad_file(path, cause)
        };
        // The next step is the last in the list.
        let steps = |path: &Path| Vec::from_iter(path.iter().rev().map(PathBuf::from));
        let mut pending = steps(path.as_ref());
        let mut resolved = RelPath::default();
        let mut links = 0;
        while let Some(step) = pending.pop() {
            let next = resolved.join(step).map_err(|_| leads_out())?;
            let Ok(target) = self.dir.read_link_contents(&next) else {
                resolved = next;
                continue;
            };
            links += 1;
            if links > MAX_LINKS {
                return Err(Fault::bad_file(path, tr!("is a loop of links.")));
            }
            if target.is_absolute() {
                pending.extend(steps(self.inside(&target).ok_or_else(leads_out)?));
                resolved = RelPath::default();
            } else {
                pending.extend(steps(&target));
            }
        }
        Ok(resolved)
    }

    fn kind(&self, path: &RelPath) -> Result<Option<FileKind>> {
        use ErrorKind::{InvalidFilename, NotADirectory, NotFound};
        if let Some(kind) = self.plain_kind(path) {
            return Ok(Some(kind));
        }
        let target = self.resolve(path)?;
        if let Some(kind) = self.blanks.kind(&target) {
            return Ok(Some(kind));
        }
        self.blanks.require_content(&target)?;
        let metadata = self.dir.symlink_metadata(&target);
        if metadata.is_err() || !self.left_out.contains(&target) {
            self.require_kept(&target)?;
        }
        match metadata {
            Ok(metadata) => Ok(Some(FileKind::of(metadata.file_type()))),
            Err(error) if [NotFound, NotADirectory, InvalidFilename].contains(&error.kind()) => {
                Ok(None)
            }
            Err(error) => Err(error).could_not(format_args!("read {path}")),
        }
    }

    fn mode(&self, path: &RelPath) -> u32 {
        match self.dir.metadata(path) {
            Ok(it) if it.is_file() => it.permissions().mode() & 0o777,
            Ok(it) if it.is_dir() => it.permissions().mode() & 0o777 | FOLDER_ACCESS,
            _ => PLAIN_MODE,
        }
    }

    fn knows_mode(&self, _: &RelPath) -> bool {
        self.has_modes
    }

    fn read(&self, path: &RelPath) -> Result<Vec<u8>> {
        // The file may grow while it is read.
        let limit = self.limits_for(path).file_size.bytes();
        let mut bytes = Vec::with_capacity(USUAL_FILE_BYTES);
        let read = self.open_file(path)?.take(limit).read_to_end(&mut bytes);
        read.could_not(format_args!("read {path}"))?;
        Ok(bytes)
    }

    fn list(&self, dir: &RelPath) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        if self.kind(dir)? != Some(FileKind::Dir) {
            return Ok(entries);
        }
        self.require_kept(dir)?;
        let target = self.resolve(dir)?;
        self.blanks.require_content(&target)?;
        for mut entry in self.on_disk(&target)? {
            entry.path = dir.child(entry.path.as_ref().as_os_str());
            entries.push(entry);
        }
        self.limits.check_file_count(entries.len())?;
        entries.extend(self.blanks.directly_in(dir));
        // They differ only in their names, and bytes compare faster than paths.
        entries.sort_by(|a, b| a.path.as_ref().as_os_str().cmp(b.path.as_ref().as_os_str()));
        entries.dedup_by(|a, b| a.path == b.path);
        Ok(entries)
    }

    fn walk(&self, dir: &RelPath, enter: &dyn Fn(&RelPath) -> bool) -> Result<Vec<Entry>> {
        // Depth first, which is the order of the paths.
        let mut pending = self.list(dir)?;
        pending.reverse();
        let mut entries = Vec::new();
        while let Some(entry) = pending.pop() {
            self.limits.check_depth(&entry.path, entry.path.depth())?;
            let is_kept = || !self.left_out.contains(&entry.path) && !self.blanks.has(&entry.path);
            if entry.kind == FileKind::Dir && is_kept() && enter(&entry.path) {
                pending.extend(self.list(&entry.path)?.into_iter().rev());
            }
            entries.push(entry);
            self.limits
                .check_file_count(entries.len() + pending.len())?;
        }
        Ok(entries)
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;
    use crate::testing::Fixture;

    fn read(fixture: &Fixture, path: &str) -> Result<Vec<u8>, String> {
        let mut folder = fixture.folder();
        folder.add_roots([Path::new("/home/learner/lab")]);
        let bytes = folder.read(&RelPath::new(path).unwrap());
        bytes.map_err(|fault| fault.to_string())
    }

    #[test]
    fn links_are_followed_only_inside_the_folder() {
        let fixture = Fixture::new(&[("a/real.txt", "text")]);
        for (link, target) in [
            ("a/relative", "../a/real.txt"),
            ("folder", "a"),
            ("absolute", "/home/learner/lab/a/real.txt"),
            ("outside", "/etc/passwd"),
            ("climbs", "a/../.."),
            ("loop", "loop"),
        ] {
            symlink(target, fixture.path().join(link)).unwrap();
        }
        for inside in ["a/relative", "folder/real.txt", "absolute"] {
            assert_eq!(read(&fixture, inside).unwrap(), b"text");
        }
        let refusal = |path| read(&fixture, path).unwrap_err();
        assert!(refusal("outside").contains("leads out"));
        assert!(refusal("climbs/x").contains("leads out"));
        assert!(refusal("loop").contains("loop of links"));
    }

    #[test]
    fn a_missing_file_names_the_nearest_one() {
        let fixture = Fixture::with_files("my_notes.txt sub/saved.log answer.txt.txt");
        let refusal = |path| read(&fixture, path).unwrap_err();
        for (path, near) in [
            ("my-notes.txt", "my_notes.txt"),
            ("saved.log", "sub/saved.log"),
            ("answer.txt", "answer.txt.txt"),
        ] {
            let message = format!("{path} does not exist. The nearest is {near}.");
            assert_eq!(refusal(path), message);
        }
        assert_eq!(refusal("other"), "other does not exist.");
        assert_eq!(refusal("sub"), "sub is a folder, not a file.");
    }

    #[test]
    fn a_submission_and_its_parts_share_one_listing() {
        let fixture = Fixture::with_files("a/one");
        let (whole, a) = (fixture.folder().listed_once(), RelPath::new("a").unwrap());
        assert_eq!(whole.work_files().unwrap().len(), 1);
        fixture.write("a/two", "");
        assert_eq!(whole.below(&a).unwrap().work_files().unwrap().len(), 1);
        whole.list_anew();
        assert_eq!(whole.work_files().unwrap().len(), 2);
    }
}
