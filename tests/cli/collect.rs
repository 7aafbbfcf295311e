//! `batch --collect`: the class's Git repositories, from a roster.

use crate::class::{course, put_work, scores, table};
use crate::parsers;
use crate::support::{World, assert_holds, printed};

const COLLECT: &str = "batch clones --collect -o out --roster roster.csv";

/// Returns the commit's id.
fn commit(world: &World, learner: &str, answer: &str) -> String {
    put_work(world, &format!("{learner}/lab/"), answer);
    let commands = format!(
        "cd {learner}/lab; git init -q; git add .
        GIT_COMMITTER_DATE=2001-01-01T00:00Z git -c user.name=L -c user.email=l@example.com commit -qm Work; git rev-parse HEAD"
    );
    let output = world.shell(&commands).output().unwrap();
    assert!(output.status.success(), "{}", printed(&output));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

#[track_caller]
fn says(world: &World, exit: i32, line: &str) -> String {
    let output = world.shell(&format!("iac-grader {line}")).output().unwrap();
    assert_eq!(output.status.code(), Some(exit), "{}", printed(&output));
    printed(&output)
}

fn put_roster(world: &World, learners: &[&str]) {
    let rows = learners.iter().map(|it| {
        format!(
            "{},{}/{it}/lab\n",
            it.to_uppercase(),
            world.beside("home").display()
        )
    });
    world.put(
        "roster.csv",
        format!("Name,Repository\n{}Zed,\n", String::from_iter(rows)),
    );
}

fn cell(world: &World, row: usize, heading: &str) -> String {
    let rows = parsers::csv(&world.beside("home/out/grades.csv"));
    rows[row][rows[0].iter().position(|it| it == heading).unwrap()].clone()
}

#[test]
fn each_commit_is_recorded_with_its_first_sight_and_nobody_is_lost_in_silence() {
    let world = course();
    let first = commit(&world, "ada", "right");
    commit(&world, "bob", "wrong");
    put_roster(&world, &["ada", "bob", "cy"]);
    let said = says(&world, 3, COLLECT);
    assert_holds(
        &said,
        &[
            "CY (cy_lab): Could not get",
            "no address of a repository for Zed",
        ],
    );
    assert_eq!(
        scores(&world),
        ["ada_lab 3", "bob_lab 1", "cy_lab ", "Zed "]
    );
    assert_eq!(cell(&world, 1, "commit"), first);
    let seen = cell(&world, 1, "first_seen");
    assert!(
        seen.ends_with(" UTC") && !seen.starts_with("2001"),
        "{seen}"
    );

    // Ada's repository is gone, and Bob pushes again. A run without the flag looks at neither.
    std::fs::remove_dir_all(world.beside("home/ada")).unwrap();
    let second = commit(&world, "bob", "right");
    says(&world, 3, "batch clones -o out");
    assert_eq!(scores(&world)[1], "bob_lab 1");
    put_roster(&world, &["ada", "bob"]);
    assert_holds(
        &says(&world, 0, COLLECT),
        &["ada_lab is graded as it was collected earlier"],
    );
    assert_eq!(scores(&world), ["ada_lab 3", "bob_lab 3", "Zed "]);
    assert_eq!(
        [cell(&world, 1, "first_seen"), cell(&world, 2, "commit")],
        [seen, second]
    );
    assert_eq!(world.get("clones/.earlier/bob_lab/1/answer.txt"), "wrong");
}

#[test]
fn a_commit_is_late_only_if_a_look_after_the_deadline_did_not_find_it() {
    let world = course();
    commit(&world, "ada", "right");
    commit(&world, "bob", "wrong");
    put_roster(&world, &["ada", "bob"]);
    let batch = format!("{COLLECT} --deadline 2020-01-01 --late-penalty 50%");
    assert_holds(
        &says(&world, 1, &batch),
        &["The time of handing in is unknown"],
    );
    commit(&world, "bob", "right");
    assert_holds(&says(&world, 0, &batch), &["Late (1): BOB"]);
    assert_eq!(
        [1, 2].map(|row| cell(&world, row, "after_penalty")),
        ["3", "1.5"]
    );
}

#[test]
fn nothing_is_collected_over_other_files_or_with_a_password() {
    let world = course();
    put_roster(&world, &["ada"]);
    world.put("clones/ada_lab/notes.txt", "Mine");
    says(&world, 2, COLLECT);
    assert_eq!(world.get("clones/ada_lab/notes.txt"), "Mine");
    world.put(
        "roster.csv",
        "name,url\nAda,http://ada:sesame@127.0.0.1:1/a/lab\n",
    );
    let said = says(&world, 2, COLLECT);
    assert!(
        said.contains("has a login in the address") && !said.contains("sesame"),
        "{said}"
    );
    world.put("roster.csv", "name\nAda\n");
    assert_holds(
        &says(&world, 2, &COLLECT.replace("clones", "new")),
        &["column `url`"],
    );
}

#[test]
fn a_clone_has_the_hand_in_branch_too() {
    let world = course();
    commit(&world, "ada", "wrong");
    world.put("ada/lab/answer.txt", "right");
    says(&world, 0, "pack ada/lab --git");
    put_roster(&world, &["ada"]);
    says(&world, 0, COLLECT);
    assert_holds(
        &table(&world, "out/grades.csv")[1],
        &["ada_lab|passed|3", " UTC"],
    );
}

#[test]
fn a_second_repository_a_new_tag_and_a_missing_default_branch_are_all_seen() {
    let world = course();
    commit(&world, "ada", "wrong");
    commit(&world, "again", "right");
    commit(&world, "bob", "right");
    let git = |line: &str| assert!(world.shell(line).status().unwrap().success());
    git("git -C bob/lab symbolic-ref HEAD refs/heads/absent");
    let home = world.beside("home");
    let rows = [("Ada", "ada"), ("Ada", "again"), ("Bob", "bob")].map(|(name, folder)| {
        format!(
            "{name},{name}@example.com,{}/{folder}/lab\n",
            home.display()
        )
    });
    world.put("roster.csv", format!("name,email,url\n{}", rows.concat()));
    assert_holds(
        &says(&world, 3, COLLECT),
        &[
            "Several submissions are theirs: ada_lab, again_lab",
            "It has commits, but",
        ],
    );
    git("git -C ada/lab tag done");
    says(&world, 3, COLLECT);
    git("git -C clones/ada_lab rev-parse --quiet --verify done >/dev/null");
}
