//! Where `watch` and `task` keep how checks came out. The learner can write there, so no score is ever taken from it.

use std::fs;
use std::io::Write;
use std::os::unix::fs::MetadataExt;

use super::record::Progress;
use crate::base::atomic;
use crate::grade::{Recall, to_json};
use crate::sandbox::platform::own_binary;

/// `None` if there is no place for it. One that is damaged is as good as none.
pub fn open(progress: &Progress) -> Option<Recall> {
    let stored = fs::read(progress.memory().ok()?).unwrap_or_default();
    let build = own_binary().and_then(fs::metadata).ok()?;
    let origin = format!("{} {} {}", build.len(), build.mtime(), build.mtime_nsec());
    Some(Recall::new(
        serde_json::from_slice(&stored).unwrap_or_default(),
        origin,
        true,
    ))
}

/// Without it, the next grading is only slower.
pub fn store(progress: &Progress, recall: &Recall) {
    let text = to_json(&recall.memory());
    if let Ok(path) = progress.memory()
        && !fs::read(&path).is_ok_and(|old| old == text.as_bytes())
    {
        let _ = atomic::fill(&path, 0o600, |file| file.write_all(text.as_bytes()));
    }
}

pub fn forget(progress: &Progress) {
    let _ = progress.memory().map(fs::remove_file);
}
