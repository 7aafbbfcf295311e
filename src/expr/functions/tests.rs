use std::path::Path;

use super::builtin::{Builtin, LastParam};
use super::*;
use crate::base::join;
use crate::files::RelPath;
use crate::terraform::Flavour;
use crate::terraform::names::LOCK_FILE;
use crate::testing::{Fixture, zip};

const STATE: &str = r#"{"version": 4, "serial": 1, "lineage": "a", "outputs": {"tag": {"value": "c0ffee"}}, "resources": [
    {"mode": "managed", "type": "random_id", "name": "web", "instances": [{"attributes": {"id": "wP_u", "hex": "c0ffee", "byte_length": 3}}]},
    {"mode": "managed", "type": "null_resource", "name": "web", "instances": [{"attributes": {"triggers": {"tag": "wP_u"}}}]}]}"#;

/// Commits one file on `main`.
fn commit(folder: &Path) -> Result<(), git2::Error> {
    let repository = git2::Repository::init(folder)?;
    repository.set_head("refs/heads/main")?;
    let mut tree = repository.treebuilder(None)?;
    tree.insert("main.tf", repository.blob(b"# Empty\n")?, 0o100_644)?;
    let tree = repository.find_tree(tree.write()?)?;
    let author = git2::Signature::now("Test", "test@example.invalid")?;
    repository.commit(Some("HEAD"), &author, &author, "Start", &tree, &[])?;
    Ok(())
}

#[test]
fn every_example_gives_its_result() {
    let config = "resource \"random_id\" \"web\" {\n  byte_length = 3\n}\n";
    let fixture = Fixture::new(&[
        ("terraform.tfstate", STATE),
        ("main.tf", config),
        ("prod.tfvars", "size = 2\n"),
        ("notes.txt", "\u{feff}size = 2\r\n"),
        ("logs/plan.txt", "\x1b[32mNo changes.\x1b[0m\n"),
        (".gitignore", "*.tfstate\n"),
    ]);
    commit(fixture.path()).unwrap();
    fixture.write("run.sh", "");
    let script = RelPath::new("run.sh").unwrap();
    fixture.folder().set_mode(&script, 0o750).unwrap();
    let state = r#"{"terraform_version": "1.9.1", "serial": 1, "lineage": "a"}"#;
    let lock = format!("provider \"{}/a/b\" {{}}", Flavour::Tofu.registry());
    let plan = [
        ("tfplan", "\x72\x051.9.1"),
        ("tfstate", state),
        (LOCK_FILE, &lock),
    ];
    fixture.write("change.tfplan", zip(&plan));

    for function in all() {
        let (example, result) = function.example;
        assert!(example.starts_with(&format!("{}(", function.name)));
        let value = fixture.eval(example).unwrap();
        assert_eq!(value.to_json(), result, "{example}");
    }
}

fn reference() -> String {
    let mut page = "# Functions\n\n<!-- Generated from src/expr/functions/. To refresh it: UPDATE_DOCS=1 cargo test --lib -->\n\n\
        Paths are relative to the check's `dir`. [The check language](language.md#values) describes the values that\n\
        readers give, and where the functions that OpenTofu also has differ from it.\n"
        .to_owned();
    for (group, rows) in GROUPS {
        page += &format!("\n## {group}\n\n| Function | Meaning | Example |\n|---|---|---|\n");
        for row in rows {
            let Builtin { name, doc, .. } = row;
            let (example, result) = row.example;
            let params = join(row.params.iter().map(|param| param.kind().name()), ", ");
            let repeat = match row.last {
                LastParam::Once => "",
                LastParam::Optional | LastParam::TwoOptional => "?",
                LastParam::Repeated | LastParam::AnyNumber => "...",
            };
            page +=
                &format!("| `{name}({params}{repeat})` | {doc} | `{example}` is `{result}` |\n");
        }
    }
    page
}

#[test]
fn the_reference_page_is_current() {
    crate::testing::assert_generated("docs/functions.md", &reference());
}

#[test]
fn typed_answers_are_read_whatever_their_form() {
    let fixture = Fixture::new(&[]);
    let read = |text: &str| {
        fixture.write("a.txt", text);
        let map = fixture.eval(r#"keyvalues(file("a.txt"))"#);
        map.map(|map| map.to_json()).map_err(|it| it.to_string())
    };
    for text in [
        "n=1",
        " n = \"1\" \r\n\r\n",
        "ｎ＝１\u{3000}",
        "# n=2\n$ cat a.txt\nn=1 # one\nn=1",
        "n=\x1b[1m1\x1b[0m",
    ] {
        assert_eq!(read(text).unwrap(), r#"{"n":"1"}"#, "{text:?}");
    }
    assert_eq!(
        read("n=1\nn=2").unwrap_err(),
        "a.txt gives `n` two different values. Keep one."
    );
    assert_eq!(
        read("n: 1").unwrap_err(),
        r#"a.txt: found "n: 1", expected lines of the form key=value."#
    );
}
