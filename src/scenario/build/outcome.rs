//! What a grading keeps of its build.

use std::sync::OnceLock;

use super::drawing::Drawing;
use super::reading::Reading;
use crate::base::Result;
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
