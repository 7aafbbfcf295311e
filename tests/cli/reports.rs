//! Every format gives the same totals, keeps the four outcomes apart, and keeps a learner's text as text.

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value as Json, json};

use crate::parsers;
use crate::support::{World, assert_holds, printed, snapshot};

pub const FORMATS: [&str; 7] = [
    "terminal",
    "json",
    "junit",
    "github",
    "gradescope",
    "markdown",
    "html",
];

const HOSTILE: &str = "<script>alert(1)</script> ]]> &amp; \"é\" | [x](https://example.invalid) **b** ```\n\
    ::error::planted 100%0A ##[group]planted\n  ::stop-commands::x\r\n=1+1 \x1b[2J\0\x08\u{ffff}\u{202e} # end";

/// A step for each outcome. The failure shows the learner's text as a value, in advice and in an excerpt.
const LAB: &str = r#"
[step.good]
title = "Passes"
points = 3
check.c = { title = "C", expect = "true" }

[step.bad]
title = "Fails"
points = 2
check.c = { title = "C", do = { exec = ["sh", "-c", "cat said.txt; exit 1"] }, hint = 'You said ${file("said.txt")}' }
check.d = { title = "D", expect = 'file("said.txt") == "nothing"' }

[step.later]
title = "Is blocked"
needs = ["bad"]
check.c = { title = "C", expect = "true" }

[step.broken]
title = "Cannot be graded"
check.c = { title = "C", do = { exec = ["absent-tool"] } }
"#;

/// Writes each format to the home folder, under the format's name.
fn reported(exit: i32, steps: &[&str]) -> World {
    let world = World::empty();
    let mut checker = world
        .write("said.txt", HOSTILE)
        .checker(&["--lab", &world.lab(LAB)]);
    checker.args(steps.iter().map(|step| format!("--step={step}")));
    let output = checker
        .args(FORMATS.map(|name| format!("--report={name}={name}")))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(exit), "{}", printed(&output));
    world
}

fn column<'a>(list: &'a Json, pick: impl Fn(&'a Json) -> &'a Json) -> Json {
    list.as_array().unwrap().iter().map(pick).cloned().collect()
}

#[test]
fn every_format_gives_the_same_total() {
    let world = reported(1, &["good", "bad", "later"]);
    for format in FORMATS.into_iter().filter(|format| *format != "json") {
        assert_holds(&world.get(format), &["3 of 6 points."]);
    }
    let (report, results) = (
        parsers::json(&world.beside("home/json")),
        parsers::json(&world.beside("home/gradescope")),
    );
    assert_eq!(
        [&report["score"], &report["max_score"], &results["score"]],
        [3, 6, 3]
    );
    assert_eq!(
        column(&results["tests"], |test| &test["max_score"]),
        json!([3, 2, 1])
    );
}

#[test]
fn every_format_keeps_failed_blocked_and_error_apart() {
    let world = reported(3, &[]);
    let report = parsers::json(&world.beside("home/json"));
    assert_eq!(
        column(&report["steps"], |it| &it["status"]),
        json!(["passed", "failed", "blocked", "error"])
    );
    assert!(report["score"].is_null());

    let suite = &parsers::xml(&world.beside("home/junit"))["children"][0];
    assert_eq!(
        [
            &suite["tests"],
            &suite["failures"],
            &suite["skipped"],
            &suite["errors"]
        ],
        ["4", "1", "1", "1"]
    );
    assert_eq!(
        column(&suite["children"], |case| &case["children"][0]["tag"]),
        json!(["system-out", "failure", "skipped", "error", null])
    );

    let results = parsers::json(&world.beside("home/gradescope"));
    assert_eq!(
        column(&results["tests"], |test| &test["score"]),
        json!([3, 0, 0, 0])
    );
    assert_holds(
        &results.to_string(),
        &[
            "Is blocked (blocked)",
            "graded (error)",
            "That is not final",
        ],
    );
    assert!(results.get("score").is_none());

    assert_holds(
        &world.get("github"),
        &[
            "::error title=bad (failed)",
            "::warning title=broken (error)",
        ],
    );
    assert_holds(
        &world.get("markdown"),
        &[
            "failed | bad",
            "blocked | later",
            "error | broken",
            "No score.",
        ],
    );
    assert_holds(
        &world.get("html"),
        &["✗ failed", "- blocked", "! error", "No score."],
    );
}

#[test]
fn a_learner_s_text_stays_text() {
    let world = reported(1, &["bad"]);
    let is_harmful = |c: char| c.is_control() && c != '\n' || matches!(c, '\u{ffff}' | '\u{202e}');
    for format in FORMATS {
        let text = world.get(format);
        assert!(
            !text.contains(is_harmful) && !text.contains("##[") && !text.contains("\\u0000"),
            "{text}"
        );
        let commands = text
            .lines()
            .filter(|line| line.trim_start().starts_with("::"))
            .count();
        assert_eq!(commands, usize::from(format == "github"), "{text}");
    }
    assert_holds(&world.get("github"), &["100%250A"]);
    assert!(!world.get("html").contains("<script"));

    let whole = HOSTILE.lines().next().unwrap();
    let failure =
        &parsers::xml(&world.beside("home/junit"))["children"][0]["children"][0]["children"][0];
    let hint = &parsers::json(&world.beside("home/json"))["steps"][0]["checks"][0]["hint"];
    let output = &parsers::json(&world.beside("home/gradescope"))["tests"][0]["output"];
    for text in [&failure["text"], hint, output] {
        assert_holds(text.as_str().unwrap(), &[whole, "##[group]planted"]);
    }

    let mut read = String::new();
    for event in Parser::new_ext(
        &world.get("markdown"),
        Options::all() - Options::ENABLE_SMART_PUNCTUATION,
    ) {
        match event {
            Event::Text(text) => read += &text,
            Event::InlineHtml(html) | Event::Html(html) => assert_eq!(&*html, "<br>"),
            Event::Start(tag @ (Tag::Link { .. } | Tag::Image { .. } | Tag::List(_))) => {
                panic!("{tag:?}")
            }
            _ => {}
        }
    }
    assert_eq!(read.matches(whole).count(), 2, "{read}");
}

#[test]
fn the_step_summary_is_appended_to_and_never_outgrows_github_s_limit() {
    let world = World::empty();
    let lab = world.write("said.txt", HOSTILE).lab(LAB);
    for (earlier, has_table) in [(10, true), ((1 << 20) - 30, false)] {
        world.put("summary.md", "x".repeat(earlier));
        let mut checker = world.checker(&["--lab", &lab, "--step", "bad", "--format", "github"]);
        checker
            .env("GITHUB_STEP_SUMMARY", "summary.md")
            .output()
            .unwrap();
        let summary = world.get("summary.md");
        assert!(summary.len() <= 1 << 20 && summary.starts_with("xxxxxxxxxx"));
        assert_eq!(
            (
                summary.contains("0 of 2 points."),
                summary.contains("| bad |")
            ),
            (true, has_table)
        );
    }
}

#[test]
fn a_report_that_cannot_be_written_is_exit_3_and_keeps_no_other_from_it() {
    let world = World::empty();
    let lab = world.put("taken", "").lab(LAB);
    let reports = [
        "--report",
        "junit=taken/a.xml",
        "--report",
        "json=new/a.json",
    ];
    let said = world.says(
        3,
        &[
            &["check", "../work", "--lab", &lab, "--step", "good"],
            &reports[..],
        ]
        .concat(),
    );
    assert_holds(&said, &["write taken/a.xml", "3 of 3 points."]);
    assert_eq!(
        snapshot(&world.beside("home/new"))
            .into_keys()
            .collect::<Vec<_>>(),
        ["a.json"].map(std::path::PathBuf::from)
    );
    assert_holds(
        &world.says(2, &["check", "../work", "--report", "pdf=a"]),
        &["the formats are terminal, json"],
    );
}

#[test]
fn a_link_in_the_submission_cannot_steer_a_report() {
    let world = World::empty();
    let lab = world.put("precious/report.json", "mine").lab(LAB);
    std::os::unix::fs::symlink(world.beside("home/precious"), world.path("out")).unwrap();
    std::os::unix::fs::symlink(
        world.beside("home/precious/report.json"),
        world.path("report.json"),
    )
    .unwrap();
    let check = |exit, report| {
        world.says(
            exit,
            &[
                "check", "../work", "--lab", &lab, "--step", "good", "--report", report,
            ],
        )
    };
    assert_holds(
        &check(2, "json=../work/out/report.json"),
        &["behind a link"],
    );
    check(0, "json=../work/report.json");
    assert_eq!(world.get("precious/report.json"), "mine");
}
