//! The providers that a configuration asks for.

use std::collections::{BTreeMap, BTreeSet};

use regex::regex;

use super::block::Block;
use crate::settings::{NAMESPACES, provider_key};
use crate::value::Value;

pub const BUILT_IN_PROVIDER: &str = "terraform";

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Requirement {
    pub namespace: String,
    pub name: String,
    /// The version constraint as it is written.
    pub pin: Option<String>,
}

/// From `required_providers`, from `provider` blocks, and from the types of resources.
pub fn requirements(config: &Block) -> Vec<Requirement> {
    let text = |parent: &Value, key: &str| parent.find(key)?.text().ok();
    let mut by_local_name = BTreeMap::new();
    for settings in config.of_kind("terraform") {
        for required in settings.of_kind("required_providers") {
            for (local_name, entry) in required.attrs.clone() {
                let source = text(&entry, "source").unwrap_or(local_name.clone());
                // The oldest form gives the version alone.
                let pin = entry.text().ok().or(text(&entry, "version"));
                by_local_name.insert(local_name, Requirement::new(&source, pin));
            }
        }
    }
    let mut found = Vec::from_iter(by_local_name.values().cloned());
    for provider in config.of_kind("provider") {
        let declared = by_local_name.get(provider.label()).cloned();
        found.push(Requirement {
            pin: provider.attr("version").and_then(|it| it.text().ok()),
            ..declared.unwrap_or(Requirement::new(provider.label(), None))
        });
    }
    let users = ["resource", "data", "ephemeral"]
        .into_iter()
        .flat_map(|kind| config.of_kind(kind));
    let mut implied = BTreeSet::from_iter(users.filter_map(|it| it.label().split('_').next()));
    implied.retain(|name| *name != BUILT_IN_PROVIDER && !by_local_name.contains_key(*name));
    found.extend(implied.into_iter().map(|name| Requirement::new(name, None)));
    found
}

/// The version of each provider in a lock file, by its name in the settings.
pub fn locked_versions(lock_file: &str) -> Vec<(String, String)> {
    let entry = regex!(r#"(?m)^provider "([^"]+)" \{\s*version\s*=\s*"([^"]+)""#);
    let locked = entry.captures_iter(lock_file);
    locked
        .map(|it| (Requirement::new(&it[1], None).key(), it[2].to_owned()))
        .collect()
}

impl Requirement {
    /// `source` is `[HOST/][NAMESPACE/]NAME`.
    pub fn new(source: &str, pin: Option<String>) -> Self {
        let source = source.to_lowercase();
        let mut parts = source.rsplit('/');
        Self {
            name: parts.next().unwrap_or_default().to_owned(),
            namespace: parts.next().unwrap_or(NAMESPACES[0]).to_owned(),
            pin,
        }
    }

    /// The provider in the settings that can serve it.
    pub fn key(&self) -> String {
        provider_key(&self.namespace, &self.name)
    }
}
