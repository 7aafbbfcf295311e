//! Lays a failure out so that its first line says what is wrong.

use regex::regex;
use serde::Serialize;

use crate::base::Mismatch;
use crate::grade::Failure;

#[derive(Serialize)]
pub struct LaidOutFailure {
    pub headline: String,
    /// What follows the headline in the author's advice, or in the grader's own statement.
    pub rest: Option<String>,
    /// Labels and texts: where the fault lies, what was found, and what was expected.
    pub parts: Vec<(String, String)>,
}

impl LaidOutFailure {
    /// The author's advice comes first, since it names the cause.
    pub fn of(failure: &Failure) -> Self {
        let mut parts = Vec::new();
        // The parts are shown only if they make up the whole sentence.
        let is_whole = |it: &&Mismatch| it.subject.is_some() || it.sentence() == failure.problem();
        let words = match (&failure.advice, failure.mismatch.as_ref().filter(is_whole)) {
            (None, None) => failure.problem().to_owned(),
            (Some(advice), None) => {
                parts.push((tr!("Found"), failure.problem().to_owned()));
                advice.clone()
            }
            (advice, Some(mismatch)) => {
                let subject = mismatch.subject.clone();
                parts.extend(subject.map(|subject| (tr!("Where"), subject)));
                parts.push((tr!("Found"), mismatch.found.clone()));
                parts.push((tr!("Expected"), mismatch.expected.clone()));
                advice.clone().unwrap_or_else(|| match &failure.file {
                    Some(file) => tr!("{file} does not hold what it should.", file),
                    None => tr!("The result is not the one that is expected."),
                })
            }
        };
        let (headline, rest) = split_first_sentence(&words);
        Self {
            headline: headline.to_owned(),
            rest: (!rest.is_empty()).then(|| rest.to_owned()),
            parts,
        }
    }
}

/// A full stop in code or in quotes ends no sentence.
fn split_first_sentence(text: &str) -> (&str, &str) {
    let sentence = regex!(r#"^(?:`[^`\n]*`|"[^"\n]*"|[^`"\n])*?(?:[^.]\.(?: |$)|。|\n)"#);
    let (first, rest) = text.split_at(sentence.find(text).map_or(text.len(), |it| it.end()));
    (first.trim(), rest.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_sentence_ends_at_a_full_stop_outside_code() {
        for (first, rest) in [
            ("main.tf is wrong. ", "Mend it. Then apply."),
            ("`git add . -f` and \"a. b\" and a=... fail. ", "Why?"),
            ("ステートがありません。", "apply してください。"),
            ("Two\n", "lines"),
            ("An odd ` tick. No end", ""),
        ] {
            let text = format!("{first}{rest}");
            assert_eq!(split_first_sentence(&text), (first.trim(), rest));
        }
    }
}
