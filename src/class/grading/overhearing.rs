//! Keeps the warnings of a batch for its manifest.

use std::collections::BTreeSet;
use std::sync::Mutex;

use crate::base::{Listener, lock};

/// Passes everything on to another listener, and keeps the warnings.
pub struct Overhearing<'a> {
    listener: &'a dyn Listener,
    heard: Mutex<BTreeSet<String>>,
}

impl<'a> Overhearing<'a> {
    pub fn new(listener: &'a dyn Listener) -> Self {
        let heard = Mutex::default();
        Self { listener, heard }
    }

    pub fn warnings(&self) -> BTreeSet<String> {
        lock(&self.heard).clone()
    }
}

impl Listener for Overhearing<'_> {
    fn note(&self, note: &str) {
        self.listener.note(note);
    }

    fn warn(&self, warning: &str) {
        if lock(&self.heard).insert(warning.to_owned()) {
            self.listener.warn(warning);
        }
    }

    fn downloaded(&self, bytes: Option<(u64, u64)>) {
        self.listener.downloaded(bytes);
    }

    fn expect_tasks(&self, count: usize) {
        self.listener.expect_tasks(count);
    }

    fn started(&self, task: &str) {
        self.listener.started(task);
    }

    fn finished(&self, task: &str) {
        self.listener.finished(task);
    }
}
