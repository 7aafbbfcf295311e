//! What the first release wrote still opens, and its commands and flags are still there.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value as Json;

use crate::class::table;
use crate::support::{World, assert_holds, printed};

/// A world with one release's files in its home folder.
pub fn with_files_of(folder: &str) -> World {
    let world = World::empty();
    let files = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).join(".");
    duct::cmd!("cp", "-r", files, world.beside("home"))
        .run()
        .unwrap();
    world
}

fn released() -> World {
    with_files_of("tests/released")
}

pub fn json(world: &World, file: &str) -> Json {
    serde_json::from_str(&world.get(file)).unwrap()
}

/// `now`, without the fields that have been added since `then`.
fn with_fields_of(then: &Json, now: &Json) -> Json {
    match (then, now) {
        (Json::Object(old), Json::Object(new)) => {
            let kept = new.iter().filter(|(name, _)| old.contains_key(*name));
            Json::from_iter(kept.map(|(name, it)| (name, with_fields_of(&old[name], it))))
        }
        (Json::Array(_), Json::Array(new)) => {
            let items = new.iter().enumerate();
            Json::from_iter(items.map(|(place, it)| with_fields_of(&then[place], it)))
        }
        _ => now.clone(),
    }
}

/// The name under which a folder's progress and copies are kept, as Git computes it.
pub fn stored_name(folder: &Path) -> String {
    let hash = duct::cmd!(crate::support::tool("git"), "hash-object", "--stdin").dir("/");
    hash.stdin_bytes(folder.to_str().unwrap()).read().unwrap()
}

#[test]
fn a_started_folder_keeps_its_progress() {
    let world = released();
    let then = Path::new("/home/learner/started");
    let now = world.beside("home/started").canonicalize().unwrap();
    let mut progress = json(&world, &format!("progress/{}.json", stored_name(then)));
    progress["folder"] = now.to_str().into();
    let stored = format!(
        ".local/state/iac-grader/progress/{}.json",
        stored_name(&now)
    );
    world.put(&stored, progress.to_string());

    assert_holds(&world.says(0, &["labs"]), &["1 of 7 steps done  ~/started"]);
    let hint = world
        .shell("cd started; iac-grader hint anatomy")
        .output()
        .unwrap();
    assert_holds(&printed(&hint), &["Hint 2"]);
    assert_holds(
        &world.says(0, &["start", "iac-state", "started"]),
        &["as you left it"],
    );
    assert_eq!(json(&world, &stored)["passed"], progress["passed"]);
}

#[test]
fn a_packed_archive_gets_the_report_that_it_got() {
    let world = released();
    for (archive, report) in [
        ("class/ada_1_11_notes.tar.gz", "shard-0/reports/ada_1.json"),
        ("class/bob_2_12_notes.tar.gz", "shard-1/reports/bob_2.json"),
    ] {
        let check = ["check", archive, "--config", "course/grader.toml"];
        let (now, then) = (
            world.graded(world.grader().args(check)).0,
            json(&world, report),
        );
        for field in [
            "format",
            "lab",
            "title",
            "status",
            "score",
            "max_score",
            "warnings",
            "steps",
        ] {
            let kept = with_fields_of(&then[field], &now[field]);
            assert_eq!(kept, then[field], "{field} of {archive}");
        }
    }
}

#[test]
fn two_shards_merge_into_one_class() {
    let world = released();
    world.says(1, &["merge", "shard-0", "shard-1", "--output", "out"]);
    assert_eq!(
        table(&world, "out/grades.csv")[1..],
        ["ada_1|passed|3|3|2|1", "bob_2|failed|0|3|0|0"]
    );
    assert_eq!(
        table(&world, "out/canvas.csv")[2..],
        ["ada|1||10", "bob|2||0"]
    );
    assert_eq!(
        table(&world, "out/similar.csv")[1..],
        ["ada_1|bob_2|token shared-token|1"]
    );
    assert_eq!(
        json(&world, "out/reports/bob_2.json")["steps"][0],
        json(&world, "shard-1/reports/bob_2.json")["steps"][0]
    );
    assert_holds(
        &world.get("out/reports/bob_2.html"),
        &["Look again.", "This needs answer to pass first."],
    );
}

#[test]
fn the_same_uploads_have_the_same_digest() {
    let world = released();
    world.says(
        1,
        &[
            "batch",
            "class",
            "--config",
            "course/grader.toml",
            "--output",
            "out",
        ],
    );
    assert_eq!(
        json(&world, "out/batch.json")["class_digest"],
        json(&world, "shard-0/batch.json")["class_digest"]
    );
}

#[test]
fn stamped_translations_are_current_until_their_text_changes() {
    let world = released();
    let lint = ["lint", "--config", "course/grader.toml"];
    let said = world.says(0, &lint);
    assert!(!said.contains("--stamp"), "{said}");

    let lab = "course/labs/notes/lab.toml";
    let changed = world.get(lab).replace("Look again.", "Think again.");
    assert_holds(
        &world.put(lab, changed).says(2, &lint),
        &["this translation is stale"],
    );
    fs::remove_file(world.beside("home/course/labs/notes/locales/fr.lock")).unwrap();
    assert_holds(&world.says(0, &lint), &["Run `lint --stamp`"]);
}

#[test]
fn every_command_and_flag_is_still_there() {
    let world = released();
    let listed = world
        .shell("bash interface.sh iac-grader")
        .output()
        .unwrap();
    // It takes a folder too.
    let now = printed(&listed).replace("--from <DIR|ID>", "--from <ID>");
    let now: BTreeSet<&str> = now.lines().collect();
    let then = world.get("interface.txt") + &world.get("205b97d/interface.txt");
    let gone: Vec<&str> = then.lines().filter(|line| !now.contains(line)).collect();
    assert_eq!(gone, Vec::<&str>::new());
}
