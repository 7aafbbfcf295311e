//! What the grader and a worker say to each other: one assignment on the worker's input, and a line
//! of JSON for each message on its output.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::Listener;
use crate::base::i18n::Language;

pub const FLAG: &str = "--worker";

/// Something to do that involves reading a submission.
pub trait Request: Serialize + DeserializeOwned {
    /// Tells it from the other kinds on a worker's command line.
    const NAME: &str;
    type Answer: Serialize + DeserializeOwned;

    /// Runs in the worker.
    fn answer(self, listener: &dyn Listener) -> Self::Answer;
}

#[derive(Serialize, Deserialize)]
pub struct Assignment<R> {
    pub request: R,
    pub grader: u32,
    pub language: Language,
    pub temp_prefix: String,
}

/// One for each method of `Listener`, and the answer.
#[derive(Serialize, Deserialize)]
pub enum Message<A> {
    Note(String),
    Warning(String),
    ChoseLab(String),
    Downloaded(Option<(u64, u64)>),
    ExpectTasks(usize),
    Started(String),
    Finished(String),
    Answer(A),
}

impl<A> Message<A> {
    /// Passes it on, and returns it if it is the answer.
    pub fn deliver(self, listener: &dyn Listener, lab: &mut Option<String>) -> Option<A> {
        match self {
            Self::Note(note) => listener.note(&note),
            Self::Warning(warning) => listener.warn(&warning),
            Self::ChoseLab(address) => *lab = Some(address),
            Self::Downloaded(bytes) => listener.downloaded(bytes),
            Self::ExpectTasks(count) => listener.expect_tasks(count),
            Self::Started(task) => listener.started(&task),
            Self::Finished(task) => listener.finished(&task),
            Self::Answer(answer) => return Some(answer),
        }
        None
    }
}
