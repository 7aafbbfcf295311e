//! Hands a learner's work in as one archive, or as a commit.

use std::path::{Path, PathBuf};

use super::work::Work;
use crate::base::text::{join, printable, shorten};
use crate::base::{CommandError, Fault, Listener, Result, atomic};

use crate::files::archive::ArchiveFormat;
use crate::git::BRANCH;
use crate::handin::PackedWork;

use crate::lab::Reads;
use crate::terraform::{locked_states, names};

/// Returns the archive's path, and how many files it holds.
pub fn pack(
    work: &Work,
    output: Option<PathBuf>,
    listener: &dyn Listener,
) -> Result<(PathBuf, usize), CommandError> {
    let folder = work.folder()?;
    let beside = if work.path.is_dir() {
        folder.root()
    } else {
        &work.path
    };
    let output = output.unwrap_or(beside.with_file_name(format!("{}.tar.gz", work.lab.id)));
    if !may_replace(&output) {
        let path = output.display();
        let message = tr!(
            "{path} exists and is no archive, so it was left alone",
            path
        );
        return Err(CommandError::usage(message));
    }
    let packed = gather(work, listener)?;
    let format = match output.extension() {
        Some(ending) if ending.eq_ignore_ascii_case("zip") => ArchiveFormat::Zip,
        Some(ending) if ending.eq_ignore_ascii_case("tar") => ArchiveFormat::Tar,
        _ => ArchiveFormat::TarGz,
    };
    atomic::fill(&output, 0o600, |file| packed.write(format, file))?;
    if packed.has_history || packed.files().any(names::may_hold_secrets) {
        listener.warn(&tr!("States and saved plans hold secrets in the clear. Give this archive to your course only, and never commit it."));
    }
    Ok((output, packed.files().count()))
}

/// Commits the work to its repository's hand-in branch. Returns how many files that holds.
pub fn pack_into_git(work: &Work, listener: &dyn Listener) -> Result<usize, CommandError> {
    let folder = work.folder()?;
    if !work.path.is_dir() {
        let message = tr!("--git needs the folder of the work, and not an archive");
        return Err(CommandError::usage(message));
    }
    if Reads::needs_modes(&work.lab) {
        return Err(CommandError::usage(tr!(
            "this lab looks at the permissions of files, which Git does not keep; run `iac-grader pack` without --git"
        )));
    }
    let packed = gather(work, listener)?;
    let files = packed
        .commit(folder, &work.lab)
        .map_err(|fault| match fault {
            Fault::Wrong(_) => CommandError::usage(fault.to_string()),
            _ => fault.into(),
        })?;
    if packed.files().any(names::may_hold_secrets) {
        listener.warn(&tr!(
            "States and saved plans hold secrets in the clear. Push {branch} only to a private repository for your course, and never merge it.",
            branch = BRANCH
        ));
    }
    Ok(files)
}

fn gather(work: &Work, listener: &dyn Listener) -> Result<PackedWork, CommandError> {
    let folder = work.folder()?;
    let grader = work.grader(listener);
    let context = grader.begin(folder, None);
    // Work whose variant is unknown could not be graded.
    context.variant()?;
    if let Some(state) = locked_states(folder).first() {
        let reason = tr!(
            "An engine is working on {state} right now. Pack when it has finished.",
            state
        );
        return Err(Fault::grader(reason).into());
    }

    let packed = PackedWork::gather(folder, &work.lab, context.learner.as_ref());
    let packed = packed.map_err(|fault| match fault {
        Fault::OverLimit(_) => Fault::wrong(tr!(
            "{fault} Move what the lab does not need out of the folder.",
            fault
        )),
        _ => fault,
    })?;
    if !packed.left_out.is_empty() {
        let paths = printable(&shorten(&join(&packed.left_out, ", "), 400));
        listener.warn(&tr!("Left out as too large to grade: {paths}.", paths));
    }
    Ok(packed)
}

/// Only an empty file or an archive may be replaced. A saved plan is a zip file too, but is work.
fn may_replace(path: &Path) -> bool {
    let Ok(existing) = path.metadata() else {
        return true;
    };
    let is_empty = existing.len() == 0 && !existing.is_dir();
    let is_spare = is_empty || ArchiveFormat::of(path).is_some();
    is_spare && !names::is_saved_plan(&path.to_string_lossy())
}
