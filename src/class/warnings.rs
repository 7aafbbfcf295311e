//! Collects what the instructor must know, for the terminal and the page alike.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use crate::base::text::{join, printable};
use crate::base::{Listener, lock};

/// How many of those whom one warning is about are named.
const MOST_NAMED: usize = 20;

#[derive(Default)]
pub struct Warnings {
    general: Vec<String>,
    /// Each warning, with the submissions that it is about.
    shared: BTreeMap<String, BTreeSet<String>>,
}

impl Warnings {
    pub fn add(&mut self, warning: impl AsRef<str>) {
        self.general.push(printable(warning.as_ref()));
    }

    pub fn add_about(&mut self, submission: &str, warning: &str) {
        self.shared
            .entry(printable(warning))
            .or_default()
            .insert(submission.to_owned());
    }

    /// For the warnings of one of several labs.
    pub fn add_under(&mut self, lab: &str, lines: impl IntoIterator<Item = String>) {
        self.general
            .extend(lines.into_iter().map(|line| format!("{lab}: {line}")));
    }

    pub fn lines(&self) -> Vec<String> {
        let line = |(warning, names): (&String, &BTreeSet<String>)| {
            let named = join(names.iter().take(MOST_NAMED), ", ");
            match names.len().saturating_sub(MOST_NAMED) {
                0 => format!("{named}: {warning}"),
                others => format!("{named} and {others} more: {warning}"),
            }
        };
        self.general
            .iter()
            .cloned()
            .chain(self.shared.iter().map(line))
            .collect()
    }
}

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
