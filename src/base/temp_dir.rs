//! Temporary folders for children to work in.

use std::collections::BTreeSet;
use std::fs;
use std::fs::Permissions;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use super::fault::{OrGraderFault, Result};
use super::parallel::lock;

const USUAL_PREFIX: &str = "iac-grader-";

static PREFIX: OnceLock<String> = OnceLock::new();
static LIVE: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// A private folder that is removed on drop, even if a child has locked parts of it.
pub struct TempDir(PathBuf);

impl TempDir {
    pub fn new() -> Result<Self> {
        Self::inside(&std::env::temp_dir())
    }

    pub fn inside(parent: &Path) -> Result<Self> {
        let attempt = format!("make a temporary folder in {}", parent.display());
        let folder = tempfile::Builder::new()
            .prefix(PREFIX.get().map_or(USUAL_PREFIX, String::as_str))
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(parent.canonicalize().could_not(&attempt)?);
        let path = folder.could_not(&attempt)?.keep();
        lock(&LIVE).insert(path.clone());
        Ok(Self(path))
    }

    /// For a process that is about to end without unwinding.
    pub fn remove_all() {
        let live = std::mem::take(&mut *lock(&LIVE));
        live.into_iter().map(Self).for_each(drop);
    }

    /// A start for the names of one worker's folders, by which they can be found if it dies.
    pub fn new_prefix() -> String {
        let random = String::from_iter(std::iter::repeat_with(fastrand::alphanumeric).take(6));
        format!("{USUAL_PREFIX}{random}")
    }

    /// For all folders that this process makes from now on.
    pub fn use_prefix(prefix: String) {
        let _ = PREFIX.set(prefix);
    }

    pub fn remove_with_prefix(prefix: &str) {
        let me = rustix::process::geteuid().as_raw();
        for entry in fs::read_dir(std::env::temp_dir())
            .into_iter()
            .flatten()
            .flatten()
        {
            let has_prefix = entry.file_name().to_string_lossy().starts_with(prefix);
            // Anybody can put a link of such a name there.
            if has_prefix
                && entry
                    .metadata()
                    .is_ok_and(|it| it.is_dir() && it.uid() == me)
            {
                drop(Self(entry.path()));
            }
        }
    }

    /// The one of this process's folders that holds `path`.
    pub fn around(path: &Path) -> Option<PathBuf> {
        let live = lock(&LIVE);
        path.ancestors().find_map(|above| live.get(above)).cloned()
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for TempDir {
    /// `remove_dir_all` would stop at a folder that a child has locked, and recurse without bound.
    fn drop(&mut self) {
        let mut pending = vec![self.0.clone()];
        let mut emptied = Vec::new();
        while let Some(mut folder) = pending.pop() {
            let _ = fs::set_permissions(&folder, Permissions::from_mode(0o700));
            // A deep folder is moved to the top, so that no path grows too long to use.
            let nearer = self.0.join(format!("deep-{}", emptied.len()));
            let is_deep = folder.as_os_str().len() > nearer.as_os_str().len() + 512;
            if is_deep && fs::rename(&folder, &nearer).is_ok() {
                folder = nearer;
            }
            for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    pending.push(entry.path());
                } else {
                    let _ = fs::remove_file(entry.path());
                }
            }
            emptied.push(folder);
        }
        for folder in emptied.iter().rev() {
            let _ = fs::remove_dir(folder);
        }
        lock(&LIVE).remove(&self.0);
    }
}
