//! What a dry run knows of a value: the forms that it may take, and the parts of it that are unknown.

use crate::value::{Data, Value};

/// No character of any text, so that it differs from the `*` of a glob or a regular expression.
pub const UNKNOWN: &str = "\u{10ffff}";
/// Each choice in a text multiplies its forms.
const MOST_FORMS: usize = 256;

pub fn has_unknown(value: &Value) -> bool {
    match value.data() {
        Data::String(text) => text.contains(UNKNOWN),
        Data::List(items) => items.iter().any(has_unknown),
        Data::Map(map) => map
            .iter()
            .any(|(key, part)| key.contains(UNKNOWN) || has_unknown(part)),
        _ => false,
    }
}

/// Marks a value as one of several that may come out. The mark of secrecy serves for that, since it
/// passes to a value's parts, and nothing here is secret.
pub fn doubtful_if(is_doubtful: bool, value: Value) -> Value {
    value.secret_if(is_doubtful)
}

pub fn is_certain(value: &Value) -> bool {
    !has_unknown(value) && !value.holds_secret()
}

/// Stands for any one of these values. Lists become one, so that a loop goes through all their items.
pub fn any_of(values: Vec<Value>) -> Value {
    doubtful_if(
        true,
        values.into_iter().flat_map(Value::one_or_many).collect(),
    )
}

/// Every text that the parts can make.
pub fn template(parts: &[Value]) -> Value {
    let mut texts = vec![String::new()];
    for part in parts {
        let mut longer = Vec::new();
        let mut forms = part.leaves();
        if forms.is_empty() || forms.len() * texts.len() > MOST_FORMS {
            forms = vec![UNKNOWN.into()];
        }
        for form in forms {
            let ending = form.text().unwrap_or(UNKNOWN.into());
            longer.extend(texts.iter().map(|start| format!("{start}{ending}")));
        }
        texts = longer;
    }
    let is_lab_path = parts.first().is_some_and(Value::is_lab_path);
    let as_value = |text: &String| Value::from(text.as_str()).lab_path_if(is_lab_path);
    let forms = match &texts[..] {
        [only] => as_value(only),
        several => several.iter().map(as_value).collect(),
    };
    doubtful_if(texts.len() > 1 || !parts.iter().all(is_certain), forms)
}
