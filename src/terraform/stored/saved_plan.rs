//! Reads a saved plan without an engine, since only the very release that saved it would open it.

use std::collections::BTreeMap;

use super::wire::PlanFile;
use prost::Message;

use super::state;
use crate::base::{Fault, Limits, Result};
use crate::files::{Located, RelPath, zipped};
use crate::terraform::code::block::Block;
use crate::terraform::code::config;
use crate::terraform::names;
use crate::terraform::names::ConfigName;
use crate::value::{Origin, Value};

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
    let declared = declared_variables(&members, limits);
    let mut variables = defaults(&declared);
    variables.extend(
        plan.variables
            .into_iter()
            .map(|(name, it)| (name, it.of_variable(limits))),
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

/// The values in a saved plan that are marked as sensitive, besides those in its states. `None` if it
/// cannot be read.
pub fn sensitive_values(
    members: &BTreeMap<String, Vec<u8>>,
    limits: &Limits,
) -> Option<Vec<Value>> {
    let plan = PlanFile::decode(&members.get("tfplan")?[..]).ok()?;
    let mut values = plan.sensitive_changes(limits);
    for variable in declared_variables(members, limits) {
        if variable.attr("sensitive") == Some(true.into()) {
            values.extend(variable.attr("default"));
            values.extend(
                plan.variables
                    .get(variable.label())
                    .map(|it| it.of_variable(limits)),
            );
        }
    }
    Some(values)
}

/// A plan lists only the variables that were set.
fn defaults(declared: &[Block]) -> BTreeMap<String, Value> {
    let default = |it: &Block| Some((it.label().to_owned(), it.attr("default")?));
    declared.iter().filter_map(default).collect()
}

/// From a plan's copy of the root module.
fn declared_variables(members: &BTreeMap<String, Vec<u8>>, limits: &Limits) -> Vec<Block> {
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
    Vec::from_iter(
        blocks
            .flat_map(|file| file.blocks)
            .filter(|it| it.kind == "variable"),
    )
}
