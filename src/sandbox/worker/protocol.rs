//! What the grader and a worker say to each other: one assignment on the worker's input, and a line
//! of JSON for each message on its output.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::i18n::Language;
use crate::base::{Event, Listener};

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

#[derive(Serialize, Deserialize)]
pub enum Message<A> {
    Event(Event),
    Answer(A),
}
