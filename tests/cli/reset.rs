//! `reset`, which must never lose work.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::support::{Snapshot, World, assert_holds, snapshot, wait_until, write};

const TWO_STEPS: &str = r#"
step.one = { title = "One", check.c = { title = "C", expect = 'file("one") == "1"' } }
step.two = { title = "Two", check.c = { title = "C", expect = 'file("two") == "2"' } }
"#;

/// With the first step passed.
fn halfway() -> World {
    let world = World::empty();
    let lab = world.lab(TWO_STEPS);
    write(&Path::new(&lab).join("starter/notes.txt"), "starter");
    world.says(0, &["start", &lab, "../work"]);
    world.write("one", "1").write("deep/kept", "kept");
    world.says(1, &["check", "../work"]);
    world
}

fn copies_put_aside(world: &World) -> Vec<Snapshot> {
    let folder = world.beside("home/.local/state/iac-grader/set-aside");
    let copies = folder.read_dir().into_iter().flatten();
    copies.map(|it| snapshot(&it.unwrap().path())).collect()
}

/// A copy may have other modes than the original.
fn names(files: &Snapshot) -> Vec<&PathBuf> {
    files.keys().collect()
}

#[test]
fn it_goes_back_to_the_last_pass_and_says_where_the_work_is() {
    let world = halfway();
    let passed = snapshot(&world.work());
    world.write("one", "broken").write("new/file", "mine");
    world.remove("deep").write("deep", "now a file");
    world.says(1, &["check", "../work"]);
    let broken = snapshot(&world.work());

    let said = world.says(0, &["reset", "../work"]);
    assert_holds(&said, &["put aside", "when one passed"]);
    assert_eq!(snapshot(&world.work()), passed);
    let place = said.lines().find(|it| it.contains("set-aside")).unwrap();
    assert_eq!(snapshot(Path::new(place.trim())), broken);

    assert!(!world.says(0, &["reset", "../work"]).contains("put aside"));
}

#[test]
fn with_all_it_goes_back_to_the_starter_and_leaves_the_learner_s_own_repository() {
    let world = halfway();
    world.write("notes.txt", "mine").write(".git/HEAD", "mine");
    world.says(0, &["reset", "../work", "--all"]);
    assert_eq!(world.read("notes.txt"), "starter");
    assert_eq!(world.read(".git/HEAD"), "mine");
    assert!(!world.path("one").exists() && !world.path("deep").exists());
    assert_holds(&world.says(0, &["labs"]), &["0 of 2 steps done"]);
}

#[test]
fn it_brings_back_the_history_of_a_lab_that_is_about_git() {
    let world = World::empty();
    world.says(0, &["start", "state-hygiene", "../work"]);
    world.remove(".git").says(0, &["reset", "../work"]);
    let report = world.check(&["--step", "clean-history"]);
    report.fails("clean-history.no-state", "refs/tags/v0.1");
}

#[test]
fn a_starter_that_was_applied_plans_clean_again() {
    let world = World::empty();
    world.says(0, &["start", "state-refactor", "../work"]);
    world.replace("main.tf", "srv", "web").apply(".");
    world.says(0, &["reset", "../work", "--all"]);
    assert_holds(&world.engine(".", "plan"), &["No changes."]);
}

#[test]
fn it_touches_no_folder_that_is_not_a_started_lab() {
    let world = World::solved();
    let before = snapshot(&world.work());
    let said = world.says(2, &["reset", "../work", "--all"]);
    assert_holds(&said, &["nothing there was touched"]);
    assert!(snapshot(&world.work()) == before);
}

#[test]
fn it_leaves_other_work_alone_that_has_taken_a_lab_s_place() {
    let world = halfway();
    world.remove(".iac-grader").write("app.py", "mine");
    let before = snapshot(&world.work());
    let said = world.says(2, &["reset", "../work"]);
    assert_holds(&said, &["nothing there was touched"]);
    assert_eq!(snapshot(&world.work()), before);
}

#[test]
fn it_undoes_no_pass_in_a_folder_that_was_moved() {
    let world = halfway();
    fs::rename(world.work(), world.beside("moved")).unwrap();
    let lab = world.lab(TWO_STEPS);
    let said = world.says(2, &["reset", "../moved", "--lab", &lab]);
    assert_holds(&said, &["no copy was kept", "--all"]);
    assert!(world.beside("moved/one").exists());
}

#[test]
fn it_changes_nothing_if_the_work_cannot_be_put_aside() {
    let world = halfway();
    world.put(".local/state/iac-grader/set-aside", "a file is in the way");
    let before = snapshot(&world.write("two", "mine").work());
    assert_holds(&world.says(3, &["reset", "../work"]), &["set-aside"]);
    assert_eq!(snapshot(&world.work()), before);
}

#[test]
fn killed_while_it_copies_or_while_it_removes_it_loses_nothing_and_can_be_run_again() {
    const FILES: usize = 3000;
    for waits_for_removal in [false, true] {
        let world = halfway();
        let passed = snapshot(&world.work());
        for number in 0..FILES {
            world.write(&format!("many/{number:04}"), "mine");
        }
        let present = snapshot(&world.work());
        let last = world.path(&format!("many/{:04}", FILES - 1));
        let set_aside = world.beside("home/.local/state/iac-grader/set-aside");

        let mut reset = world.grader();
        reset.args(["reset", "../work"]).stdout(Stdio::null());
        let mut reset = reset.spawn().unwrap();
        wait_until("reset is under way", || match waits_for_removal {
            true => !last.exists(),
            false => set_aside.exists(),
        });
        reset.kill().unwrap();
        reset.wait().unwrap();
        fs::remove_dir_all(world.beside("tmp")).unwrap();
        fs::create_dir(world.beside("tmp")).unwrap();

        world.says(0, &["reset", "../work"]);
        assert_eq!(snapshot(&world.work()), passed);
        let copies = copies_put_aside(&world);
        assert!(copies.iter().any(|copy| names(copy) == names(&present)));
    }
}
