//! Writes the reference page of the built-in library checks from their own files.

use super::check_source::{built_in_checks, checks_in};
use crate::base::{decode, join};
use crate::document::{Diagnostics, Item};
use crate::lab::load::library::{FUNCTIONS_FOLDER, functions_file};

fn reference() -> String {
    let mut page = "# Library checks\n\n<!-- Generated from checks/. To refresh it: UPDATE_DOCS=1 cargo test --lib -->\n\n\
        A lab calls one with `use` and `with`, as [the check language](language.md#library-checks) describes. Each\n\
        example has the call's arguments, work that passes, and a change that makes it fail. `verify` runs them. The\n\
        [libraries of functions](#aws) follow the checks.\n"
        .to_owned();
    let text = |item: &Item, key: &str| item.peek(key).unwrap().name().to_owned();
    for check in checks_in(&built_in_checks()) {
        let file = check.file(&Diagnostics::default()).unwrap();
        let doc = textwrap::fill(&text(&file, "doc"), 120);
        page += &format!("\n## `{}`\n\n{doc}\n", check.name);
        if let Some(params) = file.peek("params") {
            page += "\n| Parameter | Type | |\n|---|---|---|\n";
            for (name, param) in params.entries() {
                let kind = text(param, "type") + param.peek("default").map_or("", |_| ", optional");
                page += &format!("| `{}` | {kind} | {} |\n", name.name(), text(param, "doc"));
            }
        }
        let source = decode(&check.dir.read(&format!("{}.toml", check.name)).unwrap());
        let (_, example) = source.split_once("[example]\n").unwrap();
        let first = example.split("\n[example.").next().unwrap();
        page += &format!("\n```toml\n{first}```\n");
    }
    let dir = built_in_checks();
    for library in dir.stems(FUNCTIONS_FOLDER) {
        let file = dir
            .parse(&functions_file(&library), &Diagnostics::default())
            .unwrap();
        page += &format!(
            "\n## `{library}::`\n\n{}\n\n| Function | Gives |\n|---|---|\n",
            text(&file, "doc")
        );
        for (name, function) in file
            .peek_entries("functions")
            .iter()
            .filter(|(_, it)| it.peek("doc").is_some())
        {
            let params = function.peek("params").map_or(&[][..], Item::one_or_many);
            let params = join(params.iter().map(Item::name), ", ");
            page += &format!(
                "| `{library}::{}({params})` | {} |\n",
                name.name(),
                text(function, "doc")
            );
        }
    }
    page
}

#[test]
fn the_reference_page_is_current() {
    crate::testing::assert_generated("docs/checks.md", &reference());
}
