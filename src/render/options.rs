//! What a rendering depends on besides the report.

use std::path::Path;

use super::coaching::Coaching;

#[derive(Clone, Copy, Default)]
pub struct RenderOptions<'a> {
    /// The terminal's columns.
    pub width: usize,
    /// Explain every failure, each with its expression.
    pub verbose: bool,
    /// Set if the reader is the learner, who can ask for hints.
    pub coaching: Option<&'a Coaching>,
    /// The folder that was graded.
    pub folder: Option<&'a Path>,
}
