//! The applies of one piece of work that have succeeded, so that its next grading need not run them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::scenario::notes::RunNotes;
use crate::scenario::secrets::redact::Redactor;
use crate::terraform::state;

/// Values that are drawn anew for each grading would add one each time.
const MOST_KEPT: usize = 8;
const LARGEST_STATE: usize = 1 << 20;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct KnownApplies {
    /// A digest of the work, and of all else that they depended on.
    pub work: String,
    /// By a digest of what the grader chose for each.
    pub by_choices: BTreeMap<String, KnownApply>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct KnownApply {
    pub state: String,
    pub notes: RunNotes,
}

impl KnownApplies {
    /// It will be written to the disk, so a state with a secret is not taken.
    pub fn add(&mut self, choices: String, apply: KnownApply, redactor: &Redactor) {
        let secrets = || state::secrets(apply.state.as_bytes());
        if self.by_choices.len() < MOST_KEPT
            && apply.state.len() <= LARGEST_STATE
            && secrets().is_some_and(|all| all.iter().all(String::is_empty))
            && !redactor.may_be_secret(&apply.state)
        {
            self.by_choices.insert(choices, apply);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.by_choices.is_empty()
    }
}
