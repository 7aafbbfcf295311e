//! The settings that learners get: those that describe the course, and not its staff or their machines.

use std::path::{Path, PathBuf};

use regex::regex;
use toml::{Table, Value};

use crate::base::{UsageError, without_links};
use crate::lab::course::layout::{id_of, lab_folders};
use crate::settings::{FILE_NAME, Settings};

/// Any other key stays behind. A key with a dot picks one entry of a table.
const PUBLISHED: &[&str] = &[
    "format",
    "title",
    "section",
    "lab",
    "default_lab",
    "engine",
    "lang",
    "public_key",
    "bubblewrap",
    "engines",
    "micromamba.version",
    "micromamba.url",
    "micromamba.sha256",
    "providers",
    "optional_providers",
    "modules",
    "tools",
    "limits",
];

/// `file` is the course's own.
pub fn for_learners(
    mut file: Table,
    course: &Path,
    warnings: &mut Vec<String>,
) -> Result<Table, UsageError> {
    keep_published(&mut file, "");
    file.retain(|key, value| key != "engine" || path_in(value).is_none());
    for key in ["lab", "default_lab"] {
        let Some(path) = file.get(key).and_then(path_in) else {
            continue;
        };
        let folder = without_links(&course.join(path));
        let is_it = |lab: &&PathBuf| folder.starts_with(without_links(lab));
        let Some(id) = lab_folders(course).iter().find(is_it).map(|it| id_of(it)) else {
            return Err(UsageError::new(format!(
                "`{key}` in {FILE_NAME} is a path that learners do not have; move that lab into labs/, and give its id"
            )));
        };
        file.insert(key.into(), id.into());
    }
    let usual = Settings::load(None)?.micromamba.url;
    if let Some(Value::Table(source)) = file.get_mut("micromamba")
        && let Some(Value::String(url)) = source.get("url")
        && !is_plain_mirror(url, &usual)
    {
        source.remove("url");
        warnings.push(format!(
            "`micromamba.url` in {FILE_NAME} may hold a credential, so it is left out. Learners who need that mirror can set IAC_GRADER_MICROMAMBA_URL."
        ));
    }
    match file.iter().find(|(_, value)| looks_private(value)) {
        Some((key, _)) => Err(UsageError::new(format!(
            "`{key}` in {FILE_NAME} holds an absolute path, or a URL with a user or a query, which learners must not get; take that out"
        ))),
        None => Ok(file),
    }
}

fn keep_published(table: &mut Table, prefix: &str) {
    table.retain(|key, value| {
        let key = format!("{prefix}{key}");
        let inner = format!("{key}.");
        match value {
            Value::Table(table) if PUBLISHED.iter().any(|it| it.starts_with(&inner)) => {
                keep_published(table, &inner);
                true
            }
            _ => PUBLISHED.contains(&key.as_str()),
        }
    });
}

/// For a setting that is a name or a path.
fn path_in(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| text.contains('/'))
}

/// Whether a URL says no more than the usual one, but for its host. A token can stand anywhere else,
/// even in the path.
fn is_plain_mirror(url: &str, usual: &str) -> bool {
    let parts = regex!("^https?://[A-Za-z0-9.-]+(?::[0-9]+)?/(.*)$").captures(url);
    let is_usual = |step: &str| step == "micromamba" || usual.split('/').any(|it| it == step);
    parts.is_some_and(|parts| parts[1].split('/').all(is_usual))
}

fn looks_private(value: &Value) -> bool {
    let is_private = |text: &str| regex!(r"^~?/\S|://\S*[@?]\S|file:/").is_match(text);
    match value {
        Value::String(text) => is_private(text),
        Value::Array(items) => items.iter().any(looks_private),
        Value::Table(table) => table
            .iter()
            .any(|(key, it)| is_private(key) || looks_private(it)),
        _ => false,
    }
}
