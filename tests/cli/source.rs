//! Rules that the source code keeps: the order of its layers, and the translations of its messages.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::regex;

use crate::support::{Node, snapshot};

/// The text of each Rust file, by its path below `src/`.
fn sources() -> BTreeMap<String, String> {
    let mut sources = BTreeMap::new();
    for (path, node) in snapshot(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) {
        let path = path.to_str().unwrap().to_owned();
        if let Node::File { bytes, .. } = node
            && path.ends_with(".rs")
        {
            sources.insert(path, String::from_utf8(bytes).unwrap());
        }
    }
    sources
}

fn placeholders(message: &str) -> BTreeSet<&str> {
    let found = regex!(r"\{[a-z_]*\}").find_iter(message);
    found.map(|found| found.as_str()).collect()
}

#[test]
fn every_message_is_translated_with_its_placeholders_and_none_is_left_over() {
    let call = regex!(r#"\b(?:tr|translatable)!\(\s*("(?:[^"\\]|\\.)*")"#);
    let mut used = BTreeSet::new();
    for text in sources().values() {
        for found in call.captures_iter(text) {
            used.insert(serde_json::from_str::<String>(&found[1]).unwrap());
        }
    }
    for file in [
        include_str!("../../locales/ja.toml"),
        include_str!("../../locales/fr.toml"),
    ] {
        let translated: BTreeMap<String, String> = toml::from_str(file).unwrap();
        let keys: BTreeSet<String> = translated.keys().cloned().collect();
        assert_eq!(&used ^ &keys, BTreeSet::new(), "missing or left over");
        for (english, translation) in &translated {
            assert_eq!(
                placeholders(english),
                placeholders(translation),
                "{translation}"
            );
        }
    }
}

/// From the bottom up. A module imports only from rows below its own.
const LAYERS: [&[&str]; 11] = [
    &["base"],
    &["document", "value"],
    &["files", "settings"],
    &["git", "sandbox", "terraform"],
    &["expr"],
    &["lab", "toolchain"],
    &["scenario"],
    &["grade"],
    &["handin", "render"],
    &["author", "class", "learner"],
    &["cli"],
];

/// The files that are part of the product, each without its comments and tests.
fn product() -> BTreeMap<String, String> {
    let mut files = sources();
    let is_for_tests = regex!(r"(^|/)(tests|testing|fuzzing|robustness|reference)\.rs$");
    files.retain(|path, _| !is_for_tests.is_match(path));
    for code in files.values_mut() {
        let without_tests = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
        *code = regex!(r"(?m)^\s*//.*")
            .replace_all(without_tests, "")
            .into_owned();
    }
    files
}

#[test]
fn a_module_imports_only_from_the_layers_below_it() {
    let row = |module: &str| {
        let row = LAYERS.iter().position(|row| row.contains(&module));
        row.unwrap_or_else(|| panic!("`{module}` is in no layer"))
    };
    for (path, code) in product() {
        let Some((module, _)) = path.split_once('/') else {
            continue;
        };
        assert!(
            !regex!(r"crate::\{|super::super::").is_match(&code),
            "{path} hides where an import leads"
        );
        for import in regex!(r"crate::(\w+)").captures_iter(&code) {
            let other = &import[1];
            assert!(
                other == module || row(other) < row(module),
                "{path} imports from {other}"
            );
        }
    }
}

/// The files of its own folder that a file names: as `super::NAME` or, from `mod.rs`, as a module.
/// Any other name after `super::` is an item of `mod.rs`.
fn neighbours(path: &str, files: &BTreeMap<String, String>) -> Vec<String> {
    let (folder, name) = path.rsplit_once('/').unwrap_or_default();
    let mention = match name {
        "mod.rs" => regex!(r"mod (\w+);"),
        _ => regex!(r"super::(\w+|\{[^}]*\})"),
    };
    let mut found = Vec::new();
    for names in mention.captures_iter(&files[path]) {
        for name in regex!(r"\w+")
            .find_iter(&names[1])
            .map(|name| name.as_str())
        {
            let candidates = [
                format!("{folder}/{name}.rs"),
                format!("{folder}/{name}/mod.rs"),
            ];
            let file = candidates.into_iter().find(|file| files.contains_key(file));
            let parent = (!path.ends_with("mod.rs")).then(|| format!("{folder}/mod.rs"));
            found.extend(file.or(parent));
        }
    }
    found
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let files = product();
    let mut left: BTreeSet<&String> = files.keys().collect();
    // Take away each file that imports none of those left. Only circles, and their users, remain.
    while let Some(leaf) = left.iter().copied().find(|path| {
        neighbours(path, &files)
            .iter()
            .all(|other| !left.contains(other))
    }) {
        left.remove(leaf);
    }
    assert_eq!(left, BTreeSet::new());
}

#[test]
fn each_subject_has_one_home() {
    let mut types = BTreeSet::new();
    for (path, code) in product() {
        // It has the same items as Linux's side.
        let is_twin = path == "sandbox/platform/portable.rs";
        let declared = regex!(r"(?m)^(?:pub\S* )?(?:struct|enum|trait|type) (\w+)");
        for found in declared.captures_iter(&code).filter(|_| !is_twin) {
            assert!(
                types.insert(found[1].to_owned()),
                "{path} has a second {}",
                &found[1]
            );
        }
        // An example is documentation, and may name any file.
        let code = regex!(r"(?s)example: \(.*?body:|after_help = .*?\)\]").replace_all(&code, "");
        let knows_terraform = regex!(r"\.tfstate|registry\.(opentofu|terraform)").is_match(&code);
        assert!(!knows_terraform || path.starts_with("terraform/"), "{path}");
        let prints =
            regex!(r"\b(print|println|io::stdout|io::stderr|ExitCode)[!(:]").is_match(&code);
        let is_helper_process = regex!(r"^sandbox/(launcher|worker/inside)\.rs$").is_match(&path);
        assert!(
            !prints || path.starts_with("cli/") || is_helper_process,
            "{path}"
        );
    }
}
