//! Puts an archive's members into a folder, within the limits. `Fault::Wrong` says why one is refused.

use std::io::{Read, Write};

use super::archive::{FileContent, Member, MemberContent, damaged, has_ending};
use crate::base::{Fault, OrGraderFault, Result, interrupt, shorten};
use crate::files::blanks::{Blanks, Lack};
use crate::files::clutter::{is_litter, is_provider};
use crate::files::folder::Folder;
use crate::files::listing::{FOLDER_ACCESS, FileKind, PLAIN_MODE};
use crate::files::path::RelPath;
use crate::files::tree::Tree;

/// Members that are passed over take no room, so together they may be this many times
/// `limits.total_size`.
pub const PASSED_OVER_FACTOR: u64 = 4;

/// Linux takes no longer name.
const LONGEST_NAME: usize = 255;
/// It takes paths of 4096 bytes, and a copy's own path needs some of them.
const LONGEST_PATH: usize = 3072;

/// Keeps count of one submission's members.
#[derive(Default)]
pub struct Unpacker {
    count: usize,
    kept_bytes: u64,
    passed_over_bytes: u64,
    pub lacks_modes: bool,
    pub blanks: Blanks,
}

impl Unpacker {
    pub fn add(&mut self, into: &Folder, Member { name, content }: Member<'_>) -> Result<()> {
        interrupt::check()?;
        // Windows counts a name's characters and not its bytes. No check can ask for such a file.
        let own_name = name.rsplit('/').next().unwrap_or_default();
        if own_name.len() > LONGEST_NAME {
            self.count_member(into)?;
            return self.pass_over(into, content.size());
        }
        let path = path_of(&name)?;
        // Whoever found these folders has counted their members.
        if let Some(folder) = into.left_out_around(&path) {
            let made = into.handle().create_dir_all(folder);
            made.map_err(|_| damaged())?;
            return self.pass_over(into, content.size());
        }
        self.count_member(into)?;
        into.limits().check_depth(&name, path.depth())?;
        let is_litter = name.split('/').any(is_litter);
        if !is_litter && is_provider(&path) {
            let mut top = path.clone();
            while is_provider(&top.parent()) {
                top = top.parent();
            }
            self.blanks.add(top, FileKind::Dir, Lack::Providers);
        }
        if is_litter || is_provider(&path) || path.is_root() {
            return self.pass_over(into, content.size());
        }
        // Nothing is ever written through a link.
        if into.resolve(&path).ok().as_ref() != Some(&path) {
            return Err(leads_out(&name));
        }
        match content {
            MemberContent::Dir(mode) => {
                into.make_folder(&path)?;
                mode.map_or(Ok(()), |mode| into.set_mode(&path, mode | FOLDER_ACCESS))
            }
            MemberContent::File(file) => self.add_file(into, &path, file),
            MemberContent::HardLink(earlier) => {
                let earlier = path_of(&earlier)?;
                let bytes = into.read(&earlier)?;
                let copy = FileContent {
                    size: bytes.len() as u64,
                    mode: Some(into.mode(&earlier)),
                    bytes: &mut &bytes[..],
                };
                self.add_file(into, &path, copy)
            }
            MemberContent::Link(target) => add_link(into, &path, &target),
            MemberContent::Other => Ok(()),
        }
    }

    fn count_member(&mut self, into: &Folder) -> Result<()> {
        self.count += 1;
        into.limits().check_file_count(self.count)
    }

    fn pass_over(&mut self, into: &Folder, size: u64) -> Result<()> {
        self.passed_over_bytes = self.passed_over_bytes.saturating_add(size);
        into.limits()
            .check_total_size(self.passed_over_bytes / PASSED_OVER_FACTOR)
    }

    fn add_file(&mut self, into: &Folder, path: &RelPath, file: FileContent<'_>) -> Result<()> {
        into.write(path, &[])?;
        let attempt = format_args!("unpack {path}");
        let mut copy = into.handle().create(path).could_not(attempt)?;
        // An archive in an archive may be as large as a whole submission.
        let limit = into.limits_for(path).file_size.bytes();
        if file.size > limit && !has_ending(path.name()) {
            // It takes no room, and a check that reads it meets the limit as it would in a folder.
            copy.set_len(limit + 1).could_not(attempt)?;
            return self.pass_over(into, file.size);
        }
        self.kept_bytes = self.kept_bytes.saturating_add(file.size);
        into.limits().check_total_size(self.kept_bytes)?;

        // Not `io::copy`: a failure to read is the archive's fault, and one to write is ours.
        let mut source = file.bytes.take(file.size + 1);
        let mut buffer = [0; 1 << 16];
        let mut copied = 0;
        while let length @ 1.. = source.read(&mut buffer).map_err(|_| damaged())? {
            copy.write_all(&buffer[..length]).could_not(attempt)?;
            copied += length as u64;
        }
        if copied != file.size {
            return Err(damaged());
        }
        self.lacks_modes |= file.mode.is_none();
        into.set_mode(path, file.mode.unwrap_or(PLAIN_MODE))
    }
}

pub fn add_link(into: &Folder, path: &RelPath, target: &str) -> Result<()> {
    into.make_folder(&path.parent())?;
    let is_possible = (1..=4000).contains(&target.len()) && !target.contains('\0');
    if !is_possible || into.kind(path)?.is_some() {
        return Err(damaged());
    }
    let linked = into.handle().symlink_contents(target, path);
    linked.could_not(format_args!("unpack {path}"))
}

/// A member's place below the archive's top.
fn path_of(name: &str) -> Result<RelPath> {
    let has_drive = matches!(name.as_bytes(), [_, b':', b'/', ..]);
    if has_drive || name.split('/').any(|part| part == "..") {
        return Err(leads_out(name));
    }
    if name.len() > LONGEST_PATH || name.split('/').any(|part| part.len() > LONGEST_NAME) {
        let name = shorten(name, 120);
        return Err(Fault::wrong(tr!(
            "Its entry {name} has too long a path. Give its folders shorter names.",
            name
        )));
    }
    RelPath::new(name).map_err(|_| leads_out(name))
}

fn leads_out(name: &str) -> Fault {
    let name = shorten(name, 120);
    Fault::wrong(tr!("Its entry {name} leads out of the archive.", name))
}
