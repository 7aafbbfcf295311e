//! Digests that tell whether something has changed.
//!
//! They are Git's ids for the same bytes. Users have them stored, in stamps, reports and the names
//! of progress files, so the formula cannot change.

use std::io;
use std::path::Path;

use serde::Serialize;
use sha1::{Digest, Sha1};

/// Forty hex digits.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    let bytes = bytes.as_ref();
    let hash = hasher(bytes.len() as u64).chain_update(bytes);
    format!("{:x}", hash.finalize())
}

/// Of the JSON of these parts. `None` if there is none, as for a path that is not UTF-8.
pub fn digest_of(parts: &impl Serialize) -> Option<String> {
    serde_json::to_vec(parts).ok().map(digest)
}

/// Of a file, which is never in memory whole.
pub fn digest_file(path: &Path) -> io::Result<String> {
    let mut hash = hasher(path.metadata()?.len());
    io::copy(&mut std::fs::File::open(path)?, &mut hash)?;
    Ok(format!("{:x}", hash.finalize()))
}

fn hasher(length: u64) -> Sha1 {
    Sha1::new_with_prefix(format!("blob {length}\0"))
}
