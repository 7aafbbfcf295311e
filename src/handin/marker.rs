//! The note that `start` and `pack` leave at the top of a submission: which lab it is, whose variant, and
//! where it was done.
//!
//! It is the submission's own word. So it can pick only among the grader's labs, and only when nobody else has.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::decode;
pub use crate::files::clutter::MARKER;
use crate::files::{Folder, RelPath, Tree};
use crate::settings::LearnerId;

const FORMAT: u32 = 1;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Marker {
    #[serde(skip_deserializing)]
    format: u32,
    pub lab: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    learner: Option<String>,
    /// Every folder where the work has been, the latest first.
    #[serde(default)]
    pub origins: Vec<PathBuf>,
    /// A random word that `start` also keeps in the user's progress. No other folder can guess it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket: Option<String>,
    /// What the work has and `pack` did not hand in, with a slash after each folder.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
    /// The files that `pack --git` has sealed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sealed: Vec<String>,
    /// The digest of an archive's other files, which shows that it is as `pack` made it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contents: Option<String>,
}

impl Marker {
    /// A damaged one is as good as none.
    pub fn of(folder: &Folder) -> Option<Self> {
        Self::parse(&folder.read(&RelPath::new(MARKER).ok()?).ok()?)
    }

    pub(super) fn parse(bytes: &[u8]) -> Option<Self> {
        let mut marker: Self = serde_json::from_str(&decode(bytes)).ok()?;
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

    /// The one for work on `lab` that is in this folder now. Without a `learner`, it stays whose it was.
    pub fn renewed(folder: &Folder, lab: &str, learner: Option<&LearnerId>) -> Self {
        let old = Self::of(folder).unwrap_or_default();
        let learner = learner.cloned().or(old.learner());
        // JSON has no place for a name that is not UTF-8.
        let here = PathBuf::from(&*folder.root().to_string_lossy());
        let mut origins = old.origins;
        origins.retain(|origin| *origin != here);
        origins.insert(0, here);
        Self {
            format: FORMAT,
            lab: lab.to_owned(),
            learner: learner.map(|id| id.to_string()),
            origins,
            ticket: old.ticket,
            ..Self::default()
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        (serde_json::to_string_pretty(self).unwrap_or_default() + "\n").into_bytes()
    }
}
