//! Opens the files that `pack --git` has sealed.

use super::submission::Submission;
use crate::base::Result;
use crate::files::{FileKind, Lack, RelPath, Tree};
use crate::git::is_sealed;
use crate::settings::CourseKey;

/// One that this key does not open stays a blank, and only the checks that need it go without a verdict.
pub fn open_sealed(work: &mut Submission, key: &CourseKey) -> Result<()> {
    let names = work.marker.iter().flat_map(|marker| &marker.sealed);
    for path in Vec::from_iter(names.flat_map(RelPath::new)) {
        let bytes = work.folder.read(&path).unwrap_or_default();
        if !is_sealed(&bytes) {
            continue;
        }
        match key.open(&bytes) {
            Some(plain) => {
                work.move_to_temporary()?;
                work.folder.write(&path, &plain)?;
            }
            None => work.folder.blanks.add(path, FileKind::File, Lack::Sealed),
        }
    }
    Ok(())
}
