//! How values appear in messages to learners.

use std::fmt::Display;
use std::sync::Arc;

use super::data::{Data, Type, Value};
use super::origin::Origin;
use crate::base::{Fault, Finding, Mismatch, Problem, Result, i18n, join, nearest, shorten};

/// What is shown in place of a secret.
pub const MASK: &str = "(sensitive)";

const SHOWN_CHARACTERS: usize = 200;
const SHOWN_ITEMS: usize = 6;

impl Value {
    /// The value on one short line, with secrets masked.
    pub fn show(&self) -> String {
        if (self.is_empty_collection() || matches!(self.data, Data::Null)) && !self.secret {
            return tr!("nothing");
        }
        shorten(&self.literal(3), SHOWN_CHARACTERS)
    }

    /// For a value that would mean nothing to a learner as it is, such as an id that was made up.
    pub fn shown_as(mut self, words: String) -> Self {
        self.shown_as = Some(Arc::new(words));
        self
    }

    /// The value as a part of a sentence.
    pub fn in_prose(&self) -> Result<String> {
        let has_words = |it: &Self| it.shown_as.is_some();
        match &self.data {
            _ if self.secret || has_words(self) => Ok(self.show()),
            Data::List(items) if items.iter().all(has_words) && !items.is_empty() => {
                Ok(first_few(items.iter().map(Self::show)))
            }
            _ if self.holds_secret() => Ok(self.show()),
            _ => self.text(),
        }
    }

    fn literal(&self, depth: usize) -> String {
        let inner = |part: &Self| part.literal(depth - 1);
        let entry = |(key, value): &(String, Self)| format!("{key} = {}", inner(value));
        match &self.data {
            _ if self.secret => MASK.to_owned(),
            _ if let Some(words) = &self.shown_as => words.to_string(),
            Data::String(text) => serde_json::json!(shorten(text, SHOWN_CHARACTERS)).to_string(),
            Data::List(_) | Data::Map(_) if depth == 0 => "…".to_owned(),
            Data::List(items) => format!("[{}]", first_few(items.iter().map(inner))),
            Data::Map(map) => format!("{{{}}}", first_few(map.iter().map(entry))),
            _ => self.to_json(),
        }
    }

    /// Says that this value was found where something else was expected.
    pub fn mismatch(&self, expected: impl Into<String>) -> Finding {
        if let Data::Bool(truth) = self.data
            && let Some(sentence) = self.origin().and_then(|it| it.sentence_for(truth))
        {
            return self.finding(Problem::Stated(sentence.to_owned()), None);
        }
        let (found, evidence) = match &self.data {
            _ if self.secret || self.shown_as.is_some() => (self.show(), None),
            Data::String(text) if text.trim().is_empty() => (tr!("empty text"), None),
            Data::String(text) if text.len() > 80 => (count_lines(text), Some(Arc::clone(text))),
            _ => (self.show(), None),
        };
        let mismatch = Mismatch {
            subject: self.origin().map(Origin::to_string),
            found,
            expected: expected.into(),
        };
        self.finding(Problem::Mismatch(mismatch), evidence)
    }

    /// The same, for a value that was held against `other`, where `expected` shows that.
    pub fn mismatch_with(&self, other: &Self, expected: impl Into<String>) -> Finding {
        if self.secret && other.secret {
            let cause = tr!("is not as it should be. It is sensitive, so it is not shown.");
            return self.complain(cause).finding().clone();
        }
        self.mismatch(expected)
    }

    /// Whether it is a list or a map with nothing in it.
    pub fn is_empty_collection(&self) -> bool {
        match &self.data {
            Data::List(items) => items.is_empty(),
            Data::Map(map) => map.is_empty(),
            _ => false,
        }
    }

    /// Says what is wrong with this value. `cause` continues a sentence that names it.
    pub fn complain(&self, cause: impl Display) -> Fault {
        let subject = match self.origin() {
            Some(origin) => origin.to_string(),
            None => tr!("The value {value}", value = self.show()),
        };
        let problem = Problem::Stated(i18n::sentence(subject, cause));
        self.finding(problem, None).into()
    }

    pub fn not_a(&self, wanted: Type) -> Fault {
        self.mismatch(tr!("a {kind}", kind = wanted.name())).into()
    }

    pub fn lacks(&self, key: &str) -> Fault {
        let key = shorten(key, 80);
        let Data::Map(map) = &self.data else {
            return self.mismatch(tr!("a map with `{key}`", key)).into();
        };
        let keys = || map.iter().map(|(key, _)| key);
        self.complain(match nearest(&key, keys()) {
            _ if self.secret => tr!("has no `{key}`.", key),
            _ if map.is_empty() => tr!("has no `{key}`: it is empty.", key),
            Some(near) => tr!("has no `{key}`. The nearest is `{near}`.", key, near),
            None => {
                let keys = keys().map(|key| format!("`{}`", shorten(key, 80)));
                tr!("has no `{key}`, only {keys}.", key, keys = first_few(keys))
            }
        })
    }

    fn finding(&self, problem: Problem, evidence: Option<Arc<str>>) -> Finding {
        let file = self.origin().and_then(Origin::file_name).map(str::to_owned);
        Finding {
            file,
            line: self.origin().and_then(Origin::line_of_block),
            problem,
            evidence,
            is_absence: false,
        }
    }
}

fn first_few(parts: impl ExactSizeIterator<Item = String>) -> String {
    let left_out = parts.len().saturating_sub(SHOWN_ITEMS);
    let more = (left_out > 0).then(|| tr!("… {left_out} more", left_out));
    join(parts.take(SHOWN_ITEMS).chain(more), ", ")
}

fn count_lines(text: &str) -> String {
    match text.lines().count() {
        1 => tr!("1 line of other text"),
        lines => tr!("{lines} lines of other text", lines),
    }
}
