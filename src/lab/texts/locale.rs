//! Translations: `locales/LANGUAGE.toml` beside a definition, under the definition's own keys,
//! and `locales/LANGUAGE.md` for a lab's Markdown file.

use std::collections::BTreeMap;

use serde_json::json;

use super::texts_file;
use crate::base::{UsageError, i18n};
use crate::document::{Diagnostics, Item, Toml};
use crate::files::FileKind;
use crate::lab::dir::DefinitionDir;

/// What a definition is taken to be written in. One that is not can have a `locales/en.toml` like
/// any other.
pub const ORIGINAL: &str = "en";

/// The keys whose text is for learners.
const PROSE: [&str; 11] = [
    "title",
    "goal",
    "why",
    "assumes",
    "lesson",
    "task",
    "hints",
    "takeaway",
    "hint",
    "otherwise",
    "say",
];
/// The keys under which authors choose the names, so that a `title` there is not prose.
const DATA: [&str; 14] = [
    "objectives",
    "at_start",
    "service",
    "facts",
    "variant",
    "unique",
    "with",
    "params",
    "env",
    "let",
    "example",
    "build",
    "functions",
    "modules",
];

/// Texts by their dotted key, in the order written. The items of a list count from 1.
pub type Texts = Vec<(String, Item)>;

/// What the keys of a table are.
#[derive(Clone, Copy, PartialEq)]
enum KeyRole {
    /// Those of the check language.
    Language,
    /// The ids of steps, checks or rubric items.
    Ids,
    /// Anything, since all below them is prose.
    Prose,
}

/// Puts each translation in place of its text. It keeps its own position, for the mistakes in it.
pub fn translate(
    definition: &mut Item,
    prefix: &str,
    dir: &DefinitionDir,
    language: &str,
    diagnostics: &Diagnostics,
) {
    let has_markdown = definition.peek(texts_file::KEY).is_some();
    let translations = BTreeMap::from_iter(translations(dir, language, has_markdown, diagnostics));
    if !translations.is_empty() {
        visit(definition, prefix, KeyRole::Language, &mut |key, text| {
            if let Some(translation) = translations.get(key) {
                *text = translation.clone();
            }
        });
    }
}

/// The original comes last.
pub fn with_original(languages: &[String]) -> impl Iterator<Item = &str> {
    languages.iter().map(String::as_str).chain([ORIGINAL])
}

/// Fails if the language in force is none of the grader's, and none of these labs is translated into it.
pub fn require_language<'d>(
    labs: impl IntoIterator<Item = &'d DefinitionDir>,
) -> Result<(), UsageError> {
    let language = i18n::language();
    let code = language.code();
    let is_translated = |lab: &DefinitionDir| lab.stems("locales").iter().any(|it| it == code);
    if language.is_ours() || labs.into_iter().any(is_translated) {
        return Ok(());
    }
    Err(UsageError::new(format!(
        "the languages are en, ja and fr, and any that a lab has in its locales/; `{code}` is none of them"
    )))
}

/// The texts of a definition that can be translated.
pub fn originals(definition: &Item, prefix: &str) -> Texts {
    texts(definition.clone(), prefix, KeyRole::Language)
}

/// There are none if the files are missing.
pub fn translations(
    dir: &DefinitionDir,
    language: &str,
    has_markdown: bool,
    diagnostics: &Diagnostics,
) -> Texts {
    let mut all = Texts::new();
    let name = format!("locales/{language}.toml");
    // Asked first, because naming a missing file's nearest match is slow.
    if dir.has(FileKind::File, &name)
        && let Ok(file) = dir.parse(&name, diagnostics)
    {
        all = texts(file, "", KeyRole::Prose);
    }
    let name = format!("locales/{language}.md");
    if has_markdown && dir.has(FileKind::File, &name) {
        all.extend(texts_file::by_key(dir, &name, diagnostics));
    }
    all
}

/// The content of a `locales/LANGUAGE.toml` with these texts.
pub fn locale_file<'t>(texts: impl Iterator<Item = &'t (String, Item)>) -> String {
    let line = |(key, text): &(String, Item)| format!("{key} = {}\n", json!(text.name()));
    texts
        .filter(|(_, text)| !text.is_verbatim())
        .map(line)
        .collect()
}

fn texts(mut file: Item, prefix: &str, role: KeyRole) -> Texts {
    let mut texts = Vec::new();
    let mut keep = |key: &str, text: &mut Item| texts.push((key.to_owned(), text.clone()));
    visit(&mut file, prefix, role, &mut keep);
    texts
}

/// Calls `found` for each piece of prose, with its dotted key.
fn visit(item: &mut Item, key: &str, role: KeyRole, found: &mut dyn FnMut(&str, &mut Item)) {
    let below = |part: &str| match key {
        "" => part.to_owned(),
        _ => format!("{key}.{part}"),
    };
    match &mut item.data {
        Toml::Table(entries) => {
            for (name, value) in entries {
                let role = match (role, name.name()) {
                    (KeyRole::Prose, _) => KeyRole::Prose,
                    (KeyRole::Ids, _) => KeyRole::Language,
                    (_, "step" | "check" | "rubric") => KeyRole::Ids,
                    (_, name) if DATA.contains(&name) => continue,
                    (_, name) if PROSE.contains(&name) => KeyRole::Prose,
                    _ => KeyRole::Language,
                };
                visit(value, &below(name.name()), role, found);
            }
        }
        Toml::Array(items) => {
            for (item, number) in items.iter_mut().zip(1..) {
                visit(item, &below(&number.to_string()), role, found);
            }
        }
        Toml::Invalid => {}
        _ if role == KeyRole::Prose => found(key, item),
        _ => {}
    }
}
