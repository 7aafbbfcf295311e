//! Lays parsed Markdown out on a terminal page.

use std::mem::take;

use anstyle::Style;
use pulldown_cmark::{Event, Tag, TagEnd};
use textwrap::core::display_width;

use super::page::{BOLD, Page, pad};

const ITALIC: Style = Style::new().italic();

struct Typesetter<'p> {
    page: &'p mut Page,
    /// What stands before the next line, and before those after it.
    lead: String,
    margin: String,
    /// The margins around the list items and quotations that are open.
    outer_margins: Vec<String>,
    /// For each open list, the next item's number if it has numbers.
    lists: Vec<Option<u64>>,
    /// What has been read of the current block.
    text: String,
    owes_gap: bool,
}

/// The first line follows `lead`, and the others line up below it.
pub fn typeset(page: &mut Page, lead: &str, events: Vec<Event<'_>>) {
    let mut typesetter = Typesetter {
        page,
        lead: lead.to_owned(),
        margin: pad("", display_width(lead)),
        outer_margins: Vec::new(),
        lists: Vec::new(),
        text: String::new(),
        owes_gap: false,
    };
    for event in events {
        typesetter.read(event);
    }
}

impl Typesetter<'_> {
    fn read(&mut self, event: Event<'_>) {
        match event {
            Event::Start(tag) => self.open(&tag),
            Event::End(tag) => self.close(tag),
            Event::Text(text) => self.text += &text,
            // The backticks stay, since they mark code where there is no colour.
            Event::Code(code) => self.text += &format!("`{code}`"),
            Event::SoftBreak => self.text.push(' '),
            Event::HardBreak => self.text.push('\n'),
            _ => {}
        }
    }

    fn open(&mut self, tag: &Tag<'_>) {
        match tag {
            Tag::Emphasis => self.text += &ITALIC.to_string(),
            Tag::Strong => self.text += &BOLD.to_string(),
            Tag::Heading { .. } => {
                self.end_text();
                self.text += &BOLD.to_string();
            }
            Tag::List(first) => {
                self.end_text();
                self.lists.push(*first);
            }
            Tag::Item => {
                let mut marker = "• ".to_owned();
                if let Some(Some(number)) = self.lists.last_mut() {
                    marker = format!("{number}. ");
                    *number += 1;
                }
                self.indent(&marker, &pad("", display_width(&marker)));
            }
            Tag::BlockQuote(_) => self.indent("│ ", "│ "),
            _ => self.end_text(),
        }
    }

    fn close(&mut self, tag: TagEnd) {
        if matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Heading(_)) {
            self.text += &format!("{BOLD:#}");
        }
        match tag {
            TagEnd::Emphasis | TagEnd::Strong => {}
            TagEnd::Item | TagEnd::BlockQuote(_) => {
                self.end_text();
                self.margin = self.outer_margins.pop().unwrap_or_default();
                self.lead.clone_from(&self.margin);
            }
            TagEnd::List(_) => {
                self.lists.pop();
                self.owes_gap |= self.lists.is_empty();
            }
            TagEnd::CodeBlock => self.end_code(),
            _ => {
                self.end_text();
                self.owes_gap = true;
            }
        }
    }

    fn indent(&mut self, first: &str, rest: &str) {
        self.end_text();
        self.outer_margins.push(self.margin.clone());
        self.lead += first;
        self.margin += rest;
    }

    fn end_text(&mut self) {
        let text = take(&mut self.text);
        if text.is_empty() {
            return;
        }
        if take(&mut self.owes_gap) {
            self.page.gap();
        }
        self.page.wrap(&self.lead, &self.margin, text.trim_end());
        self.lead.clone_from(&self.margin);
    }

    fn end_code(&mut self) {
        let has_label = self.lead != self.margin;
        if take(&mut self.owes_gap) {
            self.page.gap();
        }
        if has_label {
            self.page.hang(&self.lead, "");
            self.lead.clone_from(&self.margin);
        }
        self.page.code(&take(&mut self.text));
        self.owes_gap = true;
    }
}
