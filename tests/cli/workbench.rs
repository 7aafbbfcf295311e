//! `new`, `eval` and `schema`.

use std::path::Path;

use serde_json::Value as Json;

use crate::support::{World, assert_holds, snapshot};

#[test]
fn what_new_writes_lints_and_verifies_and_is_never_overwritten() {
    let world = World::empty();
    world.says(0, &["new", "lab", "labs/first"]);
    world.says(0, &["new", "check", "my-output"]);
    assert_eq!(
        world.says(0, &["lint"]),
        "No mistakes in 1 lab and 1 library check.\n"
    );
    assert_holds(
        &world.says(0, &["verify"]),
        &["✓ first  solution", "✓ my-output  wrong: fails"],
    );
    // The course's settings name the lab, so it is graded with no rebuild and no flag.
    assert_eq!(world.check(&[]).0["lab"], "first");
    // Work that says which lab it is for gets that one.
    world.write(".iac-grader", r#"{"lab": "mini-plan"}"#);
    assert_eq!(world.check(&[]).0["lab"], "mini-plan");

    world
        .put("checks/my-output.toml", "mine")
        .says(2, &["new", "check", "my-output"]);
    assert_eq!(world.get("checks/my-output.toml"), "mine");
    world.says(2, &["new", "lab", "labs/first"]);
    world.says(2, &["new", "check", "../outside"]);
}

#[test]
fn eval_uses_the_facts_explains_a_false_result_and_masks_secrets() {
    let world = World::solved_lab("state-refactor");
    let eval = |exit, expression| {
        world.says(
            exit,
            &["eval", expression, "../work", "--lab", "state-refactor"],
        )
    };
    assert_eq!(
        eval(0, r#"[current.resources["random_id.web"].hex]"#),
        "[\n  \"c0ffee42\"\n]\n"
    );
    assert_holds(
        &eval(1, "current.serial == 0"),
        &["false\n", "serial in terraform.tfstate: found"],
    );
    assert_holds(
        &eval(1, r#"file("stale.text")"#),
        &["The nearest is stale.txt"],
    );
    assert_holds(
        &eval(2, "1 + curent.serial"),
        &["did you mean `current`?", "EXPR:1:5"],
    );

    let password = world.attribute("terraform.tfstate", "db", "result");
    for expression in ["current", r#"file("terraform.tfstate")"#] {
        let said = eval(0, expression);
        assert!(
            said.contains("(sensitive)") && !said.contains(&password),
            "{said}"
        );
    }
}

#[test]
fn the_schemas_accept_the_built_in_files_and_reject_a_typo() {
    let world = World::empty();
    let is_valid = |kind: &str, text: &str| {
        let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
        compiler
            .add_resource(
                "urn:schema",
                serde_json::from_str(&world.says(0, &["schema", kind])).unwrap(),
            )
            .unwrap();
        let schema = compiler.compile("urn:schema", &mut schemas).unwrap();
        schemas
            .validate(&toml::from_str::<Json>(text).unwrap(), schema)
            .map_err(|error| format!("{error:#}"))
    };
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut seen = 0;
    for dir in ["labs", "checks", "templates"].map(|dir| root.join(dir)) {
        for path in snapshot(&dir)
            .into_keys()
            .filter(|path| path.extension().is_some_and(|ending| ending == "toml"))
        {
            let kind = match path.file_stem().unwrap().to_str().unwrap() {
                _ if path.iter().any(|part| part == "locales") => continue,
                _ if path.starts_with("functions") => "functions",
                kind @ ("lab" | "starter" | "solution") => kind,
                _ => "check",
            };
            assert_eq!(
                is_valid(kind, &std::fs::read_to_string(dir.join(&path)).unwrap()),
                Ok(()),
                "{path:?}"
            );
            seen += 1;
        }
    }
    assert!(seen > 30);
    assert_eq!(
        is_valid("settings", include_str!("../../grader.toml")),
        Ok(())
    );
    let lab = include_str!("../../templates/lab/lab.toml");
    assert!(is_valid("lab", &lab.replace("hint =", "hnit =")).is_err());
    assert!(is_valid("solution", "step.s.do = [{ write = 'a' }]").is_err());
}

#[test]
fn eval_finds_the_lab_of_the_course_that_it_is_run_in() {
    let world = World::empty();
    let lab = "format = 1\ntitle = 'T'\nfacts.n = '6 * 7'\nstep.s = { title = 'S', check.c = { title = 'C', expect = 'n == 42' } }";
    world.put("course/grader.toml", "format = 1");
    for id in ["one", "mini-plan"] {
        world.put(&format!("course/labs/{id}/lab.toml"), lab);
    }
    for commands in [
        "cd course; iac-grader eval n --lab one",
        "cd course; iac-grader eval n --lab labs/one",
        "cd course; iac-grader eval n --lab mini-plan",
        "cd course/labs/one; iac-grader eval n --lab one",
        "cd course/labs; iac-grader eval n ../../../work --lab one",
    ] {
        let output = world.shell(commands).output().unwrap();
        assert_eq!(crate::support::printed(&output), "42\n", "{commands}");
    }
    // What is named as the work supplies no lab.
    let named = world
        .shell("cd course; iac-grader eval n . --lab one")
        .output();
    assert_eq!(named.unwrap().status.code(), Some(2));
}
