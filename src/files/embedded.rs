//! Folders that are built into the binary.

use include_dir::Dir;

use super::listing::{Entry, FileKind};
use super::path::RelPath;
use super::tree::Tree;
use crate::base::Result;

pub struct Embedded(pub &'static Dir<'static>);

impl Embedded {
    fn dir(&self, path: &RelPath) -> Option<&'static Dir<'static>> {
        if path.is_root() {
            return Some(self.0);
        }
        self.0.get_dir(self.0.path().join(path))
    }

    fn file(&self, path: &RelPath) -> Option<&'static [u8]> {
        Some(self.0.get_file(self.0.path().join(path))?.contents())
    }
}

impl Tree for Embedded {
    fn kind(&self, path: &RelPath) -> Result<Option<FileKind>> {
        let file = self.file(path).map(|_| FileKind::File);
        Ok(file.or(self.dir(path).map(|_| FileKind::Dir)))
    }

    fn read(&self, path: &RelPath) -> Result<Vec<u8>> {
        let bytes = self.file(path).map(<[u8]>::to_vec);
        bytes.ok_or_else(|| self.missing(path, FileKind::File))
    }

    fn list(&self, dir: &RelPath) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for entry in self.dir(dir).into_iter().flat_map(Dir::entries) {
            let kind = entry.as_dir().map_or(FileKind::File, |_| FileKind::Dir);
            let path = dir.child(entry.path().file_name().unwrap_or_default());
            entries.push(Entry::new(path, kind));
        }
        Ok(entries)
    }

    fn walk(&self, dir: &RelPath, enter: &dyn Fn(&RelPath) -> bool) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for entry in self.list(dir)? {
            entries.push(entry.clone());
            if enter(&entry.path) {
                entries.extend(self.walk(&entry.path, enter)?);
            }
        }
        Ok(entries)
    }
}
