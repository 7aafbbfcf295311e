//! Asks whether an engine holds the lock on a state.

use std::collections::BTreeSet;

use rustix::process::{Flock, FlockType, fcntl_getlk};

use crate::base::{OrGraderFault, Result};
use crate::files::{Folder, RelPath, Tree};
use crate::terraform::names;

/// The engines take an `fcntl` lock on the state itself, which `flock` does not see. The lock's info
/// file proves nothing, because it outlives a killed engine.
pub fn is_locked(folder: &Folder, path: &RelPath) -> Result<bool> {
    let holder = fcntl_getlk(folder.open_file(path)?, &Flock::from(FlockType::WriteLock));
    Ok(holder
        .could_not(format_args!("probe the lock on {path}"))?
        .is_some())
}

/// The states that an engine is working on now. Asking does not disturb it.
pub fn locked_states(folder: &Folder) -> Vec<RelPath> {
    let mut states = states_in(folder);
    states.retain(|path| is_locked(folder, path).unwrap_or(false));
    states
}

/// Each once, also if only a link to it has a state's name.
pub fn states_in(folder: &Folder) -> Vec<RelPath> {
    let mut entries = folder.work().unwrap_or_default();
    entries.retain(|entry| names::is_state(entry.path.name()));
    let files = BTreeSet::from_iter(entries.iter().flat_map(|it| folder.resolve(&it.path)));
    Vec::from_iter(files)
}
