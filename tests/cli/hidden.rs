//! Hidden checks count, and learners get only their titles and statuses.

use crate::parsers;
use crate::support::{Node, World, assert_holds, snapshot};

const LAB: &str = r#"
[step.s]
title = "S"
points = 6
[step.s.check.secret]
title = "The hidden one"
hidden = true
points = 2
for_each = '["CANARY-key"]'
hint = "CANARY-hint"
do = [{ exec = ["echo", "CANARY-command"], as = "echo" }]
expect = { that = 'echo.stdout == "CANARY-value"', otherwise = "CANARY-advice" }
[step.s.check.open]
title = "The open one"
points = 1
expect = 'fileexists("a")'
[step.later]
title = "Later"
needs = ["s"]
check.open = { title = "Needs the first", expect = 'fileexists("a")' }
"#;

#[test]
fn no_format_tells_more_until_the_checks_are_released() {
    let world = World::empty();
    let lab = world.write("a", "").lab(LAB);
    for format in [
        "terminal",
        "json",
        "junit",
        "github",
        "gradescope",
        "markdown",
        "html",
    ] {
        let check = format!("check ../work --lab {lab} --verbose --format {format}");
        let said = world.says_to(1, &check);
        assert!(
            said.contains("The hidden one") && !said.contains("CANARY"),
            "{said}"
        );
        assert_holds(
            &world.says_to(1, &format!("{check} --release-hidden")),
            &["CANARY-advice"],
        );
    }
    let graded = world.check(&["--lab", &lab]);
    assert_eq!(graded.misses(&["s"]).0["score"], 2);
    assert_eq!(graded.check("s.secret[1]")["hidden"], true);

    let broken = world.lab(&LAB.replace("\"echo\", ", "\"CANARY-program\", "));
    assert!(
        !world
            .says(3, &["check", "../work", "--lab", &broken])
            .contains("CANARY")
    );
    let telling = world.lab(
        "[step.s]\ntitle = 'S'\ncheck.c = { hidden = true, use = 'has-texts', with.files.a = 'b' }",
    );
    assert_holds(
        &world.says(0, &["lint", &telling]),
        &["s.c may show its arguments in its title"],
    );
    let continued = world.lab(&LAB.replace("points = 1", "from = 's.secret'"));
    assert_holds(
        &world.says(2, &["lint", &continued]),
        &["only a hidden check can continue"],
    );
}

#[test]
fn gradescope_shows_hidden_checks_with_the_grades() {
    let world = World::empty();
    let lab = world.write("a", "").lab(&LAB.replace("==", "!="));
    for (flag, visibility) in [("", "after_published"), ("--release-hidden", "visible")] {
        world.says_to(
            0,
            &format!("check ../work --lab {lab} --report gradescope=r.json {flag}"),
        );
        let results = parsers::json(&world.beside("home/r.json"));
        let tests = results["tests"].as_array().unwrap().iter();
        let rows = tests.map(|it| {
            format!(
                "{}/{} {}",
                it["score"],
                it["max_score"],
                it["visibility"].as_str().unwrap()
            )
        });
        assert_eq!(
            Vec::from_iter(rows),
            ["1/1 visible", &format!("5/5 {visibility}"), "1/1 visible"]
        );
        assert_eq!(results["score"], 7);
        assert_eq!(
            results["output"].as_str().unwrap().contains("7 of 7"),
            !flag.is_empty()
        );
    }
}

#[test]
fn a_class_keeps_the_details_for_the_staff_through_reruns_and_merges() {
    let world = World::empty();
    let lab = world.put("class/ada/a", "").put("class/bob/a", "").lab(LAB);
    let tells = |folder: &str| {
        let files = snapshot(&world.beside("home").join(folder)).into_values();
        let tells = |node| matches!(node, Node::File { bytes, .. } if String::from_utf8_lossy(&bytes).contains("CANARY"));
        files.map(tells).collect::<Vec<_>>()
    };
    let batch = format!("batch class --lab {lab} --output out");
    for (command, folder, is_released) in [
        (batch.clone(), "out", false),
        (format!("{batch} --release-hidden"), "out", true),
        ("merge out --output merged".to_owned(), "merged", false),
        (batch, "out", false),
    ] {
        world.says_to(1, &command);
        assert_eq!(
            tells(&format!("{folder}/reports")),
            [is_released; 4],
            "{command}"
        );
        assert_eq!(tells(&format!("{folder}/staff")), [true; 4], "{command}");
        let feedback = std::fs::File::open(world.beside("home").join(folder).join("feedback.zip"));
        let mut feedback = zip::ZipArchive::new(feedback.unwrap()).unwrap();
        let page = std::io::read_to_string(feedback.by_name("ada.html").unwrap()).unwrap();
        assert_eq!(page.contains("CANARY"), is_released);
        assert_holds(&page, &["2 of 7 points.", "The hidden one"]);
    }
    assert_holds(
        &world.get("out/index.html"),
        &["CANARY-advice", "staff/ada.html"],
    );
}
