//! One tree for a schema's three ways to nest: blocks, nested attributes, and types.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use crate::schema::{Attribute, Block, Nesting};
use crate::value::Value;

pub enum Shape {
    Text,
    Number,
    Truth,
    /// Any type, which then comes with the value.
    Dynamic,
    List(Box<Shape>),
    Set(Box<Shape>),
    Map(Box<Shape>),
    Tuple(Vec<Shape>),
    Object(BTreeMap<String, Field>),
}

pub struct Field {
    pub shape: Shape,
    pub role: Role,
}

/// Who gives a field its value.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Required,
    Optional,
    /// The provider, unless the configuration does.
    OptionalComputed,
    Computed,
    /// The configuration, and no plan or state has it.
    WriteOnly,
    /// With the fewest and the most that there may be.
    Block(usize, usize),
}

impl Shape {
    pub fn of_block(block: &Block) -> Self {
        let mut fields = fields_of(&block.attributes);
        for (name, nested) in &block.block_types {
            let most = usize::try_from(nested.max_items).ok().filter(|it| *it > 0);
            let fewest = usize::try_from(nested.min_items).unwrap_or(0);
            let shape = Self::of_block(&nested.block).nested(nested.nesting_mode);
            let role = Role::Block(fewest, most.unwrap_or(usize::MAX));
            fields.insert(name.clone(), Field { shape, role });
        }
        Self::Object(fields)
    }

    fn nested(self, nesting: Nesting) -> Self {
        match nesting {
            Nesting::Single | Nesting::Group => self,
            Nesting::List => Self::List(self.into()),
            Nesting::Set => Self::Set(self.into()),
            Nesting::Map => Self::Map(self.into()),
        }
    }

    /// From a type as the engines write it, such as `["list", "string"]`.
    fn of_type(spelled: &Json) -> Self {
        let inner = &spelled[1];
        let field = |(name, it): (&String, &Json)| {
            let (shape, role) = (Self::of_type(it), Role::Optional);
            (name.clone(), Field { shape, role })
        };
        match spelled.as_str().or(spelled[0].as_str()).unwrap_or_default() {
            "string" => Self::Text,
            "number" => Self::Number,
            "bool" => Self::Truth,
            "list" => Self::List(Self::of_type(inner).into()),
            "set" => Self::Set(Self::of_type(inner).into()),
            "map" => Self::Map(Self::of_type(inner).into()),
            "tuple" => Self::Tuple(
                inner
                    .as_array()
                    .into_iter()
                    .flatten()
                    .map(Self::of_type)
                    .collect(),
            ),
            "object" => Self::Object(inner.as_object().into_iter().flatten().map(field).collect()),
            _ => Self::Dynamic,
        }
    }

    /// The field that a path such as `rule.port` leads to, through any collections.
    pub fn field(&self, path: &str) -> Option<&Field> {
        match (self, path.split_once('.')) {
            (Self::List(item) | Self::Set(item) | Self::Map(item), _) => item.field(path),
            (Self::Object(fields), None) => fields.get(path),
            (Self::Object(fields), Some((first, rest))) => fields.get(first)?.shape.field(rest),
            _ => None,
        }
    }

    /// JSON from a state or a profile, as a value of this shape. What does not fit becomes null, since
    /// another release of the provider may have written it.
    pub fn conform(&self, json: &Json) -> Value {
        match (self, json) {
            (Self::Text, Json::String(text)) => Value::text(text),
            (Self::Text, Json::Number(_) | Json::Bool(_)) => Value::text(json.to_string()),
            (Self::Truth, Json::Bool(truth)) => Value::Plain((*truth).into()),
            (Self::Number, Json::Number(number)) => number_in(&number.to_string()),
            (Self::Number, Json::String(text)) => number_in(text),
            (Self::List(item) | Self::Set(item), Json::Array(items)) => {
                Value::List(items.iter().map(|it| item.conform(it)).collect())
            }
            (Self::Tuple(shapes), Json::Array(items)) if shapes.len() == items.len() => {
                Value::List(
                    shapes
                        .iter()
                        .zip(items)
                        .map(|(shape, it)| shape.conform(it))
                        .collect(),
                )
            }
            (Self::Map(item), Json::Object(entries)) => Value::Map(
                entries
                    .iter()
                    .map(|(key, it)| (key.clone(), item.conform(it)))
                    .collect(),
            ),
            (Self::Object(fields), Json::Object(_)) => Value::Map(
                fields
                    .iter()
                    .map(|(name, it)| (name.clone(), it.conform(&json[name])))
                    .collect(),
            ),
            (Self::Dynamic, Json::Object(typed)) if let Some(spelled) = typed.get("type") => {
                let inner = Self::of_type(spelled).conform(&json["value"]);
                Value::Typed(spelled.to_string().into(), inner.into())
            }
            _ => Value::Null,
        }
    }

    pub fn empty(&self) -> Value {
        match self {
            Self::Text => Value::text(""),
            Self::Number => Value::Plain(0.into()),
            Self::Truth => Value::Plain(false.into()),
            Self::List(_) | Self::Set(_) => Value::List(Vec::new()),
            Self::Map(_) => Value::Map(BTreeMap::new()),
            Self::Dynamic | Self::Tuple(_) | Self::Object(_) => Value::Null,
        }
    }
}

impl Field {
    /// Blocks that are left out are none, and never null.
    pub fn conform(&self, json: &Json) -> Value {
        match (self.shape.conform(json), self.role) {
            (Value::Null, Role::Block(..)) => self.shape.empty(),
            (value, _) => value,
        }
    }

    /// Whether a configuration has written anything for it.
    pub fn is_set(&self, value: &Value) -> bool {
        *value != Value::Null
            && !(matches!(self.role, Role::Block(..)) && *value == self.shape.empty())
    }
}

/// The path of a field in the object at `outer`, as a profile spells it.
pub fn path_to(outer: &str, name: &str) -> String {
    if outer.is_empty() {
        name.to_owned()
    } else {
        format!("{outer}.{name}")
    }
}

fn fields_of(attributes: &BTreeMap<String, Attribute>) -> BTreeMap<String, Field> {
    let field = |it: &Attribute| Field {
        shape: match &it.nested_type {
            Some(nested) => {
                Shape::Object(fields_of(&nested.attributes)).nested(nested.nesting_mode)
            }
            None => Shape::of_type(&it.r#type),
        },
        role: match (it.required, it.optional, it.computed) {
            _ if it.write_only => Role::WriteOnly,
            (true, ..) => Role::Required,
            (_, true, true) => Role::OptionalComputed,
            (_, false, true) => Role::Computed,
            _ => Role::Optional,
        },
    };
    attributes
        .iter()
        .map(|(name, it)| (name.clone(), field(it)))
        .collect()
}

/// A fraction stays a text, since to an engine the float nearest to 0.1 is another number.
fn number_in(text: &str) -> Value {
    match (text.parse::<i64>(), text.parse::<f64>()) {
        (Ok(whole), _) => Value::Plain(whole.into()),
        (_, Ok(number)) if number.is_finite() => Value::text(text),
        _ => Value::Null,
    }
}
