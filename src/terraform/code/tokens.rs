//! Splits code into its words, to colour it and to compare it. It takes any text, also one with a syntax error.

use regex::regex;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TokenKind {
    Comment,
    Text,
    Number,
    Keyword,
    Other,
}

const KEYWORDS: [&str; 24] = [
    "resource",
    "data",
    "variable",
    "output",
    "locals",
    "module",
    "provider",
    "terraform",
    "moved",
    "import",
    "removed",
    "check",
    "dynamic",
    "lifecycle",
    "for_each",
    "count",
    "var",
    "local",
    "for",
    "in",
    "if",
    "true",
    "false",
    "null",
];

/// Together they are the whole of `code`.
pub fn tokens(mut code: &str) -> impl Iterator<Item = (TokenKind, &str)> {
    std::iter::from_fn(move || {
        let (kind, length) = first_token(code)?;
        let (token, rest) = code.split_at(length);
        code = rest;
        Some((kind, token))
    })
}

fn first_token(code: &str) -> Option<(TokenKind, usize)> {
    let comment = regex!(r"\A(?:(?:#|//).*|/\*(?s:.*?)(?:\*/|\z))");
    let quoted = regex!(r#"\A"(?:\\.|[$%]\{[^{}\n]*\}|[^"\\\n])*"?"#);
    let number = regex!(r"\A[0-9]+(?:\.[0-9]+)?");
    for (kind, pattern) in [
        (TokenKind::Comment, comment),
        (TokenKind::Text, quoted),
        (TokenKind::Number, number),
    ] {
        if let Some(found) = pattern.find(code) {
            return Some((kind, found.end()));
        }
    }
    if let Some(found) = regex!(r"\A<<-?([\w-]+)\r?\n").captures(code) {
        let mut length = 0;
        let last = code.split_inclusive('\n').find(|line| {
            length += line.len();
            line.trim() == &found[1]
        });
        return Some((
            TokenKind::Text,
            length - last.map_or(0, |it| it.len() - it.trim_end().len()),
        ));
    }
    let word = regex!(r"\A(?:[\w-]+|\s+|(?s:.))").find(code)?.as_str();
    let kind = if KEYWORDS.contains(&word) {
        TokenKind::Keyword
    } else {
        TokenKind::Other
    };
    Some((kind, word.len()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::TokenKind::{Comment, Keyword, Number, Text};
    use super::*;
    use crate::testing::seeded;

    #[test]
    fn a_text_holds_what_looks_like_a_comment() {
        let code = "a = \"#${f(\"x\")}\" # \"b\nc = <<-E\n // d\n E\nif 1.5";
        let coloured = Vec::from_iter(tokens(code).filter(|(kind, _)| *kind != TokenKind::Other));
        assert_eq!(
            coloured,
            [
                (Text, "\"#${f(\"x\")}\""),
                (Comment, "# \"b"),
                (Text, "<<-E\n // d\n E"),
                (Keyword, "if"),
                (Number, "1.5")
            ]
        );
    }

    #[test]
    fn no_character_is_lost() {
        proptest!(seeded(200), |(code in r#"([a1é"\\#/*${} \r\n]|<<a\n){0,30}"#)| {
            prop_assert_eq!(String::from_iter(tokens(&code).map(|(_, it)| it)), code);
        });
    }
}
