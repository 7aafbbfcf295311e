//! Unpacks the archive of a class so that each submission has its own limits.

use std::collections::BTreeMap;
use std::path::Path;

use crate::base::{Fault, Limits, OrGraderFault, Result};
use crate::files::Folder;
use crate::files::archive::{ArchiveFormat, Member, MemberContent, damaged};
use crate::files::unpack::Unpacker;

/// Unpacks what is below `wrapper`. Returns why each entry there that could not be unpacked was not.
pub fn unpack_class(
    archive: &Path,
    wrapper: &str,
    to: &Path,
    mut limits: Limits,
) -> Result<BTreeMap<String, Fault>> {
    // An upload is a file here, and may be as large as a whole submission.
    limits.file_size = limits.file_size.max(limits.total_size);
    let into = Folder::open(to, limits).could_not("open a temporary folder")?;
    let unwrapped = |name: &str| {
        let rest = name.trim_start_matches("./").strip_prefix(wrapper);
        rest.map(str::to_owned)
    };
    let mut unpackers: BTreeMap<String, Unpacker> = BTreeMap::new();
    let mut refused = BTreeMap::new();
    let format = ArchiveFormat::of(archive).ok_or_else(damaged)?;
    format.read(archive, &mut |Member { name, mut content }| {
        let Some(name) = unwrapped(&name) else {
            return Ok(());
        };
        if let MemberContent::HardLink(earlier) = &mut content {
            *earlier = unwrapped(earlier).unwrap_or(earlier.clone());
        }
        let upload = name.split('/').next().unwrap_or_default().to_owned();
        if refused.contains_key(&upload) {
            return Ok(());
        }
        let unpacker = unpackers.entry(upload.clone()).or_default();
        match unpacker.add(&into, Member { name, content }) {
            Ok(()) => {}
            Err(fault @ Fault::Grader(_)) => return Err(fault),
            Err(fault) => {
                refused.insert(upload, fault);
            }
        }
        Ok(())
    })?;
    Ok(refused)
}
