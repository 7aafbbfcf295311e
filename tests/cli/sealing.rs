//! What `pack` keeps out of a hand-in, and what it seals.

use crate::class::scores;
use crate::hand_in::{check, clone, publish, run};
use crate::support::{World, assert_holds, printed};

const LAB: &str = r#"
step.s.title = "A step"
step.s.check.notes = { title = "C", expect = 'file("notes.txt") == "done"' }
step.s.check.state = { title = "C", expect = 'state("db/terraform.tfstate").serial > 0' }
step.s.check.db = { title = "C", use = "plan-clean", dir = "db" }
step.s.check.app = { title = "C", use = "plan-clean", dir = "app" }
"#;
const DB: &str = r#"
resource "random_password" "db" {
  special = false
  length  = 24
}
resource "local_file" "copy" {
  filename = "out/password.txt"
  content  = random_password.db.result
}"#;
const PACK: &str = "iac-grader pack . --git --config ../home/edition/grader.toml";
const STAFF: [&str; 2] = ["--config", "../course/grader.toml"];
const ALL_OBJECTS: &str = "git cat-file --batch-all-objects --batch";

/// Right work in a repository with a remote, and the password in it. The course has no key yet.
fn with_password() -> (World, String) {
    let world = World::empty();
    world.lab(LAB);
    world.put("../course/grader.toml", "lab = 'trial'");
    world.says_to(0, "publish --config ../course/grader.toml --output edition");
    world
        .write(".gitignore", "*.tfstate*\n.terraform/\nout/\n.env\n")
        .write("notes.txt", "done")
        .write("db/main.tf", DB)
        .write("app/main.tf", "resource \"terraform_data\" \"app\" {}");
    world.apply("db").apply("app");
    publish(&world);
    let password = world.read("db/out/password.txt");
    (world, password)
}

fn give_key(world: &World) {
    world.says_to(0, "new key --config ../course/grader.toml");
    world.says_to(0, "publish --config ../course/grader.toml --output edition");
}

#[test]
fn without_a_key_nothing_is_committed() {
    let (world, password) = with_password();
    let said = world.says_to(2, "pack ../work --git --config edition/grader.toml");
    assert_holds(
        &said,
        &[
            "db/terraform.tfstate",
            "db/out/password.txt",
            "without --git",
        ],
    );
    assert!(!run(&world, ALL_OBJECTS).contains(&password));
}

#[test]
fn staff_open_what_is_sealed_and_the_learner_s_ci_grades_the_rest() {
    let (world, password) = with_password();
    give_key(&world);
    assert!(
        !run(
            &world,
            "cat ../home/edition/grader.toml; ls ../home/edition"
        )
        .contains("AGE-SECRET")
    );
    assert!(!world.beside("home/edition/course.key").exists());
    let said = run(&world, &format!("{PACK}; git push -q origin hand-in"));
    assert_holds(&said, &["Sealed", "db/terraform.tfstate"]);
    assert!(!run(&world, ALL_OBJECTS).contains(&password));

    clone(&world, "");
    run(
        &world,
        "mkdir ../home/export; git archive hand-in | tar xC ../home/export; git archive -o ../home/export.zip hand-in",
    );
    for path in ["clone", "export", "export.zip"] {
        check(&world, path, &STAFF).passes();
        check(&world, path, &["--config", "edition/grader.toml"])
            .has("s.notes", "passed", "")
            .has("s.app", "passed", "")
            .has("s.state", "error", "is sealed")
            .has("s.db", "error", "is sealed");
    }
    assert!(!run(&world, "cat ../home/export/db/out/password.txt").contains(&password));

    run(
        &world,
        "git clone -q ../remote ../home/class/ada; mv ../course/course.key ../home/staff.key",
    );
    let batch = "batch class --output out --config ../course/grader.toml";
    assert_holds(&world.says_to(3, batch), &["is sealed"]);
    world.says_to(0, &format!("{batch} --key staff.key"));
    assert_eq!(scores(&world), ["ada 1"]);
    let mut in_ci = world.grader();
    in_ci
        .args(["check", "clone"])
        .args(STAFF)
        .env("IAC_GRADER_KEY", world.get("staff.key"));
    world.graded(in_ci.env("CI", "true")).passes();

    // Another course's key opens nothing.
    world.says_to(0, "new key");
    check(&world, "clone", &[STAFF, ["--key", "course.key"]].concat()).has(
        "s.state",
        "error",
        "is sealed",
    );
}

#[test]
fn a_course_s_key_is_never_replaced_or_committed() {
    let world = World::empty();
    world
        .settings("[limits]\ndepth = 9\n")
        .put(".gitignore", "notes");
    world.says_to(0, "new key");
    let key = world.get("course.key");
    assert_holds(&world.says_to(2, "new key"), &["has a key already"]);
    assert_eq!(world.get("course.key"), key);
    assert_eq!(world.get(".gitignore"), "/course.key\nnotes");
    assert!(
        world
            .get("grader.toml")
            .ends_with("\n[limits]\ndepth = 9\n")
    );
    assert_holds(
        &world.says_to(2, "labs --key grader.toml"),
        &["holds no private key"],
    );
}

#[test]
fn a_history_that_has_a_secret_in_the_clear_is_left_behind() {
    let (world, password) = with_password();
    give_key(&world);
    // As earlier releases handed it in.
    run(&world, "export GIT_INDEX_FILE=../index; git add -f db/terraform.tfstate
        git branch hand-in $(git commit-tree -m 'Hand in trial' $(git write-tree)); git push -q origin hand-in");
    assert_holds(&run(&world, PACK), &["git push --force origin hand-in"]);
    assert!(!run(&world, "git log -p --text hand-in").contains(&password));

    run(&world, "git push -q --force origin hand-in");
    run(
        &world,
        &format!("echo CANARY >stray; {PACK}; rm stray; {PACK}; git push -q origin hand-in"),
    );
    assert!(!run(&world, "git log -p --text hand-in").contains("CANARY"));
}

#[test]
fn an_ignored_file_is_handed_in_only_if_the_lab_needs_it() {
    let world = World::empty();
    world.lab(
        r#"step.s.title = "A step"
        step.s.check.named = { title = "C", expect = 'file("named.log") == "needed"' }
        step.s.check.glob = { title = "C", expect = '[for name in fileset("logs", "*") : file("logs/${name}")] == ["needed"]' }
        step.s.check.plan = { title = "C", use = "plan-clean" }
        step.s.check.option = { title = "C", do = [{ plan = ["-var-file=test.tfvars"] }, { exec = ["sh", "-c", "grep needed shell.log"] }] }
        step.s.check.hidden = { title = "C", hidden = true, expect = 'file("quiet.log") == "needed"' }"#,
    );
    world.put("../course/grader.toml", "lab = 'trial'");
    world.says_to(0, "publish --config ../course/grader.toml --output edition");
    assert!(!world.get("edition/labs/trial/lab.toml").contains("quiet"));
    let code = "variable \"env\" {}\n# Not .env!\nresource \"terraform_data\" \"secrets\" {\n input = [var.env, file(\"seed.log\"), fileset(\".\", \"*.cfg\")]\n}";
    world
        .write(
            ".gitignore",
            "*.cfg\n*.log\nlogs/\n.env\nsecrets/\n*.tfvars\n*.tfstate\n",
        )
        .write("main.tf", code)
        .write("test.tfvars", "")
        .write("never-run.sh", ". ./.env")
        .write("terraform.tfvars", "env = \"dev\"");
    for needed in [
        "named.log",
        "quiet.log",
        "seed.log",
        "logs/a",
        "a.cfg",
        "shell.log",
    ] {
        world.write(needed, "needed");
    }
    world.apply(".");
    for private in [
        ".env",
        "other.log",
        "secrets/deep/key",
        "prod.tfvars",
        "scratch/terraform.tfvars",
        "mine.txt",
        "personal.txt",
    ] {
        world.write(private, "CANARY");
    }
    world.put(".config/git/ignore", "personal.txt");
    run(&world, "git init -q; echo mine.txt >.git/info/exclude");
    publish(&world);

    let said = run(&world, &format!("{PACK}; git push -q origin hand-in"));
    assert_holds(&said, &["Left out", ".env", "secrets"]);
    assert!(!run(&world, ALL_OBJECTS).contains("CANARY"));
    world.says_to(
        0,
        "pack ../work --config edition/grader.toml --output work.tar",
    );
    assert!(!printed(&world.shell("cat work.tar").output().unwrap()).contains("CANARY"));
    clone(&world, "");
    for path in ["clone", "work.tar"] {
        check(&world, path, &STAFF).passes();
    }

    // A check that is added later neither fails for want of such a file nor misses it.
    let lab = world.lab_of_checks(
        "[check.reads]\nexpect = 'file(\"other.log\") == \"\"'
        [check.runs]\ndo = [{ exec = ['cat', 'secrets/deep/key'] }]
        [check.lists]\nexpect = 'fileexists(\".env\") && contains(dirs(\".\"), \"secrets\")'",
    );
    check(&world, "work.tar", &["--lab", &lab])
        .has("s.reads", "error", "Git ignores it")
        .has("s.runs", "error", "Git ignores it")
        .has("s.lists", "passed", "");
}

#[test]
fn a_sensitive_variable_is_sealed_though_no_state_has_it() {
    let world = World::empty();
    let lab = world.lab_of_checks("[check.c]\ndo = [{ plan = [] }]");
    world
        .write(".gitignore", "*.tfvars")
        .write("main.tf", "variable \"pin\" { sensitive = true }")
        .write("terraform.tfvars", "pin = 4711");
    publish(&world);
    assert_holds(
        &world.says(2, &["pack", "../work", "--git", "--lab", &lab]),
        &["terraform.tfvars"],
    );
}

#[test]
fn secrets_that_nothing_marks_or_that_lie_in_other_forms_stay_out_of_git() {
    let (world, _) = with_password();
    world
        .write(".git/info/exclude", "*.tfvars")
        .write("app/terraform.tfvars", "note = \"CANARY\"");
    world.write(
        "plan.json",
        r#"{"variables": {"a": {"sensitive":true}}, "b": "CANARY"}"#,
    );
    run(&world, "tar czf backup.tgz db/terraform.tfstate");
    let refusal = || world.says_to(2, "pack ../work --git --config edition/grader.toml");
    assert_holds(&refusal(), &["plan.json", "backup.tgz"]);
    assert!(!refusal().contains("tfvars"));
    world.write("db/terraform.tfvars", "api_token = \"CANARY\"");
    assert_holds(&refusal(), &["db/terraform.tfvars"]);

    give_key(&world);
    assert_holds(&run(&world, PACK), &["app/terraform.tfvars"]);
    assert!(!run(&world, ALL_OBJECTS).contains("CANARY"));
}

#[test]
fn an_ignored_marker_and_litter_are_nothing_private() {
    let world = World::empty();
    let lab = world.lab_of_checks("[check.c]\nexpect = 'fileexists(\"notes\")'");
    world.says(0, &["start", &lab, "../work"]);
    world
        .write(".gitignore", ".iac-grader\n.DS_Store\n")
        .write(".DS_Store", "")
        .write("notes", "");
    publish(&world);
    for _ in 0..2 {
        let said = run(
            &world,
            "iac-grader pack . --git; git push -q origin hand-in",
        );
        assert!(
            !said.contains("Left out") && !said.contains("--force"),
            "{said}"
        );
    }
}
