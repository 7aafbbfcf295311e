//! Brings a report that an earlier release has stored up to the one model.

use regex::{Captures, regex};
use serde_json::{Value as Json, json};

use super::row::StoredReport;
use crate::grade::FORMAT;

/// `None` if it is no report, or one of a later format.
pub fn report(mut stored: Json) -> Option<StoredReport> {
    if stored["format"] != FORMAT {
        return None;
    }

    for (key, value) in [
        ("source", json!({ "path": stored["submission"] })),
        ("grader_version", json!("0.1.0")),
        ("adaptations", json!([])),
        ("unique_files", json!({})),
        ("work_digest", json!("")),
    ] {
        if stored[key].is_null() {
            stored[key] = value;
        }
    }
    for step in stored["steps"].as_array_mut()? {
        if let Some(task) = step["task"].as_str()
            && step["task_is_markdown"] != true
        {
            step["task"] = as_markdown(task).into();
        }
    }
    serde_json::from_value(stored).ok()
}

/// In a plain task, only backticks and line breaks had a meaning.
fn as_markdown(plain: &str) -> String {
    let escaped = regex!(r"(`[^`\n]+`)|[\\*_\[\]]").replace_all(plain, |found: &Captures<'_>| {
        let escape = if found.get(1).is_some() { "" } else { "\\" };
        format!("{escape}{}", &found[0])
    });
    escaped.replace('\n', "  \n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_of_the_first_release_loses_nothing() {
        let text = include_str!("../../../tests/released/shard-1/reports/bob_2.json");
        let mut stored: Json = serde_json::from_str(text).unwrap();
        stored["steps"][0]["task"] = "Ignore *.tf\nand `*.tofu`".into();
        let again = json!(report(stored).unwrap());
        assert_eq!(again["source"]["path"], "bob_2");
        let step = &again["steps"][0];
        assert_eq!(step["task"], "Ignore \\*.tf  \nand `*.tofu`");
        assert_eq!(step["checks"][0]["found"], "\"wrong\"");
        assert_eq!(json!(report(again.clone()).unwrap()), again);
    }
}
