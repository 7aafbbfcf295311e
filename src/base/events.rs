//! What long work tells whoever is watching. Only the command line turns it into output.

pub trait Listener: Sync {
    /// Worth a line of its own, even in a log.
    fn note(&self, _note: &str) {}

    fn warn(&self, _warning: &str) {}

    /// The lab that the work has turned out to be for: an id, or a folder.
    fn chose_lab(&self, _address: &str) {}

    /// The bytes so far and in all, or `None` once the download has ended.
    fn downloaded(&self, _bytes: Option<(u64, u64)>) {}

    fn expect_tasks(&self, _count: usize) {}

    fn started(&self, _task: &str) {}

    fn finished(&self, _task: &str) {}
}

pub struct Silent;

impl Listener for Silent {}

/// Runs `work`, and tells the listener when it starts and when it ends.
pub fn track<T>(listener: &dyn Listener, task: &str, work: impl FnOnce() -> T) -> T {
    listener.started(task);
    let outcome = work();
    listener.finished(task);
    outcome
}
