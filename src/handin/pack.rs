//! Makes the archive to hand in: everything that grading can read, and nothing that it never does.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::io::Write;

use flate2::write::GzEncoder;
use zip::write::SimpleFileOptions;

use super::marker::{MARKER, Marker};
use crate::base::{Fault, Result, interrupt};
use crate::files::archive::ArchiveFormat;
use crate::files::clutter::{is_litter, is_provider};
use crate::files::{Entry, FileKind, Folder, RelPath, Tree, archive};
use crate::git::{FileMode, HandedFile, PLACEHOLDER, commit_hand_in};
use crate::lab::{Lab, Reads};
use crate::settings::LearnerId;
use crate::terraform::names;

enum PackedItem {
    Dir,
    /// With its mode.
    File(Vec<u8>, u32),
    Link(String),
}

/// Everything in the archive, by its name there.
pub struct PackedWork {
    items: Vec<(String, PackedItem)>,
    pub has_history: bool,
    /// What is too large to grade, and is read by no check.
    pub left_out: Vec<RelPath>,
}

impl PackedWork {
    /// Everything goes into one folder, named after the lab. Fails if the archive would be refused for
    /// its size.
    pub fn gather(folder: &Folder, lab: &Lab, learner: Option<&LearnerId>) -> Result<Self> {
        let reads = Reads::of(lab);
        let has_history = reads.include_history();
        let mut left_out = Vec::new();
        let is_wanted = |path: &RelPath| match path.name() {
            ".git" => has_history,
            "hooks" if path.parent().name() == ".git" => false,
            MARKER => path.depth() > 1,
            name => !is_provider(path) && !is_litter(name),
        };
        let marker_name = format!("{}/{MARKER}", lab.id);
        let is_earlier_archive = |path: &RelPath| {
            let most_bytes = folder.limits().total_size.bytes();
            let names = archive::names(&folder.root().join(path), most_bytes);
            names.is_some_and(|(names, _)| names.contains(&marker_name))
        };

        let mut marker = Marker::renewed(folder, &lab.id, learner);
        marker.ticket = None;
        let marker = PackedItem::File(marker.to_bytes(), 0o644);
        let mut items = vec![
            (lab.id.clone(), PackedItem::Dir),
            (marker_name.clone(), marker),
        ];
        let mut total = 0;
        for Entry { path, kind } in folder.walk(&RelPath::default(), &is_wanted)? {
            interrupt::check()?;
            if !is_wanted(&path) || (kind == FileKind::File && is_earlier_archive(&path)) {
                continue;
            }
            if let Err(fault @ Fault::OverLimit(_)) = require_gradable(folder, &path, kind) {
                if reads.include(&path) || names::is_learner_s_input(&path) {
                    return Err(fault);
                }
                left_out.push(path);
                continue;
            }
            let item = match kind {
                FileKind::Special => continue,

                FileKind::Dir => PackedItem::Dir,
                FileKind::Link => {
                    PackedItem::Link(folder.link_target(&path)?.display().to_string())
                }
                FileKind::File => {
                    let bytes = folder.read(&path)?;
                    total += bytes.len() as u64;
                    folder.limits().check_total_size(total)?;
                    PackedItem::File(bytes, folder.mode(&path))
                }
            };
            items.push((format!("{}/{path}", lab.id), item));
        }
        Ok(Self {
            items,
            has_history,
            left_out,
        })
    }

    /// Commits it to the hand-in branch, and returns the number of files. A commit has no place for a
    /// repository.
    pub fn commit(&self, folder: &Folder, lab: &Lab) -> Result<usize> {
        let parents = self
            .items
            .iter()
            .flat_map(|(name, _)| name.rsplit_once('/'));
        let filled_folders = BTreeSet::from_iter(parents.map(|(parent, _)| parent));
        let mut files = Vec::new();
        for (name, item) in &self.items {
            let is_in_repository = name.split('/').any(|it| it.eq_ignore_ascii_case(".git"));
            let Some((_, path)) = name.split_once('/').filter(|_| !is_in_repository) else {
                continue;
            };
            let mut path = path.to_owned();
            let (bytes, mode) = match item {
                PackedItem::Dir if filled_folders.contains(name.as_str()) => continue,
                PackedItem::Dir => {
                    path = format!("{path}/{PLACEHOLDER}");
                    (&[][..], FileMode::Blob)
                }
                PackedItem::Link(target) => (target.as_bytes(), FileMode::Link),
                PackedItem::File(bytes, mode) if mode & 0o100 != 0 => {
                    (&bytes[..], FileMode::BlobExecutable)
                }
                PackedItem::File(bytes, _) => (&bytes[..], FileMode::Blob),
            };
            files.push(HandedFile { path, bytes, mode });
        }
        commit_hand_in(folder.root(), &lab.id, &files)?;
        Ok(files
            .iter()
            .filter(|it| !it.path.ends_with(PLACEHOLDER))
            .count())
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.items.iter().filter_map(|(name, item)| match item {
            PackedItem::File(..) => Some(name.as_str()),
            _ => None,
        })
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
        for (name, item) in &self.items {
            let (kind, mode, bytes) = match item {
                PackedItem::Dir => (tar::EntryType::Directory, 0o755, &[][..]),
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
                PackedItem::Link(target) => archive.append_link(&mut header, name, target)?,
                _ => archive.append_data(&mut header, name, bytes)?,
            }
        }
        archive.into_inner()
    }

    fn zip(&self, file: &mut File) -> zip::result::ZipResult<()> {
        let mut archive = zip::ZipWriter::new(file);
        let options = SimpleFileOptions::default();
        for (name, item) in &self.items {
            match item {
                PackedItem::Dir => archive.add_directory(name, options)?,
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

fn require_gradable(folder: &Folder, path: &RelPath, kind: FileKind) -> Result<()> {
    match kind {
        FileKind::Dir if folder.left_out().contains(path) => folder.list(path).map(drop),
        FileKind::File => folder.open_file(path).map(drop),
        _ => Ok(()),
    }
}
