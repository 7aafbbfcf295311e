//! The objects that a data source's arguments ask for.

use serde_json::Value as Json;

use crate::Result;
use crate::cloud::Cloud;
use crate::profile::Rules;
use crate::shape::{Role, Shape};
use crate::templates::{Names, fill};
use crate::value::Value;

/// An object fits if it has each argument that is given, and the profile's `matches` agrees.
pub fn find<'c>(
    cloud: &'c Cloud,
    kind: &str,
    shape: &Shape,
    rules: &Rules,
    asked: &Value,
) -> Result<Vec<&'c Json>> {
    let Json::Object(mut names): Json = asked.to_json() else {
        return Ok(Vec::new());
    };
    let mut arguments: Names = names.clone();
    arguments.retain(|name, value| {
        let is_block = shape
            .field(name)
            .is_some_and(|it| matches!(it.role, Role::Block(..)));
        !is_block && !value.is_null() && !rules.ignores.contains(name)
    });
    let mut found = Vec::new();
    for (_, object) in cloud.all().filter(|(own, _)| *own == kind) {
        if !arguments
            .iter()
            .all(|(name, wanted)| has(&object[name], wanted))
        {
            continue;
        }
        if let Some(condition) = &rules.matches {
            names.insert("it".into(), object.clone());
            if ![Json::from(true), Json::from("true")].contains(&fill(condition, &names)?) {
                continue;
            }
        }
        found.push(object);
    }
    Ok(found)
}

/// A map may have more entries than are asked for, and what an object lacks is not true of it.
fn has(actual: &Json, wanted: &Json) -> bool {
    match wanted {
        Json::Object(entries) => entries.iter().all(|(key, it)| actual[key] == *it),
        Json::Bool(false) => *actual != true,
        _ => actual == wanted,
    }
}
