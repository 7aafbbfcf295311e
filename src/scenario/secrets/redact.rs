//! The one place that makes a submission's text fit to leave the grader: it masks secrets, and then cuts.
//!
//! A value in a message arrives shortened already. What is left of a secret there is masked too.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use regex::regex;

use super::secret_search::SecretSearch;
use super::short_secrets::ShortSecrets;
use crate::base::{
    Fault, Finding, Mismatch, Problem, excerpt, join, printable, shorten, strip_colour,
};
use crate::files::Folder;
use crate::terraform::Secrets;
use crate::value::MASK;

/// How many characters a submission may put into one text.
const LONGEST_TEXT: usize = 2000;
/// An excerpt is taken from this much of a text, so the rest need not be searched.
const SEARCHED_LINES: usize = 100;
const SEARCHED_WIDTH: usize = 2000;
/// In a sentence, a shorter secret could not be told from the sentence's own words and numbers.
const SHORTEST_IN_A_SENTENCE: usize = 3;

#[derive(Clone, Default)]
pub struct Redactor {
    searches: Vec<Arc<(SecretSearch, ShortSecrets)>>,
    /// Set if some secrets could not be collected.
    hides_excerpts: bool,
    /// The path of a scratch copy, which would mean nothing to a learner.
    copy: Option<PathBuf>,
}

impl Redactor {
    pub fn of(submission: &Folder) -> Self {
        Self::default().with(Secrets::in_folder(submission))
    }

    /// One that also knows the secrets that commands have made in a copy.
    pub fn with_copy(&self, copy: &Folder) -> Self {
        let mut wider = self.clone().with(Secrets::in_folder(copy));
        wider.copy = Some(copy.root().to_owned());
        wider
    }

    pub fn with(mut self, secrets: Secrets) -> Self {
        self.searches.push(Arc::new((
            SecretSearch::new(&secrets.texts),
            ShortSecrets::new(&secrets.texts),
        )));
        self.hides_excerpts |= secrets.may_be_more;
        self
    }

    pub fn finds_secret_in(&self, text: &str) -> bool {
        !self
            .places_in(&strip_colour(text), SHORTEST_IN_A_SENTENCE)
            .is_empty()
    }

    /// The same, or whether there are secrets that it does not know.
    pub fn may_be_secret(&self, text: &str) -> bool {
        self.hides_excerpts || self.finds_secret_in(text)
    }

    fn places_in(&self, text: &str, shortest: usize) -> Vec<Range<usize>> {
        let mut places = Vec::new();
        for (long, short) in self.searches.iter().map(Arc::as_ref) {
            places.extend(long.find(text));
            places.extend(short.find(text, shortest));
        }
        places
    }

    pub fn mask(&self, text: &str) -> String {
        self.mask_from(SHORTEST_IN_A_SENTENCE, text)
    }

    fn mask_from(&self, shortest: usize, text: &str) -> String {
        // Colour codes may lie within a secret.
        let text = strip_colour(text);
        let mut places = self.places_in(&text, shortest);
        places.sort_by_key(|place| place.start);
        let mut masked = String::new();
        let mut done = 0;
        for place in places {
            if place.start >= done {
                masked.extend([&text[done..place.start], MASK]);
            }
            done = done.max(place.end);
        }
        masked += &text[done..];
        if let Some(copy) = self.copy.as_deref().map(Path::display) {
            masked = masked
                .replace(&format!("{copy}/"), "")
                .replace(&copy.to_string(), ".");
        }
        masked
    }

    pub fn text(&self, text: &str) -> String {
        self.filled_in(text, "")
    }

    /// For a text that an author's `template` has made. Their own words are never cut.
    pub fn filled_in(&self, text: &str, template: &str) -> String {
        fit(&self.mask(text), template.len() + LONGEST_TEXT)
    }

    pub fn problem(&self, problem: &Problem) -> Problem {
        match problem {
            Problem::Stated(statement) => Problem::Stated(self.text(statement)),
            Problem::Mismatch(raw) => Problem::Mismatch(Mismatch {
                subject: raw.subject.as_ref().map(|subject| self.text(subject)),
                found: fit(&self.mask_from(1, &raw.found), LONGEST_TEXT),
                expected: self.text(&raw.expected),
            }),
        }
    }

    /// The first lines of a finding's evidence.
    pub fn excerpt(&self, finding: &Finding) -> Option<String> {
        let evidence = finding.evidence.as_deref().filter(|_| !self.hides_excerpts);
        let mut lines = evidence?.lines().filter(|line| !line.trim().is_empty());
        let start = lines
            .by_ref()
            .take(SEARCHED_LINES)
            .map(|line| shorten(line, SEARCHED_WIDTH));
        let mut masked = mask_quoted_code(&self.mask_from(1, &join(start, "\n")));
        // The other lines are only counted.
        masked += &"\n…".repeat(lines.count());
        excerpt(&masked).map(|lines| printable(&lines))
    }

    /// A fault as one message.
    pub fn fault(&self, fault: &Fault) -> String {
        let problem = self.problem(&fault.finding().problem);
        match (fault, self.excerpt(fault.finding())) {
            (Fault::Grader(_), Some(excerpt)) => format!("{problem}\n{excerpt}"),
            _ => problem.to_string(),
        }
    }
}

/// An engine's error quotes its line. Work that never applied has no state to tell that the value there is secret.
fn mask_quoted_code(excerpt: &str) -> String {
    let setting = regex!(
        r#"(?im)^(\s*(?:[0-9]+:|\W*var\.).*?(?:secret|passw|token|(?:access|private|api)_key)[\w-]*"?\s*(?:=|:|\sis)\s*)["'“].*$"#
    );
    setting
        .replace_all(excerpt, format!("${{1}}{MASK}"))
        .into_owned()
}

fn fit(masked: &str, limit: usize) -> String {
    printable(&shorten(masked.trim_end(), limit))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;
    use crate::value::Value;

    fn knowing(secrets: &[&str]) -> Redactor {
        Redactor::default().with(Secrets {
            texts: secrets.iter().map(ToString::to_string).collect(),
            ..Secrets::default()
        })
    }

    #[test]
    fn a_secret_is_masked_even_where_the_excerpt_would_cut_it() {
        let secrets = ["key line\n".repeat(20), "token".repeat(100)];
        let mut redactor = knowing(&[&secrets[0], &secrets[1]]);
        redactor.copy = Some("/copy".into());
        let finding = Finding::stated("").with_evidence(&format!("/copy/a: {}", secrets.join("+")));
        assert_eq!(
            redactor.excerpt(&finding).unwrap(),
            "a: (sensitive)\n+(sensitive)"
        );
        redactor.hides_excerpts = true;
        assert_eq!(redactor.excerpt(&finding), None);
    }

    #[test]
    fn words_that_a_secret_only_starts_with_stay() {
        let redactor = knowing(&["terraform-rocks", "short"]);
        let text = "terraform.tfstate is shorter, and terraform-rock is no secret.";
        assert_eq!(redactor.text(text), text);
        assert_eq!(redactor.text("is Terraform-Rocks!"), "is (sensitive)!");
    }

    #[test]
    fn a_short_secret_is_masked_as_a_word() {
        let redactor = knowing(&["4711", "Qz7kW2", "a<b!", "7"]);
        for (text, masked) in [
            ("pin=4711, not 47110", "pin=(sensitive), not 47110"),
            (r"one\n4711", r"one\n(sensitive)"),
            ("xqz7kw2y", "x(sensitive)y"),
            (r#""a\u003cb!""#, r#""(sensitive)""#),
            ("7 of 7", "7 of 7"),
        ] {
            assert_eq!(redactor.text(text), masked);
        }
        let printed = Finding::stated("").with_evidence("it is 7, not 77");
        assert_eq!(
            redactor.excerpt(&printed).unwrap(),
            "it is (sensitive), not 77"
        );
    }

    #[test]
    fn a_secret_is_found_in_base64() {
        assert_eq!(knowing(&["open sesame!"]).text("b3BlbiBzZXNhbWUh"), MASK);
    }

    #[test]
    fn a_secret_is_masked_where_the_search_of_a_long_text_ends() {
        let secret = "QXZ".repeat(SEARCHED_WIDTH);
        let text = format!("a {secret}\nnext");
        let excerpt = knowing(&[&secret]).excerpt(&Finding::stated("").with_evidence(&text));
        assert_eq!(excerpt.unwrap(), "a (sensitive)…\nnext");
    }

    #[test]
    fn a_long_text_is_cut_and_an_author_s_words_are_not() {
        let long = "word ".repeat(1000) + "end";
        assert!(knowing(&[]).text(&long).ends_with('…'));
        assert_eq!(knowing(&[]).filled_in(&long, &long), long);
    }

    /// As the engines, other programs and the grader's own messages spell a text.
    fn spellings(secret: &str) -> Vec<String> {
        let json = serde_json::json!(secret).to_string();
        let go = json.replace('<', r"\u003c").replace('&', r"\u0026");
        let ascii = json.replace('é', r"\u00E9").replace('😀', r"\ud83d\ude00");
        vec![
            secret.to_owned(),
            serde_json::json!(go).to_string(),
            secret.replace('\n', "\r\n    + "),
            secret.replace([' ', '\n'], "\n\x1b[31m│\x1b[0m "),
            Value::from_iter([secret]).show(),
            format!("C:\\{secret}"),
            json,
            go,
            ascii,
        ]
    }

    #[test]
    fn no_spelling_position_or_cut_shows_a_secret() {
        // Only a secret has the letters Q, X and Z.
        let line = r#"n?[QXZ]{3}[QXZ<&"\\/ é😀]{3,90}[QXZ]{3}"#;
        let secrets = proptest::string::string_regex(&format!("{line}(\n{line}){{0,11}}")).unwrap();
        proptest!(seeded(150), |(secret in secrets, lead in 0..260_usize, cut in 1..400_usize)| {
            let redactor = knowing(&["another secret", &secret]);
            for spelled in spellings(&secret) {
                let text = format!("{}{spelled} rest", "-".repeat(lead));
                let excerpt = redactor.excerpt(&Finding::stated("").with_evidence(&text)).unwrap();
                prop_assert!(!excerpt.contains(['Q', 'X', 'Z']), "{excerpt}");
                let said = redactor.text(&shorten(&strip_colour(&text), cut));
                prop_assert!(said.matches(['Q', 'X', 'Z']).count() < 3, "{said}");
            }
        });
    }
}
