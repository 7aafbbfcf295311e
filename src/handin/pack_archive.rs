//! Writes gathered work as an archive, and knows such an archive again.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use flate2::write::GzEncoder;
use zip::write::SimpleFileOptions;

use super::marker::{MARKER, Marker};
use super::pack::{PackedItem, PackedWork};
use crate::base::{Limits, digest};
use crate::files::PLAIN_MODE;
use crate::files::archive::{ArchiveFormat, Member, MemberContent, damaged};

impl PackedWork {
    /// Everything goes into one folder, named after the lab.
    fn members<'a>(
        &'a self,
        marker: &'a PackedItem,
    ) -> impl Iterator<Item = (String, &'a PackedItem)> {
        let top = &self.marker.lab;
        let first = [
            (top.clone(), &PackedItem::Dir(0o755)),
            (format!("{top}/{MARKER}"), marker),
        ];
        let rest = self
            .items
            .iter()
            .map(move |(path, item)| (format!("{top}/{path}"), item));
        first.into_iter().chain(rest)
    }

    fn marker_item(&self) -> PackedItem {
        let name = |path| format!("{}/{path}", self.marker.lab);
        let files = self
            .files()
            .map(|(path, bytes)| (name(path), digest(bytes)));
        let mut marker = self.marker.clone();
        marker.contents = Some(digest_of_all(&files.collect()));
        PackedItem::File(marker.to_bytes(), PLAIN_MODE)
    }

    pub fn write(&self, format: ArchiveFormat, file: &mut File) -> io::Result<()> {
        match format {
            ArchiveFormat::Tar => self.tar(file).map(drop),
            ArchiveFormat::TarGz => {
                let compressed = GzEncoder::new(file, flate2::Compression::default());
                self.tar(compressed)?.finish().map(drop)
            }
            ArchiveFormat::Zip => Ok(self.zip(file)?),
        }
    }

    fn tar<W: Write>(&self, stream: W) -> io::Result<W> {
        let mut archive = tar::Builder::new(stream);
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
        for (name, item) in self.members(&self.marker_item()) {
            let (kind, mode, bytes) = match item {
                PackedItem::Dir(mode) => (tar::EntryType::Directory, *mode, &[][..]),
                PackedItem::File(bytes, mode) => (tar::EntryType::Regular, *mode, &bytes[..]),
                PackedItem::Link(_) => (tar::EntryType::Symlink, 0o777, &[][..]),
            };
            let mut header = tar::Header::new_gnu();
            header.set_entry_type(kind);
            header.set_mode(mode);
            header.set_mtime(now.as_secs());
            header.set_uid(0);
            header.set_gid(0);
            header.set_size(bytes.len() as u64);
            match item {
                PackedItem::Link(target) => archive.append_link(&mut header, &name, target)?,
                _ => archive.append_data(&mut header, name, bytes)?,
            }
        }
        archive.into_inner()
    }

    fn zip(&self, file: &mut File) -> zip::result::ZipResult<()> {
        let mut archive = zip::ZipWriter::new(file);
        let options = SimpleFileOptions::default();
        for (name, item) in self.members(&self.marker_item()) {
            match item {
                PackedItem::Dir(mode) => {
                    archive.add_directory(name, options.unix_permissions(*mode))?
                }
                PackedItem::Link(target) => archive.add_symlink(name, target, options)?,
                PackedItem::File(bytes, mode) => {
                    archive.start_file(name, options.unix_permissions(*mode))?;
                    archive.write_all(bytes)?;
                }
            }
        }
        archive.finish().map(drop)
    }
}

/// Whether `pack` made this archive of work on `lab`, and nobody has changed its files or added one.
pub fn is_as_packed(path: &Path, lab: &str, limits: &Limits) -> bool {
    let Some(format) = ArchiveFormat::of(path) else {
        return false;
    };
    let mut files = BTreeMap::new();
    let (mut marker, mut total) = (None, 0_u64);
    let read = format.read(path, &mut |Member { name, content }| {
        total = total.saturating_add(content.size());
        // The marker comes on top of the work.
        limits.check_total_size(total / 2)?;
        limits.check_file_count(files.len())?;
        if let MemberContent::File(file) = content {
            let mut bytes = Vec::new();
            file.bytes
                .take(file.size)
                .read_to_end(&mut bytes)
                .map_err(|_| damaged())?;
            if name == format!("{lab}/{MARKER}") {
                marker = Marker::parse(&bytes);
            } else {
                files.insert(name, digest(bytes));
            }
        }
        Ok(())
    });
    read.is_ok() && marker.and_then(|it| it.contents) == Some(digest_of_all(&files))
}

fn digest_of_all(files: &BTreeMap<String, String>) -> String {
    digest(String::from_iter(
        files
            .iter()
            .map(|(name, digest)| format!("{digest} {name}\n")),
    ))
}
