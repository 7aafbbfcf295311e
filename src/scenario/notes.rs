//! What a report says of how the work was run.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// A provider that has a pack, and so could have been either the real one or the stand-in.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ProviderInUse {
    pub name: String,
    pub version: String,
    pub stand_in: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RunNotes {
    /// How the copies have differed from the submission.
    pub adaptations: BTreeSet<String>,
    pub providers: BTreeSet<ProviderInUse>,
}

impl RunNotes {
    pub fn is_empty(&self) -> bool {
        self.adaptations.is_empty() && self.providers.is_empty()
    }

    pub fn extend(&mut self, other: Self) {
        self.adaptations.extend(other.adaptations);
        self.providers.extend(other.providers);
    }
}
