//! Finds out from the kernel which files are read.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use rustix::fs::inotify;
use rustix::fs::inotify::{CreateFlags, ReadFlags, WatchFlags};

pub struct ReadEvents {
    events: OwnedFd,
    folders: BTreeMap<i32, PathBuf>,
}

impl ReadEvents {
    /// Watches the files that lie directly in these folders. What is moved counts as read, since it may be under its new name.
    pub fn in_folders(paths: impl Iterator<Item = PathBuf>) -> io::Result<Self> {
        let events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        let mut folders = BTreeMap::new();
        for path in paths {
            let watch =
                inotify::add_watch(&events, &path, WatchFlags::ACCESS | WatchFlags::MOVED_FROM)?;
            folders.insert(watch, path);
        }
        Ok(Self { events, folders })
    }

    /// `None` if there were more than the kernel keeps.
    pub fn files_read(&self) -> Option<Vec<PathBuf>> {
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut events = inotify::Reader::new(&self.events, &mut buffer);
        let mut files = Vec::new();
        while let Ok(event) = events.next() {
            if event.events().contains(ReadFlags::QUEUE_OVERFLOW) {
                return None;
            }
            if let Some((folder, name)) = self.folders.get(&event.wd()).zip(event.file_name())
                && !event
                    .events()
                    .contains(ReadFlags::ISDIR | ReadFlags::ACCESS)
            {
                files.push(folder.join(OsStr::from_bytes(name.to_bytes())));
            }
        }
        Some(files)
    }
}
