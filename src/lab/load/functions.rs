//! Loads the functions that a lab or a library defines.

use std::collections::BTreeSet;
use std::sync::Arc;

use regex::regex;

use super::keys;
use super::syntax::report_errors;
use crate::document::{Item, Table, Toml};
use crate::expr::{Function, Names, is_built_in};

/// Adds the `functions` of this table to `names`, each with `prefix` before its name.
pub fn define(table: Table<'_>, prefix: &str, names: &mut Names) {
    for (key, item) in table.entries("functions") {
        let name = format!("{prefix}{}", identifier(key).unwrap_or_default());
        if is_built_in(&name) {
            key.reject(format!(
                "`{name}` is a function of the language; pick another name"
            ));
        }
        let Some(definition) = item.record(keys::FUNCTION) else {
            continue;
        };
        let params = definition.each("params", identifier);
        let parsed = definition.require("gives").and_then(|body| {
            report_errors(
                body,
                Function::parse(name.clone(), params.clone(), body.str()?, names),
                "",
            )
        });
        names.define(Arc::new(
            parsed.unwrap_or_else(|| Function::idle(name, params)),
        ));
    }
}

fn identifier(item: &Item) -> Option<String> {
    match hcl_edit::Ident::try_new(item.str()?) {
        Ok(_) => item.string(),
        Err(_) => item
            .expected("a name that starts with a letter and has only letters, digits, `-` and `_`"),
    }
}

/// The libraries whose functions the texts of a definition may call.
pub fn libraries_named_in(item: &Item) -> BTreeSet<String> {
    match &item.data {
        Toml::String(text) => regex!(r"([\w-]+)::[\w-]+\s*\(")
            .captures_iter(text)
            .map(|it| it[1].to_owned())
            .collect(),
        Toml::Array(items) => items.iter().flat_map(libraries_named_in).collect(),
        Toml::Table(entries) => entries
            .iter()
            .flat_map(|(_, it)| libraries_named_in(it))
            .collect(),
        _ => BTreeSet::new(),
    }
}
