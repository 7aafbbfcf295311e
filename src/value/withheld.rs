//! Items that a list or a map neither has nor lacks, such as a resource whose creation failed.
//!
//! Counting one in would pass it as made, and leaving it out would pass it as gone. So an answer that
//! depends on it fails, with its reason, and any other answer is as if it were not there.

use std::sync::Arc;

use super::data::{Data, Value, Withheld};
use crate::base::{Fault, Result};

impl Value {
    pub fn withholding(mut self, items: Vec<Withheld>) -> Self {
        self.withheld = (!items.is_empty()).then(|| Arc::new(items));
        self
    }

    /// Withholds those entries of a map whose keys are meant.
    pub fn withhold_entries(&mut self, is_meant: impl Fn(&str) -> bool, reason: &Fault) {
        let mut withheld = self.withheld().to_vec();
        if let Data::Map(entries) = &mut self.data {
            let meant = Arc::make_mut(entries).extract_if(.., |(key, _)| is_meant(key));
            withheld.extend(meant.map(|(key, value)| Withheld {
                key: key.into(),
                value,
                reason: reason.clone(),
            }));
        }
        *self = self.clone().withholding(withheld);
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
            Some(item) => Err(item.reason.clone()),
            None => Ok(()),
        }
    }

    pub fn require_whole(&self) -> Result<()> {
        self.require_none_withheld(|_| true)
    }
}
