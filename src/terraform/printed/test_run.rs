//! Reads what the engine's `test` command prints.

use regex::regex;
use serde_json::Value as Json;

use crate::base::join;
use crate::value::Value;

pub const FIELDS: [&str; 3] = ["name", "status", "message"];

/// Each `run` in the output of `test -json`, in order. With several files, its name starts with its
/// file's.
pub fn all_in(output: &str) -> Vec<Value> {
    let events = Vec::from_iter(output.lines().flat_map(serde_json::from_str::<Json>));
    let files = events.iter().find_map(|it| it["test_abstract"].as_object());
    let has_several_files = files.is_some_and(|files| files.len() > 1);
    let mut runs = Vec::new();
    for (file, names) in files.into_iter().flatten() {
        let of_file = Vec::from_iter(events.iter().filter(|it| it["@testfile"] == **file));
        let stem = regex!(r"^.*/|\.(tf|tofu)test\.(hcl|json)$").replace_all(file, "");
        for name in names
            .as_array()
            .into_iter()
            .flatten()
            .flat_map(Json::as_str)
        {
            let (status, message) = outcome(name, &of_file);
            let name = match has_several_files {
                true => format!("{stem}/{name}"),
                false => name.to_owned(),
            };
            let values = [name.into(), status.into(), message.into()];
            runs.push(Value::map(FIELDS.into_iter().zip(values)));
        }
    }
    runs
}

/// A run's status and the errors that explain it. One that never ran has those of its file.
fn outcome<'e>(run: &str, events: &[&'e Json]) -> (&'e str, String) {
    let own = || events.iter().filter(|it| it["@testrun"] == run);
    let status = own().rev().find_map(|it| it["test_run"]["status"].as_str());
    let mut errors = Vec::from_iter(own().filter_map(|it| error_in(it)));
    if errors.is_empty() && status != Some("pass") {
        let of_file = events.iter().filter(|it| it["@testrun"].is_null());
        errors.extend(of_file.filter_map(|it| error_in(it)));
    }
    (status.unwrap_or("skip"), errors.join("\n"))
}

/// For a failed assertion, that is its `error_message` and the values that it looked at.
fn error_in(event: &Json) -> Option<String> {
    let diagnostic = Some(&event["diagnostic"]).filter(|it| it["severity"] == "error")?;
    let text = |part: &Json| part.as_str().unwrap_or_default().to_owned();
    let mut lines = match text(&diagnostic["summary"]).as_str() {
        "Test assertion failed" => Vec::new(),
        summary => vec![format!("{summary}.")],
    };
    lines.push(text(&diagnostic["detail"]));
    for value in diagnostic["snippet"]["values"]
        .as_array()
        .into_iter()
        .flatten()
    {
        lines.push(format!(
            "{} {}",
            text(&value["traversal"]),
            text(&value["statement"])
        ));
    }
    Some(lines.join("\n"))
}

/// The runs that a transcript shows as failed, and the message of every failed assertion.
pub fn failures_in(transcript: &str) -> Option<(String, String)> {
    let failed = regex!(r#"(?m)^\s+(?:run )?"([^"\n]+)"\.\.\. fail"#).captures_iter(transcript);
    let names = join(failed.map(|found| found[1].to_owned()), ", ");
    let assertions = transcript.split("Error: Test assertion failed").skip(1);
    // The place, the code and the values above the message are all indented.
    let message = |rest: &str| {
        let is_above = |line: &&str| line.is_empty() || line.starts_with(' ');
        let lines = rest.lines().skip_while(is_above);
        join(lines.take_while(|line| !line.is_empty()), " ")
    };
    let messages = join(assertions.map(message), "\n");
    (!names.is_empty() && !messages.is_empty()).then_some((names, messages))
}
