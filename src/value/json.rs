//! Values to and from JSON.

use std::fmt;
use std::marker::PhantomData;

use regex::bytes::{Matches, regex};
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::data::{Data, Value};
use super::number::Number;
use super::show::MASK;
use crate::base::join;

impl Value {
    /// The error continues a sentence that names the text's source.
    pub fn from_json(bytes: &[u8]) -> Result<Self, String> {
        let mut reader = JsonReader {
            tokens: regex!(r#"(?s-u)"(?:[^"\\]|\\.)*"|-?[0-9][0-9.eE+-]*"#).find_iter(bytes),
            numbers_behind: 0,
        };
        let mut parser = serde_json::Deserializer::from_slice(bytes);
        let read = reader.deserialize(&mut parser);
        let whole = read.and_then(|value| parser.end().map(|()| value));
        whole.map_err(|error| {
            let line = error.line();
            if bytes.trim_ascii().is_empty() {
                tr!("is empty.")
            } else if error.is_eof() {
                tr!("is cut off: its JSON ends too soon, on line {line}.", line)
            } else {
                tr!("is not valid JSON: {error}.", error)
            }
        })
    }

    /// Indented JSON, with the mask in place of each secret.
    pub fn to_masked_json(&self) -> String {
        let block = |[open, close]: [char; 2], parts: Vec<String>| {
            let inside = parts.join(",\n").replace('\n', "\n  ");
            format!("{open}\n  {inside}\n{close}")
        };
        let plain = |text: &str| serde_json::Value::from(text).to_string();
        let entry =
            |(key, value): &(String, Self)| format!("{}: {}", plain(key), value.to_masked_json());
        match &self.data {
            _ if self.secret => plain(MASK),
            _ if self.is_empty_collection() => self.to_json(),
            Data::String(text) => plain(text),
            Data::List(items) => {
                block(['[', ']'], items.iter().map(Self::to_masked_json).collect())
            }
            Data::Map(map) => block(['{', '}'], map.iter().map(entry).collect()),
            _ => self.to_json(),
        }
    }

    /// Compact JSON with sorted keys, escaped as the engines do it.
    pub fn to_json(&self) -> String {
        let entry = |(key, value): &(String, Self)| format!("{}:{}", quote(key), value.to_json());
        match &self.data {
            Data::Null => "null".to_owned(),
            Data::Bool(truth) => truth.to_string(),
            Data::Number(number) => number.to_string(),
            Data::String(text) => quote(text),
            Data::List(items) => format!("[{}]", join(items.iter().map(Self::to_json), ",")),
            Data::Map(map) => format!("{{{}}}", join(map.iter().map(entry), ",")),
        }
    }
}

fn quote(text: &str) -> String {
    let mut quoted = serde_json::Value::from(text).to_string();
    for c in ['<', '>', '&', '\u{2028}', '\u{2029}'] {
        quoted = quoted.replace(c, &format!("\\u{:04x}", u32::from(c)));
    }
    quoted
}

/// Going through `serde_json::Value` would hold a large state in memory twice.
struct JsonReader<'b> {
    /// The strings and numbers of the text. The parser rounds a long number, so its digits come from here.
    tokens: Matches<'static, 'b>,
    /// How many numbers the parser has given since the last that was taken from `tokens`.
    numbers_behind: usize,
}

impl<'de> DeserializeSeed<'de> for &mut JsonReader<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut JsonReader<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::NULL)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Value, E> {
        Ok(truth.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        self.numbers_behind += 1;
        Ok(Number::from(number).into())
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Value, E> {
        match i64::try_from(number) {
            Ok(small) => self.visit_i64(small),
            Err(_) => self.visit_f64(number as f64),
        }
    }

    fn visit_f64<E: Error>(self, _: f64) -> Result<Value, E> {
        let tokens = self.tokens.by_ref().map(|token| token.as_bytes());
        let mut numbers = tokens.filter(|token| !token.starts_with(b"\""));
        let written = numbers.nth(std::mem::take(&mut self.numbers_behind));
        let number = written.and_then(|it| Number::parse(str::from_utf8(it).ok()?));
        Ok(number
            .ok_or_else(|| E::custom("number out of range"))?
            .into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(&mut *self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let entries = std::iter::from_fn(|| {
            entries
                .next_entry_seed(PhantomData::<String>, &mut *self)
                .transpose()
        });
        Ok(Value::map(entries.collect::<Result<Vec<_>, _>>()?))
    }
}
