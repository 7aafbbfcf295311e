//! Reads the values that a lab expects no two learners to share.

use std::collections::BTreeMap;

use crate::base::printable;
use crate::scenario::Context;
use crate::value::{Origin, Value};

/// Shorter values repeat by chance in a large class.
const LENGTHS: std::ops::RangeInclusive<usize> = 8..=200;
const MOST_PER_NAME: usize = 50;

/// By name. What is missing, secret or no text is left out.
pub type UniqueValues = BTreeMap<String, Vec<String>>;

/// The file that the values of each name were read from, where that is known.
pub type UniqueFiles = BTreeMap<String, String>;

pub fn unique_values(context: &Context<'_>) -> (UniqueValues, UniqueFiles) {
    let telling_text = |value: &Value| {
        let text = value.str().ok()?;
        let is_secret = || value.holds_secret() || context.redactor().mask(text) != text;
        (LENGTHS.contains(&text.len()) && !is_secret()).then(|| printable(text))
    };
    let mut all = UniqueValues::new();
    let mut files = UniqueFiles::new();
    for (name, expression) in &context.lab.unique {
        let Ok(value) = expression.eval(context) else {
            continue;
        };
        let values = value.clone().one_or_many();
        let texts = Vec::from_iter(values.iter().filter_map(telling_text).take(MOST_PER_NAME));
        if !texts.is_empty() {
            all.insert(name.clone(), texts);
            if let Some(file) = value.origin().and_then(Origin::file_name) {
                files.insert(name.clone(), context.redactor().text(file));
            }
        }
    }
    (all, files)
}
