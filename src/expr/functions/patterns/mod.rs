//! What the functions on text share: characters, regular expressions, and a cap on the parts that they make.

mod re2;

use regex::{Captures, Regex, RegexBuilder, regex};
use unicode_normalization::char::{canonical_combining_class, is_combining_mark};
use unicode_segmentation::UnicodeSegmentation;

use crate::base::{Fault, Result, shorten};
use crate::value::Value;
use re2::Rewriting;

/// What the engines count as characters. Their rules are those of Unicode 15.0, in which a virama
/// does not join two consonants.
pub fn characters(text: &str) -> impl Iterator<Item = &str> + Clone {
    const VIRAMA: u8 = 9;
    let mut rest = text;
    let mut cluster = "";
    std::iter::from_fn(move || {
        if cluster.is_empty() {
            (cluster, rest) = rest.split_at(rest.graphemes(true).next()?.len());
        }
        let mut later = cluster
            .char_indices()
            .skip_while(|(_, it)| canonical_combining_class(*it) != VIRAMA);
        let consonant = later.find(|(_, it)| it.is_alphabetic() && !is_combining_mark(*it));
        let character;
        (character, cluster) = cluster.split_at(consonant.map_or(cluster.len(), |(at, _)| at));
        Some(character)
    })
}

/// A regular expression, as the engines read it.
pub struct Pattern {
    pub regex: Regex,
    /// Of its groups.
    names: Vec<Option<String>>,
}

pub fn compile(pattern: &str) -> Result<Pattern, String> {
    let bad = |reason| format!("bad regular expression: {reason}");
    let Rewriting { pattern, names, .. } = Rewriting::of(pattern).map_err(bad)?;
    let regex = RegexBuilder::new(&pattern).size_limit(1 << 26).build();
    let regex = regex.map_err(|_| bad("it is too large"))?;
    Ok(Pattern { regex, names })
}

impl Pattern {
    /// One whose matches `groups` can give.
    pub fn with_groups(source: &Value) -> Result<Self> {
        let pattern = compile_or_fail(source.str()?, source)?;
        if pattern.names.iter().any(Option::is_some) && pattern.names.contains(&None) {
            return Err(
                source.complain("has groups with names and without. Write `(?:` for the latter.")
            );
        }
        Ok(pattern)
    }

    /// The text of a match, or a list of its groups, or a map of its named groups.
    pub fn groups(&self, found: &Captures<'_>) -> Value {
        let text = |at: usize| Value::from(found.get(at).map(|group| group.as_str()));
        match &self.names[..] {
            [] => text(0),
            [None, ..] => (1..=self.names.len()).map(text).collect(),
            names => Value::map(names.iter().flatten().zip((1..).map(text))),
        }
    }

    /// In `new`, `$1` and `${name}` stand for groups.
    pub fn replace(&self, text: &str, new: &str) -> String {
        let reference = regex!(r"\$(?:\$|([\pL\p{Nd}_]+)|\{([\pL\p{Nd}_]+)\})");
        let group = |found: &Captures<'_>, name: &str| {
            let is_number = regex!("^(0|[1-9][0-9]{0,8})$").is_match(name);
            let names = self.names.iter().zip(1..);
            let named = names.filter(|(it, _)| it.as_deref() == Some(name));
            let group = match name.parse() {
                Ok(number) if is_number => found.get(number),
                _ => named.filter_map(|(_, at)| found.get(at)).next(),
            };
            group.map_or("", |it| it.as_str()).to_owned()
        };
        let filled = |found: &Captures<'_>| {
            let fill = |it: &Captures<'_>| match it.get(1).or(it.get(2)) {
                Some(name) => group(found, name.as_str()),
                None => "$".to_owned(),
            };
            reference.replace_all(new, fill).into_owned()
        };
        match new.contains('$') {
            true => self.regex.replace_all(text, filled).into_owned(),
            false => self.regex.replace_all(text, new).into_owned(),
        }
    }
}

pub fn between_slashes(text: &str) -> Option<&str> {
    text.strip_prefix('/')?.strip_suffix('/')
}

/// Each part of a text costs far more memory than it did as text.
pub const MOST_PIECES: usize = 250_000;

/// A list of the parts of `text`.
pub fn pieces(text: &Value, mut parts: impl Iterator<Item: Into<Value>>) -> Result<Value> {
    let list = parts.by_ref().take(MOST_PIECES).collect();
    if parts.next().is_some() {
        let wanted = tr!("at most {limit} lines or parts", limit = MOST_PIECES);
        return Err(Fault::over_limit(text.mismatch(wanted)));
    }
    Ok(list)
}

/// For a pattern that was not known when the lab was loaded.
/// `source` is the value that it is in. Unless that was read from the submission, a bad one is the lab's
/// own fault.
pub fn compile_or_fail(pattern: &str, source: &Value) -> Result<Pattern> {
    compile(pattern).map_err(|reason| {
        let said = format!("`{}` is a {reason}.", shorten(pattern, 80));
        match source.origin() {
            Some(_) => Fault::wrong(said),
            None => Fault::grader(format!("In the lab, {said}")),
        }
    })
}
