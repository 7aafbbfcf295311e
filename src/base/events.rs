//! What long work tells whoever is watching. Only the command line turns it into output.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub enum Event {
    /// Worth a line of its own, even in a log.
    Note(String),
    Warning(String),
    /// The lab that the work has turned out to be for: an id, or a folder.
    ChoseLab(String),
    /// The bytes so far and in all, or `None` once the download has ended.
    Downloaded(Option<(u64, u64)>),
    ExpectTasks(usize),
    Started(String),
    Finished(String),
}

pub trait Listener: Sync {
    fn hear(&self, event: Event);

    fn note(&self, note: &str) {
        self.hear(Event::Note(note.to_owned()));
    }

    fn warn(&self, warning: &str) {
        self.hear(Event::Warning(warning.to_owned()));
    }

    fn expect_tasks(&self, count: usize) {
        self.hear(Event::ExpectTasks(count));
    }
}

impl<F: Fn(Event) + Sync> Listener for F {
    fn hear(&self, event: Event) {
        self(event);
    }
}

pub struct Silent;

impl Listener for Silent {
    fn hear(&self, _: Event) {}
}

/// Runs `work`, and tells the listener when it starts and when it ends.
pub fn track<T>(listener: &dyn Listener, task: &str, work: impl FnOnce() -> T) -> T {
    listener.hear(Event::Started(task.to_owned()));
    let outcome = work();
    listener.hear(Event::Finished(task.to_owned()));
    outcome
}
