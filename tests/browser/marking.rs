//! The page of `mark`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};

use serde_json::json;
use tempfile::TempDir;

use crate::chromium::{Browser, Tab};
use crate::{EVE, HOSTILE, grader, run, write};

const LAB: &str = r#"format = 1
title = "Trial"
step.first = { title = "F", check.c = { title = "There is a file", expect = 'file("main.tf") != ""' } }
rubric.style = { title = "The names are clear", points = 4 }
"#;
const BATCH: &str = "batch class --lab ./trial --output out";

/// Killed when it is dropped.
struct Marking {
    server: Child,
    address: String,
}

impl Marking {
    fn start(dir: &Path) -> Self {
        let mut server = grader(dir, "mark out")
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut address = String::new();
        BufReader::new(server.stdout.as_mut().unwrap())
            .read_line(&mut address)
            .unwrap();
        Self { server, address }
    }

    fn open(&self, browser: &mut Browser, place: usize) -> Tab {
        let tab = browser.open(self.address.trim());
        browser.go(&tab, &format!("all('#class a')[{place}].click()"));
        tab
    }
}

impl Drop for Marking {
    fn drop(&mut self) {
        self.server.kill().unwrap();
        self.server.wait().unwrap();
    }
}

fn hostile_code() -> String {
    format!(
        "# {HOSTILE}\nlocals {{\n  a = \"</span><script>alert(1)</script>\"\n  b = 1 <b>{{{{ 7*7 }}}}\n}}"
    )
}

fn graded_class() -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    write(dir.path(), "trial/lab.toml", LAB);
    write(dir.path(), "class/ada/main.tf", "locals {}");
    write(dir.path(), &format!("class/{EVE}/main.tf"), &hostile_code());
    write(dir.path(), &format!("class/{EVE}/<img src=x>.md"), "");
    run(dir.path(), 0, BATCH);
    dir
}

/// Types, and waits until the line is in that state.
fn enter(browser: &mut Browser, tab: &Tab, step: &str, field: &str, text: &str, state: &str) {
    browser.type_in(tab, &format!("[data-step={step}] [name={field}]"), text);
    browser.wait_until(
        tab,
        &format!("one('[data-step={step}]').dataset.state === '{state}'"),
    );
}

fn file(dir: &TempDir, name: &str) -> String {
    fs::read_to_string(dir.path().join("out").join(name)).unwrap()
}

#[test]
fn a_learner_s_code_and_a_marker_s_words_are_only_text() {
    let (dir, browser) = (graded_class(), &mut Browser::start());
    let marking = Marking::start(dir.path());
    let tab = marking.open(browser, 1);
    let comment = format!("=1</textarea>{HOSTILE}\nnext");
    enter(browser, &tab, "comment", "reason", &comment, "saved");
    let tab = marking.open(browser, 1);
    let seen = browser.eval(
        &tab,
        r##"{
          title: one("h1").innerText,
          files: all("#code h2").map((it) => it.innerText),
          code: [...all(".code")[1].children].map((line) => line.textContent).join("\n"),
          coloured: [".comment", ".keyword", ".number"].map((kind) => one(`.code ${kind}`).textContent),
          comment: one("[data-step=comment] textarea").value,
          foreign: all("img, #code b, [onerror], [onfocus]").length,
          scripts: all("script").length,
          overflows: overflows(),
        }"##,
    );
    let expected = json!({
        "title": EVE,
        "files": ["<img src=x>.md", "main.tf"],
        "code": hostile_code(),
        "coloured": [format!("# {HOSTILE}"), "locals", "1"],
        "comment": comment,
        "foreign": 0,
        "scripts": 1,
        "overflows": false,
    });
    assert_eq!(seen, expected);
    assert!(file(&dir, "marks.csv").contains("\"'=1"));
}

#[test]
fn marks_survive_a_kill_of_the_server_and_a_regrade() {
    let (dir, browser) = (graded_class(), &mut Browser::start());
    let marking = Marking::start(dir.path());
    let tab = marking.open(browser, 0);
    enter(browser, &tab, "style", "points", "9", "unsaved");
    enter(browser, &tab, "style", "points", "2,5", "saved");
    assert_eq!(browser.eval(&tab, "one('#total').innerText"), "3.5 of 5");
    drop(marking);
    enter(browser, &tab, "style", "reason", "Too late", "unsaved");

    write(
        dir.path(),
        "trial/lab.toml",
        &LAB.replace("title = \"F\"", "title = \"F\", points = 2"),
    );
    run(dir.path(), 0, BATCH);
    assert!(file(&dir, "grades.csv").contains("ada,passed,4.5,6,2,2.5"));
    let marking = Marking::start(dir.path());
    let tab = marking.open(browser, 0);
    assert_eq!(
        browser.eval(
            &tab,
            "[one('#total').innerText, one('[data-step=style] input').value]"
        ),
        json!(["4.5 of 6", "2.5"])
    );
}

#[test]
fn two_markers_lose_nothing_of_each_other_s() {
    let (dir, browser) = (graded_class(), &mut Browser::start());
    let servers = [Marking::start(dir.path()), Marking::start(dir.path())];
    let [one, other] = servers.each_ref().map(|it| it.open(browser, 0));
    browser.type_in(&other, "[data-step=comment] textarea", "Neat");
    enter(browser, &one, "style", "points", "3", "saved");
    enter(browser, &other, "style", "points", "1", "overtaken");
    let told = browser.eval(&other, "one('[data-step=style] output').innerText");
    assert!(told.as_str().unwrap().ends_with("here: 3"), "{told}");
    let marks = file(&dir, "marks.csv");
    assert!(
        marks.contains("ada,style,3,\n") && marks.contains("ada,comment,,Neat\n"),
        "{marks}"
    );

    browser.eval(&other, "press('[data-step=style] button')");
    browser.wait_until(&other, "one('#total').innerText === '2 of 5'");
    assert_eq!(
        file(&dir, "marks.csv"),
        "submission,step,points,reason\nada,comment,,Neat\nada,style,1,\n"
    );
}
