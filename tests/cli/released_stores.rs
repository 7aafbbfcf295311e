//! What commit 205b97d stored still opens whole.

use std::fs;
use std::path::Path;

use crate::class::table;
use crate::released::{json, stored_name, with_files_of};
use crate::support::{TOFU, World, assert_holds, printed};

const STATE: &str = ".local/state/iac-grader";

fn released() -> World {
    with_files_of("tests/released/205b97d").graded_by(TOFU)
}

fn succeeds(world: &World, commands: &str) -> String {
    let output = world.shell(commands).output().unwrap();
    assert!(output.status.success(), "{}", printed(&output));
    printed(&output)
}

/// Unpacks the learner's home as if one folder of work had always been where the test has it.
fn at_home(work: &str) -> World {
    let world = released();
    succeeds(&world, "tar xzf home.tar.gz --no-same-owner");
    let home = world.beside("home").canonicalize().unwrap();
    let [then, now] = [Path::new("/home/learner"), &home].map(|it| stored_name(&it.join(work)));
    for store in ["checkpoints", "services"].map(|it| home.join(STATE).join(it)) {
        if store.join(&then).exists() {
            fs::rename(store.join(&then), store.join(&now)).unwrap();
        }
    }
    let moved = |file: &str| {
        world
            .get(file)
            .replace("/home/learner", home.to_str().unwrap())
    };
    let progress = moved(&format!("{STATE}/progress/{then}.json"));
    world.put(&format!("{STATE}/progress/{now}.json"), progress);
    let marker = format!("{work}/.iac-grader");
    world.put(&marker, moved(&marker));
    world
}

#[test]
fn reset_goes_back_to_the_checkpoint() {
    let world = at_home("ada");
    let state = world.get("ada/terraform.tfstate");
    world.put("ada/terraform.tfstate", "spoilt");
    let said = world.says_to(0, "reset ada");
    assert_holds(&said, &["as it stood when apply passed"]);
    assert_eq!(world.get("ada/terraform.tfstate"), state);
    assert!(!world.beside("home/ada/answer.txt").exists());
}

#[cfg(not(portable))]
#[test]
fn the_bucket_still_has_its_object() {
    let world = at_home("bucket");
    let fetch = "iac-grader shell bucket -c 'aws s3 cp s3://lab-state/note -'";
    assert_holds(&succeeds(&world, fetch), &["kept"]);
}

#[test]
fn the_edition_grades_and_is_replaced_by_the_next() {
    let world = released();
    let said = world.says_to(0, "check uploads/bob.tar.gz --config edition/grader.toml");
    assert_holds(&said, &["2 of 3 points so far"]);
    world.says_to(0, "publish --config course/grader.toml --output edition");
    assert!(!world.get("edition/labs/vault/lab.toml").contains("sesame"));
}

#[test]
fn the_hand_in_branch_is_graded_from_a_clone() {
    let world = released();
    succeeds(&world, "git clone --quiet hand-in.bundle clone");
    let check = ["check", "clone", "--config", "course/grader.toml"];
    let graded = world.graded(world.grader().args(check).env("CI", "true"));
    assert_eq!(graded.passes().0["source"]["branch"], "hand-in");
}

#[test]
fn a_rerun_remembers_the_roster_the_adjustment_and_the_penalty() {
    let world = released();
    let files = ["graded/grades.csv", "graded/canvas.csv"];
    // The import file has a new title each time.
    let rows = || files.map(|file| table(&world, file).split_off(1));
    let then = rows();
    world.says_to(
        1,
        "batch uploads --config course/grader.toml --output graded",
    );
    assert_eq!(rows(), then);
    assert_eq!(json(&world, "graded/reports/bob.json")["final_score"], 1.9);
}

#[test]
fn the_class_folder_joins_a_term() {
    let world = released();
    world.run(&["gradebook", "graded", "--output", "term"]);
    assert_holds(&world.get("term/grades.csv"), &["Ada", "Bob", "1.9"]);
}
