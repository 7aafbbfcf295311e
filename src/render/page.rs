//! Text for a terminal: wrapped, and aligned by the columns that characters take.
//!
//! It always holds colour codes. The stream that prints it drops them where they are not wanted.

use anstyle::{AnsiColor, Style};
use regex::regex;
use textwrap::core::{Word, display_width};
use textwrap::{Options, WordSeparator, WordSplitter, WrapAlgorithm};

use crate::base::{defuse, is_wide};
use crate::grade::Status;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
const CODE: Style = AnsiColor::Cyan.on_default();

pub struct Page {
    width: usize,
    lines: Vec<String>,
}

impl Page {
    pub fn new(width: usize) -> Self {
        let lines = Vec::new();
        Self { width, lines }
    }

    pub fn finish(self) -> String {
        defuse(&self.lines.join("\n")) + "\n"
    }

    /// Adds `text` after `lead`, and wraps it under itself.
    pub fn hang(&mut self, lead: &str, text: &str) {
        self.wrap(lead, &pad("", display_width(lead)), text);
    }

    /// A heading after a blank line, with a mark before it.
    pub fn banner(&mut self, mark: &str, text: &str) {
        self.gap();
        self.hang(&format!("{mark} "), &paint(BOLD, text));
    }

    /// With `first` before the first line, and `rest` before each other.
    pub fn wrap(&mut self, first: &str, rest: &str, text: &str) {
        let options = Options::new(self.width.saturating_sub(display_width(first)).max(20))
            .word_separator(WordSeparator::Custom(words))
            .word_splitter(WordSplitter::NoHyphenation)
            .wrap_algorithm(WrapAlgorithm::FirstFit)
            .break_words(false);
        let mut lead = first;
        for line in textwrap::wrap(text, options) {
            self.lines
                .push(format!("{lead}{line}").trim_end().to_owned());
            lead = rest;
        }
    }

    pub fn line(&mut self, text: &str) {
        self.hang("", text);
    }

    pub fn styled(&mut self, style: Style, text: &str) {
        self.line(&paint(style, text));
    }

    /// A line that is never wrapped, so that it can be copied.
    pub fn command(&mut self, command: &str) {
        self.lines.push(format!("  {command}"));
    }

    /// Lines that are neither wrapped nor indented, so that even a here-document can be pasted.
    pub fn code(&mut self, code: &str) {
        self.lines
            .extend(code.lines().map(|line| paint(CODE, line)));
    }

    pub fn gap(&mut self) {
        self.lines.push(String::new());
    }

    pub fn paragraph(&mut self, text: &str) {
        self.gap();
        self.hang("  ", text);
    }
}

/// Breaks at spaces and, in Japanese, wherever its own rules allow. Paths, options and code in
/// backticks stay whole.
fn words(line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    let mut code = regex!("`[^`]+`").find_iter(line).peekable();
    let mut words = Vec::new();
    let mut start = 0;
    let mut end = 0;
    for piece in WordSeparator::UnicodeBreakProperties.find_words(line) {
        end += piece.word.len() + piece.whitespace.len();
        let (before, after) = line.split_at(end);
        let is_japanese = before.ends_with(is_wide) || after.starts_with(is_wide);
        while code.next_if(|it| it.end() <= end).is_some() {}
        let is_in_code = code.peek().is_some_and(|it| it.start() < end);
        let may_break = before.ends_with(' ') || is_japanese;
        if after.is_empty() || (may_break && !is_in_code) {
            words.push(Word::from(&line[start..end]));
            start = end;
        }
    }
    Box::new(words.into_iter())
}

/// `text` with spaces after it, up to this many columns.
pub fn pad(text: &str, columns: usize) -> String {
    text.to_owned() + &" ".repeat(columns.saturating_sub(display_width(text)))
}

pub fn widest<S: AsRef<str>>(texts: impl IntoIterator<Item = S>) -> usize {
    let widths = texts.into_iter().map(|text| display_width(text.as_ref()));
    widths.max().unwrap_or(0)
}

pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

pub fn colour(status: Status) -> Style {
    match status {
        Status::Passed => AnsiColor::Green.on_default(),
        Status::Failed => AnsiColor::Red.on_default(),
        Status::Blocked => DIM,
        Status::Error => AnsiColor::Yellow.on_default(),
    }
}

pub fn symbol(status: Status) -> &'static str {
    match status {
        Status::Passed => "✓",
        Status::Failed => "✗",
        Status::Blocked => "-",
        Status::Error => "!",
    }
}

/// The symbol, in its colour.
pub fn mark(status: Status) -> String {
    paint(colour(status), symbol(status))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn japanese_wraps_without_spaces_and_keeps_paths_and_punctuation_in_place() {
        let mut page = Page::new(26);
        page.hang(
            "課題  ",
            "状態ファイルをbackup/my-old.tfstateとして保存してから、もう一度実行してください。",
        );
        assert_eq!(
            page.finish(),
            "課題  状態ファイルを\n      backup/my-old.tfstate\n      として保存してから、\n      もう一度実行してくだ\n      さい。\n"
        );
    }
}
