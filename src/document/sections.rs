//! Splits a Markdown file at its headings, and keeps the position of each part.

use std::fmt::Display;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Parser, Tag};

use super::diagnostics::Diagnostics;
use super::item::{Item, Toml};
use crate::base::decode;

/// A heading of the first or second level, and the text up to the next such heading.
pub struct MarkdownSection {
    pub is_top_level: bool,
    pub heading: Item,
    pub body: Item,
}

impl MarkdownSection {
    /// Text before the first heading is passed over, so a comment can stand there.
    pub fn all_in(name: impl Display, bytes: &[u8], diagnostics: &Diagnostics) -> Vec<Self> {
        let text = decode(bytes);
        let file = Item::plain_text(name, text.clone(), diagnostics);
        let item = |span: Range<usize>, padding: &[char]| {
            let start = span.end - text[span.clone()].trim_start_matches(padding).len();
            let words = text[start..span.end].trim_end_matches(padding);
            file.at(start..start + words.len(), Toml::String(words.to_owned()))
        };
        for fence in fences_left_open(&text) {
            file.reject_at(fence, "this block of code is never closed");
        }
        let headings = headings(&text);
        let ends = headings.iter().skip(1).map(|(_, span)| span.start);
        let mut sections = Vec::new();
        for ((level, span), end) in headings.iter().zip(ends.chain([text.len()])) {
            sections.push(Self {
                is_top_level: *level == HeadingLevel::H1,
                heading: item(span.clone(), &['#', ' ', '\t', '\n', '`']),
                body: item(span.end..end, &['\n']),
            });
        }
        sections
    }
}

/// Only those written with `#`, since a line of dashes below a text is easily meant as a rule.
fn headings(text: &str) -> Vec<(HeadingLevel, Range<usize>)> {
    let heading = |(event, span): (Event<'_>, Range<usize>)| match event {
        Event::Start(Tag::Heading { level, .. }) if level <= HeadingLevel::H2 => {
            text[span.clone()].starts_with('#').then_some((level, span))
        }
        _ => None,
    };
    let events = Parser::new(text).into_offset_iter();
    events.filter_map(heading).collect()
}

/// Markdown lets such a block swallow the headings that follow: to the end of the file, or up to the
/// end of the next block, whose opening line it then holds.
fn fences_left_open(text: &str) -> Vec<Range<usize>> {
    let left_open = |(event, span): (Event<'_>, Range<usize>)| {
        let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) = event else {
            return None;
        };
        let block = &text[span.clone()];
        let fence = &block[..block.len() - block.trim_start_matches(['`', '~']).len()];
        let mut lines = block
            .lines()
            .skip(1)
            .map(|it| it.trim_start_matches([' ', '>']));
        let next = lines.find(|line| line.starts_with(fence));
        let is_closed = next.is_some_and(|line| line.trim_matches(['`', '~', ' ']).is_empty());
        (!is_closed).then(|| span.start..span.start + fence.len())
    };
    let events = Parser::new(text).into_offset_iter();
    events.filter_map(left_open).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_in_code_and_a_deeper_heading_start_no_section() {
        let body = "```sh\n# comment\n```\n\n### Deeper\n\ntext\n---";
        let text = format!("<!-- note -->\n# one #\r\n\n##\tTask\n\n{body}\n\n## hint");
        let sections = MarkdownSection::all_in("a.md", text.as_bytes(), &Diagnostics::default());
        let parts = |it: &MarkdownSection| [&it.heading, &it.body].map(|it| it.name().to_owned());
        let found = Vec::from_iter(sections.iter().map(parts));
        assert_eq!(found, [["one", ""], ["Task", body], ["hint", ""]]);
        assert_eq!(sections[1].body.location(), "a.md:6:1");
    }

    #[test]
    fn a_block_of_code_that_is_left_open_is_found() {
        let closed = "````md\n```sh\n```\n````\n";
        assert!(fences_left_open(closed).is_empty());
        for rest in ["", "\n## hint\n\n```sh\nls\n```\n"] {
            let found = fences_left_open(&format!("a\n\n```sh\nls\n{rest}"));
            assert_eq!((found.len(), &found[0]), (1, &(3..6)));
        }
    }
}
