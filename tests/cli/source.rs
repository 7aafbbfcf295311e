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
    &["expr", "stand_in"],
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

/// The files that a file names, by a path from `crate` or `super`, or as a module of its own.
fn imports(path: &str, files: &BTreeMap<String, String>) -> BTreeSet<String> {
    let own = path.trim_end_matches(".rs").trim_end_matches("/mod");
    let parent = own.rsplit_once('/').unwrap_or_default().0;
    let file_of = |module: &str| {
        let candidates = [format!("{module}.rs"), format!("{module}/mod.rs")];
        candidates.into_iter().find(|file| files.contains_key(file))
    };
    let mut named = Vec::new();
    for child in regex!(r"\bmod (\w+);").captures_iter(&files[path]) {
        named.extend(file_of(&format!("{own}/{}", &child[1])));
    }
    let import = regex!(r"[^$\w](crate|super)::((?:\w+::)*)(\w+|\{[^}]*\})");
    for found in import.captures_iter(&files[path]) {
        let start = if &found[1] == "super" { parent } else { "" };
        for name in regex!(r"[\w:]+").find_iter(&found[3]) {
            let whole = format!("{start}/{}{}", &found[2], name.as_str()).replace("::", "/");
            // The longest start of the path that is a module. The rest is an item of that.
            let mut modules = Path::new(whole.trim_start_matches('/')).ancestors();
            named.extend(modules.find_map(|it| file_of(it.to_str().unwrap())));
        }
    }
    named.into_iter().filter(|other| other != path).collect()
}

/// Takes away each file that imports none of those left. Only circles, and their users, remain.
fn in_circles(files: &BTreeMap<String, String>) -> Vec<&str> {
    let mut left = BTreeMap::from_iter(files.keys().map(|it| (it.as_str(), imports(it, files))));
    loop {
        let before = BTreeSet::from_iter(left.keys().copied());
        left.retain(|_, others| others.iter().any(|it| before.contains(it.as_str())));
        if left.len() == before.len() {
            return left.into_keys().collect();
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    assert_eq!(in_circles(&product()), [""; 0]);
}

#[test]
fn a_circle_is_seen_however_its_imports_are_spelled() {
    for (top, inner, is_circle) in [
        ("a/mod.rs", "use super::Item;", true),
        ("a/mod.rs", "use crate::a::{Item, c};", true),
        ("a.rs", "fn f() { super::g() }", true),
        ("a/mod.rs", "use crate::a::d::Item;", true),
        ("a/mod.rs", "use super::c::{self, Item};", false),
    ] {
        let files = [
            (top, "mod b; mod c; mod d;"),
            ("a/b.rs", inner),
            ("a/c.rs", ""),
            ("a/d.rs", "use super::b;"),
        ];
        let files = files
            .map(|(path, code)| (path.to_owned(), code.to_owned()))
            .into();
        assert_eq!(in_circles(&files).contains(&"a/b.rs"), is_circle, "{inner}");
    }
}

#[test]
fn no_folder_is_a_heap() {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for path in product().keys() {
        let folder = path.rsplit_once('/').unwrap_or_default().0;
        *counts.entry(folder.to_owned()).or_default() += 1;
    }
    counts.retain(|_, count| *count > 16);
    assert_eq!(counts, BTreeMap::new());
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
        let grades = code.contains("Scheduler::new(");
        assert!(
            !grades
                || regex!(r"^(handin/pipeline|grade/(scheduler|readings))\.rs$").is_match(&path),
            "{path}"
        );
        assert!(!code.contains(":?}"), "{path} shows or stores Debug output");
        let prints =
            regex!(r"\b(print|println|io::stdout|io::stderr|ExitCode)[!(:]").is_match(&code);
        let is_helper_process =
            regex!(r"^(sandbox/(jail/launcher|worker/inside)|stand_in/helper)\.rs$")
                .is_match(&path);
        assert!(
            !prints || path.starts_with("cli/") || is_helper_process,
            "{path}"
        );
    }
}
