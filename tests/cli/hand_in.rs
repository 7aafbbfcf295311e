//! Work that goes through Git.

use crate::integrations::run_action;
use crate::reports::FORMATS;
use crate::support::{Graded, World, assert_holds, printed};

const NOTES: [&str; 2] = ["--step", "anatomy"];

/// Runs commands in the submission, where the grader and Git are at hand.
pub fn run(world: &World, commands: &str) -> String {
    let mut shell = world.shell(&format!("cd ../work; {commands}"));
    for role in ["AUTHOR", "COMMITTER"] {
        shell.env(format!("GIT_{role}_NAME"), "learner");
        shell.env(format!("GIT_{role}_EMAIL"), "learner@example.invalid");
    }
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{commands}\n{}", printed(&output));
    printed(&output)
}

/// Commits all that Git sees, and pushes it to a new remote.
pub fn publish(world: &World) {
    run(
        world,
        "git init -q; git checkout -qB main; git add -A; git commit -qm Work --allow-empty",
    );
    run(
        world,
        "git init -q --bare -b main ../remote; git remote add origin ../remote",
    );
    run(world, "git push -q origin --all; git push -q origin --tags");
}

pub fn clone(world: &World, options: &str) {
    run(
        world,
        &format!(
            "rm -rf ../home/clone; git clone -q {options} file://$PWD/../remote ../home/clone"
        ),
    );
}

pub fn check(world: &World, path: &str, args: &[&str]) -> Graded {
    world.graded(world.grader().args(["check", path]).args(args))
}

#[test]
fn solved_work_gets_full_marks_through_a_push_and_a_fresh_clone() {
    let world = World::solved();
    publish(&world);
    let view =
        "git status --porcelain; git ls-files -s; git rev-parse HEAD; git branch --show-current";
    let before = run(
        &world,
        &format!("echo draft >staged; git add staged; {view}"),
    );
    let said = run(&world, "iac-grader pack . --git");
    assert_holds(&said, &["git push origin hand-in"]);
    assert_eq!(run(&world, view), before);
    run(&world, "git push -q origin hand-in; git fsck --strict");
    clone(&world, "");

    let commit = run(&world, "git rev-parse hand-in");
    let graded = check(&world, "clone", &[]);
    let report = &graded.passes().0;
    assert_eq!(report["score"], 7);
    assert_eq!(report["source"]["commit"], commit.trim());
    assert_eq!(report["source"]["branch"], "hand-in");
    assert_eq!(report["warnings"], serde_json::json!([]));

    let (exit, log, outputs) = run_action(&world, "clone", "");
    assert_eq!(exit, Some(0), "{log}");
    assert_holds(&outputs, &["score=7\n"]);
    assert_holds(&log, &[&commit[..12]]);

    run(
        &world,
        "mkdir ../home/class; for name in ada bob; do git clone -q ../remote ../home/class/$name; done",
    );
    world.says(0, &["batch", "class", "--output", "out"]);
    assert_holds(
        &world.get("out/reports/bob.json"),
        &["\"score\": 7", commit.trim()],
    );

    // As a service checks out the branch that was pushed.
    clone(&world, "--depth 1 --branch hand-in");
    check(&world, "clone", &NOTES).passes();
}

#[test]
fn a_checkout_that_lacks_what_it_ignores_gets_no_score_and_one_way_out() {
    let world = World::solved();
    publish(&world);
    clone(&world, "");
    run(&world, "git archive -o ../home/export.zip HEAD");
    for path in ["clone", "export.zip"] {
        let graded = check(&world, path, &[]);
        assert_eq!(graded.0["score"], serde_json::Value::Null);
        assert_holds(&graded.0["refusal"].to_string(), &["iac-grader pack --git"]);
    }
    assert_eq!(
        world
            .says(3, &["check", "clone"])
            .matches("pack --git")
            .count(),
        1
    );
    let plan = world.lab_of_checks("[check.c]\nuse = 'plan-clean'\ndir = 'network'");
    check(&world, "clone", &["--lab", &plan]).has("s.c", "error", "pack --git");
    check(&world, "clone", &["--step", "gitignore"]).passes();
}

#[test]
fn a_learner_who_has_not_made_a_file_yet_is_told_what_to_do() {
    let world = World::solved();
    publish(&world);
    let missing = "backup/terraform.tfstate does not exist";
    world
        .remove("backup")
        .check(&NOTES)
        .fails("anatomy.backup", missing);

    clone(&world, "");
    world.put("clone/main.tf", "# Under way");
    check(&world, "clone", &NOTES).fails("anatomy.backup", missing);
}

#[test]
fn the_working_folder_is_graded_itself_and_a_clone_says_when_its_hand_in_is_old() {
    let world = World::solved();
    publish(&world);
    let warnings = || {
        run(&world, "git push -q origin main hand-in");
        clone(&world, "");
        check(&world, "clone", &NOTES).passes().0["warnings"].to_string()
    };
    run(
        &world,
        "echo '# One' >>main.tf; iac-grader pack . --git; git commit -qam One",
    );
    assert_eq!(warnings(), "[]");

    run(&world, "echo serial=9 >anatomy.txt; git commit -qam Two");
    assert_holds(&warnings(), &["older than the work"]);
    let own = world.check(&NOTES);
    assert_eq!(
        own.misses(&["anatomy"]).0["source"]["commit"],
        run(&world, "git rev-parse HEAD").trim()
    );

    run(
        &world,
        "git revert --no-edit HEAD; echo '# Two' >>main.tf; git commit -qam Three",
    );
    run(&world, "git branch -D hand-in; iac-grader pack . --git");
    assert_eq!(warnings(), "[]");
}

#[test]
fn each_folder_of_a_repository_has_its_own_hand_in() {
    let world = World::empty();
    let lab = world.lab_of_checks("[check.c]\nexpect = 'file(\"link\") == \"yes\"'");
    world
        .write(".gitignore", "answer\nlink\n")
        .write(".github/workflows/grade.yml", "");
    world
        .write("a/notes", "")
        .write("b/notes", "")
        .write("a/answer", "yes")
        .write("b/answer", "no");
    publish(&world);
    for folder in ["a", "b"] {
        run(
            &world,
            &format!("ln -s answer {folder}/link; iac-grader pack {folder} --git --lab {lab}"),
        );
    }
    assert_holds(
        &run(&world, "git ls-tree -r hand-in"),
        &[".github/workflows/grade.yml"],
    );
    run(&world, "git push -q origin hand-in");
    clone(&world, "");
    check(&world, "clone/a", &["--lab", &lab]).passes();
    check(&world, "clone/b", &["--lab", &lab]).fails("s.c", "no");
}

#[test]
fn the_hand_in_is_no_part_of_the_history_that_a_lab_judges() {
    let world = World::solved_lab("state-hygiene");
    publish(&world);
    let lab = ["--lab", "state-hygiene"];
    run(
        &world,
        "iac-grader pack . --git --lab state-hygiene; git push -q origin hand-in",
    );
    world.check(&lab).passes();
    clone(&world, "");
    check(&world, "clone", &lab).passes();
}

#[test]
fn pack_takes_no_branch_of_the_learner_s_and_needs_a_repository() {
    let world = World::empty();
    world.write("main.tf", "");
    let pack = ["pack", "../work", "--git"];
    assert_holds(&world.says(2, &pack), &["in no Git repository"]);
    publish(&world);
    let tip = run(&world, "git branch hand-in; git rev-parse hand-in");
    assert_holds(&world.says(2, &pack), &["left alone"]);
    assert_eq!(run(&world, "git rev-parse hand-in"), tip);
}

#[test]
fn every_format_names_the_work_its_commit_and_the_grader() {
    let world = World::empty();
    publish(world.write("anatomy.txt", ""));
    let commit = run(&world, "git rev-parse --short=12 HEAD");
    for format in FORMATS {
        let said = world.says(
            1,
            &["check", "../work", "--step", "anatomy", "--format", format],
        );
        assert_holds(&said, &["/work", commit.trim(), env!("CARGO_PKG_VERSION")]);
    }
}

#[test]
fn an_upload_with_nothing_of_the_lab_gets_no_score() {
    let world = World::empty();
    let graded = world.write("essay.pdf", "%PDF").check(&["--unwrap"]);
    assert_holds(&graded.0["refusal"].to_string(), &["no file of the lab"]);
}

#[test]
fn a_hand_in_keeps_empty_folders_and_is_found_where_the_branch_has_no_folder() {
    let world = World::empty();
    let lab = world.lab_of_checks(
        "[check.c]\nexpect = 'file(\"answer\") == \"yes\"'\n\
         [check.d]\ndo = [{ exec = ['sh', '-c', 'rmdir spaces/typo'] }]",
    );
    publish(world.write("README.md", ""));
    world.write("week1/answer", "yes");
    let pack = format!("mkdir -p week1/spaces/typo; iac-grader pack week1 --git --lab {lab}");
    run(&world, &format!("{pack}; git push -q origin hand-in"));
    clone(&world, "");
    check(&world, "clone", &["--lab", &lab, "--unwrap"]).passes();

    run(&world, "git clone -q --shared ../remote ../home/shared");
    let graded = check(&world, "shared", &["--lab", &lab]);
    assert_holds(&graded.0["refusal"].to_string(), &["shared clone"]);
}

#[test]
fn a_checkout_without_its_ignored_variables_gets_no_score() {
    let world = World::empty();
    let code = "variable \"v\" { default = 1 }\noutput \"o\" { value = var.v }";
    world
        .write("main.tf", code)
        .write("terraform.tfvars", "v = 2");
    publish(world.write(".gitignore", "*.tfvars").apply("."));
    clone(&world, "");
    let lab = world.lab_of_checks("[check.c]\nuse = 'plan-clean'");
    check(&world, "clone", &["--lab", &lab]).has("s.c", "error", "pack --git");
}

#[test]
fn a_folder_that_was_committed_as_a_gitlink_gets_no_score() {
    let world = World::empty();
    let lab = world.lab_of_checks("[check.c]\nexpect = 'file(\"app/answer\") == \"yes\"'");
    world.write("app/answer", "yes").write("main.tf", "");
    run(
        &world,
        "cd app; git init -q; git add -A; git commit -qm Inner",
    );
    publish(&world);
    world.check(&["--lab", &lab]).passes();
    clone(&world, "");
    check(&world, "clone", &["--lab", &lab]).has("s.c", "error", "repository of its own");

    // A submodule that no check reads takes no score away.
    world.put("clone/.gitmodules", "[submodule \"app\"]\n\tpath = app\n");
    check(&world, "clone", &["--lab", &lab]).has("s.c", "error", "repository of its own");
    let lab = world.lab_of_checks("[check.c]\nexpect = 'fileexists(\"other\")'");
    check(&world, "clone", &["--lab", &lab]).fails("s.c", "does not exist");
}

#[test]
fn a_branch_that_another_work_tree_shows_is_left_alone() {
    let world = World::empty();
    world.write("main.tf", "");
    publish(&world);
    let tip = run(
        &world,
        "iac-grader pack . --git >/dev/null; git worktree add -q ../other hand-in; git rev-parse hand-in",
    );
    assert_holds(&world.says_to(2, "pack ../work --git"), &["is checked out"]);
    assert_eq!(run(&world, "git rev-parse hand-in"), tip);
}
