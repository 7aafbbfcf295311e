//! The latest values that a grading has parsed, so that its checks and rows share them.
//!
//! Each is kept with the bytes that it came from, and is given only for the very same bytes.

use std::collections::VecDeque;
use std::sync::Mutex;

use super::path::RelPath;
use crate::base::{Result, lock};
use crate::value::Value;

const MOST_KEPT: usize = 4;

#[derive(Default)]
pub struct ParsedFiles(Mutex<VecDeque<(ParserInput, Value)>>);

/// The name of the reader, its path, and all that it has read.
type ParserInput = (&'static str, RelPath, Vec<u8>);

impl ParsedFiles {
    /// `content` gives all that the result of `parse` depends on.
    pub fn get(
        &self,
        reader: &'static str,
        path: &RelPath,
        content: impl Fn() -> Result<Vec<u8>>,
        parse: impl FnOnce() -> Result<Value>,
    ) -> Result<Value> {
        let Ok(bytes) = content() else {
            return parse();
        };
        let input = (reader, path.clone(), bytes);
        if let Some((_, value)) = lock(&self.0).iter().find(|(other, _)| *other == input) {
            return Ok(value.clone());
        }
        let value = parse()?;
        // A command in the background may have written meanwhile.
        if content().is_ok_and(|now| now == input.2) {
            let mut kept = lock(&self.0);
            kept.truncate(MOST_KEPT - 1);
            kept.push_front((input, value.clone()));
        }
        Ok(value)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn a_file_is_parsed_again_only_when_its_bytes_differ() {
        let (parsed, runs) = (ParsedFiles::default(), Cell::new(0));
        for text in ["a", "a", "b", "a"] {
            let parse = || {
                runs.set(runs.get() + 1);
                Ok(text.into())
            };
            let value = parsed.get("state", &RelPath::default(), || Ok(text.into()), parse);
            assert_eq!(value.unwrap(), text.into());
        }
        assert_eq!(runs.get(), 2);
    }
}
