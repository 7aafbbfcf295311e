//! An author's longer texts, which are Markdown, for the terminal and for HTML.

use pulldown_cmark::{Event, Parser, Tag, TagEnd, html};
use regex::regex;

use super::page::Page;
use super::typesetter::typeset;
use crate::base::is_wide;

/// What becomes of links in HTML.
#[derive(Clone, Copy, PartialEq)]
pub enum Links {
    /// Those to the web can be followed.
    Live,
    /// All are spelled out. This is for a page whose texts may hold a learner's words.
    AsText,
}

/// Adds the text after `lead`, and wraps it under itself.
pub fn write(page: &mut Page, lead: &str, markdown: &str) {
    typeset(page, lead, events(markdown, Links::AsText));
}

/// Adds the text, indented, after a blank line.
pub fn paragraphs(page: &mut Page, markdown: &str) {
    page.gap();
    write(page, "  ", markdown);
}

pub fn to_html(markdown: &str, links: Links) -> String {
    html_of(events(markdown, links))
}

/// Plain text, in which only backticks have a meaning.
pub fn line_to_html(text: &str) -> String {
    let mut events = Vec::new();
    let mut done = 0;
    for code in regex!("`[^`\n]+`").find_iter(text) {
        events.push(Event::Text(text[done..code.start()].into()));
        events.push(Event::Code(code.as_str().trim_matches('`').into()));
        done = code.end();
    }
    events.push(Event::Text(text[done..].into()));
    html_of(events)
}

fn html_of(events: Vec<Event<'_>>) -> String {
    let mut markup = String::new();
    html::push_html(&mut markup, events.into_iter());
    markup
}

/// HTML is shown as it is typed, so that `<name>` stays readable and nothing can run. An image is
/// taken for a link to it.
fn events(markdown: &str, links: Links) -> Vec<Event<'_>> {
    let mut events = Vec::new();
    // For each open link, what is to close it.
    let mut closings = Vec::new();
    let mut parser = Parser::new(markdown).peekable();
    while let Some(event) = parser.next() {
        match event {
            Event::Start(Tag::Link { ref dest_url, .. })
                if links == Links::Live && regex!("^https?://").is_match(dest_url) =>
            {
                closings.push(Event::End(TagEnd::Link));
                events.push(event);
            }
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                let shows_itself = parser.peek() == Some(&Event::Text(dest_url.clone()));
                closings.push(Event::Text(match shows_itself {
                    true => "".into(),
                    false => format!(" ({dest_url})").into(),
                }));
            }
            Event::End(TagEnd::Link | TagEnd::Image) => events.extend(closings.pop()),
            Event::Start(Tag::HtmlBlock) => events.push(Event::Start(Tag::Paragraph)),
            Event::End(TagEnd::HtmlBlock) => events.push(Event::End(TagEnd::Paragraph)),
            Event::Html(text) | Event::InlineHtml(text) => events.push(Event::Text(text)),
            Event::SoftBreak if is_within_japanese(events.last(), parser.peek()) => {}
            _ => events.push(event),
        }
    }
    events
}

/// Japanese has no spaces, so the end of a line in the source must not become one.
fn is_within_japanese(before: Option<&Event<'_>>, after: Option<&Event<'_>>) -> bool {
    let (Some(Event::Text(before)), Some(Event::Text(after))) = (before, after) else {
        return false;
    };
    before.ends_with(is_wide) && after.starts_with(is_wide)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::strip_colour;

    #[test]
    fn text_is_wrapped_and_code_is_not() {
        let text = "Put **one** <name>\nin it, and run `a long command with its options`.\n\n\
            1. First of the two items here\n   - Below\n2. See [this](https://a.example).\n\n\
            ```sh\ncat <<EOF\n  a line that is longer than the page is wide\nEOF\n```\n\n> 状態を\n> 読む";
        let expected = "\
Hint  Put one <name> in it,
      and run
      `a long command with its options`.

      1. First of the two
         items here
         • Below
      2. See this
         (https://a.example).

cat <<EOF
  a line that is longer than the page is wide
EOF

      │ 状態を読む
";
        let mut page = Page::new(30);
        write(&mut page, "Hint  ", text);
        assert_eq!(strip_colour(&page.finish()), expected);
    }

    #[test]
    fn html_holds_no_markup_of_the_text_s_own() {
        let passage = "<script>x</script>\n\n<b>[a](javascript:x) ![b](https://a.example) [c](https://a.example)";
        let start = "<p>&lt;script&gt;x&lt;/script&gt;\n</p>\n\
            <p>&lt;b&gt;a (javascript:x) b (https://a.example)";
        let live = format!("{start} <a href=\"https://a.example\">c</a></p>\n");
        assert_eq!(to_html(passage, Links::Live), live);
        let spelled = format!("{start} c (https://a.example)</p>\n");
        assert_eq!(to_html(passage, Links::AsText), spelled);
    }
}
