//! What the functions on text share: regular expressions, and a cap on the parts that they make.

use regex::Regex;

use crate::base::text::shorten;
use crate::base::{Fault, Result};
use crate::value::Value;

pub fn compile(pattern: &str) -> Result<Regex, String> {
    Regex::new(pattern).map_err(|error| {
        let error = error.to_string();
        let last_line = error.lines().last().unwrap_or_default();
        let reason = last_line.trim_start_matches("error: ");
        format!("bad regular expression: {reason}")
    })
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
pub fn compile_or_fail(pattern: &str, source: &Value) -> Result<Regex> {
    compile(pattern).map_err(|reason| {
        let said = format!("`{}` is a {reason}.", shorten(pattern, 80));
        match source.origin() {
            Some(_) => Fault::wrong(said),
            None => Fault::grader(format!("In the lab, {said}")),
        }
    })
}
