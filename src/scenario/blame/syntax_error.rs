//! Finds the syntax error that a failure follows from.

use crate::base::{Fault, Finding};
use crate::files::{Folder, RelPath};
use crate::terraform::{config, names};

/// The error that keeps an engine from reading the configuration that a finding is about: the one in
/// `engine_dir`, where the check ran an engine, or else the nearest to the state that it names.
pub fn behind(finding: &Finding, work: &Folder, engine_dir: Option<&RelPath>) -> Option<Finding> {
    let file = finding.file.as_ref().and_then(|it| RelPath::new(it).ok());
    let state = file.filter(|file| names::is_state_or_backup(file.name()));
    let mut dir = engine_dir.cloned().or(state.map(|it| it.parent()))?;
    while !dir.is_root() && config::files(work, &dir).unwrap_or_default().is_empty() {
        dir = dir.parent();
    }
    match config::in_folder(work, &dir) {
        Err(Fault::Wrong(error)) => Some(*error),
        _ => None,
    }
}
