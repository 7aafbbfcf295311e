//! What a batch records about itself, so that its shards can be merged.

use std::collections::BTreeSet;
use std::fmt;
use std::fmt::Display;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Every `count`th submission in the order of their names, from the one at `index`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

/// `batch.json`: what was graded.
#[derive(Clone, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub lab: String,
    pub title: String,
    pub steps: Vec<String>,
    #[serde(default)]
    pub step_points: Vec<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rubric: Vec<RubricEntry>,
    /// With the rubric's points.
    pub max_score: u64,
    /// The code of the reports' language.
    pub language: Option<String>,
    /// What the shards of one batch have in common: the lab's files, all uploads, and the engine and limits.
    pub lab_digest: String,
    pub class_digest: String,
    pub settings_digest: String,
    /// The options of the import files, for `merge` to use again.
    pub assignment: Option<String>,
    pub points: Option<u32>,
    pub shard: Shard,
    pub submissions: Vec<String>,
    /// Those that arose while the submissions were found and graded.
    #[serde(default)]
    pub warnings: BTreeSet<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RubricEntry {
    pub id: String,
    pub title: String,
    pub points: u32,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (index, count) = text.split_once('/').unwrap_or_default();
        match (index.trim().parse(), count.trim().parse()) {
            (Ok(index), Ok(count)) if index < count => Ok(Self { index, count }),
            _ => Err("give I/N, where I counts from 0 and is less than N"),
        }
    }
}

impl Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
