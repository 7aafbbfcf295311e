//! Holds the stand-in to the real AWS provider on moto, for each configuration in `aws/`.
//!
//! The real one runs in the grader's sandbox, with no network but moto's port. What it says is kept under
//! `target/tmp/`, so only the first run is slow.
#![expect(
    clippy::unwrap_used,
    reason = "helpers may fail as the tests that call them do"
)]

mod courses;

use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::Command;

use serde_json::{Value as Json, json};

const TMP: &str = env!("CARGO_TARGET_TMPDIR");
const STORY: &str = r#"{
  planned = { for it in first.json.resource_changes : it.address => it.change.after if it.mode == "managed" }
  created = first.changes
  changed = second.changes
  state = { for it in second.json.prior_state.values.root_module.resources : it.address => it.values if it.mode == "managed" }
}"#;
/// A real refresh copies a separate route into its table. The docs list this among what the stand-in cannot see.
const KNOWN_DIFFERENCE: &str = r#"nat.tf: state.aws_route_table.private.route.nat_gateway_id is null, and really ["aws_nat_gateway.nat"]"#;

fn evaluate(course: &Path, code: &str, check: &str, expression: &str) -> Json {
    let work = tempfile::tempdir().unwrap();
    fs::write(work.path().join("main.tf"), code).unwrap();
    let mut grader = Command::new(env!("CARGO_BIN_EXE_iac-grader"));
    grader.env("IAC_GRADER_CACHE_DIR", Path::new(TMP).join("cache"));
    grader
        .args(["eval", expression])
        .arg(work.path())
        .arg("--config")
        .arg(course);
    grader.args([
        "--check",
        check,
        "--sandbox",
        "bubblewrap",
        "--engine",
        "terraform@1.15.5",
    ]);
    let output = grader.output().unwrap();
    assert!(
        output.status.success(),
        "{code}\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

/// A configuration that applies is valid, so only the others are validated.
fn observe(course: &Path, code: &str) -> Json {
    match code.contains("var.changed") {
        true => evaluate(course, code, "change.it", STORY),
        false => evaluate(course, code, "validate.it", "{ exit = judged.exit }"),
    }
}

fn remembered(course: &Path, code: &str) -> Json {
    let mut hasher = DefaultHasher::new();
    (code, STORY, include_str!("courses.rs")).hash(&mut hasher);
    let file = Path::new(TMP).join(format!("real-provider-{:x}.json", hasher.finish()));
    if !file.exists() {
        fs::write(&file, observe(course, code).to_string()).unwrap();
    }
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

/// Each plain value by its path. The elements of a list share one, since a set has no order.
fn flatten(path: &str, value: &Json, into: &mut BTreeMap<String, Vec<Json>>) {
    let parsed = value
        .as_str()
        .filter(|it| it.starts_with('{'))
        .map(serde_json::from_str::<Json>);
    match parsed.and_then(Result::ok).as_ref().unwrap_or(value) {
        Json::Object(entries) => entries
            .iter()
            .for_each(|(key, it)| flatten(&format!("{path}.{key}"), it, into)),
        Json::Array(items) => items.iter().for_each(|it| flatten(path, it, into)),
        Json::Null => {}
        plain => into.entry(path.to_owned()).or_default().push(plain.clone()),
    }
}

/// The verdict, the addresses with their actions, all that a first plan knows, and what names which id.
fn facts(seen: &Json) -> BTreeMap<String, Vec<Json>> {
    let mut facts = BTreeMap::new();
    for part in ["exit", "planned", "created", "changed"] {
        flatten(part, &seen[part], &mut facts);
    }
    let state = Vec::from_iter(seen["state"].as_object().into_iter().flatten());
    for (address, object) in &state {
        for (target, other) in state.iter().filter(|(target, _)| target != address) {
            let mut values = BTreeMap::new();
            flatten(&format!("state.{address}"), object, &mut values);
            values.retain(|_, it| it.contains(&other["id"]));
            values
                .into_keys()
                .for_each(|path| facts.entry(path).or_default().push(json!(target)));
        }
    }
    facts
        .iter_mut()
        .filter(|(path, _)| path.starts_with("planned"))
        .for_each(|(_, it)| it.sort_by_key(Json::to_string));
    facts
}

fn compare(share: usize) {
    let dir = tempfile::tempdir().unwrap();
    let [played, real] = courses::write_courses(dir.path(), false).unwrap();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cloud/aws");
    let mut files = Vec::from_iter(folder.read_dir().unwrap().map(|it| it.unwrap().path()));
    files.sort();
    assert!(files.len() >= 20);
    let mut differences = Vec::new();
    for file in files.iter().skip(share).step_by(2) {
        let code = fs::read_to_string(file).unwrap();
        let [mut ours, theirs] =
            [observe(&played, &code), remembered(&real, &code)].map(|it| facts(&it));
        let mut differ = |path: &str, ours: Json, theirs: Json| {
            let name = file.file_name().unwrap().display();
            differences.extend(
                (ours != theirs).then(|| format!("{name}: {path} is {ours}, and really {theirs}")),
            );
        };
        for (path, value) in theirs {
            differ(&path, json!(ours.remove(&path)), json!(value));
        }
        for (path, value) in ours {
            differ(&path, json!(value), Json::Null);
        }
    }
    differences.retain(|it| it != KNOWN_DIFFERENCE);
    assert!(differences.is_empty(), "\n{}", differences.join("\n"));
}

#[test]
fn the_stand_in_agrees_with_the_real_provider_on_one_half() {
    compare(0);
}

#[test]
fn the_stand_in_agrees_with_the_real_provider_on_the_other_half() {
    compare(1);
}

#[test]
fn the_guide_s_command_verifies_the_lab_on_the_real_provider() {
    let mut lines = include_str!("../../docs/services.md").lines();
    let line = lines.find_map(|it| it.strip_prefix("iac-grader ")).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_iac-grader"))
        .env("IAC_GRADER_CACHE_DIR", Path::new(TMP).join("cache"))
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .args(line.split(' '))
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && said.contains(" good"), "{said}");
}
