//! The page of a class, that of a term, and a learner's report.

use std::path::Path;

use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::chromium::Browser;
use crate::{EVE, HOSTILE, run, write};

const LAB: &str = r#"format = 1
title = "Trial"
unique.token = 'file("token.txt")'
step.first = { title = "F", check.c = { title = "The answer is right", expect = 'file("answer.txt") == "right"' } }
step.second = { title = "S", needs = ["first"], check.c = { title = "C", expect = "true" } }
"#;

fn address(dir: &Path, page: &str) -> String {
    format!("file://{}/{page}", dir.display())
}

fn measure(dir: &Path, page: &str, expression: &str) -> Json {
    let mut browser = Browser::start();
    let tab = browser.open(&address(dir, page));
    browser.eval(&tab, expression)
}

/// Four have handed in, one of them late, and `absentees` more have not.
fn graded_class(absentees: usize) -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    let write = |path: &str, text: &str| write(dir.path(), path, text);
    write("trial/lab.toml", LAB);
    let long = "wrong".repeat(99);
    for (folder, answer, token) in [
        ("ada", "right", "one"),
        ("bob", &long, HOSTILE),
        ("cy", "right", "two"),
        (EVE, HOSTILE, HOSTILE),
    ] {
        write(&format!("class/{folder}/answer.txt"), answer);
        write(&format!("class/{folder}/token.txt"), token);
    }
    let hostile = format!("\"{}\"", HOSTILE.replace('"', "\"\""));
    let mut roster = format!(
        "submission,name,section,submitted\n\
         ada,Ada King,A,2026-12-19 10:00\nbob,Bob Roy,B,2026-12-19 10:00\ncy,Zoé Cy,B,2026-12-22 10:00\n\
         {EVE},{hostile},{hostile},2026-12-19 10:00\n"
    );
    roster.extend((1..=absentees).map(|number| format!(",Learner {number},C,\n")));
    write("roster.csv", &roster);
    let appeals = format!("submission,step,points,reason\nbob,first,0.5,{hostile}\n");
    write("appeals.csv", &appeals);
    let arguments = "batch class --lab ./trial --output out --roster roster.csv \
                     --adjustments appeals.csv --deadline 2026-12-20 --late-penalty 25%";
    run(dir.path(), 1, arguments);
    dir
}

#[test]
fn the_pages_fit_a_phone_and_show_a_learner_s_text_as_text() {
    let dir = graded_class(1);
    let seen = measure(
        dir.path(),
        "out/index.html",
        r##"{
          grid: all("#grid tbody").sort((a, b) => (a.dataset.submission || "z").localeCompare(b.dataset.submission || "z")).map((row) => [...row.querySelectorAll(".number, .cell")].map((cell) => cell.innerText)),
          people: all("#grid a").map((link) => link.innerText),
          bars: all("#distribution .number").map((count) => count.innerText),
          pairs: all("#similar li p").map((sentence) => sentence.innerText),
          foreign: all("img, link, [onerror], [onfocus]").length,
          scripts: all("script").length,
          overflows: (press("#grid .cell.failed button"), overflows()),
          link: one("#grid a").getAttribute("href"),
        }"##,
    );
    let expected = json!({
        "grid": [["2", "✓", "✓"], ["0.5*", "✗*", "-"], ["1.5", "✓", "✓"], ["0", "✗", "-"], ["none", "", ""]],
        "people": [HOSTILE, "Ada King", "Bob Roy", "Zoé Cy"],
        "bars": ["2", "0", "2"],
        "pairs": [format!("The token {HOSTILE} is in Bob Roy's token.txt, {HOSTILE}'s token.txt.")],
        "foreign": 0,
        "scripts": 1,
        "overflows": false,
        "link": seen["link"],
    });
    assert_eq!(seen, expected);

    let report = measure(
        dir.path(),
        &format!("out/{}", seen["link"].as_str().unwrap()),
        r#"[document.body.innerText, all("script, img").length, overflows()]"#,
    );
    let text = report[0].as_str().unwrap();
    assert!(text.contains("0 of 2 points."), "{text}");
    assert!(text.contains("<img src=x"), "{text}");
    assert_eq!([&report[1], &report[2]], [&json!(0), &json!(false)]);
}

#[test]
fn a_thousand_learners_are_searched_sorted_and_filtered() {
    let dir = graded_class(996);
    let seen = measure(
        dir.path(),
        "out/index.html",
        r##"{
          everybody: names().length,
          accents: only({ search: "ZOE" }),
          markup: only({ search: "<img onerror" }),
          noSection: only({ search: "Learner C" }),
          again: only({ search: "<img" }).length,
          shown: one("#shown").innerText,
          section: only({ section: "B" }),
          hostileSection: only({ section: all("[name=section] option")[1].value }),
          late: only({ lateness: "late" }),
          missing: only({ status: "missing" }).length,
          blocked: only({ column: "1", status: "blocked" }),
          together: only({ status: "failed", section: "B" }),
          rising: (only({ search: "" }), press("#grid th [value=score]").slice(0, 5)),
          falling: press("#grid th [value=score]").slice(0, 5),
          bySection: (only({ order: "section" }), set({ search: "" }).slice(0, 2)),
        }"##,
    );
    let expected = json!({
        "everybody": 1000,
        "accents": ["cy"],
        "markup": [EVE],
        "noSection": [],
        "again": 1,
        "shown": "Showing 1 of 1000.",
        "section": ["bob", "cy"],
        "hostileSection": [EVE],
        "late": ["cy"],
        "missing": 996,
        "blocked": [EVE, "bob"],
        "together": ["bob"],
        "rising": [EVE, "bob", "cy", "ada", "Learner 1"],
        "falling": ["ada", "cy", "bob", EVE, "Learner 1"],
        "bySection": [EVE, "ada"],
    });
    assert_eq!(seen, expected);
}

#[test]
fn a_cell_gives_its_reason_and_a_mistake_leads_to_those_who_made_it() {
    let dir = graded_class(1);
    let seen = measure(
        dir.path(),
        "out/index.html",
        r##"{
          atFirst: reasons(),
          opened: (press("#grid .cell.failed button"), reasons().join("\n")),
          alone: reasons().length,
          headline: one("#mistakes p").innerText.includes("The answer is right"),
          closed: (press("#grid .cell.failed button"), reasons()),
          mistakes: all("#mistakes button").map((button) => button.innerText),
          madeBy: press("#mistakes button"),
          shownReasons: reasons().length,
        }"##,
    );
    let opened = seen["opened"].as_str().unwrap();
    assert!(opened.contains("The answer is right"), "{opened}");
    assert!(opened.contains("<img src=x"), "{opened}");
    let expected = json!({
        "atFirst": [],
        "opened": opened,
        "alone": 1,
        "headline": false,
        "closed": [],
        "mistakes": ["2 learners"],
        "madeBy": [EVE, "bob"],
        "shownReasons": 2,
    });
    assert_eq!(seen, expected);
}

#[test]
fn back_returns_to_the_filter_and_a_report_links_to_its_class() {
    let (dir, mut browser) = (graded_class(1), Browser::start());
    let tab = browser.open(&address(dir.path(), "out/index.html"));
    browser.eval(&tab, "(press('#mistakes button'), set({ section: 'B' }))");
    browser.go(&tab, "visible('#grid a')[0].click()");
    assert_eq!(
        browser.eval(&tab, "[one('h1').innerText, one('#total').innerText]"),
        json!(["Bob Roy: Trial", "0.5 of 2 points."])
    );
    browser.go(&tab, "history.back()");
    assert_eq!(browser.eval(&tab, "names()"), json!(["bob"]));
    browser.go(&tab, "visible('#grid a')[0].click()");
    browser.go(&tab, "one('nav a').click()");
    assert_eq!(browser.eval(&tab, "names().length"), 5);
}

#[test]
fn the_focus_is_never_under_the_header() {
    let dir = graded_class(60);
    let is_clear = r##"(scrollTo(0, 1e6), all("#grid a")[1].scrollIntoView({ block: "nearest" }),
        all("#grid a")[1].getBoundingClientRect().top >= one("#grid thead th").getBoundingClientRect().height)"##;
    assert_eq!(measure(dir.path(), "out/index.html", is_clear), true);
}

#[test]
fn the_term_s_page_has_each_lab_s_own_status() {
    let dir = graded_class(0);
    write(dir.path(), "next/lab.toml", LAB);
    write(dir.path(), "later/bob/answer.txt", "wrong");
    write(
        dir.path(),
        "appeals.csv",
        "submission,step,points,reason\nZoé Cy,total,2,Shown in class\n",
    );
    run(
        dir.path(),
        1,
        "batch later --lab ./next --output next-out --roster roster.csv --adjustments appeals.csv",
    );
    run(dir.path(), 0, "gradebook out next-out --output term");
    let seen = measure(
        dir.path(),
        "term/index.html",
        r##"{
          ada: one("[data-name='Ada King'] td.aside").textContent,
          passed: only({ status: "passed" }),
          missing: only({ status: "missing" }),
          adjusted: only({ column: "1", status: "passed" }),
        }"##,
    );
    let expected = json!({
        "ada": "handed in nothing (1), passed (1)",
        "passed": ["Ada King", "Zoé Cy"],
        "missing": [HOSTILE, "Ada King"],
        "adjusted": ["Zoé Cy"],
    });
    assert_eq!(seen, expected);
}
