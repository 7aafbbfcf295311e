//! The messages of plugin protocol 6, with only the fields that a stand-in needs.

use std::collections::BTreeMap;

use prost::Message;

use crate::Result;
use crate::schema;
use crate::validation::Refusal;
use crate::value::Value;

const ERROR: i32 = 1;

/// Declares each message with `number: name: Type = [how it is encoded]` for each field.
macro_rules! messages {
    ($($(#[$doc:meta])* $message:ident { $($tag:tt: $name:ident: $kind:ty = [$($encoding:tt)*],)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, PartialEq, Message)]
        pub struct $message {
            $(#[prost($($encoding)*, tag = $tag)] pub $name: $kind,)*
        }
    )*};
}

messages! {
    DynamicValue {
        1: msgpack: Vec<u8> = [bytes = "vec"],
    }
    Diagnostic {
        1: severity: i32 = [int32],
        2: summary: String = [string],
        3: detail: String = [string],
        4: attribute: Option<AttributePath> = [message, optional],
    }
    AttributePath {
        1: steps: Vec<PathStep> = [message, repeated],
    }
    PathStep {
        1: attribute_name: String = [string],
    }

    Schemas {
        1: provider: Option<Schema> = [message, optional],
        2: resources: BTreeMap<String, Schema> = [btree_map = "string, message"],
        3: data_sources: BTreeMap<String, Schema> = [btree_map = "string, message"],
        5: provider_meta: Option<Schema> = [message, optional],
        6: capabilities: Option<Capabilities> = [message, optional],
        7: functions: BTreeMap<String, Function> = [btree_map = "string, message"],
        8: ephemerals: BTreeMap<String, Schema> = [btree_map = "string, message"],
    }
    Capabilities {
        2: schema_may_be_cached: bool = [bool],
        3: moves_between_types: bool = [bool],
    }
    Schema {
        1: version: i64 = [int64],
        2: block: Option<Block> = [message, optional],
    }
    Block {
        2: attributes: Vec<Attribute> = [message, repeated],
        3: block_types: Vec<NestedBlock> = [message, repeated],
    }
    Attribute {
        1: name: String = [string],
        2: json_type: Vec<u8> = [bytes = "vec"],
        4: required: bool = [bool],
        5: optional: bool = [bool],
        6: computed: bool = [bool],
        7: sensitive: bool = [bool],
        10: nested_type: Option<NestedType> = [message, optional],
        11: write_only: bool = [bool],
    }
    NestedType {
        1: attributes: Vec<Attribute> = [message, repeated],
        3: nesting: i32 = [int32],
    }
    NestedBlock {
        1: name: String = [string],
        2: block: Option<Block> = [message, optional],
        3: nesting: i32 = [int32],
        4: min_items: i64 = [int64],
        5: max_items: i64 = [int64],
    }
    Function {
        1: parameters: Vec<Parameter> = [message, repeated],
        2: variadic_parameter: Option<Parameter> = [message, optional],
        3: result: Option<FunctionResult> = [message, optional],
    }
    Parameter {
        1: name: String = [string],
        2: json_type: Vec<u8> = [bytes = "vec"],
        3: allows_null: bool = [bool],
    }
    FunctionResult {
        1: json_type: Vec<u8> = [bytes = "vec"],
    }

    /// What most calls are asked with. In `ConfigureProvider` the name is the engine's version.
    NamedValue {
        1: name: String = [string],
        2: value: Option<DynamicValue> = [message, optional],
        3: private: Vec<u8> = [bytes = "vec"],
    }
    /// The same without the third field, which each of these calls uses in a way of its own.
    NamedConfig {
        1: name: String = [string],
        2: config: Option<DynamicValue> = [message, optional],
    }
    Diagnostics {
        1: diagnostics: Vec<Diagnostic> = [message, repeated],
    }
    UpgradeRequest {
        1: name: String = [string],
        3: stored: Option<RawState> = [message, optional],
    }
    RawState {
        1: json: Vec<u8> = [bytes = "vec"],
    }
    /// The answer to an upgrade, a refresh, and the reading of a data source.
    State {
        1: state: Option<DynamicValue> = [message, optional],
        3: private: Vec<u8> = [bytes = "vec"],
    }
    /// For a plan and for an apply. `next` is what is proposed, or what is planned.
    ChangeRequest {
        1: name: String = [string],
        2: prior: Option<DynamicValue> = [message, optional],
        3: next: Option<DynamicValue> = [message, optional],
        4: config: Option<DynamicValue> = [message, optional],
        5: private: Vec<u8> = [bytes = "vec"],
    }
    Planned {
        1: state: Option<DynamicValue> = [message, optional],
        2: requires_replace: Vec<AttributePath> = [message, repeated],
        5: legacy_type_system: bool = [bool],
    }
    Applied {
        1: state: Option<DynamicValue> = [message, optional],
        4: legacy_type_system: bool = [bool],
    }
    ImportRequest {
        1: name: String = [string],
        2: id: String = [string],
    }
    Imported {
        1: resources: Vec<NamedValue> = [message, repeated],
    }
    Opened {
        3: result: Option<DynamicValue> = [message, optional],
    }
}

pub fn received(value: &Option<DynamicValue>) -> Result<Value> {
    Value::decode(&value.as_ref().ok_or("a value is missing")?.msgpack)
}

pub fn to_send(value: &Value) -> Option<DynamicValue> {
    let msgpack = value.encode();
    Some(DynamicValue { msgpack })
}

impl From<&str> for AttributePath {
    fn from(name: &str) -> Self {
        let attribute_name = name.to_owned();
        Self {
            steps: vec![PathStep { attribute_name }],
        }
    }
}

impl From<Refusal> for Diagnostic {
    fn from(
        Refusal {
            field,
            summary,
            detail,
        }: Refusal,
    ) -> Self {
        let attribute = (!field.is_empty()).then(|| field.as_str().into());
        Self {
            severity: ERROR,
            summary,
            detail,
            attribute,
        }
    }
}

impl From<schema::Schema> for Schema {
    fn from(schema: schema::Schema) -> Self {
        Self {
            version: schema.version,
            block: Some(schema.block.into()),
        }
    }
}

impl From<schema::Block> for Block {
    fn from(block: schema::Block) -> Self {
        let nested = |(name, it): (String, schema::NestedBlock)| NestedBlock {
            name,
            block: Some(it.block.into()),
            nesting: it.nesting_mode as i32,
            min_items: it.min_items,
            max_items: it.max_items,
        };
        Self {
            attributes: attributes(block.attributes),
            block_types: block.block_types.into_iter().map(nested).collect(),
        }
    }
}

fn attributes(all: BTreeMap<String, schema::Attribute>) -> Vec<Attribute> {
    let attribute = |(name, it): (String, schema::Attribute)| Attribute {
        name,
        json_type: if it.r#type.is_null() {
            Vec::new()
        } else {
            it.r#type.to_string().into()
        },
        required: it.required,
        optional: it.optional,
        computed: it.computed,
        sensitive: it.sensitive,
        write_only: it.write_only,
        nested_type: it.nested_type.map(|nested| NestedType {
            attributes: attributes(nested.attributes),
            nesting: nested.nesting_mode as i32,
        }),
    };
    all.into_iter().map(attribute).collect()
}

impl From<schema::Signature> for Function {
    fn from(signature: schema::Signature) -> Self {
        let parameter = |it: schema::Parameter| Parameter {
            name: it.name,
            json_type: it.r#type.to_string().into(),
            allows_null: it.is_nullable,
        };
        let json_type = signature.return_type.to_string().into();
        Self {
            parameters: signature.parameters.into_iter().map(parameter).collect(),
            variadic_parameter: signature.variadic_parameter.map(parameter),
            result: Some(FunctionResult { json_type }),
        }
    }
}
