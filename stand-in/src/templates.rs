//! The texts in a profile, which are Jinja templates.

use std::collections::BTreeSet;
use std::net::Ipv4Addr;
use std::sync::LazyLock;

use ipnet::Ipv4Net;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use regex::regex;
use serde_json::{Map, Value as Json};

use crate::Result;

/// The names that a template can use.
pub type Names = Map<String, Json>;

/// Clouds keep the first addresses of a network, and its last, to themselves.
const FIRST_HOST: u64 = 4;

static JINJA: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut jinja = Environment::new();
    jinja.set_undefined_behavior(UndefinedBehavior::Chainable);
    jinja.add_filter("host", host);
    jinja.add_filter("fromjson", |text: &str| {
        minijinja::Value::from(Serde(
            serde_json::from_str::<Json>(text).unwrap_or_default(),
        ))
    });
    jinja
});

/// A text that is one `{{ expression }}` gives that one's value, of whatever type.
pub fn fill(template: &Json, names: &Names) -> Result<Json> {
    Ok(match template {
        Json::String(text) if let Some(source) = lone_expression(text) => {
            serde_json::to_value(JINJA.compile_expression(source)?.eval(Serde(names))?)?
        }
        Json::String(text) if is_template(text) => JINJA.render_str(text, Serde(names))?.into(),
        Json::Array(items) => items
            .iter()
            .map(|it| fill(it, names))
            .collect::<Result<_>>()?,
        Json::Object(entries) => {
            let filled = entries
                .iter()
                .map(|(key, it)| Ok((key.clone(), fill(it, names)?)));
            Json::Object(filled.collect::<Result<_>>()?)
        }
        plain => plain.clone(),
    })
}

pub fn names_in(template: &Json) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for text in texts_in(template) {
        // minijinja 3.1 overlooks the names in what is sliced, and not in what is indexed.
        let unsliced = regex!(r"\[-?[0-9]*:-?[0-9]*\]").replace_all(text, "[0]");
        names.extend(
            JINJA
                .template_from_str(&unsliced)
                .iter()
                .flat_map(|it| it.undeclared_variables(false)),
        );
    }
    names
}

pub fn mistakes_in(template: &Json) -> Vec<String> {
    let mistake = |text: &str| {
        Some(format!(
            "{} in `{text}`",
            JINJA.template_from_str(text).err()?
        ))
    };
    texts_in(template).into_iter().filter_map(mistake).collect()
}

fn texts_in(template: &Json) -> Vec<&str> {
    match template {
        Json::String(text) if is_template(text) => vec![text],
        Json::Array(items) => items.iter().flat_map(texts_in).collect(),
        Json::Object(entries) => entries.values().flat_map(texts_in).collect(),
        _ => Vec::new(),
    }
}

fn is_template(text: &str) -> bool {
    text.contains("{{") || text.contains("{%")
}

fn lone_expression(text: &str) -> Option<&str> {
    let inner = text.strip_prefix("{{")?.strip_suffix("}}")?;
    (!inner.contains("{{")).then_some(inner)
}

/// An address in an IPv4 network. Different numbers give different ones for as long as it has room.
fn host(network: &str, number: u64) -> Option<String> {
    let network: Ipv4Net = network.parse().ok()?;
    let hosts = (1_u64 << (32 - network.prefix_len())).checked_sub(FIRST_HOST + 1)?;
    let offset = u32::try_from(FIRST_HOST + number % hosts).ok()?;
    Some(Ipv4Addr::from_bits(network.network().to_bits() + offset).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_lone_expression_keeps_its_type_and_a_slice_names_its_text() {
        let template = json!([
            "{{ count + 1 }}",
            "a-{{ (text or 'b')[1:] }}",
            "{{ network|host(count) }}"
        ]);
        assert_eq!(
            Vec::from_iter(names_in(&template)),
            ["count", "network", "text"]
        );
        let names =
            serde_json::from_value(json!({ "count": 12, "text": "xyz", "network": "10.0.0.0/28" }))
                .unwrap();
        assert_eq!(
            fill(&template, &names).unwrap(),
            json!([13, "a-yz", "10.0.0.5"])
        );
    }
}
