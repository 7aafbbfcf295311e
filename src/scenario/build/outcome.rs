//! What a grading keeps of its build.

use std::sync::{Arc, OnceLock};

use super::drawing::Drawing;
use super::reading::Reading;
use crate::base::Result;
use crate::files::RelPath;
use crate::terraform::Inventory;

/// Each part is worked out when it is first needed.
#[derive(Default)]
pub struct BuildSoFar {
    pub reading: OnceLock<Reading>,
    pub built: OnceLock<Result<Built>>,
}

#[derive(Default)]
pub struct Built {
    pub inventory: Inventory,
    /// The same without all that the grader's guesses may have decided. `None` if it made none.
    pub certain: Option<Inventory>,
    pub drawing: Option<Drawing>,
}

/// The folder in which a check has last run `apply`. The state there is read when it is first asked for.
pub struct AppliedFolder {
    pub dir: RelPath,
    pub inventory: OnceLock<Result<Inventory>>,
}

impl AppliedFolder {
    pub fn unread(dir: RelPath) -> Arc<Self> {
        let inventory = OnceLock::new();
        Arc::new(Self { dir, inventory })
    }
}
