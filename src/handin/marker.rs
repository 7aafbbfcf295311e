//! The note that `start` and `pack` leave at the top of a submission: which lab it is, and where it was done.
//!
//! It is the submission's own word. So it can pick only among the grader's labs, and only when nobody else has.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;

use crate::base::text::decode;
pub use crate::files::clutter::MARKER;
use crate::files::{Folder, RelPath, Tree};

#[derive(Debug, Clone, Deserialize)]
pub struct Marker {
    pub lab: String,
    /// Every folder where the work has been.
    #[serde(default)]
    pub origins: Vec<PathBuf>,
}

impl Marker {
    /// A damaged one is as good as none.
    pub fn of(folder: &Folder) -> Option<Self> {
        let bytes = folder.read(&RelPath::new(MARKER).ok()?).ok()?;
        let mut marker: Self = serde_json::from_str(&decode(&bytes)).ok()?;
        let is_usable = |path: &PathBuf| {
            path.is_absolute() && path.parent().is_some() && path.as_os_str().len() < 1024
        };
        marker.origins.retain(is_usable);
        marker.origins.truncate(8);
        Some(marker)
    }

    /// The file for work on `lab` that is in this folder now.
    pub fn renewed(folder: &Folder, lab: &str) -> Vec<u8> {
        let mut origins = Self::of(folder).map_or(Vec::new(), |old| old.origins);
        origins.retain(|origin| origin != folder.root());
        origins.insert(0, folder.root().to_owned());
        let origins = Vec::from_iter(origins.iter().map(|origin| origin.to_string_lossy()));
        let marker = json!({ "format": 1, "lab": lab, "origins": origins });
        format!("{marker:#}\n").into_bytes()
    }
}
