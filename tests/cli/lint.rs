//! `lint` reads every file of a course, and reports all their mistakes in one run.

use crate::support::{World, assert_holds};

const LAB: &str = r#"format = 1
title = "Pets"
[step.s]
title = "Name it"
hints = ["Look.", "Look again."]
check.c = { title = "It has a name", expect = [{ that = 'file("a") != ""', otherwise = "Write one." }] }
"#;
const FRENCH: &str = r#"title = "Animaux"
[step.s]
title = "Le nommer"
hints = ["Regardez.", "Regardez encore."]
check.c.title = "Il a un nom"
check.c.expect.1.otherwise = "Donnez-lui-en un."
"#;

#[test]
fn every_kind_of_mistake_in_every_file() {
    let world = World::empty();
    world.put(
        "labs/x/lab.toml",
        r#"format = 1
title = "X"
[facts]
first = 'held.instances[0]'
held = 'state("terraform.tfstate")'
loop = 'loop'
[step.s]
title = "S"
needs = ["s"]
[step.s.check.fields]
title = "Fields"
for_each = 'held.instances'
do = [{ let.blocks = 'config(".")' }]
expect = [
  'held.linage != first["adress"]',
  'each.value.tpye == blocks[0].blocks[*].label',
  'alltrue([for f in githistory() : f.pth == savedplan("a").engine.nam])',
]
"#,
    );
    world.put("labs/x/starter.toml", "do = [{ rum = ['apply'] }]");
    world.put(
        "labs/x/solution.toml",
        "step.s.do = []\n[mistake.m]\ntitle = 'M'\nfails = 's.feilds'\ndo = []",
    );
    world.put("labs/y/lab.toml", "format = 1\ntitle = \nworkdir = '/a\n");
    world.put(
        "checks/unused.toml",
        "title = 'U'\nparams.size.type = 'numbr'\nexpect = 'lenght(param.sise) > 0'",
    );
    insta::assert_snapshot!(world.says(2, &["lint"]));
}

#[test]
fn translations_that_are_missing_left_over_broken_or_stale() {
    let world = World::empty();
    world
        .put("labs/x/lab.toml", LAB)
        .put("labs/x/locales/fr.toml", FRENCH);
    assert_holds(
        &world.says(0, &["lint"]),
        &["6 new or changed translations"],
    );
    assert!(!world.says(0, &["lint", "--stamp"]).contains("changed"));

    world.put(
        "labs/x/lab.toml",
        LAB.replace("Look again.", "Look closely."),
    );
    assert_holds(
        &world.says(2, &["lint"]),
        &[
            "stale: the text at labs/x/lab.toml:5:19 has changed",
            "fr.toml:4:23",
        ],
    );
    world
        .put(
            "labs/x/locales/fr.toml",
            FRENCH.replace("encore", "de près"),
        )
        .says(0, &["lint"]);

    world.put(
        "labs/x/locales/fr.toml",
        FRENCH
            .replace("c.title", "c.titel")
            .replace("Animaux", "${nonse}"),
    );
    assert_holds(
        &world.says(2, &["lint"]),
        &[
            "Add `step.s.check.c.title` to",
            "did you mean `step.s.check.c.title`?",
            "unknown name `nonse`",
        ],
    );
}

#[test]
fn a_new_locale_lists_every_text() {
    let world = World::empty();
    world
        .put("labs/x/lab.toml", LAB)
        .says(0, &["new", "locale", "ja", "x"]);
    assert_holds(
        &world.get("labs/x/locales/ja.toml"),
        &["step.s.hints.2 = \"Look again.\"\n"],
    );
    world.says(0, &["lint"]);
}

#[test]
fn the_built_in_definitions_are_clean() {
    assert_eq!(
        World::empty().says(0, &["lint"]),
        "No mistakes in 14 labs and 26 library checks.\n"
    );
}

#[test]
fn a_slip_that_shows_only_once_facts_are_filled_in_is_the_author_s() {
    let world = World::empty();
    let lab = world.lab_of_checks(
        r#"facts.pattern = '"[a-z]*("'
        [check.regex]
        expect = 'matches("text", pattern)'
        [check.gone]
        expect = 'config("lab:gone") == []'"#,
    );
    let said = world.says(2, &["lint", &lab]);
    assert!(said.contains("`[a-z]*(`: bad regular expression"), "{said}");
    assert!(
        said.contains("`lab:gone` is not among the lab's files"),
        "{said}"
    );
    world
        .check(&["--lab", &lab])
        .has("s.regex", "error", "bad regular expression")
        .has("s.gone", "error", "Among the lab's own files");
}
