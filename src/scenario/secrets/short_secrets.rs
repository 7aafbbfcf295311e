//! Finds secrets that are short enough to be part of another word by chance, such as a PIN.

use std::collections::HashSet;
use std::ops::Range;

use crate::terraform::state::SHORTEST_UNMISTAKABLE;

/// A shorter one counts only as a word of its own.
const SHORTEST_INSIDE_A_WORD: usize = 6;

#[derive(Default)]
pub struct ShortSecrets {
    /// In lower case, and also as JSON spells them.
    spellings: HashSet<Vec<u8>>,
    longest: usize,
}

impl ShortSecrets {
    pub fn new<'s>(secrets: impl IntoIterator<Item = &'s String>) -> Self {
        let mut spellings = HashSet::new();
        for secret in secrets.into_iter().map(|it| it.trim()) {
            // The other search drops white space, and so may be left with too little.
            if secret.split_whitespace().map(str::len).sum::<usize>() < SHORTEST_UNMISTAKABLE {
                let json = serde_json::json!(secret).to_string();
                let json = &json[1..json.len() - 1];
                let go = json
                    .replace('<', r"\u003c")
                    .replace('>', r"\u003e")
                    .replace('&', r"\u0026");
                spellings
                    .extend([secret, json, &go].map(|it| it.to_ascii_lowercase().into_bytes()));
            }
        }
        spellings.retain(|it| (1..=64).contains(&it.len()));
        let longest = spellings.iter().map(Vec::len).max().unwrap_or(0);
        Self { spellings, longest }
    }

    /// The places of those that have at least `shortest` bytes.
    pub fn find(&self, text: &str, shortest: usize) -> Vec<Range<usize>> {
        let text = text.to_ascii_lowercase().into_bytes();
        let is_in_word = |at: usize| {
            let around = text.get(at.wrapping_sub(1)).zip(text.get(at));
            // The letter of an escape such as `\n` is part of no word.
            let follows_escape = text.get(at.wrapping_sub(2)) == Some(&b'\\');
            !follows_escape
                && around
                    .is_some_and(|(a, b)| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric())
        };
        let mut places = Vec::new();
        for start in 0..text.len() {
            for end in start + shortest..=text.len().min(start + self.longest) {
                let is_word = !is_in_word(start) && !is_in_word(end);
                if (is_word || end - start >= SHORTEST_INSIDE_A_WORD)
                    && self.spellings.contains(&text[start..end])
                {
                    places.push(start..end);
                }
            }
        }
        places
    }
}
