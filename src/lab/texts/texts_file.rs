//! The Markdown file that holds a lab's longer texts, so that `lab.toml` stays easy to follow.
//!
//! A `#` heading names a step, and a `##` heading one of its texts. Those before the first step are
//! the lab's own.

use crate::base::suggest;
use crate::document::{Diagnostics, Item, MarkdownSection};
use crate::lab::dir::DefinitionDir;

/// The key of `lab.toml` that names the file.
pub const KEY: &str = "texts";

const OF_LAB: &[&str] = &["goal", "why", "assumes"];
const OF_STEP: &[&str] = &["lesson", "task", HINT, "takeaway"];
/// It may stand many times, and all of them make the step's `hints`.
const HINT: &str = "hint";

struct FiledText {
    /// The heading of its step.
    step: Option<Item>,
    heading: Item,
    /// The heading, in lower case.
    key: String,
    body: Item,
}

/// Puts the texts of the file that `lab` names into it, as if they had been written there.
pub fn merge_into(lab: &mut Item, dir: &DefinitionDir, diagnostics: &Diagnostics) {
    let Some(file) = lab.peek(KEY).filter(|it| it.str().is_some()).cloned() else {
        return;
    };
    if dir.read(file.name()).is_err() {
        let choices = suggest(file.name(), dir.markdown_files());
        return file.reject(format!("the lab has no file `{}`{choices}", file.name()));
    }

    for text in read(dir, file.name(), diagnostics) {
        let Some(step) = &text.step else {
            add(lab, text);
            continue;
        };
        match lab.peek_mut("step").and_then(|it| it.peek_mut(step.name())) {
            Some(table) => add(table, text),
            None => step.reject_unknown("step", lab.peek_keys("step")),
        }
    }
}

fn add(table: &mut Item, text: FiledText) {
    let is_hint = text.key == HINT;
    let key = if is_hint { "hints" } else { &text.key };
    match table.peek_mut(key) {
        None if is_hint => table.insert(key, text.body.in_made_up_array()),
        None => table.insert(key, text.body),
        Some(hints) if is_hint && hints.one_or_many().iter().any(Item::is_verbatim) => {
            hints.push(text.body);
        }
        Some(other) => {
            let place = other.location();
            text.heading
                .reject(format!("`{key}` is given at {place} too"));
        }
    }
}

/// The texts of a file of the same form, each under the dotted key that it would have in `lab.toml`.
pub fn by_key(dir: &DefinitionDir, name: &str, diagnostics: &Diagnostics) -> Vec<(String, Item)> {
    let mut texts: Vec<(String, Item)> = Vec::new();
    for text in read(dir, name, diagnostics) {
        let mut key = text.key;
        if let Some(step) = &text.step {
            let step = step.name();
            let hints = format!("step.{step}.hints.");
            let earlier = texts.iter().filter(|(key, _)| key.starts_with(&hints));
            key = match key.as_str() {
                HINT => format!("{hints}{}", earlier.count() + 1),
                _ => format!("step.{step}.{key}"),
            };
        }
        texts.push((key, text.body));
    }
    texts
}

fn read(dir: &DefinitionDir, name: &str, diagnostics: &Diagnostics) -> Vec<FiledText> {
    let bytes = dir.read(name).unwrap_or_default();
    let shown = format!("{}/{name}", dir.location);
    let mut texts = Vec::new();
    let mut step = None;
    for section in MarkdownSection::all_in(shown, &bytes, diagnostics) {
        let MarkdownSection { heading, body, .. } = section;
        let is_blank = body.name().trim().is_empty();
        if section.is_top_level {
            if !is_blank {
                body.reject("this text has no name\nPut it under a heading such as `## lesson`.");
            }
            step = Some(heading);
            continue;
        }
        let key = heading.name().to_lowercase();
        let known = if step.is_some() { OF_STEP } else { OF_LAB };
        if !known.contains(&key.as_str()) {
            let choices = suggest(&key, known);
            let help = "A heading inside a text starts with `###`.";
            heading.reject(format!("unknown text `{key}`{choices}\n{help}"));
        } else if is_blank {
            heading.reject("there is no text below this heading");
        } else {
            let step = step.clone();
            texts.push(FiledText {
                step,
                heading,
                key,
                body,
            });
        }
    }
    texts
}
