//! Looks inside a zip file, such as a saved plan, within the limit on a file's size.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{Cursor, Read};

use crate::base::{Fault, Finding, Limits, Result};

/// The first bytes of a zip file.
pub const MAGIC: &[u8] = b"PK\x03\x04";

/// The contents by name. There are none if this is no zip file, or a damaged one.
pub fn members(
    name: impl Display,
    bytes: &[u8],
    limits: &Limits,
) -> Result<BTreeMap<String, Vec<u8>>> {
    let limit = limits.file_size;
    let members = read_up_to(bytes, limit.bytes() + 1).unwrap_or_default();
    let size: usize = members.iter().map(|(_, bytes)| bytes.len()).sum();
    if size as u64 > limit.bytes() {
        let cause = tr!("unpacks to more than {limit} (limits.file_size).", limit);
        return Err(Fault::over_limit(Finding::about(name, cause)));
    }
    Ok(members.into_iter().collect())
}

fn read_up_to(zip: &[u8], mut room: u64) -> Option<Vec<(String, Vec<u8>)>> {
    if !zip.starts_with(MAGIC) {
        return None;
    }
    let mut archive = zip::ZipArchive::new(Cursor::new(zip)).ok()?;
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let member = archive.by_index(index).ok()?;
        let name = String::from_utf8_lossy(member.name_raw()).into_owned();
        let mut content = Vec::new();
        room -= member.take(room).read_to_end(&mut content).ok()? as u64;
        members.push((name, content));
    }
    Some(members)
}
