//! Labs that are different for each learner.

use crate::support::{World, assert_holds, printed};

const LAB: &str = r#"format = 1
title = "Ports"
[variant]
port = '8000 + learner.number % 1000'
line = '"${learner.id}:${variant.port}"'
[step.s]
title = "S"
task = "Write ${variant.line} in answer.txt."
check.c = { title = "C", expect = 'trimspace(file("answer.txt")) == variant.line' }
"#;

fn course() -> World {
    let world = World::empty();
    world
        .put("labs/ports/lab.toml", LAB)
        .put(
            "labs/ports/starter.toml",
            "do = [{ write = 'given.txt', text = '${variant.line}' }]",
        )
        .put(
            "labs/ports/solution.toml",
            "step.s.do = [{ write = 'answer.txt', text = '${variant.line}' }]",
        )
        .settings("default_lab = 'ports'");
    world
}

fn run(world: &World, commands: &str) -> String {
    let output = world.shell(commands).output().unwrap();
    assert!(output.status.success(), "{}", printed(&output));
    printed(&output)
}

/// Solves the lab as `id`, and hands it in under `name`.
fn hand_in(world: &World, id: &str, name: &str) {
    let solve = format!(
        "iac-grader start ports w/{name} --learner {id}; cd w/{name}; cp given.txt answer.txt"
    );
    run(
        world,
        &format!("{solve}; iac-grader pack --output ../../class/{name}.zip"),
    );
}

#[test]
fn an_id_fixes_the_same_values_everywhere_however_it_is_typed() {
    let world = course();
    assert_holds(&world.says_to(2, "start ports"), &["add `--learner ID`"]);
    assert_holds(
        &world.says(2, &["start", "ports", "--learner", "$(id)"]),
        &["letters, digits"],
    );
    world.says(0, &["start", "ports", "--learner", " ＡDa "]);
    // Work that learners have made depends on this very number.
    let line = "ada:8657";
    assert_eq!(world.get("ports/given.txt"), line);
    let said = run(
        &world,
        "cd ports; iac-grader task; iac-grader solution --reveal; rm given.txt; iac-grader reset --all; cp given.txt answer.txt; iac-grader check",
    );
    assert_eq!(said.matches(line).count(), 2, "{said}");
    assert_holds(&said, &["variant for ada", "1 of 1 point."]);

    assert_holds(
        &world.says_to(2, "start ports --learner bob"),
        &["was started for ada"],
    );
    assert_holds(
        &world.says_to(1, "check ports --learner bob"),
        &["made for ada"],
    );
    std::fs::remove_file(world.beside("home/ports/.iac-grader")).unwrap();
    assert_holds(
        &world.says_to(3, "check ports"),
        &["does not say whose it is"],
    );
    assert_holds(
        &world.says_to(3, "pack ports"),
        &["does not say whose it is"],
    );
    world.says_to(0, "pack ports --learner ada");
    world.says_to(0, "check ports.tar.gz");
}

#[test]
fn batch_holds_each_id_against_the_roster() {
    let world = course();
    for (id, name) in [
        ("a17", "ada"),
        ("a17", "bob"),
        ("c19@example.org", "cy"),
        ("typo", "dee"),
    ] {
        hand_in(&world, id, name);
    }
    let said = world.says_to(0, "batch class --output out");
    assert_holds(
        &said,
        &[
            "which nothing confirms",
            "ada, bob: Each of these is the variant for a17.",
        ],
    );

    let roster = "name,login,email\nAda,A17,\nBob,b18,\nCy,,c19@example.org\nDee,d20,\n";
    world.put("roster.csv", roster);
    let merged = world.says_to(2, "merge out --output merged --roster roster.csv");
    assert_holds(&merged, &["graded as the wrong variant: bob, dee"]);
    let said = world.says_to(3, "batch class --output out --roster roster.csv");
    assert_holds(
        &said,
        &["Made for somebody else (1): bob", "knows nobody by that id"],
    );
    let rows = [
        "ada,passed,1,",
        "bob,failed,0,1,0,Bob,,a17",
        "cy,passed,1,",
        "dee,error,,",
    ];
    assert_holds(&world.get("out/grades.csv"), &rows);
    assert_holds(
        &world.get("out/index.html"),
        &["made for a17, and is graded as the variant for b18"],
    );

    world.put(
        "roster.csv",
        "Name;Learner ID\nAda;a17\nBob;b18\nCy;c19\nDee;Typo\n",
    );
    world.says_to(1, "batch class --output out --roster roster.csv");
    assert_holds(
        &world.get("out/grades.csv"),
        &["ada,passed", "bob,failed", "cy,failed", "dee,passed"],
    );
}

#[test]
fn verify_proves_that_copied_work_fails() {
    let world = course();
    let cases = [
        "✓ ports  second learner: scores full marks",
        "✓ ports  copied work: caught by s.c",
    ];
    assert_holds(&world.says_to(0, "verify"), &cases);
    world.says_to(0, "demo --mistake none --keep solved");
    world.says_to(0, "check solved");
    world.put(
        "labs/ports/lab.toml",
        LAB.replace("== variant.line", "!= \"\""),
    );
    assert_holds(
        &world.says_to(1, "verify"),
        &["✗ ports  copied work: one learner's work scores full marks"],
    );
    world.put(
        "labs/ports/lab.toml",
        LAB.replace("learner.number", "length(file(\"a\"))"),
    );
    assert_holds(&world.says_to(2, "lint"), &["can read only `lab:` files"]);
}

#[test]
fn a_lab_without_variants_may_use_their_names() {
    let world = World::empty();
    let checks = "[facts]\nvariant = '1'\n[check.c]\ndo = [{ let.learner = '2' }]\nexpect = 'variant + learner == 3'";
    world.try_checks(checks).passes();
    assert_holds(
        &world.says_to(0, "start iac-state --learner ada"),
        &["the same for everybody"],
    );
}

#[test]
fn honest_work_counts_however_the_roster_spells_its_id() {
    let world = course();
    for (id, name) in [("00123", "ada"), ("bob.b", "bob"), ("dee", "red")] {
        hand_in(&world, id, name);
    }
    let roster = "name,learner_id,sis login id,group\nada,123,,\nbob,,bob.b@example.org,\ncy,s1,,red\ndee,,,red\n";
    world.put("roster.csv", roster);
    world.says_to(0, "batch class --output out --roster roster.csv");
}

#[test]
fn an_upload_is_graded_only_as_its_submitter_s_variant() {
    let world = World::empty();
    let lab = world.lab(
        "variant.id = 'learner.id'\nstep.s = { title = 'S', check.c = { title = 'C', expect = 'file(\"id\") == variant.id' } }",
    );
    world.says(0, &["start", &lab, "../work", "--learner", "ada"]);
    world.write("id", "ada");
    let check = |users: &str| {
        world.put(
            "metadata.json",
            format!(r#"{{"id": 1, "users": [{users}]}}"#),
        );
        world.check(&["--lab", &lab, "--unwrap", "--submitters", "metadata.json"])
    };
    let bob = r#"{"email": "bob@example.org", "sid": null}"#;
    check(r#"{"email": "Ada@example.org"}"#).passes();
    check(&format!(
        r#"{bob}, {{"email": "al@example.org", "sid": "ada"}}"#
    ))
    .passes();
    check(bob).has("s.c", "error", "started for ada");
}
