//! The limits on a submission and its commands, and the faults for input that is past them.

use std::fmt;
use std::fmt::Display;
use std::time::Duration;

use regex::regex;
use serde::{Deserialize, Serialize};

use super::fault::{Fault, Finding, Result};
use super::text::shorten;

/// `grader.toml` describes each.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Limits {
    pub file_size: Size,
    pub config_size: Size,
    pub total_size: Size,
    pub file_count: usize,
    pub depth: usize,
    pub output: Size,
    pub memory: Size,
    pub processes: usize,
    pub time: Duration,
    pub lab_memory: Size,
    pub lab_time: Duration,
    pub worker_memory: Size,
    pub worker_time: Duration,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Size(u64);

impl Limits {
    pub fn check_file_size(&self, name: impl Display, size: u64) -> Result<()> {
        let limit = self.file_size;
        if size > limit.bytes() {
            let cause = tr!("is larger than {limit} (limits.file_size).", limit);
            return Err(Fault::over_limit(Finding::about(name, cause)));
        }
        Ok(())
    }

    pub fn check_config_size(&self, name: impl Display, bytes: &[u8]) -> Result<()> {
        let limit = self.config_size;
        if bytes.len() as u64 > limit.bytes() {
            let cause = tr!("is larger than {limit} (limits.config_size).", limit);
            return Err(Fault::over_limit(Finding::about(name, cause)));
        }
        Ok(())
    }

    pub fn check_total_size(&self, size: u64) -> Result<()> {
        let limit = self.total_size;
        if size > limit.bytes() {
            let said = tr!(
                "The submission is larger than {limit} (limits.total_size).",
                limit
            );
            return Err(Fault::over_limit(Finding::stated(said)));
        }
        Ok(())
    }

    pub fn check_file_count(&self, count: usize) -> Result<()> {
        let limit = self.file_count;
        if count > limit {
            let said = tr!(
                "The submission holds more than {limit} files and folders (limits.file_count).",
                limit
            );
            return Err(Fault::over_limit(Finding::stated(said)));
        }
        Ok(())
    }

    /// For a path that is `depth` folders deep.
    pub fn check_depth(&self, path: impl Display, depth: usize) -> Result<()> {
        if depth > self.depth {
            return Err(self.too_deep(shorten(&path.to_string(), 60)));
        }
        Ok(())
    }

    /// For JSON or HCL, before a parser or an engine has to find out.
    pub fn check_nesting(&self, name: impl Display, code: &[u8]) -> Result<()> {
        if bracket_depth(code) > self.depth {
            return Err(self.too_deep(name));
        }
        Ok(())
    }

    pub fn too_deep(&self, name: impl Display) -> Fault {
        let limit = self.depth;
        let cause = tr!(
            "is nested more than {limit} levels deep (limits.depth).",
            limit
        );
        Fault::over_limit(Finding::about(name, cause))
    }
}

impl Size {
    const UNITS: [(&str, u64); 4] = [
        ("GiB", 1 << 30),
        ("MiB", 1 << 20),
        ("KiB", 1 << 10),
        ("B", 1),
    ];

    pub fn bytes(self) -> u64 {
        self.0
    }

    /// Reads a text such as "16 MiB". Zero is no size.
    pub fn parse(text: &str) -> Option<Self> {
        let (_, [number, unit]) = regex!(r"^\s*([0-9]+)\s*(\S+)\s*$")
            .captures(text)?
            .extract();
        let mut units = Self::UNITS.into_iter();
        let (_, scale) = units.find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
        let bytes = scale.checked_mul(number.parse().ok()?)?;
        (bytes > 0).then_some(Self(bytes))
    }
}

impl Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut units = Self::UNITS.into_iter();
        let largest = units.find(|(_, scale)| self.0.is_multiple_of(*scale));
        let (unit, scale) = largest.unwrap_or(("B", 1));
        write!(f, "{} {unit}", self.0 / scale)
    }
}

/// The most brackets that are open at once, outside strings and comments.
fn bracket_depth(code: &[u8]) -> usize {
    // A string ends with its line, so that a stray quote in a heredoc hides little.
    let token = regex::bytes::regex!(
        r#"(?sx-u)
        "(?: [^"\\\n] | \\. )* "?  |  (?: \# | // ) [^\n]*  |  /\* .*? (?: \*/ | \z )
        | [\[{(] | [\]})]"#
    );
    let mut open: usize = 0;
    let mut deepest = 0;
    for token in token.find_iter(code) {
        match token.as_bytes() {
            b"[" | b"{" | b"(" => open += 1,
            b"]" | b"}" | b")" => open = open.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(open);
    }
    deepest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_brackets_in_code_count() {
        assert_eq!(bracket_depth(b"a = [{ b = f(1) }, []]"), 3);
        let hidden = b"[ \"\\\"]][[[\xff\" # ]][[[\n /* ]][[[ */ [ // [[[\n]]";
        assert_eq!(bracket_depth(hidden), 2);
    }
}
