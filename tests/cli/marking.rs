//! Rubrics, `marks.csv`, and the server of `mark`. Its page is tried in a browser.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::class::{LAB, put_work, scores, table};
use crate::support::{World, assert_holds};

const BATCH: &str = "batch class -o out --roster roster.csv";
const HEADER: &str = "submission,step,points,reason";

fn class_with_a_rubric() -> World {
    let world = World::empty();
    let lab = world.lab(&format!(
        "{LAB}\n[rubric.style]\ntitle = 'The names are clear'\npoints = 2"
    ));
    world.settings(&format!("lab = '{lab}'"));
    world.put("roster.csv", "name,submission\nAda King,ada\nBob Roy,bob\n");
    put_work(&world, "class/ada/", "right");
    put_work(&world, "class/bob/", "wrong");
    world
}

#[test]
fn a_grade_waits_for_its_marks_and_they_reach_the_learner() {
    let world = class_with_a_rubric();
    world.put(
        "export.csv",
        "Student,ID,Section,Lab (8)\nPoints Possible,,,10\nAda King,1,,\nBob Roy,2,,\n",
    );
    let batch = format!("{BATCH} --gradebook export.csv --assignment Lab");
    assert_holds(&world.says_to(1, &batch), &["Ada King", "not marked yet"]);
    assert_eq!(scores(&world), ["ada ", "bob "]);
    assert_eq!(table(&world, "out/canvas.csv").len(), 2);
    assert_holds(
        &world.says_to(0, "check class/ada --unwrap"),
        &["3 of 3 points", "The names are clear (2)"],
    );

    let marks = "Marks\nSubmission;Step;Points;Reason\nADA;Style;1,5;Mostly\n\nada;comment;;Well done\ngone;style;2;\n";
    world.put("out/marks.csv", marks);
    assert_holds(
        &world.says_to(1, &batch),
        &["gone: Is no submission of this run"],
    );
    assert_eq!(scores(&world), ["ada 4.5", "bob "]);
    assert_eq!(table(&world, "out/canvas.csv")[2..], ["Ada King|1||9"]);
    assert_holds(
        &world.get("out/reports/ada.html"),
        &[
            "<h2 id=\"total\">4.5 of 5 points.",
            "The names are clear (1.5/2): Mostly.",
            "Well done",
        ],
    );
    assert_eq!(world.get("out/marks.csv"), marks);
    assert_holds(
        &world.says_to(3, "gradebook out -o term"),
        &["Bob Roy (bob) has no score"],
    );
}

#[test]
fn a_mark_wins_over_an_adjustment_and_one_that_is_taken_out_is_gone() {
    let world = class_with_a_rubric();
    world.put("appeals.csv", format!("{HEADER}\nAda King,style,1,\n"));
    world.says_to(1, &format!("{BATCH} --adjustments appeals.csv"));
    world.put(
        "out/marks.csv",
        format!("{HEADER}\nada,style,2,\nbob,style,0,\n"),
    );
    assert_holds(
        &world.says_to(1, &format!("{BATCH} --adjustments out/marks.csv")),
        &["marks.csv counts"],
    );
    assert_eq!(scores(&world), ["ada 5", "bob 1"]);
    world.put("out/marks.csv", HEADER).says_to(1, BATCH);
    assert_eq!(scores(&world), ["ada 4", "bob "]);
    world.put("out/marks.csv", format!("{HEADER}\nada,style,3,\n"));
    assert_holds(
        &world.says_to(2, BATCH),
        &["marks.csv, line 2", "is worth 2"],
    );
}

#[test]
fn a_rubric_item_cannot_have_the_id_of_a_step() {
    let world = World::empty();
    let lab = world.lab(&format!("{LAB}\n[rubric.answer]\ntitle = 'A'"));
    assert_holds(
        &world.says(2, &["lint", &lab]),
        &["an id other than a step's"],
    );
}

#[test]
fn the_code_that_is_kept_has_no_secret_and_comes_through_a_merge() {
    let world = class_with_a_rubric();
    let state = json!({ "version": 4, "lineage": "l", "serial": 1, "resources": [], "outputs": { "p": { "value": "open-sesame", "type": "string", "sensitive": true } } });
    world.put("class/ada/terraform.tfstate", state.to_string());
    world.put("class/ada/main.tf", "locals { a = \"open-sesame\" }");
    world.put("class/ada/secret.auto.tfvars", "b = \"hunter22\"");
    world.says_to(1, "batch class -o part --shard 0/1");
    world.says_to(1, "merge part -o out");
    let code = world.get("out/code/ada.json");
    assert_holds(&code, &["main.tf", "(sensitive)"]);
    assert!(
        !code.contains("sesame") && !code.contains("hunter22"),
        "{code}"
    );
}

/// The status, and all that follows it.
fn ask(host: &str, path: &str, body: Option<&str>) -> String {
    let mut stream = TcpStream::connect(host).unwrap();
    let (method, body) = body.map_or(("GET", ""), |it| ("POST", it));
    write!(
        stream,
        "{method} {path} HTTP/1.0\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
    .unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer["HTTP/1.0 ".len()..].to_owned()
}

#[test]
fn the_server_wants_its_token_and_takes_entries_side_by_side() {
    let world = class_with_a_rubric();
    world.says_to(1, BATCH);
    world.put(
        "out/marks.csv",
        format!("{HEADER},marker\nada,style,1,,Kim\n"),
    );
    let mut server = world
        .grader()
        .args(["mark", "out"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut address = String::new();
    BufReader::new(server.stdout.as_mut().unwrap())
        .read_line(&mut address)
        .unwrap();
    let (host, top) = address
        .trim()
        .strip_prefix("http://")
        .unwrap()
        .split_once('/')
        .unwrap();
    let entry = |submission: &str, step: &str, points: &str| {
        let (was, now) = (
            json!({ "points": "", "reason": "" }),
            json!({ "points": points, "reason": "" }),
        );
        json!({ "submission": submission, "step": step, "was": was, "now": now }).to_string()
    };
    let post = |entry: String| ask(host, &format!("/{top}entry"), Some(&entry))[..3].to_owned();
    let refused = [
        ask(host, "/", None)[..3].to_owned(),
        ask(host, "/wrong/work?ada", None)[..3].to_owned(),
        ask(host, "/wrong/entry", Some(&entry("bob", "total", "5")))[..3].to_owned(),
        ask(host, &format!("/{top}work?../record"), None)[..3].to_owned(),
        post(entry("cy", "style", "1")),
        post(entry("bob", "style", "-1")),
        post(entry("ada", "style", "2")),
    ];
    let saved = std::thread::scope(|scope| {
        let steps = ["answer", "script", "style", "total", "late"];
        steps
            .map(|step| scope.spawn(move || post(entry("bob", step, "1"))))
            .map(|it| it.join().unwrap())
    });
    let page = ask(host, &format!("/{top}work?bob"), None);
    kill_process(Pid::from_child(&server), Signal::INT).unwrap();
    server.wait().unwrap();

    assert!(host.starts_with("127.0.0.1:"));
    assert_eq!(refused, ["403", "403", "403", "404", "400", "400", "409"]);
    assert_eq!(saved, ["200"; 5]);
    assert_holds(&page, &["Bob Roy", "run.sh", "no-store"]);
    let marks = table(&world, "out/marks.csv");
    assert_eq!((marks.len(), marks[1].as_str()), (7, "ada|style|1||Kim"));
}
