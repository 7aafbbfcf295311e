//! The names by which the settings know providers: `random` for HashiCorp's, and `acme/cloud` for others'.

use crate::base::is_plain;
use crate::document::Item;

/// Where HashiCorp's providers are published. OpenTofu publishes its builds of them under both.
pub const NAMESPACES: [&str; 2] = ["hashicorp", "opentofu"];

pub fn provider_key(namespace: &str, name: &str) -> String {
    match NAMESPACES.contains(&namespace) {
        true => name.to_owned(),
        false => format!("{namespace}/{name}"),
    }
}

pub fn namespace_and_name(key: &str) -> (&str, &str) {
    key.split_once('/').unwrap_or((NAMESPACES[0], key))
}

/// The key for a provider as an author names it.
pub fn read_provider(item: &Item) -> Option<String> {
    let source = item.str()?.to_lowercase();
    let (namespace, name) = namespace_and_name(&source);
    if !is_plain(namespace) || !is_plain(name) {
        return item.expected("a provider such as `random` or `acme/cloud`, without a registry");
    }
    Some(provider_key(namespace, name))
}
