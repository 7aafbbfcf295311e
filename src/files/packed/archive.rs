//! Reads the entries of a tar, gzipped tar or zip file, whatever its name, and trusts nothing that it claims.

use std::cell::Cell;
use std::fs::File;
use std::io;
use std::io::{BufReader, Read, Seek};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use regex::regex;
use zip::result::ZipError;

use crate::base::{Fault, OrGraderFault, Result, decode_name};
use crate::files::spellings::CodePage;

/// Room for a header with the longest names that anyone uses.
const HEADER_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ArchiveFormat {
    Tar,
    TarGz,
    Zip,
}

pub struct Member<'a> {
    /// With forward slashes. It may well lead anywhere.
    pub name: String,
    pub content: MemberContent<'a>,
}

pub enum MemberContent<'a> {
    /// With its mode, if the archive has one.
    Dir(Option<u32>),
    File(FileContent<'a>),
    Link(String),
    /// The same as the earlier member of this name.
    HardLink(String),
    Other,
}

pub struct FileContent<'a> {
    /// As the archive claims it.
    pub size: u64,
    /// `None` if the system that made the archive has no modes.
    pub mode: Option<u32>,
    pub bytes: &'a mut dyn Read,
}

/// What is called for each member. It must bound their sizes, since even a member that it does not
/// read takes time.
type Visit<'v> = &'v mut dyn FnMut(Member<'_>) -> Result<()>;

impl MemberContent<'_> {
    pub fn size(&self) -> u64 {
        match self {
            Self::File(file) => file.size,
            _ => 0,
        }
    }
}

impl ArchiveFormat {
    /// By the first bytes. `None` for anything else, and for what is no plain file.
    pub fn of(path: &Path) -> Option<Self> {
        if !path.is_file() {
            return None;
        }
        let mut start = Vec::new();
        let mut file = File::open(path).ok()?.take(512);
        file.read_to_end(&mut start).ok()?;
        match start[..] {
            [0x1f, 0x8b, ..] => Some(Self::TarGz),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Self::Zip),
            _ => (start.get(257..262)? == b"ustar").then_some(Self::Tar),
        }
    }

    pub fn read(self, path: &Path, visit: Visit<'_>) -> Result<()> {
        let file = File::open(path).could_not(format_args!("read {}", path.display()))?;
        let file = BufReader::new(file);
        match self {
            Self::Tar => read_tar(file, visit),
            Self::TarGz => read_tar(MultiGzDecoder::new(file), visit),
            Self::Zip => read_zip(file, visit),
        }
    }
}

/// By its content or, since it may be damaged, by its name.
pub fn is_meant_as_archive(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let other_zip =
        regex!(r"(?i)\.(tfplan|(doc|xls|ppt|vsd)[xm]|od[gpst]|pages|numbers|key|epub)$");
    let may_be_one = has_ending(&name) || ArchiveFormat::of(path).is_some();
    may_be_one && !other_zip.is_match(&name) && !is_document(path)
}

/// Saved plans and office documents are zip files too. A plan holds the code as it once was.
pub fn is_document(path: &Path) -> bool {
    let file = (ArchiveFormat::of(path) == Some(ArchiveFormat::Zip)).then(|| File::open(path));
    let zip = file.and_then(|file| zip::ZipArchive::new(BufReader::new(file.ok()?)).ok());
    let has_all = |names: &[&str]| {
        zip.as_ref()
            .is_some_and(|zip| names.iter().all(|it| zip.index_for_name(it).is_some()))
    };
    has_all(&["tfplan", "tfconfig/modules.json"])
        || has_all(&["[Content_Types].xml", "_rels/.rels"])
}

pub fn is_folder_or_archive(path: &Path) -> bool {
    path.is_dir() || is_meant_as_archive(path)
}

/// Whether a file's name marks it as an archive.
pub fn has_ending(name: &str) -> bool {
    without_ending(name) != name
}

/// A file's name without what marks it as an archive.
pub fn without_ending(name: &str) -> &str {
    let ending = regex!(r"(?i)(\.(zip|tar|tgz|gz|7z|rar|xz|bz2|zst))+$").find(name);
    ending.map_or(name, |ending| &name[..ending.start()])
}

/// The names in an archive, with a slash after each folder's, and the bytes that it claims to hold. A
/// tar has to be read whole for that, so it gives `None` if it holds more than `most_bytes`.
pub fn names(path: &Path, most_bytes: u64) -> Option<(Vec<String>, u64)> {
    let format = ArchiveFormat::of(path)?;
    let mut names = Vec::new();
    if format == ArchiveFormat::Zip {
        let mut zip = zip::ZipArchive::new(BufReader::new(File::open(path).ok()?)).ok()?;
        let page = code_page(&mut zip);
        let mut bytes: u64 = 0;
        for index in 0..zip.len() {
            let entry = zip.by_index_raw(index).ok()?;
            names.push(zip_name(entry.name_raw(), page));
            bytes = bytes.saturating_add(entry.size());
        }
        return Some((names, bytes));
    }
    let mut room = most_bytes;
    let read = format.read(path, &mut |Member { mut name, content }| {
        // A name takes room here too, so that a flood of empty members ends as well.
        let cost = content.size().saturating_add(4096 + 32 * name.len() as u64);
        room = room.checked_sub(cost).ok_or_else(damaged)?;
        if matches!(content, MemberContent::Dir(_)) && !name.ends_with('/') {
            name.push('/');
        }
        names.push(name);
        Ok(())
    });
    read.is_ok().then_some((names, most_bytes - room))
}

fn code_page(zip: &mut zip::ZipArchive<impl Read + Seek>) -> CodePage {
    CodePage::of(
        (0..zip.len()).filter_map(|at| Some(zip.by_index_raw(at).ok()?.name_raw().to_vec())),
    )
}

/// Decoded first, since the second byte of a CP932 character can be a backslash.
fn zip_name(raw: &[u8], page: CodePage) -> String {
    page.decode(raw).replace('\\', "/")
}

pub fn damaged() -> Fault {
    Fault::wrong(tr!("It is damaged or cut off. Make it again."))
}

/// A stream that ends with an error when its allowance does, and notes whether it came to its real end.
struct Metered<'a, R> {
    stream: R,
    allowance: &'a Cell<u64>,
    has_ended: &'a Cell<bool>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        self.has_ended.set(length == 0 && !buffer.is_empty());
        let left = self.allowance.get().checked_sub(length as u64);
        self.allowance.set(left.ok_or(io::ErrorKind::InvalidData)?);
        Ok(length)
    }
}

fn read_tar(stream: impl Read, visit: Visit<'_>) -> Result<()> {
    let allowance = &Cell::new(HEADER_BYTES);
    let has_ended = &Cell::new(false);
    let mut archive = tar::Archive::new(Metered {
        stream,
        allowance,
        has_ended,
    });
    for entry in archive.entries().map_err(|_| damaged())? {
        let mut entry = entry.map_err(|_| damaged())?;
        allowance.set(entry.size().saturating_add(HEADER_BYTES));
        let mut name = decode_name(&entry.path_bytes());
        // Only on Windows is a backslash a separator, and there a name has no slash.
        if !name.contains('/') {
            name = name.replace('\\', "/");
        }
        let content = tar_content(&mut entry)?;
        visit(Member { name, content })?;
    }
    // A whole tar ends with a block of zeros, and a whole gzip with a checksum.
    if has_ended.get() {
        return Err(damaged());
    }
    allowance.set(16 * HEADER_BYTES);
    io::copy(&mut archive.into_inner(), &mut io::sink()).map_err(|_| damaged())?;
    Ok(())
}

fn tar_content<'e>(entry: &'e mut tar::Entry<'_, impl Read>) -> Result<MemberContent<'e>> {
    use tar::EntryType::{Continuous, Directory, GNUSparse, Link, Regular, Symlink};
    let size = entry.size();
    let target = decode_name(&entry.link_name_bytes().unwrap_or_default());
    Ok(match entry.header().entry_type() {
        Directory if size == 0 => MemberContent::Dir(entry.header().mode().ok()),
        Symlink if size == 0 => MemberContent::Link(target),
        Link if size == 0 => MemberContent::HardLink(target),
        Regular | GNUSparse | Continuous => MemberContent::File(FileContent {
            size,
            mode: entry.header().mode().ok(),
            bytes: entry,
        }),
        _ if size < 4096 => MemberContent::Other,
        _ => return Err(damaged()),
    })
}

fn read_zip(stream: impl Read + Seek, visit: Visit<'_>) -> Result<()> {
    let unusual = || tr!("It has a password, or an unusual compression. Make a plain zip.");
    let mut archive = zip::ZipArchive::new(stream).map_err(|_| damaged())?;
    let page = code_page(&mut archive);
    for index in 0..archive.len() {
        let method = archive
            .by_index_raw(index)
            .map_err(|_| damaged())?
            .compression();
        if !zip::SUPPORTED_COMPRESSION_METHODS.contains(&method) {
            return Err(Fault::wrong(unusual()));
        }
        let mut entry = archive.by_index(index).map_err(|error| match error {
            ZipError::InvalidArchive(_) | ZipError::Io(_) => damaged(),
            _ => Fault::wrong(unusual()),
        })?;
        let name = zip_name(entry.name_raw(), page);
        let is_from_unix = entry.system() == zip::System::Unix;
        let mode = entry.unix_mode().filter(|_| is_from_unix);
        let content = if name.ends_with('/') {
            MemberContent::Dir(mode)
        } else if entry.is_symlink() {
            let mut target = Vec::new();
            let read = entry.by_ref().take(4096).read_to_end(&mut target);
            read.map_err(|_| damaged())?;
            MemberContent::Link(page.decode(&target))
        } else {
            MemberContent::File(FileContent {
                size: entry.size(),
                mode,
                bytes: &mut entry,
            })
        };
        visit(Member { name, content })?;
    }
    Ok(())
}
