//! Makes a lock file from another machine hold for the grader's builds of the providers. It still
//! decides which providers and versions there are.

use regex::bytes::regex;

use crate::base::Result;
use crate::files::{Folder, RelPath, Tree};
use crate::terraform::code::requirements::{Requirement, locked_versions};
use crate::terraform::names::LOCK_FILE;
use crate::terraform::release::Flavour;

/// Copies the one in `dir`, if there is one. Gives the versions that it asks for.
pub fn bring_along(original: &Folder, copy: &Folder, dir: &RelPath) -> Result<Vec<Requirement>> {
    let path = dir.join(LOCK_FILE)?;
    if !original.is_file(&path)? {
        return Ok(Vec::new());
    }
    let bytes = original.read(&path)?;
    copy.write(&path, &bytes)?;
    let locked = locked_versions(&String::from_utf8_lossy(&bytes)).into_iter();
    Ok(locked
        .map(|(name, version)| Requirement::new(&name, Some(version)))
        .collect())
}

/// With hashes, an engine takes no other build, and reads each provider's whole binary for every command.
pub fn drop_hashes(copy: &Folder, dir: &RelPath) -> Result<()> {
    edit(copy, dir, |text| {
        regex!(r"(?m)^[ \t]*hashes\s*=\s*\[[^\]]*\]\r?\n")
            .replace_all(text, b"")
            .into_owned()
    })
}

/// Each engine files providers under a registry of its own. A file that has both is left alone.
pub fn refile(copy: &Folder, dir: &RelPath, engine: Flavour) -> Result<()> {
    edit(copy, dir, |bytes| {
        let mut text = String::from_utf8_lossy(bytes).into_owned();
        if !text.contains(engine.registry()) {
            for other in Flavour::ALL {
                text = text.replace(other.registry(), engine.registry());
            }
        }
        text.into_bytes()
    })
}

fn edit(copy: &Folder, dir: &RelPath, change: impl FnOnce(&[u8]) -> Vec<u8>) -> Result<()> {
    let path = dir.join(LOCK_FILE)?;
    match copy.is_file(&path)? {
        true => copy.write(&path, &change(&copy.read(&path)?)),
        false => Ok(()),
    }
}
