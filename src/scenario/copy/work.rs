//! The two ways in which a scenario copies work: to go on with it, and to grade it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::{Fault, Result, lock};
use crate::files::clutter::is_tool_folder;
use crate::files::{
    Copier, Entry, FileKind, Folder, OWNER_S_ACCESS, RelPath, Tree, copy_all, equal_times,
};
use crate::lab::Reads;
use crate::scenario::context::Context;
use crate::terraform::{Relocation, hcl, names};

/// Copies work to a folder where it can go on, as if it had been done there. `home` is where the copy
/// will be used, if it is moved first.
pub fn export(from: &Folder, to: &Path, home: Option<&Path>) -> Result<Folder> {
    let copy = copy_all(from, to, home)?;
    let old_roots: [PathBuf; 1] = [from.root().to_owned()];
    Relocation::new(&old_roots, home.unwrap_or(copy.root()))?.apply_in(&copy)?;
    Ok(copy)
}

/// Copies a submission or one of its revisions, without what ties it to one machine. `base` is the folder
/// that the check is about, and those in `left_empty` are made without their content. Files become
/// writable, unless the lab reads modes. Returns what was too large to copy.
pub fn copy_work(
    context: &Context<'_>,
    from: &Folder,
    to: &Folder,
    base: &RelPath,
    left_empty: &BTreeSet<RelPath>,
) -> Result<BTreeSet<RelPath>> {
    let mut left_out = from.left_out().clone();
    let mut copier = Copier::new(from, to);
    copier.times = Some(equal_times());
    // An engine cannot lock a read-only state, whatever the lab reads.
    let may_open_up =
        |path: &RelPath| names::is_state_or_backup(path.name()) || !Reads::of(context.lab).modes;

    let enter = |dir: &RelPath| !is_tool_folder(dir.name()) && !left_empty.contains(dir);
    let mut entries = from.walk(&RelPath::default(), &enter)?;
    entries.retain(|entry| {
        !names::is_machine_bound(entry.path.name()) && !from.blanks.has(&entry.path)
    });
    for Entry { path, kind, .. } in entries {
        let target = if kind == FileKind::Link {
            from.kind(&path)
        } else {
            Ok(Some(kind))
        };
        let copied = match (target, kind) {
            (Ok(Some(FileKind::Dir)), FileKind::Link) => {
                copier.link(&path, &from.root().join(from.resolve(&path)?))
            }
            (Ok(Some(FileKind::Dir)), _) => copier.folder(&path),
            _ => require_once_within_limits(context, from, &path).and_then(|()| {
                match copier.file(&path, from.open_file(&path)?)? {
                    mode if mode & OWNER_S_ACCESS == OWNER_S_ACCESS => Ok(()),
                    mode if may_open_up(&path) => to.set_mode(&path, mode | OWNER_S_ACCESS),
                    mode => to.set_mode(&path, mode),
                }
            }),
        };
        // What cannot be copied costs only the checks that may depend on it.
        match copied {
            Err(fault) if path.below(base).is_some() && names::is_learner_s_input(&path) => {
                return Err(fault);
            }
            Err(Fault::Wrong(_)) => {}
            Err(_)
                if from
                    .resolve(&path)
                    .is_ok_and(|it| from.blanks.require_content(&it).is_err()) => {}
            Err(Fault::OverLimit(_)) => left_out.extend([path]),
            copied => copied?,
        }
        copier.check_total_size()?;
    }
    Ok(left_out)
}

/// Each copy would parse the same files.
fn require_once_within_limits(
    context: &Context<'_>,
    folder: &Folder,
    path: &RelPath,
) -> Result<()> {
    let place = folder.root().join(path);
    let verdict = Arc::clone(lock(&context.limit_verdicts).entry(place).or_default());
    verdict
        .get_or_init(|| require_within_limits(folder, path))
        .clone()
}

/// An engine would take seconds and a gigabyte to refuse a file that is past these limits.
fn require_within_limits(folder: &Folder, path: &RelPath) -> Result<()> {
    let limits = folder.limits();
    match path.name() {
        name if names::is_state_or_backup(name) => limits.check_nesting(path, &folder.read(path)?),
        name if names::is_native_hcl(name) => match hcl::parse(path, &folder.read(path)?, limits) {
            Err(fault @ Fault::OverLimit(_)) => Err(fault),
            // The engine is the better judge of anything else.
            _ => Ok(()),
        },
        name if names::is_engine_input(name) => {
            hcl::check_limits(path, &folder.read(path)?, limits)
        }
        _ => Ok(()),
    }
}
