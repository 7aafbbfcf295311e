//! Guards the folders that commands fill.

use std::path::{Path, PathBuf};

use super::usage_error::UsageError;

/// Fails unless `dir` is new or empty, so that filling it overwrites nothing.
pub fn require_empty(dir: &Path) -> Result<(), UsageError> {
    let is_taken = match dir.read_dir() {
        Ok(mut entries) => entries.next().is_some(),
        Err(_) => dir.symlink_metadata().is_ok(),
    };
    if is_taken {
        let path = dir.display();
        return Err(UsageError::new(tr!("{path} is not an empty folder", path)));
    }
    Ok(())
}

/// As far as the path exists.
pub fn without_links(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for part in &std::path::absolute(path).unwrap_or_default() {
        real.push(part);
        real = real.canonicalize().unwrap_or(real);
    }
    real
}
