//! Something to tell a person beside the verdicts, for the terminal and a page alike.

use std::collections::{BTreeMap, BTreeSet};

use super::text::{join, printable};

/// How many of those whom one text is about are named.
const MOST_NAMED: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Severity {
    Note,
    /// A result may not be what it seems.
    Warning,
    /// There is no result.
    Error,
}

#[derive(Clone)]
struct Notice {
    severity: Severity,
    /// The submission, person or step that it is about.
    subject: Option<String>,
    text: String,
}

/// In the order in which they arose.
#[derive(Clone, Default)]
pub struct Notices(Vec<Notice>);

impl Notices {
    pub fn add(&mut self, severity: Severity, subject: Option<&str>, text: impl AsRef<str>) {
        let (subject, text) = (subject.map(printable), printable(text.as_ref()));
        self.0.push(Notice {
            severity,
            subject,
            text,
        });
    }

    pub fn note(&mut self, text: impl AsRef<str>) {
        self.add(Severity::Note, None, text);
    }

    pub fn note_about(&mut self, subject: &str, text: impl AsRef<str>) {
        self.add(Severity::Note, Some(subject), text);
    }

    pub fn warn(&mut self, text: impl AsRef<str>) {
        self.add(Severity::Warning, None, text);
    }

    pub fn warn_about(&mut self, subject: &str, text: impl AsRef<str>) {
        self.add(Severity::Warning, Some(subject), text);
    }

    pub fn extend(&mut self, others: Self) {
        self.0.extend(others.0);
    }

    /// Takes in the warnings about one of several labs.
    pub fn warn_under(&mut self, lab: &str, lines: Vec<String>) {
        lines
            .iter()
            .for_each(|line| self.warn(format!("{lab}: {line}")));
    }

    pub fn about(&self, subject: Option<&str>) -> Vec<&str> {
        let own = self.0.iter().filter(|it| it.subject.as_deref() == subject);
        own.map(|it| it.text.as_str()).collect()
    }

    /// Those without a subject, and then each other text once, after all that it is about.
    pub fn lines(&self, severity: Severity) -> Vec<String> {
        let mut lines = Vec::new();
        let mut shared: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for notice in self.0.iter().filter(|it| it.severity == severity) {
            match &notice.subject {
                Some(subject) => shared.entry(&notice.text).or_default().extend([&**subject]),
                None => lines.push(notice.text.clone()),
            }
        }
        for (text, subjects) in shared {
            let named = join(subjects.iter().take(MOST_NAMED), ", ");
            lines.push(match subjects.len().saturating_sub(MOST_NAMED) {
                0 => format!("{named}: {text}"),
                others => format!("{named} and {others} more: {text}"),
            });
        }
        lines
    }
}
