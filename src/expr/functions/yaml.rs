//! Gives a YAML document the value that the engines give it. They have rules of their own for what a
//! scalar is, so this starts from the parser's events.

use std::collections::BTreeMap;

use dashu_int::IBig;
use jiff::civil::DateTime;
use regex::regex;
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, Tag};

use crate::value::{Data, Number, Value};

/// Aliases let a short text stand for a huge value. A node counts as its text, and 64 bytes.
const MOST_BYTES: usize = 1 << 26;
const MOST_DEPTH: usize = 64;

#[derive(Clone)]
struct YamlNode {
    value: Value,
    bytes: usize,
    depth: usize,
}

/// A list or a map that has not ended yet, or the document.
#[derive(Default)]
struct OpenNode {
    anchor: usize,
    parts: Vec<YamlNode>,
}

pub fn decode(text: &str) -> Result<Value, String> {
    let mut anchors = BTreeMap::new();
    let mut outer: Vec<OpenNode> = Vec::new();
    let mut open = OpenNode::default();
    let mut total = 0;
    for event in Parser::new_from_str(text.trim_start_matches('\u{feff}')) {
        let (event, _) = event.map_err(|error| error.to_string())?;
        let is_map = matches!(event, Event::MappingEnd { .. });
        let (node, anchor) = match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let bytes = 64 + value.len();
                total += bytes;
                let value = scalar(&value, style, tag.as_deref())?;
                (
                    YamlNode {
                        value,
                        bytes,
                        depth: 0,
                    },
                    anchor_id,
                )
            }
            Event::Alias { anchor_id, .. } => {
                let node: &YamlNode = anchors
                    .get(&anchor_id)
                    .ok_or("an alias is inside its own anchor")?;
                total += node.bytes;
                (node.clone(), 0)
            }
            Event::SequenceStart { anchor_id, tag, .. }
            | Event::MappingStart { anchor_id, tag, .. } => {
                require_tag(tag.as_deref(), &["seq", "map"])?;
                total += 64;
                let inner = OpenNode {
                    anchor: anchor_id,
                    parts: Vec::new(),
                };
                outer.push(std::mem::replace(&mut open, inner));
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let ended = std::mem::replace(&mut open, outer.pop().unwrap_or_default());
                (collection(&ended.parts, is_map)?, ended.anchor)
            }
            _ => continue,
        };
        if total > MOST_BYTES || node.depth > MOST_DEPTH {
            return Err("it is too large or too deep".to_owned());
        }
        if anchor != 0 {
            anchors.insert(anchor, node.clone());
        }
        open.parts.push(node);
    }
    match &open.parts[..] {
        [only] => Ok(only.value.clone()),
        all => Err(format!("it has {} documents, and not one", all.len())),
    }
}

fn collection(parts: &[YamlNode], is_map: bool) -> Result<YamlNode, String> {
    let mut entries = Vec::new();
    for [key, part] in parts.as_chunks().0.iter().filter(|_| is_map) {
        let key = key.value.text().map_err(|_| "a key is no text")?;
        match (key.as_str(), part.value.data()) {
            ("<<", Data::Map(merged)) => entries.extend(merged.iter().cloned()),
            ("<<", _) => return Err("`<<` takes a map".to_owned()),
            _ => entries.push((key, part.value.clone())),
        }
    }
    Ok(YamlNode {
        value: match is_map {
            true => Value::map(entries),
            false => parts.iter().map(|it| it.value.clone()).collect(),
        },
        bytes: 64 + parts.iter().map(|it| it.bytes).sum::<usize>(),
        depth: 1 + parts.iter().map(|it| it.depth).max().unwrap_or(0),
    })
}

fn require_tag<'t>(tag: Option<&'t Tag>, known: &[&str]) -> Result<Option<&'t str>, String> {
    let name = |tag: &'t Tag| {
        let is_standard = tag.handle() == "tag:yaml.org,2002:";
        let name = tag.core_suffix().or(is_standard.then_some(tag.suffix()));
        name.filter(|it| known.contains(it))
            .ok_or(format!("the tag `{}` is not supported", tag.suffix()))
    };
    tag.map(name).transpose()
}

fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Result<Value, String> {
    let tag = require_tag(
        tag,
        &["str", "binary", "bool", "int", "float", "null", "timestamp"],
    )?;
    if !style.is_plain() || matches!(tag, Some("str" | "binary")) {
        return Ok(text.into());
    }
    let whole = |digits: &str, base| Number::from_whole(IBig::from_str_radix(digits, base).ok()?);
    let number = match text.split_at_checked(2) {
        _ if text.contains('_') || text.len() > 2000 => None,
        Some(("0x", digits)) if !digits.starts_with(['-', '+']) => whole(digits, 16),
        Some(("0o", digits)) if !digits.starts_with(['-', '+']) => whole(digits, 8),
        _ => Number::parse(text),
    };
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::NULL,
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
            true.into()
        }
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            false.into()
        }
        _ if let Some(number) = number => number.into(),
        _ if let Some(time) = timestamp(text) => time.into(),
        _ if tag.is_some()
            || regex!(r"^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$").is_match(text) =>
        {
            return Err("a value is not what its tag says, or is no finite number".to_owned());
        }
        _ => text.into(),
    })
}

/// As RFC 3339, in whole seconds.
fn timestamp(text: &str) -> Option<String> {
    let form = regex!(
        r"(?x-u) ^ (\d{4}) - (\d\d?) - (\d\d?)
          (?: ([Tt\ ]) (\d\d?) : (\d\d?) : (\d\d?) (?: \.\d+ )? (Z | [-+]\d\d:\d\d)? )? $"
    );
    let parts = form.captures(text)?;
    let part = |at: usize| parts.get(at).map_or("", |it| it.as_str());
    let zone = match (part(4), part(8)) {
        ("" | " ", "") | ("T" | "t", "Z" | "+00:00" | "-00:00") => "Z",
        (" ", _) | (_, "") => return None,
        (_, offset) => offset,
    };
    let [month, day, hour, minute, second] =
        [2, 3, 5, 6, 7].map(|at| part(at).parse().unwrap_or(0));
    let time = DateTime::new(part(1).parse().ok()?, month, day, hour, minute, second, 0);
    Some(format!("{}{zone}", time.ok()?))
}
