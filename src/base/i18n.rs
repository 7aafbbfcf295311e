//! The language of messages to learners.
//!
//! A message is written in English where it arises, inside `tr!`, and that text is its key in
//! `locales/LANGUAGE.toml`. One run has one language, so it is set once and not passed around.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::{Mutex, OnceLock};

use regex::regex;
use serde::{Deserialize, Serialize};

use super::parallel::lock;
use super::text::is_wide;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    En,
    Ja,
    Fr,
    /// By its code. Only a lab can be in such a language, and the grader's own words are English then.
    Other(String),
}

/// A language, its code, and its messages.
static ALL: [(Language, &str, &str); 3] = [
    (Language::En, "en", ""),
    (Language::Ja, "ja", include_str!("../../locales/ja.toml")),
    (Language::Fr, "fr", include_str!("../../locales/fr.toml")),
];

static CURRENT: Mutex<Language> = Mutex::new(Language::En);

/// `format!` in the current language. Every placeholder is named, and is given as `name` or `name = value`.
macro_rules! tr {
    ($text:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        // Has the compiler match the names with the placeholders. `concat!` stops it from
        // capturing a variable that was not passed.
        let _ = format_args!(concat!($text) $(, $name = "")*);
        $crate::base::i18n::fill($text, &[$((stringify!($name), &tr!(@value $name $(, $value)?))),*])
    }};
    (@value $name:ident) => { $name };
    (@value $name:ident, $value:expr) => { $value };
}

/// Marks a message in a constant, which `fill` translates later.
macro_rules! translatable {
    ($text:literal) => {
        $text
    };
}

impl Language {
    /// Takes a locale such as `ja_JP.UTF-8` too.
    pub fn named(name: &str) -> Option<Self> {
        let code = name
            .trim()
            .split(['_', '-', '.', '@'])
            .next()?
            .to_lowercase();
        let ours = ALL
            .iter()
            .find(|row| row.1 == code)
            .map(|row| row.0.clone());
        ours.or(regex!("^[a-z]{2,3}$")
            .is_match(&code)
            .then_some(Self::Other(code)))
    }

    /// The user's own, if it is one of ours.
    pub fn of_locale() -> Self {
        let locale = sys_locale::get_locale().unwrap_or_default();
        Self::named(&locale)
            .filter(Self::is_ours)
            .unwrap_or(Self::En)
    }

    pub fn is_ours(&self) -> bool {
        !matches!(self, Self::Other(_))
    }

    pub fn code(&self) -> &str {
        match self {
            Self::Other(code) => code,
            _ => ALL[self.row()].1,
        }
    }

    /// Index into `ALL`.
    fn row(&self) -> usize {
        ALL.iter().position(|row| row.0 == *self).unwrap_or(0)
    }
}

/// The code of the current language.
pub fn code() -> String {
    language().code().to_owned()
}

pub fn language() -> Language {
    lock(&CURRENT).clone()
}

pub fn set_language(language: Language) {
    *lock(&CURRENT) = language;
}

/// Translates a message, and puts the values in place of their `{names}`.
pub fn fill(english: &str, values: &[(&str, &dyn Display)]) -> String {
    let translated = messages(language().row()).get(english);
    let mut parts = translated.map_or(english, String::as_str).split('{');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for (name, rest) in parts.filter_map(|part| part.split_once('}')) {
        if let Some((_, value)) = values.iter().find(|(given, _)| *given == name) {
            append(&mut text, &value.to_string());
        }
        append(&mut text, rest);
    }
    text
}

/// Japanese has a space beside a Latin word, and none between words of its own. A message cannot know
/// which kind its value will be.
fn append(text: &mut String, mut more: &str) {
    let before = text.strip_suffix(' ').unwrap_or(text);
    let after = more.strip_prefix(' ').unwrap_or(more);
    if language() == Language::Ja && before.ends_with(is_wide) && after.starts_with(is_wide) {
        text.truncate(before.len());
        more = after;
    }
    *text += more;
}

/// A sentence of which `subject` is the start and `rest` the remainder.
pub fn sentence(subject: impl Display, rest: impl Display) -> String {
    let mut text = format!("{subject} ");
    append(&mut text, &rest.to_string());
    text
}

fn messages(language: usize) -> &'static HashMap<String, String> {
    static PARSED: [OnceLock<HashMap<String, String>>; 3] = [const { OnceLock::new() }; 3];
    PARSED[language].get_or_init(|| toml::from_str(ALL[language].2).unwrap_or_default())
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn a_value_is_never_read_as_a_placeholder() {
        assert_eq!(
            fill("{a} and {b}", &[("a", &"{b}"), ("b", &1)]),
            "{b} and 1"
        );
    }
}
