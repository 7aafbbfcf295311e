//! Changes the form of the solution and not its meaning, to find the checks that fail right work.

use std::collections::BTreeSet;

use hcl_edit::Span;
use hcl_edit::structure::Structure;
use serde::de::IgnoredAny;

use super::case::{PendingCase, holds};
use super::sabotage::LearnerFile;
use super::walkthrough::Walkthrough;
use crate::base::{count, strip_colour};
use crate::files::{FileUse, Journal};
use crate::terraform::hcl::{Splice, splice};
use crate::terraform::names;
use FileRole::{Hcl, IgnoreRules, Json, Output, Typed};

/// What a file is to the learner, which settles the forms that it may take.
#[derive(Clone, Copy, PartialEq)]
enum FileRole {
    /// What a command printed, as the learner saved it.
    Output,
    /// The same from `-json`, which never has colours.
    Json,
    Typed,
    Hcl,
    IgnoreRules,
}

/// Gives a file's text another form.
type Change = fn(&str) -> Vec<u8>;

const TEXT: &[FileRole] = &[Output, Json, Typed];
const ALL: &[FileRole] = &[Output, Json, Typed, Hcl, IgnoreRules];

const CHANGES: [(&str, &[FileRole], Change); 7] = [
    ("crlf", ALL, |text| text.replace('\n', "\r\n").into()),
    ("bom", ALL, |text| format!("\u{feff}{text}").into()),
    ("utf-16", TEXT, utf16),
    ("final-newline", TEXT, toggle_final_newline),
    ("colour", &[Output], |text| {
        text.replace(' ', "\x1b[0m \x1b[1m").into()
    }),
    ("no-colour", &[Output], |text| {
        strip_colour(text).as_bytes().into()
    }),
    ("reformatted-hcl", &[Hcl], reformat),
];

/// `written` has how the solution's actions wrote each file.
pub fn cases<'t>(
    done: &'t Walkthrough<'_>,
    files: &'t [LearnerFile],
    written: &Journal,
) -> Vec<PendingCase<'t>> {
    let mut cases = Vec::new();
    for (name, roles, change) in CHANGES {
        let mut changed = Vec::new();
        for file in files {
            if role_of(file, written).is_some_and(|role| roles.contains(&role))
                && let Some(Ok(text)) = file.bytes.as_deref().map(str::from_utf8)
                // To an engine, a heredoc's line ends are part of its value.
                && !(name == "crlf" && names::is_native_hcl(file.path.name()) && text.contains("<<"))
            {
                changed.push((file, change(text)));
            }
        }
        if changed.is_empty() {
            continue;
        }
        cases.push(PendingCase::new(format!("harmless {name}"), move |trial| {
            let work = trial.submit(done.last())?;
            let mut readers = BTreeSet::new();
            for (file, bytes) in &changed {
                work.folder.write(&file.path, bytes)?;
                readers.extend(file.readers.clone());
            }
            trial.require_passes(&work, &Vec::from_iter(readers), None)?;
            holds(format!("costs nothing in {}", count(changed.len(), "file")))
        }));
    }
    cases.push(PendingCase::new("harmless moved", |trial| {
        let work = trial.submit_moved(done.last())?;
        trial.require_passes(&work, &trial.lab().all_checks(), None)?;
        holds("costs nothing")
    }));
    cases
}

fn role_of(file: &LearnerFile, written: &Journal) -> Option<FileRole> {
    let is_read_as = |how: FileUse| file.uses.contains(&how);
    let is_text_that_was = |how: FileUse| is_read_as(FileUse::Text) && written.has(&file.path, how);
    let bytes = file.bytes.as_deref().unwrap_or_default();
    if names::is_native_hcl(file.path.name()) {
        Some(Hcl)
    } else if is_read_as(FileUse::IgnoreRules) {
        Some(IgnoreRules)
    } else if is_read_as(FileUse::Command) || is_read_as(FileUse::Data) {
        // The program that reads it decides which forms are right.
        None
    } else if is_read_as(FileUse::Transcript) || is_text_that_was(FileUse::Saved) {
        Some(if is_json(bytes) { Json } else { Output })
    } else {
        is_text_that_was(FileUse::Edited).then_some(Typed)
    }
}

/// One value, or one on each line.
fn is_json(bytes: &[u8]) -> bool {
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter::<IgnoredAny>();
    values.all(|value| value.is_ok())
}

fn utf16(text: &str) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    marked.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn toggle_final_newline(text: &str) -> Vec<u8> {
    match text.strip_suffix('\n') {
        Some(rest) => rest.into(),
        None => format!("{text}\n").into(),
    }
}

/// The same configuration with its blocks in reverse order, other spacing, and comments. A file
/// that does not parse stays as it is.
fn reformat(text: &str) -> Vec<u8> {
    let Ok(body) = hcl_edit::parser::parse_body(text) else {
        return text.into();
    };
    let mut parts = Vec::new();
    for structure in body.iter() {
        let Some(span) = structure.span() else {
            return text.into();
        };
        let inside = |(at, new): Splice| (at.start - span.start..at.end - span.start, new);
        let edits = respace(structure).into_iter().map(inside).collect();
        let respaced = splice(&text.as_bytes()[span], edits);
        parts.push([b"# A comment\n", &respaced[..], b"\n\n"].concat());
    }
    parts.reverse();
    parts.concat()
}

fn respace(structure: &Structure) -> Vec<Splice> {
    let gap = |before: &dyn Span, after: &dyn Span, new: &str| {
        Some((before.span()?.end..after.span()?.start, new.to_owned()))
    };
    match structure {
        Structure::Attribute(it) => Vec::from_iter(gap(&it.key, &it.value, "\t=/* is */ ")),
        Structure::Block(block) => {
            let mut edits = Vec::from_iter(block.body.iter().flat_map(respace));
            let label = block.labels.first();
            edits.extend(label.and_then(|label| gap(&block.ident, label, "   ")));
            edits
        }
    }
}
