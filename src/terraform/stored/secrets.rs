//! Collects the sensitive values from all the states, backups, saved plans and variables in a folder.

use std::collections::BTreeSet;
use std::io::Read;

use super::{saved_plan, state};
use crate::base::{Fault, Limits, decode};
use crate::files::{Entry, FileKind, Folder, RelPath, Tree, zipped};
use crate::terraform::code::config;
use crate::terraform::names;
use crate::terraform::names::ConfigName;
use crate::value::Value;

/// People give these files any name, so this much of each file is read to tell what it is.
const HEAD_BYTES: u64 = 1024;

#[derive(Default)]
pub struct Secrets {
    pub texts: BTreeSet<String>,
    /// Whether a file that could not be read may hold more.
    pub may_be_more: bool,
    /// The states and plans that hold any, or may.
    pub files: BTreeSet<RelPath>,
}

impl Secrets {
    pub fn in_folder(folder: &Folder) -> Self {
        let mut secrets = Self::default();
        // What a link leads to is among the files too.
        let files = folder.work();
        secrets.may_be_more = files.is_err();
        let mut files = files.unwrap_or_default();
        files.retain(|it| it.kind == FileKind::File);
        for file in &files {
            let texts = in_file(folder, file);
            secrets.may_be_more |= texts.is_none();
            if texts
                .as_ref()
                .is_none_or(|texts| texts.iter().any(|it| !it.is_empty()))
            {
                secrets.files.insert(file.path.clone());
            }
            secrets.texts.extend(texts.unwrap_or_default());
        }
        let paths = Vec::from_iter(files.into_iter().map(|it| it.path));
        secrets.texts.extend(of_variables(folder, &paths));
        secrets
    }
}

/// The defaults of sensitive variables, and what any variable file gives them. No state need have those.
fn of_variables(folder: &Folder, paths: &[RelPath]) -> Vec<String> {
    let mut values = Vec::new();
    let mut sensitive = BTreeSet::new();
    for path in paths
        .iter()
        .filter(|it| ConfigName::of(it.name()).is_some())
    {
        let code = folder.read(path).unwrap_or_default();
        if regex::bytes::regex!("sensitive").is_match(&code)
            && let Ok(blocks) = config::parse(path, &code, folder.limits())
        {
            for variable in blocks.of_kind("variable") {
                if variable
                    .attr("sensitive")
                    .is_some_and(|it| it == true.into() || it == "true".into())
                {
                    values.extend(variable.attr("default"));
                    sensitive.insert(variable.label().to_owned());
                }
            }
        }
    }
    if !sensitive.is_empty() {
        let files = paths.iter().filter(|it| names::is_variables(it.name()));
        for path in files {
            let given = config::variables_in(folder, path).unwrap_or(Value::NULL);
            values.extend(sensitive.iter().filter_map(|name| given.find(name)));
            // An engine quotes the line of a value that it cannot read.
            let text = decode(&folder.read(path).unwrap_or_default());
            let assignment =
                regex::regex!(r#"(?m)^\s*"?([\w-]+)"?\s*[=:]\s*["']?([^\s"'{\[<][^"'\n]*)"#);
            let lines = assignment
                .captures_iter(&text)
                .filter(|it| sensitive.contains(&it[1]));
            let typed = lines.map(|it| it[2].trim().to_owned());
            values.extend(
                typed
                    .filter(|it| !matches!(&**it, "true" | "false" | "null"))
                    .map(Value::from),
            );
        }
    }
    Vec::from_iter(
        values
            .into_iter()
            .flat_map(|it| it.secret_if(true).secrets()),
    )
}

/// `None` if it is a state or a plan, and cannot be read.
fn in_file(folder: &Folder, file: &Entry) -> Option<Vec<String>> {
    let path = &file.path;
    let mut head = Vec::with_capacity(HEAD_BYTES as usize);
    let file = folder
        .open_listed(file)
        .map(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    let has_the_name = names::may_hold_secrets(path.name());
    if matches!(
        file,
        Err(Fault::OverLimit(_) | Fault::Grader(_)) | Ok(Err(_))
    ) {
        return (!has_the_name).then(Vec::new);
    }
    if head.starts_with(zipped::MAGIC) {
        // An engine writes this member first.
        let is_plan = has_the_name || regex::bytes::regex!("tfplan").is_match(&head);
        return if is_plan {
            in_plan(path, &folder.read(path).ok()?, folder.limits())
        } else {
            Some(Vec::new())
        };
    }
    // A shell may have saved it as UTF-16, which its first bytes tell. Every other encoding spells these words alike.
    let head = encoding_rs::UTF_8.decode(&head).0;
    let has_lineage = head.contains(r#""lineage""#);
    if !(has_the_name || has_lineage) || path.name().ends_with(".lock.info") {
        return Some(Vec::new());
    }
    let looks_like_state = has_the_name || head.contains(r#""serial""#);
    in_state(&folder.read(path).ok()?, looks_like_state)
}

/// `None` if it cannot be read as a state, and may have secrets all the same.
fn in_state(bytes: &[u8], looks_like_state: bool) -> Option<Vec<String>> {
    if let Some(texts) = state::secrets(bytes) {
        return Some(texts);
    }
    let text = decode(bytes);
    if let Some(texts) = state::secrets(text.as_bytes()) {
        return Some(texts);
    }
    let is_broken_state = looks_like_state && text.trim_start().starts_with('{');
    // A state may lie among conflict markers, or what an engine printed around it.
    let mentions_secrets = text.contains(r#""sensitive"#);
    (!is_broken_state && !mentions_secrets).then(Vec::new)
}

fn in_plan(path: &RelPath, bytes: &[u8], limits: &Limits) -> Option<Vec<String>> {
    let members = zipped::members(path, bytes, limits).ok()?;
    let values = saved_plan::sensitive_values(&members, limits)?.into_iter();
    let mut texts = Vec::from_iter(values.flat_map(|value| value.secret_if(true).secrets()));
    for state in ["tfstate", "tfstate-prev"]
        .iter()
        .filter_map(|name| members.get(*name))
    {
        texts.extend(state::secrets(state)?);
    }
    Some(texts)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::join;
    use crate::testing::Fixture;

    fn state_with(secret: &str) -> String {
        format!(
            r#"{{"serial": 1, "lineage": "a", "outputs": {{"o": {{"value": "{secret}", "sensitive": true}}}}}}"#
        )
    }

    #[test]
    fn a_state_is_found_under_any_name_and_in_any_encoding() {
        let fixture = Fixture::new(&[
            ("terraform.tfstate.1700.backup", &state_with("one")),
            ("a/pulled.json", &state_with("two")),
            ("sorted", &state_with("four").replace("\"serial\": 1,", "")),
            ("empty.tfstate", ""),
            ("redirected.tfstate", "Error: no state"),
        ]);
        let utf16 = format!("\u{feff}{}", state_with("three"));
        fixture.write(
            "saved",
            Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes)),
        );
        let secrets = Secrets::in_folder(&fixture.folder());
        assert_eq!(join(secrets.texts, " "), "four one three two");
        assert!(!secrets.may_be_more);
    }

    #[test]
    fn a_state_or_plan_that_cannot_be_read_may_hold_more() {
        for file in [
            ("a.tfstate", &state_with("one")[..60]),
            ("a.tfstate", r#"{"encrypted_data": "x"}"#),
            ("a.tfstate", &format!("<<<<<<< HEAD\n{}", state_with("one"))),
            (
                "pulled",
                &format!("Acquiring state lock\n{}", state_with("one")),
            ),
            ("a.tfplan", "PK\x03\x04"),
        ] {
            assert!(Secrets::in_folder(&Fixture::new(&[file]).folder()).may_be_more);
        }
    }
}
