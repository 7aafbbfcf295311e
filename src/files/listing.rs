//! What is in a folder. Each folder of a submission is read from the disk once, and whatever searches,
//! measures, hashes, copies or packs it reads that listing.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use cap_std::fs::{FileType, Metadata, MetadataExt};
use serde::Serialize;

use super::path::RelPath;
use crate::base::{Result, lock};

/// The mode of a file that nobody has given one.
pub const PLAIN_MODE: u32 = 0o644;
/// What a file needs to be read and written by its owner.
pub const OWNER_S_ACCESS: u32 = 0o600;
/// Every folder counts as having these, since its copy has to be filled and removed.
pub const FOLDER_ACCESS: u32 = 0o700;

/// No more than this many times `limits.file_count` is ever listed, even to find what to leave out.
pub const MOST_ENTRIES_FACTOR: usize = 15;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    File,
    Dir,
    Link,
    /// A FIFO, socket or device.
    Special,
}

/// One name in a folder. For a link, all is about the link itself.
#[derive(Debug, Clone)]
pub struct Entry {
    pub path: RelPath,
    pub kind: FileKind,
    /// 0 for all but files.
    pub size: u64,
    pub mode: u32,
    pub stamp: Stamp,
}

/// An inode and the time of its last change, which no program can set back.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Stamp {
    inode: u64,
    seconds: i64,
    pub nanoseconds: i64,
}

/// By each folder's absolute path, so that the parts of a submission can share it.
#[derive(Clone, Default)]
pub struct Listing(Arc<Mutex<BTreeMap<PathBuf, Vec<Entry>>>>);

impl FileKind {
    pub(super) fn of(file_type: FileType) -> Self {
        match file_type {
            _ if file_type.is_file() => Self::File,
            _ if file_type.is_dir() => Self::Dir,
            _ if file_type.is_symlink() => Self::Link,
            _ => Self::Special,
        }
    }
}

impl Entry {
    /// For what is not on the disk.
    pub fn new(path: RelPath, kind: FileKind) -> Self {
        Self {
            path,
            kind,
            size: 0,
            mode: PLAIN_MODE,
            stamp: Stamp::default(),
        }
    }

    pub fn of(path: RelPath, metadata: &Metadata) -> Self {
        Self {
            path,
            kind: FileKind::of(metadata.file_type()),
            size: if metadata.is_file() {
                metadata.len()
            } else {
                0
            },
            mode: metadata.mode() & 0o777,
            stamp: Stamp {
                inode: metadata.ino(),
                seconds: metadata.ctime(),
                nanoseconds: metadata.ctime_nsec(),
            },
        }
    }
}

impl Listing {
    /// `read` is asked only the first time.
    pub(super) fn entries(
        &self,
        folder: PathBuf,
        read: impl FnOnce() -> Result<Vec<Entry>>,
    ) -> Result<Vec<Entry>> {
        let mut folders = lock(&self.0);
        if !folders.contains_key(&folder) {
            folders.insert(folder.clone(), read()?);
        }
        Ok(folders[&folder].clone())
    }

    pub(super) fn forget(&self) {
        lock(&self.0).clear();
    }
}
