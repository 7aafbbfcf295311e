//! The objects that exist, for imports and data sources to find.
//!
//! Its file has a line for each change, so that a later server, or one beside this one, knows them too.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use crate::Result;

#[derive(Default)]
pub struct Cloud {
    file: PathBuf,
    /// By id and by type, since an association often has the id of what it is for.
    objects: BTreeMap<String, BTreeMap<String, Json>>,
    /// It only grows, so no two objects are made at the same one.
    pub changes: u64,
}

impl Cloud {
    /// `existing` has the type and the attributes of each object that is there to begin with.
    pub fn open(file: &Path, existing: Vec<(String, Json)>) -> Result<Self> {
        let mut cloud = Self {
            file: file.to_owned(),
            ..Self::default()
        };
        for (kind, object) in existing {
            cloud.note(&kind, &object, true);
        }
        let log = match std::fs::read_to_string(file) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            log => log?,
        };
        // A line that was cut short is of a change that no engine has heard of.
        for (kind, object, exists) in log
            .lines()
            .flat_map(serde_json::from_str::<(String, Json, bool)>)
        {
            cloud.note(&kind, &object, exists);
        }
        Ok(cloud)
    }

    /// Takes in the objects of a state, which may have been made against another cloud.
    pub fn adopt(&mut self, state: &[u8]) {
        let state: Json = serde_json::from_slice(state).unwrap_or_default();
        let resources = state["resources"].as_array().into_iter().flatten();
        for resource in resources.filter(|it| it["mode"] == "managed") {
            for instance in resource["instances"].as_array().into_iter().flatten() {
                self.note(
                    resource["type"].as_str().unwrap_or_default(),
                    &instance["attributes"],
                    true,
                );
            }
        }
    }

    pub fn change(&mut self, kind: &str, object: &Json, exists: bool) -> Result<()> {
        self.note(kind, object, exists);
        let mut file = File::options().create(true).append(true).open(&self.file)?;
        Ok(file.write_all(format!("\n{}", json!([kind, object, exists])).as_bytes())?)
    }

    fn note(&mut self, kind: &str, object: &Json, exists: bool) {
        let Some(id) = object["id"].as_str() else {
            return;
        };
        self.changes += 1;
        let of_id = self.objects.entry(id.to_owned()).or_default();
        match exists {
            true => of_id.insert(kind.to_owned(), object.clone()),
            false => of_id.remove(kind),
        };
    }

    pub fn get(&self, kind: &str, id: &str) -> Option<&Json> {
        self.objects.get(id)?.get(kind)
    }

    /// By id, the objects that this one names, and those that they name.
    pub fn near(&self, object: &Json) -> BTreeMap<&str, &Json> {
        let mut near = BTreeMap::new();
        let mut pending = vec![(object, 0)];
        while let Some((value, steps)) = pending.pop() {
            match value {
                Json::Array(items) => pending.extend(items.iter().map(|it| (it, steps))),
                Json::Object(entries) => pending.extend(entries.values().map(|it| (it, steps))),
                Json::String(id) if let Some((id, by_type)) = self.objects.get_key_value(id) => {
                    // Of several, the association has the longer name.
                    let named = by_type.iter().min_by_key(|(kind, _)| kind.len());
                    near.extend(named.map(|(_, it)| (id.as_str(), it)));
                    if steps == 0 {
                        pending.extend(named.map(|(_, it)| (it, 1)));
                    }
                }
                _ => {}
            }
        }
        near
    }

    /// Each with its type, in the order of their ids.
    pub fn all(&self) -> impl Iterator<Item = (&String, &Json)> {
        self.objects.values().flatten()
    }
}
