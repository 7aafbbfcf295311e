//! Reads a saved plan without an engine, since only the very release that saved it would open it.

use std::collections::BTreeMap;

use prost::Message;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::names::ConfigName;
use super::{config, names, state};
use crate::base::{Fault, Limits, Result};
use crate::files::{Located, RelPath, zipped};
use crate::value::{Origin, Value};

/// The part of the engines' `planfile.proto` that is read here. Both have kept it since they parted.
#[derive(Message)]
struct PlanFile {
    #[prost(btree_map = "string, message", tag = "2")]
    variables: BTreeMap<String, DynamicValue>,
    #[prost(string, tag = "14")]
    engine_version: String,
}

#[derive(Clone, PartialEq, Message)]
struct DynamicValue {
    /// The value's type and then the value, as a list in MessagePack.
    #[prost(bytes = "vec", tag = "1")]
    msgpack: Vec<u8>,
}

pub fn read(file: &Located<'_>, limits: &Limits) -> Result<Value> {
    let no_plan = || {
        let cause = tr!("is not a saved plan. `plan -out FILE` writes one.");
        Fault::bad_file(&file.path, cause)
    };
    let mut members = zipped::members(&file.path, &file.read()?, limits)?;
    let plan = members.remove("tfplan").ok_or_else(no_plan)?;
    let plan = PlanFile::decode(&plan[..]).map_err(|_| no_plan())?;
    // An engine stamps this copy of the state with its own version.
    let state_bytes = members.remove("tfstate").ok_or_else(no_plan)?;
    let held = Value::from_json(&state_bytes).map_err(|_| no_plan())?;
    if held.find("terraform_version") != Some(plan.engine_version.into()) {
        return Err(no_plan());
    }
    let held = held.at(Origin::file(&file.path));
    let lock = members.remove(names::LOCK_FILE).unwrap_or_default();
    let lock = String::from_utf8_lossy(&lock);
    let mut variables = defaults(&members, limits);
    variables.extend(
        plan.variables
            .into_iter()
            .map(|(name, it)| (name, decode(&it, limits))),
    );
    // The file does not say which of them are sensitive.
    let variables = variables
        .into_iter()
        .map(|(name, it)| (name, it.secret_if(true)));
    let plan = Value::map([
        ("lineage", held.get("lineage")?),
        ("serial", held.get("serial")?),
        ("engine", state::writer(&held, &state_bytes, &lock)),
        ("variables", Value::map(variables)),
    ]);
    Ok(plan.at(Origin::file(&file.path)))
}

/// A plan lists only the variables that were set. The others are in its copy of the root module.
fn defaults(members: &BTreeMap<String, Vec<u8>>, limits: &Limits) -> BTreeMap<String, Value> {
    let mut files = Vec::new();
    for (name, bytes) in members {
        if let Some(name) = name.strip_prefix("tfconfig/m-/")
            && let (Some(kind), Ok(path)) = (ConfigName::of(name), RelPath::new(name))
        {
            files.push((kind.is_override(), config::parse(&path, bytes, limits)));
        }
    }
    files.sort_by_key(|(is_override, _)| *is_override);
    let blocks = files.into_iter().flat_map(|(_, blocks)| blocks);
    let variables = blocks.flat_map(|blocks| config::blocks_of_kind(&blocks, "variable"));
    variables
        .filter_map(|it| Some((it.label, it.attrs.find("default")?)))
        .collect()
}

/// Null for what JSON cannot hold.
fn decode(dynamic: &DynamicValue, limits: &Limits) -> Value {
    let mut reader = rmp_serde::Deserializer::from_read_ref(&dynamic.msgpack);
    reader.set_max_depth(limits.depth);
    let typed: Result<(IgnoredAny, serde_json::Value), _> = Deserialize::deserialize(&mut reader);
    let json = typed.map(|(_, value)| value.to_string());
    Value::from_json(json.unwrap_or_default().as_bytes()).unwrap_or(Value::NULL)
}
