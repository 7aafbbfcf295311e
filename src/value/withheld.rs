//! Items that a list or a map neither has nor lacks, such as a resource whose creation failed.
//!
//! Counting one in would pass it as made, and leaving it out would pass it as gone. So an answer that
//! depends on it fails, with its reason, and any other answer is as if it were not there.

use std::sync::Arc;

use super::data::{Value, Withheld};
use crate::base::{Fault, Result};

impl Withheld {
    /// Of the kind that `try` and `can` do not catch.
    pub fn fault(&self) -> Fault {
        Fault::over_limit(self.reason.clone())
    }
}

impl Value {
    pub fn withholding(mut self, items: Vec<Withheld>) -> Self {
        self.withheld = (!items.is_empty()).then(|| Arc::new(items));
        self
    }

    pub fn withheld(&self) -> &[Withheld] {
        self.withheld.as_deref().map_or(&[], Vec::as_slice)
    }

    pub fn without_withheld(&self) -> Self {
        self.clone().withholding(Vec::new())
    }

    /// Fails if an item that matters is withheld.
    pub fn require_none_withheld(&self, matters: impl Fn(&Withheld) -> bool) -> Result<()> {
        match self.withheld().iter().find(|it| matters(it)) {
            Some(item) => Err(item.fault()),
            None => Ok(()),
        }
    }

    pub fn require_whole(&self) -> Result<()> {
        self.require_none_withheld(|_| true)
    }
}
