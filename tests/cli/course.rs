//! A course: its sections, its labs in subfolders, and its languages.

use crate::support::{World, assert_holds};

const SETTINGS: &str = r#"
title = { en = "Cloud 101", ja = "クラウド入門" }
[[section]]
title = "Week one"
labs = ["zeta", "workspaces"]
[[section]]
title = "Week two"
labs = ["alpha"]
"#;

fn course() -> World {
    let world = World::empty();
    let lab = "format = 1\ntitle = 'A lab'\nstep.s = { title = 'S', check.c.use = 'present' }";
    for folder in ["one/zeta", "two/more/alpha", "extra"] {
        world.put(&format!("course/labs/{folder}/lab.toml"), lab);
    }
    world.put(
        "course/checks/present.toml",
        "title = 'Present'\nexpect = 'fileexists(\"a\")'",
    );
    world.put("course/grader.toml", SETTINGS);
    world
}

fn run(world: &World, commands: &str) -> String {
    crate::support::printed(&world.shell(commands).output().unwrap())
}

#[test]
fn learners_see_the_course_s_labs_only_in_its_order() {
    let world = course();
    let said = run(&world, "cd course; iac-grader labs");
    let words = [
        "Cloud 101",
        "Week one",
        "zeta",
        "workspaces",
        "Week two",
        "alpha",
        "extra",
    ];
    assert!(words.map(|it| said.find(it).unwrap()).is_sorted(), "{said}");
    assert!(!said.contains("plan-drift"), "{said}");
    assert_holds(
        &run(&world, "cd course; iac-grader labs --lang ja"),
        &["クラウド入門", "Week one"],
    );
    assert_holds(
        &run(&world, "cd course; iac-grader lint"),
        &["No mistakes in 3 labs"],
    );

    let finish = "iac-grader start course/labs/two/more/alpha; cd alpha; touch a; iac-grader check; iac-grader labs";
    assert_holds(&run(&world, finish), &["course/labs/extra`", "Cloud 101"]);
}

#[test]
fn slips_in_a_course_are_named() {
    let world = course();
    let lint = || run(&world, "cd course; iac-grader lint");
    for (settings, complaint) in [
        (
            SETTINGS.replace("alpha", "alpah"),
            "unknown lab `alpah`; did you mean `alpha`?",
        ),
        (SETTINGS.replace("alpha", "zeta"), "`zeta` is listed twice"),
        (
            SETTINGS.replace("alpha", "two/alpha"),
            "the name of its folder alone",
        ),
    ] {
        world.put("course/grader.toml", settings);
        assert_holds(&lint(), &[complaint]);
    }
    world
        .put("course/grader.toml", SETTINGS)
        .put("course/labs/two/zeta/lab.toml", "");
    assert_holds(&lint(), &["labs/two/zeta have the same id"]);
}

#[test]
fn a_built_in_lab_is_copied_out_to_change() {
    let world = World::empty();
    world.says_to(0, "new lab labs/week-1/mine --from workspaces");
    let changed = world.get("labs/week-1/mine/lab.toml") + "\n[step.more]\ntitle = 'M'\n";
    assert_eq!(
        world.says_to(0, "lint"),
        "No mistakes in 1 lab and 0 library checks.\n"
    );
    assert_holds(
        &world.says_to(0, "demo --mistake none"),
        &["Lab mine", "points."],
    );
    world.put("labs/week-1/mine/lab.toml", changed);
    assert_holds(&world.says_to(2, "lint"), &["this step has no checks"]);
    assert_holds(
        &world.says_to(2, "new lab labs/b --from workspace"),
        &["unknown lab"],
    );
}

#[test]
fn a_lab_can_be_in_a_language_that_the_grader_is_not() {
    let world = World::empty();
    world.says_to(0, "new lab labs/pets");
    assert_holds(
        &world.says_to(2, "start pets --lang de"),
        &["`de` is none of them"],
    );
    assert_holds(
        &world.says_to(2, "new locale German"),
        &["no language code"],
    );
    world.says_to(0, "new locale de");
    let german = world
        .get("labs/pets/locales/de.toml")
        .replace("Create a pet", "Ein Haustier");
    world.put("labs/pets/locales/de.toml", german);
    let said = run(
        &world,
        "iac-grader start pets --lang de; cd pets; iac-grader task",
    );
    assert_holds(&said, &["Ein Haustier", "Step 1 of 1"]);
}
