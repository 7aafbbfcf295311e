//! Finds long secrets in a text, however it spells, wraps or cuts them.
//!
//! Secrets and texts are compared in a bare form: in lower case, and without white space, backslashes
//! or the bar of an engine's error box. A text with backslashes is also read with its escapes undone.

use std::collections::BTreeSet;
use std::ops::Range;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine as _};

use crate::terraform::state::SHORTEST_UNMISTAKABLE;

/// The beginning of a secret counts from this length, or from the next if a cut follows it.
const SHORTEST_BEGINNING: usize = 16;
const SHORTEST_BEFORE_CUT: usize = 3;

#[derive(Clone, Copy)]
enum Spelling {
    Literal,
    Unescaped,
}

pub struct SecretSearch {
    /// The bare forms of each secret and of each of its lines, sorted.
    patterns: Vec<Vec<u8>>,
}

impl SecretSearch {
    pub fn new<'s>(secrets: impl IntoIterator<Item = &'s String>) -> Self {
        let mut patterns = BTreeSet::new();
        for secret in secrets {
            let pieces = secret.lines().chain([secret.as_str()]);
            for piece in pieces.filter(|it| it.trim().len() >= SHORTEST_UNMISTAKABLE) {
                patterns.extend(readings(piece).map(|reading| bare(piece, reading)));
            }
            let encoded = BASE64_STANDARD_NO_PAD.encode(secret);
            if encoded.len() >= SHORTEST_UNMISTAKABLE {
                patterns.insert(bare(&encoded, Spelling::Literal));
            }
        }
        // Something must be left of it that is no ordinary word.
        patterns.retain(|pattern| pattern.len() > SHORTEST_UNMISTAKABLE / 2);
        Self {
            patterns: Vec::from_iter(patterns),
        }
    }

    /// The places may overlap, and are in no order.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut places = Vec::new();
        for reading in readings(text).filter(|_| !self.patterns.is_empty()) {
            let found = self.find_in_bare(&bare(text, reading));
            places.extend(places_in(text, reading, &found));
        }
        places
    }

    fn find_in_bare(&self, bare: &[u8]) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        let mut at = 0;
        while at < bare.len() {
            let length = self.secret_at_start(&bare[at..]);
            found.extend(length.map(|length| at..at + length));
            // The last bytes of a beginning may match by chance, and start the next secret.
            at += length.map_or(1, |length| length.saturating_sub(SHORTEST_BEGINNING).max(1));
        }
        found
    }

    /// The length of the secret, or of the beginning of one, that `rest` starts with.
    fn secret_at_start(&self, rest: &[u8]) -> Option<usize> {
        // The pattern that has the most in common with it is next to it in sorted order.
        let place = self.patterns.partition_point(|pattern| pattern[..] < *rest);
        let neighbours = self.patterns.iter().skip(place.saturating_sub(1)).take(2);
        let common =
            |pattern: &Vec<u8>| pattern.iter().zip(rest).take_while(|(a, b)| a == b).count();
        let length = neighbours
            .map(common)
            .max()
            .filter(|it| *it >= SHORTEST_BEFORE_CUT)?;
        let after = &rest[length..];
        let is_cut = after.starts_with("…".as_bytes()) || after.starts_with(b"...");
        let ends_the_text = after.is_empty() && length >= SHORTEST_UNMISTAKABLE;
        if length >= SHORTEST_BEGINNING || is_cut || ends_the_text {
            return Some(length);
        }
        let is_whole = |length: &usize| {
            self.patterns
                .binary_search_by_key(&&rest[..*length], |it| it)
                .is_ok()
        };
        (1..=length).rfind(is_whole)
    }
}

fn readings(text: &str) -> impl Iterator<Item = Spelling> {
    let unescaped = text.contains('\\').then_some(Spelling::Unescaped);
    [Spelling::Literal].into_iter().chain(unescaped)
}

fn bare(text: &str, reading: Spelling) -> Vec<u8> {
    String::from_iter(bare_characters(text, reading).map(|(character, _)| character)).into_bytes()
}

/// Each with its place in the text.
fn bare_characters(text: &str, reading: Spelling) -> impl Iterator<Item = (char, Range<usize>)> {
    let mut at = 0;
    let all = std::iter::from_fn(move || {
        let first = text[at..].chars().next()?;
        let (character, length) = match reading {
            Spelling::Unescaped if first == '\\' => unescape(&text[at..]),
            _ => (first, first.len_utf8()),
        };
        at += length;
        let lower = character.to_lowercase().next().unwrap_or(character);
        Some((lower, at - length..at))
    });
    all.filter(|(it, _)| !it.is_whitespace() && !matches!(it, '\\' | '│'))
}

/// The character that `text` starts with as an escape, and the escape's length. JSON inside JSON has
/// more backslashes.
fn unescape(text: &str) -> (char, usize) {
    let escape = regex::regex!(
        r"(?x) ^ \\+ (?: u ([dD][89abAB][[:xdigit:]]{2}) \\+ u ([[:xdigit:]]{4}) | u ([[:xdigit:]]{4})
            | u [[:xdigit:]]{0,3} … | [nrt] )?"
    );
    let Some(found) = escape.captures(text) else {
        return (' ', 1);
    };
    if found[0].ends_with('…') {
        return ('…', found[0].len());
    }
    let units = found.iter().skip(1).flatten();
    let units = units.flat_map(|digits| u16::from_str_radix(digits.as_str(), 16));
    let character = char::decode_utf16(units).flatten().next();
    (character.unwrap_or(' '), found.get_match().len())
}

/// Where the parts that were `found` in the bare form lie in the text. They come in order.
fn places_in(text: &str, reading: Spelling, found: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut places: Vec<Range<usize>> = Vec::new();
    let mut found = found.iter().peekable();
    let mut offset = 0;
    let mut hidden_until = 0;
    for (character, place) in bare_characters(text, reading) {
        let goes_on = offset < hidden_until;
        let next_offset = offset + character.len_utf8();
        while let Some(part) = found.next_if(|part| part.start < next_offset) {
            hidden_until = hidden_until.max(part.end);
        }
        match places.last_mut() {
            Some(last) if goes_on => last.end = place.end,
            _ if offset < hidden_until => places.push(place),
            _ if found.peek().is_none() => break,
            _ => {}
        }
        offset = next_offset;
    }
    places
}
