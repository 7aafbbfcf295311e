//! Partial credit within a step.

use crate::parsers;
use crate::support::{World, assert_holds};

const LAB: &str = r#"
[step.parts]
title = "Parts"
check.a = { title = "A", points = 2, expect = 'fileexists("a")' }
check.b = { title = "B", points = 3, for_each = '["a", "b"]', expect = 'fileexists(each.key)' }
[step.bonus]
title = "Bonus"
points = 4
check.a = { title = "A", points = 1, expect = 'fileexists("a")' }
check.b = { title = "B", expect = 'fileexists("b")' }
"#;

#[test]
fn every_format_and_gradebook_has_the_same_partial_credit() {
    let world = World::empty();
    let lab = world.write("a", "").lab(LAB);
    let graded = world.check(&["--lab", &lab]);
    let steps = &graded.misses(&["parts", "bonus"]).0["steps"];
    assert_eq!([&steps[0]["score"], &steps[1]["score"]], [2, 1]);
    assert_eq!(steps[0]["check_points"][1]["score"], 0);
    for format in [
        "terminal",
        "junit",
        "github",
        "gradescope",
        "markdown",
        "html",
    ] {
        let said = world.says(1, &["check", "../work", "--lab", &lab, "--format", format]);
        assert_holds(&said, &["3 of 9 points."]);
        assert!(format == "gradescope" || said.contains("2/5"), "{said}");
    }
    let check = format!("check ../work --lab {lab} --report gradescope=results.json");
    world.says_to(1, &check);
    let results = parsers::json(&world.beside("home/results.json"));
    assert_eq!([&results["score"], &results["tests"][0]["score"]], [3, 2]);

    world
        .put("class/ada/a", "")
        .put("class/bob/a", "")
        .put("class/bob/b", "");
    world.put("roster.csv", "name,id\nada,1\nbob,2\n");
    world.says_to(
        1,
        &format!("batch class --lab {lab} --output out --roster roster.csv"),
    );
    world.says_to(0, "gradebook out --output term");
    assert_holds(
        &world.get("out/grades.csv"),
        &["ada,failed,3,9,2,1", "bob,passed,9,9,5,4"],
    );
    assert_holds(
        &world.get("out/reports/ada.html"),
        &["3 of 9 points.", "0/3"],
    );
    assert_holds(&world.get("out/canvas.csv"), &["ada,1,,3\n", "bob,2,,9\n"]);
    assert_holds(&world.get("term/grades.csv"), &["ada,1,,3,9", "bob,2,,9,9"]);
}

#[test]
fn points_that_do_not_add_up_are_mistakes() {
    let world = World::empty();
    for (points, complaint) in [
        ("points = 0", "less than the sum of its checks' points, 1"),
        ("", "the other checks earn all of the step's points"),
    ] {
        let lab = world.lab(&LAB.replace("points = 4", points));
        assert_holds(&world.says(2, &["lint", &lab]), &[complaint]);
    }
}
