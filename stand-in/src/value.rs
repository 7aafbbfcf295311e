//! Values as an engine sends them: msgpack, in which an extension stands for what is not known yet.

use std::collections::BTreeMap;

use rmpv::Value as Packed;
use serde_json::{Value as Json, json};

use crate::Result;

pub type Attributes = BTreeMap<String, Value>;

/// It needs no type, since msgpack tells enough.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Unknown,
    /// A truth, a number or a text. A number that no float holds exactly is a text too.
    Plain(Packed),
    /// Also a set or a tuple.
    List(Vec<Value>),
    /// Also an object.
    Map(Attributes),
    /// Where a schema allows any type: the JSON of the one that it has, and the value.
    Typed(Vec<u8>, Box<Value>),
}

impl Value {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Plain(text.into().into())
    }

    pub fn decode(mut bytes: &[u8]) -> Result<Self> {
        Self::unpacked(rmpv::decode::read_value(&mut bytes)?)
    }

    fn unpacked(packed: Packed) -> Result<Self> {
        Ok(match packed {
            Packed::Nil => Self::Null,
            Packed::Ext(..) => Self::Unknown,
            Packed::Array(ref items) if let [Packed::Binary(kind), inner] = &items[..] => {
                Self::Typed(kind.clone(), Box::new(Self::unpacked(inner.clone())?))
            }
            Packed::Array(items) => Self::List(
                items
                    .into_iter()
                    .map(Self::unpacked)
                    .collect::<Result<_>>()?,
            ),
            Packed::Map(entries) => {
                let mut map = Attributes::new();
                for (key, value) in entries {
                    let key = key.as_str().ok_or("a key is no text")?;
                    map.insert(key.to_owned(), Self::unpacked(value)?);
                }
                Self::Map(map)
            }
            plain => Self::Plain(plain),
        })
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        // Writing to memory cannot fail.
        let _ = rmpv::encode::write_value(&mut bytes, &self.packed());
        bytes
    }

    fn packed(&self) -> Packed {
        match self {
            Self::Null => Packed::Nil,
            Self::Unknown => Packed::Ext(0, vec![0]),
            Self::Plain(plain) => plain.clone(),
            Self::List(items) => items.iter().map(Self::packed).collect(),
            Self::Map(map) => Packed::Map(
                map.iter()
                    .map(|(key, it)| (key.as_str().into(), it.packed()))
                    .collect(),
            ),
            Self::Typed(kind, inner) => {
                Packed::Array(vec![Packed::Binary(kind.clone()), inner.packed()])
            }
        }
    }

    /// As a state spells it. What is unknown becomes null.
    pub fn to_json(&self) -> Json {
        match self {
            Self::Null | Self::Unknown => Json::Null,
            Self::Plain(Packed::Boolean(truth)) => json!(truth),
            Self::Plain(Packed::String(text)) => json!(text.as_str()),
            Self::Plain(number) => number.as_i64().map_or(json!(number.as_f64()), Json::from),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(map) => map
                .iter()
                .map(|(key, it)| (key.clone(), it.to_json()))
                .collect(),
            Self::Typed(kind, inner) => {
                json!({ "type": serde_json::from_slice::<Json>(kind).ok(), "value": inner.to_json() })
            }
        }
    }

    /// Null if there is no such key.
    pub fn get(&self, key: &str) -> &Self {
        match self {
            Self::Map(map) => map.get(key).unwrap_or(&Self::Null),
            _ => &Self::Null,
        }
    }

    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    pub fn is_wholly_known(&self) -> bool {
        match self {
            Self::Unknown => false,
            Self::Null | Self::Plain(_) => true,
            Self::List(items) => items.iter().all(Self::is_wholly_known),
            Self::Map(map) => map.values().all(Self::is_wholly_known),
            Self::Typed(_, inner) => inner.is_wholly_known(),
        }
    }
}
