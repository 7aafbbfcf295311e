//! The note that `start` and `pack` leave at the top of a submission: which lab it is, whose variant, and
//! where it was done.
//!
//! It is the submission's own word. So it can pick only among the grader's labs, and only when nobody else has.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;

use crate::base::text::decode;
pub use crate::files::clutter::MARKER;
use crate::files::{Folder, RelPath, Tree};
use crate::settings::LearnerId;

#[derive(Debug, Clone, Deserialize)]
pub struct Marker {
    pub lab: String,
    /// Every folder where the work has been.
    #[serde(default)]
    pub origins: Vec<PathBuf>,
    learner: Option<String>,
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

    /// Whose variant the work was started as.
    pub fn learner(&self) -> Option<LearnerId> {
        self.learner.as_ref()?.parse().ok()
    }

    /// The file for work on `lab` that is in this folder now. Without a `learner`, it stays whose it was.
    pub fn renewed(folder: &Folder, lab: &str, learner: Option<&LearnerId>) -> Vec<u8> {
        let old = Self::of(folder);
        let learner = learner.cloned().or(old.as_ref().and_then(Self::learner));
        let mut origins = old.map_or(Vec::new(), |old| old.origins);
        origins.retain(|origin| origin != folder.root());
        origins.insert(0, folder.root().to_owned());
        let origins = Vec::from_iter(origins.iter().map(|origin| origin.to_string_lossy()));
        let mut marker = json!({ "format": 1, "lab": lab, "origins": origins });
        if let Some(learner) = learner {
            marker["learner"] = json!(learner);
        }
        format!("{marker:#}\n").into_bytes()
    }
}
