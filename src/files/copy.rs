//! Copies what a listing has from one confined folder to another, byte for byte and with its modes.

use std::fs::{self, FileTimes, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use cap_std::fs::{File, MetadataExt, OpenOptions};

use super::folder::Folder;
use super::listing::{Entry, FOLDER_ACCESS, FileKind};
use super::path::RelPath;
use super::tree::Tree;
use crate::base::{OrGraderFault, Result, interrupt};

pub struct Copier<'a> {
    from: &'a Folder,
    to: &'a Folder,
    /// Where absolute links into `from` are to lead.
    pub home: &'a Path,
    /// For every file. Without them, each keeps the time of its last change.
    pub times: Option<FileTimes>,
    copied_bytes: u64,
}

/// Copies everything as `cp` would. `home` is where the copy will be used, if it is moved first.
pub fn copy_all(from: &Folder, to: &Path, home: Option<&Path>) -> Result<Folder> {
    let opened = fs::create_dir_all(to).and_then(|()| Folder::open(to, *from.limits()));
    let to = opened.could_not(format_args!("write to {}", to.display()))?;
    let mut copier = Copier::new(from, &to);
    copier.home = home.unwrap_or(to.root());
    copier.copy(&from.walk(&RelPath::default(), &|_| true)?)?;
    Ok(to)
}

/// The work's own times depend on how it was handed in, and those of copying on the order of that. So every
/// file of a scratch copy has the same, from before any command.
pub fn equal_times() -> FileTimes {
    static BEFORE: LazyLock<SystemTime> =
        LazyLock::new(|| SystemTime::now() - Duration::from_secs(2));
    FileTimes::new().set_modified(*BEFORE)
}

impl<'a> Copier<'a> {
    pub fn new(from: &'a Folder, to: &'a Folder) -> Self {
        Self {
            from,
            to,
            home: to.root(),
            times: None,
            copied_bytes: 0,
        }
    }

    /// Parents come first. Blanks, pipes and sockets are passed over.
    pub fn copy<'e>(&mut self, entries: impl IntoIterator<Item = &'e Entry>) -> Result<()> {
        for entry @ Entry { path, kind, .. } in entries {
            match kind {
                _ if self.from.blanks.has(path) => {}
                FileKind::Dir => self.folder(path)?,
                FileKind::File => self.file(path, self.from.open_listed(entry)?).map(drop)?,
                FileKind::Link => self.link(path, &self.from.link_target(path)?)?,
                FileKind::Special => {}
            }
            self.check_total_size()?;
        }
        Ok(())
    }

    pub fn check_total_size(&self) -> Result<()> {
        self.from.limits().check_total_size(self.copied_bytes)
    }

    pub fn folder(&self, path: &RelPath) -> Result<()> {
        let made = self.to.handle().create_dir(path);
        made.could_not(format_args!("copy {path}"))?;
        self.to.set_mode(path, self.from.mode(path) | FOLDER_ACCESS)
    }

    pub fn link(&self, path: &RelPath, target: &Path) -> Result<()> {
        let target = match target.strip_prefix(self.from.root()) {
            Ok(inside) if self.home != self.from.root() => self.home.join(inside),
            _ => target.to_owned(),
        };
        let linked = self.to.handle().symlink_contents(target, path);
        linked.could_not(format_args!("copy {path}"))
    }

    /// Returns the file's mode.
    pub fn file(&mut self, path: &RelPath, source: File) -> Result<u32> {
        interrupt::check()?;
        let attempt = format_args!("copy {path}");
        let metadata = source.metadata().could_not(attempt)?;
        let mode = metadata.mode() & 0o777;
        let changed = metadata.modified().could_not(attempt)?.into_std();
        let mut options = OpenOptions::new();
        let copy = self
            .to
            .handle()
            .open_with(path, options.write(true).create_new(true));
        let mut copy = copy.could_not(attempt)?.into_std();
        // One byte more than the limit, so that a file which is cut off never goes unnoticed.
        let most = self.from.limits().total_size.bytes().saturating_add(1);
        // With two of std's files this would call on the kernel to copy, which costs more for a small one.
        self.copied_bytes += io::copy(&mut source.take(most), &mut copy).could_not(attempt)?;
        copy.set_permissions(Permissions::from_mode(mode))
            .could_not(attempt)?;
        let times = self.times.unwrap_or(FileTimes::new().set_modified(changed));
        copy.set_times(times).could_not(attempt)?;
        Ok(mode)
    }
}
