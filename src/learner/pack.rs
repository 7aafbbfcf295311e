//! Hands a learner's work in as one archive, or as a commit.

use std::path::{Path, PathBuf};

use super::work::Work;
use crate::base::{CommandError, Fault, Listener, Result, atomic, short_list, without_links};

use crate::files::archive::ArchiveFormat;
use crate::handin::{PackedWork, is_as_packed};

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
    if !may_replace(&output, work) {
        return Err(CommandError::usage(tr!(
            "{path} exists, and is not as `pack` made it for this lab, so it was left alone; move it, or give `--output`",
            path = output.display()
        )));
    }
    let packed = gather(work, listener)?;
    let format = match output.extension() {
        Some(ending) if ending.eq_ignore_ascii_case("zip") => ArchiveFormat::Zip,
        Some(ending) if ending.eq_ignore_ascii_case("tar") => ArchiveFormat::Tar,
        _ => ArchiveFormat::TarGz,
    };
    atomic::fill(&output, 0o600, |file| packed.write(format, file))?;
    if packed.has_history
        || work.lab.packed_services().next().is_some()
        || packed
            .files()
            .any(|(path, _)| names::may_hold_secrets(path.name()))
    {
        listener.warn(&tr!("States and saved plans hold secrets in the clear. Give this archive to your course only, and never commit it."));
    }
    Ok((output, file_count(&packed)))
}

pub struct Committed {
    pub files: usize,
    /// Whether an earlier hand-in gave a secret away, so that the branch has begun anew.
    pub needs_force: bool,
}

/// Commits the work to its repository's hand-in branch.
pub fn pack_into_git(work: &Work, listener: &dyn Listener) -> Result<Committed, CommandError> {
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
    if let Some(service) = work.lab.packed_services().next() {
        return Err(CommandError::usage(tr!(
            "this lab looks at what the service {name} holds, which may be secret; run `iac-grader pack` without --git",
            name = service.name
        )));
    }
    let refusal = |fault: Fault| match fault {
        Fault::Wrong(_) => CommandError::usage(fault.to_string()),
        _ => fault.into(),
    };
    let mut packed = gather(work, listener)?;
    let sealed = packed.seal(folder, &work.settings.key).map_err(refusal)?;
    let needs_force = packed.commit(folder).map_err(refusal)?;
    let mut plain = packed.private_input();
    plain.retain(|path| !sealed.contains(path));
    if !plain.is_empty() {
        listener.warn(&tr!("The lab needs these, so they are committed though Git ignores them: {paths}. No secret was found in them. If there is one, do not push.", paths = short_list(&plain)));
    }
    if !sealed.is_empty() {
        listener.note(&tr!(
            "Sealed, so that only the course's staff can read them: {paths}.",
            paths = short_list(&sealed)
        ));
    }
    Ok(Committed {
        files: file_count(&packed),
        needs_force,
    })
}

/// With the marker.
fn file_count(packed: &PackedWork) -> usize {
    packed.files().count() + 1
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
    let packed = packed.and_then(|mut it| it.add_services(&context).map(|()| it));
    let packed = packed.map_err(|fault| match fault {
        Fault::OverLimit(_) => Fault::wrong(tr!(
            "{fault} Move what the lab does not need out of the folder.",
            fault
        )),
        _ => fault,
    })?;
    if !packed.too_large.is_empty() {
        listener.warn(&tr!(
            "Left out as too large to grade: {paths}.",
            paths = short_list(&packed.too_large)
        ));
    }
    if !packed.ignored.is_empty() {
        listener.note(&tr!(
            "Left out, since Git ignores them and the lab does not need them: {paths}.",
            paths = short_list(&packed.ignored)
        ));
    }
    Ok(packed)
}

/// Only a file with nothing in it may be replaced, or an earlier archive that is not itself being packed.
fn may_replace(path: &Path, work: &Work) -> bool {
    if path.symlink_metadata().is_err() {
        return true;
    }
    let is_empty = path
        .metadata()
        .is_ok_and(|it| it.len() == 0 && !it.is_dir());
    let is_input = without_links(path) == without_links(&work.path);
    !is_input && (is_empty || is_as_packed(path, &work.lab.id, &work.settings.limits))
}
