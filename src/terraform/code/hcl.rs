//! HCL's native syntax: parsing a file, reading its constants, and editing it in place.

use std::ops::{Range, RangeInclusive};

use super::brackets;
use super::brackets::{LongMap, PARTS_FUNCTION};
use hcl_edit::expr::{Expression, ObjectKey};
use hcl_edit::structure::Body;
use hcl_edit::template::{Element, HeredocTemplate};
use hcl_edit::visit_mut::VisitMut;
use hcl_edit::{Formatted, Span, parser};
use regex::regex;

use crate::base::{Fault, Limits, Result, is_marked_utf16};
use crate::files::RelPath;
use crate::value::{Number, Value};

pub fn check_limits(path: &RelPath, bytes: &[u8], limits: &Limits) -> Result<()> {
    limits.check_config_size(path, bytes)?;
    limits.check_nesting(path, bytes)
}

pub fn check_encoding(path: &RelPath, bytes: &[u8]) -> Result<()> {
    if is_marked_utf16(bytes) {
        let cause = tr!("is encoded as UTF-16, which no engine reads. Save it as UTF-8.");
        return Err(Fault::bad_file(path, cause));
    }
    Ok(())
}

/// For reading values with `constant`.
pub fn parse(path: &RelPath, bytes: &[u8], limits: &Limits) -> Result<Body> {
    parse_with(brackets::in_parts, path, bytes, limits)
}

/// For editing. Spans are offsets into `bytes`, and a long map lacks most of its keys.
pub fn parse_layout(path: &RelPath, bytes: &[u8], limits: &Limits) -> Result<Body> {
    parse_with(brackets::hollowed, path, bytes, limits)
}

fn parse_with(
    shorten_maps: fn(&str, &[LongMap]) -> String,
    path: &RelPath,
    bytes: &[u8],
    limits: &Limits,
) -> Result<Body> {
    check_limits(path, bytes, limits)?;
    check_encoding(path, bytes)?;
    // The engines accept a BOM, and other encodings in comments. Stand-ins of equal length keep
    // the offsets.
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&"?".repeat(chunk.invalid().len()));
    }
    if text.starts_with('\u{feff}') {
        text.replace_range(..3, "   ");
    }
    let long_maps = brackets::long_maps(&text);
    // Brackets in a template can mislead the search, so a failure here proves nothing.
    if !long_maps.is_empty()
        && let Ok(body) = parse_text(&shorten_maps(&text, &long_maps))
    {
        return Ok(body);
    }
    parse_text(&text).map_err(|error| {
        let message = error.message();
        // Templates and operators nest without brackets, so only the parser sees their depth.
        if message.contains("nesting depth") {
            return limits.too_deep(path);
        }
        let line = error.location().line();
        // The engines take the later value, so this is no mistake that may cost a point.
        if message.contains("redefined object key") {
            return Fault::grader(tr!(
                "The grader cannot read {path}: a map repeats a key on line {line}. Keep only the later of the two.",
                path,
                line
            ));
        }
        let cause = tr!(
            "is not valid HCL, on line {line}: {message}.",
            line,
            message
        );
        Fault::bad_file(path, cause)
    })
}

fn parse_text(text: &str) -> Result<Body, parser::Error> {
    let flat = || brackets::without_idle_line_breaks(text);
    let second_try = |error| parser::parse_body(&flat()).map_err(|_| error);
    let mut body = parser::parse_body(text).or_else(second_try)?;
    if text.contains("<<-") {
        HeredocLineEnds(text).visit_body_mut(&mut body);
    }
    Ok(body)
}

/// `hcl-edit` drops the carriage returns when it takes the indent off a heredoc in this text.
struct HeredocLineEnds<'a>(&'a str);

impl VisitMut for HeredocLineEnds<'_> {
    fn visit_heredoc_template_mut(&mut self, heredoc: &mut HeredocTemplate) {
        let source = heredoc.span().and_then(|span| self.0.get(span));
        if !source.is_some_and(|it| it.starts_with("<<-") && it.contains("\r\n")) {
            return;
        }
        for element in heredoc.template.iter_mut() {
            if let Element::Literal(literal) = element {
                **literal = regex!(r"\r?\n").replace_all(literal, "\r\n").into_owned();
            }
        }
    }
}

/// A literal's value. Anything else is spelled as in HCL's JSON syntax: `"${var.name}"`.
pub fn constant(expression: &Expression) -> Value {
    let value = match expression {
        Expression::Null(_) => Some(Value::NULL),
        Expression::Bool(truth) => Some((*truth.value()).into()),
        Expression::Number(written) => number(written),
        Expression::String(text) => Some(text.as_str().into()),
        Expression::StringTemplate(parts) => template_text(parts.iter()),
        Expression::HeredocTemplate(heredoc) => template_text(heredoc.template.iter()),
        Expression::Parenthesis(inner) => Some(constant(inner.inner())),
        Expression::Array(items) => Some(items.iter().map(constant).collect()),
        Expression::Object(entries) => {
            let entries = entries.iter().map(|(key, value)| (key, value.expr()));
            let entries = entries.map(|(key, value)| (key_name(key), constant(value)));
            Some(Value::map(entries))
        }
        Expression::FuncCall(call) if call.name.name.as_str() == PARTS_FUNCTION => {
            let parts = call.args.iter().flat_map(|part| constant(part).entries());
            Some(Value::map(parts.flatten()))
        }
        _ => None,
    };
    value.unwrap_or_else(|| unevaluated(expression).into())
}

/// From its digits, which the parser rounds. `None` if it is out of range.
pub fn number(written: &Formatted<hcl_edit::Number>) -> Option<Value> {
    let digits = written.as_repr().map_or(written.value().to_string(), |it| {
        it.replace(char::is_whitespace, "")
    });
    Number::parse(&digits).map(Value::from)
}

/// `None` if the template has a directive.
fn template_text(elements: hcl_edit::template::Iter<'_>) -> Option<Value> {
    let mut text = String::new();
    for element in elements {
        match element {
            Element::Literal(literal) => text += literal.value(),
            Element::Interpolation(inner) => text += &unevaluated(&inner.expr),
            Element::Directive(_) => return None,
        }
    }
    Some(text.into())
}

pub fn key_name(key: &ObjectKey) -> String {
    match key {
        ObjectKey::Ident(name) => name.as_str().to_owned(),
        ObjectKey::Expression(key) => constant(key).text().unwrap_or_else(|_| unevaluated(key)),
    }
}

fn unevaluated(expression: &Expression) -> String {
    let mut bare = expression.clone();
    hcl_edit::Decorate::decor_mut(&mut bare).clear();
    brackets::rejoined(format!("${{{bare}}}"))
}

/// Where the lines of a file end.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn of(bytes: &[u8]) -> Self {
        Self(Vec::from_iter(
            (0..bytes.len()).filter(|at| bytes[*at] == b'\n'),
        ))
    }

    /// Counted from 1.
    pub fn around(&self, span: &Range<usize>) -> RangeInclusive<usize> {
        let line = |offset: usize| self.0.partition_point(|end| *end < offset) + 1;
        line(span.start)..=line(span.end)
    }
}

/// A text as an expression.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text)
        .to_string()
        .replace("${", "$${")
        .replace("%{", "%%{")
}

/// A span of a file and its new text.
pub type Splice = (Range<usize>, String);

/// Applies edits that do not overlap. The line breaks in each span stay.
pub fn splice(bytes: &[u8], mut edits: Vec<Splice>) -> Vec<u8> {
    edits.sort_by_key(|(span, _)| span.start);
    let mut spliced = Vec::with_capacity(bytes.len());
    let mut done = 0;
    for (span, text) in edits {
        if span.start < done || span.end > bytes.len() {
            continue;
        }
        spliced.extend(&bytes[done..span.start]);
        spliced.extend(text.as_bytes());
        done = span.end;
        spliced.extend(bytes[span].iter().filter(|byte| **byte == b'\n'));
    }
    spliced.extend(&bytes[done..]);
    spliced
}

/// Where the blocks or attributes at an address stand, such as `["resource", "random_id"]`.
pub fn spans_at(body: &Body, address: &[&str]) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    for attribute in body.attributes() {
        if address == [attribute.key.as_str()] {
            spans.extend(attribute.span());
        }
    }
    for block in body.blocks() {
        let mut name = vec![block.ident.as_str()];
        name.extend(block.labels.iter().map(|label| label.as_str()));
        if name.starts_with(address) {
            spans.extend(block.span());
        } else if let Some(rest) = address.strip_prefix(&name[..]) {
            spans.extend(spans_at(&block.body, rest));
        }
    }
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    use crate::testing::default_settings;

    #[test]
    fn a_long_map_is_read_in_parts_as_it_would_be_whole() {
        let entry = |key| match key % 4 {
            0 => format!("k{key} = <<E\n}}\nE\n"),
            1 => format!("k{key} = [\n1, {{ a = \"{{\" }}], # ,}}\n"),
            2 => format!("\"k{key}\" = var.x, "),
            _ => format!("k{key} = {key}\n"),
        };
        let map = format!("{{\n{}}}", String::from_iter((0..1000).map(entry)));
        let code = format!("a = {map}\nb = merge({map}, {{ c = {map} }})\nlast = 1\n");
        assert_eq!(brackets::long_maps(&code).len(), 3);
        let path = RelPath::default();
        let limits = default_settings().limits;
        let values = |body: Body| Vec::from_iter(body.attributes().map(|it| constant(&it.value)));
        let parted = parse(&path, code.as_bytes(), &limits).unwrap();
        assert!(parted.to_string().contains(PARTS_FUNCTION));
        assert_eq!(values(parted), values(parse_text(&code).unwrap()));

        let layout = parse_layout(&path, code.as_bytes(), &limits).unwrap();
        assert!(
            layout
                .get_attribute("a")
                .unwrap()
                .value
                .as_object()
                .unwrap()
                .len()
                < 500
        );
        assert_eq!(&code[spans_at(&layout, &["last"]).remove(0)], "last = 1");
    }
}
