//! The providers that a configuration asks for.

use std::collections::BTreeMap;

use super::block::Block;
use crate::settings::{NAMESPACES, provider_key};
use crate::value::Value;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Requirement {
    pub namespace: String,
    pub name: String,
    /// The version constraint as it is written.
    pub pin: Option<String>,
}

/// From `required_providers` and from `provider` blocks.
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
    found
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
