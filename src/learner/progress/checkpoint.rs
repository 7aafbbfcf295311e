//! Keeps a copy of the work whenever a further step passes, for `reset` to go back to.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::contents::Contents;
use super::fingerprint::fingerprint;
use super::record::{Checkpoint, Progress};
use crate::base::{Fault, OrGraderFault, Result};
use crate::files::Folder;
use crate::lab::Lab;
use crate::terraform::locked_states;

/// `step` passes in the work that had the fingerprint `graded`. The caller holds the progress's lock,
/// and stores it afterwards.
pub fn save(
    progress: &mut Progress,
    step: &str,
    work: &Folder,
    graded: u64,
    lab: &Lab,
) -> Result<()> {
    let home = progress.checkpoints()?;
    // The last one stays, since the stored progress still names it.
    let last = progress.checkpoint.as_ref().map(|it| home.join(&it.folder));
    for entry in home.read_dir().into_iter().flatten().flatten() {
        if Some(entry.path()) != last {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
    let copy = private_copy(&Contents::of(work, lab)?, &home, "")?;
    work.list_anew();
    if fingerprint(work) != graded || !locked_states(work).is_empty() {
        return Err(Fault::grader("The work has changed since it was graded."));
    }
    progress.checkpoint = Some(Checkpoint {
        step: step.to_owned(),
        passed: progress.passed.clone(),
        folder: PathBuf::from(copy.file_name().unwrap_or_default()),
    });
    Ok(())
}

/// Makes a new folder in `parent` that only the user can open, since states hold secrets. It is
/// removed again if the copy fails.
pub fn private_copy(contents: &Contents, parent: &Path, prefix: &str) -> Result<PathBuf> {
    let mut builder = tempfile::Builder::new();
    builder
        .prefix(prefix)
        .permissions(fs::Permissions::from_mode(0o700));
    let made = fs::create_dir_all(parent).and_then(|()| builder.tempdir_in(parent));
    let copy = made.could_not(format_args!("write to {}", parent.display()))?;
    contents.copy_to(copy.path())?;
    Ok(copy.keep())
}
