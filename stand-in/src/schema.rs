//! A provider's schema as `providers schema -json` prints it, without its descriptions.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

/// Of one type of resource or data source, or of the provider's own block.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Schema {
    pub version: i64,
    pub block: Block,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Block {
    pub attributes: BTreeMap<String, Attribute>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub block_types: BTreeMap<String, NestedBlock>,
}

/// It has a `type` or a `nested_type`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Attribute {
    #[serde(skip_serializing_if = "Json::is_null")]
    pub r#type: Json,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nested_type: Option<NestedType>,
    #[serde(skip_serializing_if = "is_default")]
    pub required: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub optional: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub computed: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub sensitive: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub write_only: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NestedType {
    pub nesting_mode: Nesting,
    pub attributes: BTreeMap<String, Attribute>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NestedBlock {
    pub nesting_mode: Nesting,
    pub block: Block,
    #[serde(skip_serializing_if = "is_default")]
    pub min_items: i64,
    /// 0 for no limit.
    #[serde(skip_serializing_if = "is_default")]
    pub max_items: i64,
}

/// With the protocol's numbers.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Nesting {
    #[default]
    Single = 1,
    List = 2,
    Set = 3,
    Map = 4,
    Group = 5,
}

#[derive(Serialize, Deserialize)]
pub struct Signature {
    #[serde(default)]
    pub parameters: Vec<Parameter>,
    pub variadic_parameter: Option<Parameter>,
    pub return_type: Json,
}

#[derive(Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub r#type: Json,
    #[serde(default)]
    pub is_nullable: bool,
}

impl Schema {
    /// One of optional attributes with these types.
    pub fn of_optional(types: &BTreeMap<String, Json>) -> Self {
        let mut schema = Self::default();
        for (name, kind) in types {
            let attribute = schema.block.attributes.entry(name.clone()).or_default();
            (attribute.r#type, attribute.optional) = (kind.clone(), true);
        }
        schema
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
