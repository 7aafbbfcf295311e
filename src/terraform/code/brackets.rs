//! Rewrites HCL around two faults of `hcl-edit` 0.10. Both take only a look at its brackets.

use std::ops::Range;

use regex::regex;

/// The call whose arguments are the parts of one map, and what stands around and between them.
pub const PARTS_FUNCTION: &str = "iac_grader_parts";
const BEFORE_PARTS: &str = "iac_grader_parts(";
const BETWEEN_PARTS: &str = "}/*iac_grader_part*/,{";
const AFTER_PARTS: &str = "/*iac_grader_parts*/)";

const LINES_IN_A_PART: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Bracket {
    Block,
    Map,
    /// `(`, `[`, or the `{` of a `for`.
    Expression,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token {
    Open(Bracket),
    Close,
    Comma,
    LineBreak,
    LineComment,
}

/// A map that takes long to parse, since `hcl-edit` compares each key with all before it.
pub struct LongMap {
    whole: Range<usize>,
    /// Where each part but the first begins.
    cuts: Vec<usize>,
}

/// Those outside strings, heredocs and comments.
fn tokens(text: &str) -> Vec<(Token, Range<usize>)> {
    let pattern = regex!(
        r#"(?sx) "(?: [^"\\\n] | \\. )* "? | /\* .*? (?: \*/ | \z ) | <<-? [\w-]+ \r?\n
        | (?: \# | // ) [^\n]* | \r?\n | [(\[,)\]}]
        | \{ (?: \s* for \s+ [\w-]+ (?: \s* , | \s+ in \b ) )?"#
    );
    let mut tokens = Vec::new();
    let mut at = 0;
    while let Some(found) = pattern.find_at(text, at) {
        at = found.end();
        let token = match found.as_str() {
            "{" => {
                let before = text[..found.start()].trim_end();
                let is_value = before.ends_with(['=', '(', '[', ',', ':', '?', '>']);
                Token::Open(if is_value {
                    Bracket::Map
                } else {
                    Bracket::Block
                })
            }
            ")" | "]" | "}" => Token::Close,
            "," => Token::Comma,
            "\n" | "\r\n" => Token::LineBreak,
            open if open.starts_with(['(', '[', '{']) => Token::Open(Bracket::Expression),
            comment if comment.starts_with('#') || comment.starts_with("//") => Token::LineComment,
            heredoc if heredoc.starts_with("<<") => {
                let end = heredoc.trim_start_matches(['<', '-']).trim_end();
                let mut lines = text[at..].split_inclusive('\n');
                while let Some(line) = lines.next().inspect(|line| at += line.len())
                    && line.trim() != end
                {}
                continue;
            }
            _ => continue,
        };
        tokens.push((token, found.range()));
    }
    tokens
}

/// Line breaks mean nothing inside `( )`, `[ ]` and `{ for }`, but `hcl-edit` refuses some that stand
/// there. This turns them, and the comments that they end, into as many spaces.
pub fn without_idle_line_breaks(text: &str) -> String {
    let mut flat = text.to_owned();
    let mut open = Vec::new();
    for (token, span) in tokens(text) {
        match token {
            Token::Open(bracket) => open.push(bracket),
            Token::Close => drop(open.pop()),
            Token::LineBreak | Token::LineComment if open.last() == Some(&Bracket::Expression) => {
                flat.replace_range(span.clone(), &" ".repeat(span.len()));
            }
            _ => {}
        }
    }
    flat
}

pub fn long_maps(text: &str) -> Vec<LongMap> {
    let mut maps = Vec::new();
    if text.matches(['\n', ',']).nth(2 * LINES_IN_A_PART).is_none() {
        return maps;
    }
    // Each open bracket with where it starts, and where each line or item in it ends.
    let mut open: Vec<(Bracket, usize, Vec<usize>)> = Vec::new();
    for (token, span) in tokens(text) {
        match (token, open.last_mut()) {
            (Token::Open(bracket), _) => open.push((bracket, span.start, Vec::new())),
            (Token::Comma | Token::LineBreak, Some((Bracket::Map, _, ends))) => ends.push(span.end),
            (Token::Close, Some((_, start, ends))) => {
                let cuts = ends.iter().skip(LINES_IN_A_PART).step_by(LINES_IN_A_PART);
                let map = LongMap {
                    whole: *start..span.end,
                    cuts: cuts.copied().collect(),
                };
                maps.extend((map.cuts.len() > 1).then_some(map));
                open.pop();
            }
            _ => {}
        }
    }
    maps
}

/// Turns each map into a call of `PARTS_FUNCTION`. Lines keep their numbers.
pub fn in_parts(text: &str, maps: &[LongMap]) -> String {
    let mut insertions = Vec::new();
    for LongMap { whole, cuts } in maps {
        insertions.extend([(whole.start, BEFORE_PARTS), (whole.end, AFTER_PARTS)]);
        insertions.extend(cuts.iter().map(|at| (*at, BETWEEN_PARTS)));
    }
    // In a map of maps, a part ends before the next inner map begins.
    insertions.sort_by_key(|(at, insertion)| (*at, *insertion == BEFORE_PARTS));
    let mut parted = String::new();
    let mut done = 0;
    for (at, insertion) in insertions {
        parted.extend([&text[done..at], insertion]);
        done = at;
    }
    parted + &text[done..]
}

/// Undoes `in_parts`, in a piece of its result.
pub fn rejoined(code: String) -> String {
    let insertions = [BEFORE_PARTS, BETWEEN_PARTS, AFTER_PARTS];
    insertions
        .iter()
        .fold(code, |code, it| code.replace(it, ""))
}

/// Blanks all but the first and last part of each map. Everything else keeps its offset.
pub fn hollowed(text: &str, maps: &[LongMap]) -> String {
    let mut hollow = text.to_owned();
    for LongMap { cuts, .. } in maps {
        if let [first, .., last] = cuts[..] {
            hollow.replace_range(first..last, &" ".repeat(last - first));
        }
    }
    hollow
}
