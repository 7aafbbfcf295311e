//! Tells whether work has changed, by looking and not by being told: file events do not cross every mount,
//! and an editor that saves by renaming leaves a watch on the old file.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::files::{Entry, FileKind, Folder, RelPath, Tree, clutter};

/// This much is read on each look, because some mounts keep only whole seconds. Past it, times must do.
const READ_BYTES: u64 = 2 << 20;

pub fn fingerprint(folder: &Folder) -> u64 {
    // Of Git's folders, only the refs tell that there is a new commit.
    let enter = |dir: &RelPath| match dir.parent().name() {
        ".git" => dir.name() == "refs",
        _ => dir.name() != ".terraform",
    };
    let mut hasher = DefaultHasher::new();
    let mut unread = READ_BYTES;
    let mut entries = folder.walk(&RelPath::default(), &enter).unwrap_or_default();
    entries.retain(|entry| !clutter::is_short_lived(&entry.path));
    for Entry {
        path,
        kind,
        size,
        mode,
        stamp,
    } in entries
    {
        path.as_ref().hash(&mut hasher);
        match kind {
            FileKind::Dir => {}
            FileKind::File if size <= unread => {
                unread -= size;
                (folder.read(&path).ok(), mode).hash(&mut hasher);
            }
            _ => (size, stamp).hash(&mut hasher),
        }
    }
    hasher.finish()
}
