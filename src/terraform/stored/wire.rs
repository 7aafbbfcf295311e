//! The part of the engines' `planfile.proto` that is read here. Both have kept it since they parted.

use std::collections::{BTreeMap, BTreeSet};

use prost::Message;

use crate::base::Limits;
use crate::value::{Number, Value};

#[derive(Message)]
pub struct PlanFile {
    #[prost(btree_map = "string, message", tag = "2")]
    pub variables: BTreeMap<String, DynamicValue>,
    #[prost(message, repeated, tag = "3")]
    resources: Vec<ResourceChange>,
    #[prost(message, repeated, tag = "4")]
    outputs: Vec<OutputChange>,
    #[prost(string, tag = "14")]
    pub engine_version: String,
}

#[derive(Clone, PartialEq, Message)]
pub struct DynamicValue {
    #[prost(bytes = "vec", tag = "1")]
    msgpack: Vec<u8>,
}

#[derive(Message)]
struct ResourceChange {
    #[prost(message, required, tag = "9")]
    change: PlannedValues,
}

#[derive(Message)]
struct OutputChange {
    #[prost(message, required, tag = "2")]
    change: PlannedValues,
    #[prost(bool, tag = "3")]
    is_sensitive: bool,
}

#[derive(Message)]
struct PlannedValues {
    /// Before and after, or the one of them that exists.
    #[prost(message, repeated, tag = "2")]
    values: Vec<DynamicValue>,
    #[prost(message, repeated, tag = "4")]
    sensitive_afterwards: Vec<AttributePath>,
}

#[derive(Message)]
struct AttributePath {
    #[prost(message, repeated, tag = "1")]
    steps: Vec<PathStep>,
}

#[derive(Message)]
struct PathStep {
    #[prost(string, tag = "1")]
    attribute: String,
}

impl PlanFile {
    /// As in a state, a path marks the whole attribute that it starts with.
    pub fn sensitive_changes(&self, limits: &Limits) -> Vec<Value> {
        let mut values = Vec::new();
        for output in self.outputs.iter().filter(|output| output.is_sensitive) {
            values.extend(output.change.values.iter().map(|it| it.decode(limits)));
        }
        for ResourceChange { change } in &self.resources {
            let steps = change
                .sensitive_afterwards
                .iter()
                .flat_map(|it| it.steps.first());
            let names = BTreeSet::from_iter(steps.map(|step| &step.attribute));
            if let Some(after) = change.values.last().filter(|_| !names.is_empty()) {
                let after = after.decode(limits);
                values.extend(names.into_iter().filter_map(|name| after.find(name)));
            }
        }
        values
    }
}

impl DynamicValue {
    /// A variable is stored as a list of its type and its value.
    pub fn of_variable(&self, limits: &Limits) -> Value {
        self.decode(limits).index(&1.into()).unwrap_or(Value::NULL)
    }

    fn decode(&self, limits: &Limits) -> Value {
        // The decoder counts each level twice.
        let read =
            rmpv::decode::read_value_with_max_depth(&mut &self.msgpack[..], 2 * limits.depth);
        read.map_or(Value::NULL, |packed| unpack(&packed))
    }
}

/// Null for what JSON cannot hold, such as a value that is not known yet.
fn unpack(packed: &rmpv::Value) -> Value {
    match packed {
        rmpv::Value::Boolean(truth) => (*truth).into(),
        rmpv::Value::String(text) => text.as_str().into(),
        rmpv::Value::Array(items) => items.iter().map(unpack).collect(),
        rmpv::Value::Map(entries) => {
            let entries = entries.iter();
            Value::map(entries.filter_map(|(key, value)| Some((key.as_str()?, unpack(value)))))
        }
        rmpv::Value::Integer(whole) => Number::parse(&whole.to_string()).into(),
        other => other.as_f64().and_then(Value::finite).into(),
    }
}
