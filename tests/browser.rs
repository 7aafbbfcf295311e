//! The class's page and a learner's report, as headless Chromium lays them out and runs them.
#![expect(
    clippy::unwrap_used,
    clippy::expect_used,
    reason = "helpers may fail as the tests that call them do"
)]

use std::fs;
use std::path::Path;

use serde_json::{Value as Json, json};
use tempfile::TempDir;

const LAB: &str = r#"format = 1
title = "Trial"
unique.token = 'file("token.txt")'
step.first = { title = "F", check.c = { title = "The answer is right", expect = 'file("answer.txt") == "right"' } }
step.second = { title = "S", needs = ["first"], check.c = { title = "C", expect = "true" } }
"#;

const HOSTILE: &str = r#""></script><img src=x onerror=alert(1)>#?%"#;
/// As hostile as a submission's name can be.
const EVE: &str = "eve' onfocus='x&y#%";

/// What an expression for `measure` may use, beside the document `page`.
const HELPERS: &str = r##"
  const all = (selector) => [...page.querySelectorAll(selector)];
  const visible = (selector) => all(selector).filter((it) => it.checkVisibility());
  const names = () => visible("#grid tbody").map((row) => row.dataset.name);
  const reasons = () => visible(".reasons p").map((reason) => reason.innerText);
  const set = (values) => {
    for (const [name, value] of Object.entries(values)) {
      const field = page.forms.filters.elements[name];
      field.value = value;
      field.dispatchEvent(new Event("input", { bubbles: true }));
    }
    return names();
  };
  const only = (values) => (page.forms.filters.reset(), set(values));
  // What takes the focus and is a button can be pressed with the keyboard.
  const press = (selector) => {
    const button = page.querySelector(selector);
    button.focus();
    if (button.tagName === "BUTTON" && page.activeElement === button) button.click();
    return names();
  };
"##;

/// Loads a page in a frame as wide as a phone, and returns what `expression` gives for it.
fn measure(dir: &Path, address: &str, expression: &str) -> Json {
    let probe = format!(
        r#"<meta charset="utf-8"><iframe width="390" src="{address}"></iframe><pre></pre><script>
        onload = () => {{
          const page = frames[0].document;
          {HELPERS}
          document.querySelector("pre").textContent = JSON.stringify({expression});
        }};</script>"#
    );
    fs::write(dir.join("probe.html"), probe).unwrap();
    let browser = ["chromium", "chromium-browser", "google-chrome"]
        .iter()
        .find_map(|name| which::which(name).ok());
    let mut args: Vec<String> =
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
        --disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
            .split_whitespace()
            .map(str::to_owned)
            .collect();
    // As root, Chromium does not start with its own sandbox.
    args.extend(
        rustix::process::geteuid()
            .is_root()
            .then(|| "--no-sandbox".to_owned()),
    );
    args.extend([
        format!("--user-data-dir={}/profile", dir.display()),
        format!("file://{}/probe.html", dir.display()),
    ]);
    let dom = duct::cmd(browser.expect("Chromium on PATH"), args)
        .stderr_null()
        .read()
        .unwrap();
    let result = dom
        .split_once("<pre>")
        .unwrap()
        .1
        .split_once("</pre>")
        .unwrap()
        .0;
    serde_json::from_str(
        &result
            .replace("&lt;", "<")
            .replace("&gt;", ">")
            .replace("&amp;", "&"),
    )
    .unwrap()
}

/// Four have handed in, one of them late, and `absentees` more have not.
fn graded_class(absentees: usize) -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    let write = |path: &str, text: &str| {
        fs::create_dir_all(dir.path().join(path).parent().unwrap()).unwrap();
        fs::write(dir.path().join(path), text).unwrap();
    };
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
                     --adjustments appeals.csv --deadline 2026-12-20";
    let mut batch = assert_cmd::Command::new(env!("CARGO_BIN_EXE_iac-grader"));
    batch.env_clear().current_dir(&dir);
    batch.args(arguments.split_whitespace()).assert().code(1);
    dir
}

#[test]
fn the_pages_fit_a_phone_and_show_a_learner_s_text_as_text() {
    let dir = graded_class(1);
    let seen = measure(
        dir.path(),
        "out/index.html",
        r##"{
          grid: all("#grid tbody").map((row) => [...row.querySelectorAll(".number, .cell")].map((cell) => cell.innerText)),
          people: all("#grid tbody")[3].querySelector("small").innerText,
          bars: all("#distribution .number").map((count) => count.innerText),
          pairs: all("#similar li p").map((sentence) => sentence.innerText),
          foreign: all("img, link, [onerror], [onfocus]").length,
          scripts: all("script").length,
          overflows: (press("#grid .cell.failed button"), page.documentElement.scrollWidth > 390),
          link: all("#grid a")[3].href,
        }"##,
    );
    let expected = json!({
        "grid": [["2", "✓", "✓"], ["0.5*", "✗*", "-"], ["2", "✓", "✓"], ["0", "✗", "-"], ["none", "", ""]],
        "people": HOSTILE,
        "bars": ["2", "0", "2"],
        "pairs": [format!("The token {HOSTILE} is in bob's token.txt, and in {EVE}'s token.txt.")],
        "foreign": 0,
        "scripts": 1,
        "overflows": false,
        "link": seen["link"],
    });
    assert_eq!(seen, expected);

    let report = measure(
        dir.path(),
        seen["link"].as_str().unwrap(),
        r#"[page.body.innerText, all("script, img").length, page.documentElement.scrollWidth > 390]"#,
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
          shown: page.querySelector("#shown").innerText,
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
        "shown": "Showing 1 of 1000.",
        "section": ["bob", "cy"],
        "hostileSection": [EVE],
        "late": ["cy"],
        "missing": 996,
        "blocked": ["bob", EVE],
        "together": ["bob"],
        "rising": [EVE, "bob", "ada", "cy", "Learner 1"],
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
          closed: (press("#grid .cell.failed button"), reasons()),
          mistakes: all("#mistakes button").map((button) => button.innerText),
          madeBy: press("#mistakes button"),
          shownReasons: reasons().length,
        }"##,
    );
    let opened = seen["opened"].as_str().unwrap();
    assert!(opened.contains("The answer is right"), "{opened}");
    assert!(opened.contains(HOSTILE), "{opened}");
    let expected = json!({
        "atFirst": [],
        "opened": opened,
        "closed": [],
        "mistakes": ["2 learners"],
        "madeBy": ["bob", EVE],
        "shownReasons": 2,
    });
    assert_eq!(seen, expected);
}
