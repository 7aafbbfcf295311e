//! Turns the bytes of a TOML file into items.

use std::fmt::Display;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::diagnostics::Diagnostics;
use super::item::{Item, Toml};
use crate::base::{decode, lookalike_help};

const MOST_SYNTAX_ERRORS: usize = 20;

impl Item {
    /// The whole file. After a syntax error it is `Toml::Invalid`, since further mistakes would
    /// mostly follow from that one.
    pub fn parse(name: impl Display, bytes: &[u8], diagnostics: &Diagnostics) -> Self {
        let text = decode(bytes);
        let file = Self::plain_text(name, text.clone(), diagnostics);
        let (table, errors) = DeTable::parse_recoverable(&text);
        if errors.is_empty() {
            return file.at(0..0, convert_table(&file, table.get_ref()));
        }
        let line_of = |error: &toml::de::Error| {
            let before = text.get(..error.span()?.start)?;
            Some(before.matches('\n').count())
        };
        let by_line = errors.chunk_by(|a, b| line_of(a) == line_of(b));
        for error in by_line.map(|errors| &errors[0]).take(MOST_SYNTAX_ERRORS) {
            let span = error.span().unwrap_or_default();
            let end = text.ceil_char_boundary(span.end.max(span.start + 1));
            let help = lookalike_help(text.get(span.start..end).unwrap_or_default());
            file.reject_at(span, format!("{}{help}", error.message()));
        }
        file
    }
}

fn convert_table(file: &Item, table: &DeTable<'_>) -> Toml {
    let entries = table.iter().map(|(key, value)| {
        let name = Toml::String(key.get_ref().to_string());
        (file.at(key.span(), name), convert(file, value))
    });
    Toml::Table(entries.collect())
}

fn convert(file: &Item, value: &Spanned<DeValue<'_>>) -> Item {
    let data = match value.get_ref() {
        DeValue::String(text) => Toml::String(text.to_string()),
        DeValue::Boolean(truth) => Toml::Bool(*truth),
        DeValue::Array(items) => Toml::Array(items.iter().map(|it| convert(file, it)).collect()),
        DeValue::Table(table) => convert_table(file, table),
        other => number(other).map_or(Toml::Invalid, Toml::Number),
    };
    if matches!(data, Toml::Invalid) {
        let message = "dates and numbers out of range are not supported; put it in quotes";
        file.reject_at(value.span(), message);
    }
    file.at(value.span(), data)
}

fn number(value: &DeValue<'_>) -> Option<f64> {
    let number = match value {
        DeValue::Integer(whole) => i64::from_str_radix(whole.as_str(), whole.radix()).ok()? as f64,
        DeValue::Float(float) => float.as_str().parse().ok()?,
        _ => return None,
    };
    number.is_finite().then_some(number)
}
