//! Reads a plan from what `plan -json` and `show -json` print.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use crate::value::Value;

/// What `plan -json` says, without the second engine run that `show -json` takes.
#[derive(Debug, Default)]
pub struct PlanSummary {
    /// Address to actions, spelled as in the JSON plan.
    pub changes: BTreeMap<String, Value>,
    /// New address to old.
    pub moves: BTreeMap<String, Value>,
    /// Address to import id.
    pub imports: BTreeMap<String, Value>,
}

impl PlanSummary {
    /// `None` unless the stream is that of a finished plan.
    pub fn read(stdout: &str) -> Option<Self> {
        let mut summary = Self::default();
        let mut finished = false;
        for line in stdout.lines() {
            let event: Json = serde_json::from_str(line).unwrap_or_default();
            finished |= event["type"] == "change_summary";
            if event["type"] == "planned_change" {
                summary.add(&event["change"]);
            }
        }
        finished.then_some(summary)
    }

    fn add(&mut self, change: &Json) -> Option<()> {
        let address = change["resource"]["addr"].as_str()?;
        let entry = |text: &Json| Some((address.to_owned(), text.as_str()?.into()));
        let previous = &change["previous_resource"];
        self.moves.extend(entry(&previous["addr"]));
        self.imports.extend(entry(&change["importing"]["id"]));
        let actions = match change["action"].as_str()? {
            "noop" | "move" | "import" => return None,
            // An ephemeral resource is opened in every run, and is never in the state.
            "open" | "renew" | "close" => return None,
            // The stream does not say which half comes first.
            "replace" => vec!["delete", "create"],
            "remove" => vec!["forget"],
            action => vec![action],
        };
        let actions = Value::from_iter(actions);
        self.changes.insert(address.to_owned(), actions);
        Some(())
    }
}

/// Marks the secrets in a JSON plan. It holds them in the clear, and flags them elsewhere.
pub fn conceal_secrets(mut plan: Value) -> Value {
    conceal_below(&mut plan);
    let config = plan.find("configuration");
    let declared = config.and_then(|config| config.find("root_module")?.find("variables"));
    if let Some(declared) = declared
        && let Some(values) = plan.part_mut("variables")
    {
        for (name, variable) in declared.entries().unwrap_or_default() {
            conceal(values.part_mut(&name), variable.find("sensitive"));
        }
    }
    plan
}

fn conceal_below(value: &mut Value) {
    for (key, key_of_flags) in [
        ("before", "before_sensitive"),
        ("after", "after_sensitive"),
        ("values", "sensitive_values"),
        ("value", "sensitive"),
    ] {
        let flags = value.find(key_of_flags);
        conceal(value.part_mut(key), flags);
    }
    value.parts_mut().into_iter().for_each(conceal_below);
}

/// `flags` has the shape of `value`, with `true` in the place of each secret.
fn conceal(value: Option<&mut Value>, flags: Option<Value>) {
    let Some((value, flags)) = value.zip(flags) else {
        return;
    };
    if flags == true.into() {
        return value.conceal();
    }
    for (key, flags) in flags.pairs().unwrap_or_default() {
        conceal(value.part_mut(&key.text().unwrap_or_default()), Some(flags));
    }
}
