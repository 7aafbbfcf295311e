//! HCL's native syntax: parsing a file, reading its constants, and editing it in place.

use std::ops::Range;

use hcl_edit::Span;
use hcl_edit::expr::{Expression, ObjectKey};
use hcl_edit::structure::Body;
use hcl_edit::template::{Element, HeredocTemplate};
use hcl_edit::visit_mut::VisitMut;
use regex::regex;

use crate::base::text::is_marked_utf16;
use crate::base::{Fault, Limits, Result};
use crate::files::RelPath;
use crate::value::Value;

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

/// Spans in the result are offsets into `bytes`.
pub fn parse(path: &RelPath, bytes: &[u8], limits: &Limits) -> Result<Body> {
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
    let parse = hcl_edit::parser::parse_body;
    let second_try = |error| parse(&without_idle_line_breaks(&text)).map_err(|_| error);
    let mut body = parse(&text).or_else(second_try).map_err(|error| {
        let message = error.message();
        // Templates and operators nest without brackets, so only the parser sees their depth.
        if message.contains("nesting depth") {
            return limits.too_deep(path);
        }
        let line = error.location().line();
        let cause = tr!(
            "is not valid HCL, on line {line}: {message}.",
            line,
            message
        );
        Fault::bad_file(path, cause)
    })?;
    if text.contains("<<-") {
        HeredocLineEnds(&text).visit_body_mut(&mut body);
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

/// Line breaks mean nothing inside `( )`, `[ ]` and `{ for }`, but `hcl-edit` 0.10 refuses some that
/// stand there. This turns them, and the comments that they end, into as many spaces.
fn without_idle_line_breaks(text: &str) -> String {
    let token = regex!(
        r#"(?sx) "(?: [^"\\\n] | \\. )* "? | /\* .*? \*/ | <<-? (?<heredoc> [\w-]+ ) \r?\n
        | (?<idle> (?: \# | // ) [^\n]* | \r?\n )
        | (?<open> [(\[] | \{ (?: \s* for \s+ [\w-]+ (?: \s* , | \s+ in \b ) )? ) | (?<close> [)\]}] )"#
    );
    let mut flat = text.to_owned();
    // For each open bracket, whether line breaks are idle in it.
    let mut brackets = Vec::new();
    let mut at = 0;
    while let Some(found) = token.captures_at(text, at) {
        at = found.get_match().end();
        if let Some(end) = found.name("heredoc") {
            let mut lines = text[at..].split_inclusive('\n');
            while let Some(line) = lines.next().inspect(|line| at += line.len())
                && line.trim() != end.as_str()
            {}
        } else if let Some(open) = found.name("open") {
            brackets.push(open.as_str() != "{");
        } else if found.name("close").is_some() {
            brackets.pop();
        } else if let Some(idle) = found.name("idle")
            && brackets.last() == Some(&true)
        {
            flat.replace_range(idle.range(), &" ".repeat(idle.len()));
        }
    }
    flat
}

/// A literal's value. Anything else is spelled as in HCL's JSON syntax: `"${var.name}"`.
pub fn constant(expression: &Expression) -> Value {
    let value = match expression {
        Expression::Null(_) => Some(Value::NULL),
        Expression::Bool(truth) => Some((*truth.value()).into()),
        Expression::Number(number) => number.value().as_f64().and_then(Value::finite),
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
        _ => None,
    };
    value.unwrap_or_else(|| unevaluated(expression).into())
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
    format!("${{{bare}}}")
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
