//! The command line: what it prints, how it exits, and where it takes settings from.

use assert_cmd::assert::OutputAssertExt;
use predicates::prelude::*;
use predicates::str::contains;

use crate::support::{World, printed, write};

/// A submission with several kinds of failure, none of which shows a random value.
fn flawed() -> World {
    let world = World::solved();
    world
        .replace("anatomy.txt", "serial=1", "serial=7")
        .write("lockwait.txt", "")
        .remove("app/main.tf");
    world
}

/// Without what differs from one run or release to the next.
fn report_on(world: &World, args: &[&str]) -> String {
    let report = printed(&world.checker(args).output().unwrap());
    let work = world.work().canonicalize().unwrap();
    report
        .replace(work.to_str().unwrap(), "WORK")
        .replace(env!("CARGO_PKG_VERSION"), "VERSION")
}

#[test]
fn the_terminal_report_shows_every_step_and_explains_the_first_failure() {
    insta::assert_snapshot!(report_on(&flawed(), &[]));
}

#[test]
fn verbose_explains_every_failure_with_its_expression() {
    let report = printed(&flawed().checker(&["--verbose"]).output().unwrap());
    for part in [
        "tonumber(notes.serial) == backup.serial",
        "labs/iac-state/lab.toml:",
        "lockwait.txt",
        "app/ holds no .tf file",
    ] {
        assert!(report.contains(part), "{report}");
    }
}

#[test]
fn the_terminal_report_keeps_errors_apart_from_failures() {
    insta::assert_snapshot!(report_on(
        &World::solved(),
        &["--engine", "/nonexistent/tofu"]
    ));
}

#[test]
fn the_json_report_keeps_its_fields() {
    let args = ["--step", "anatomy", "--format", "json", "--seed", "7"];
    insta::assert_snapshot!(report_on(&flawed(), &args));
}

#[test]
fn colour_is_for_terminals_and_yields_to_no_color() {
    let world = World::empty();
    let check = || world.checker(&["--step", "anatomy"]);
    check()
        .assert()
        .code(1)
        .stdout(contains("\x1b[").not())
        .stderr("");
    check()
        .env("CLICOLOR_FORCE", "1")
        .assert()
        .stdout(contains("\x1b[31m"));
    check()
        .envs([("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")])
        .assert()
        .stdout(contains("\x1b[").not());
}

#[test]
fn a_closed_pipe_changes_no_exit_code_but_a_full_disk_does() {
    let world = World::empty();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    world
        .checker(&["--step", "anatomy"])
        .stdout(writer)
        .assert()
        .code(1)
        .stderr("");
    let full = std::fs::File::create("/dev/full").unwrap();
    world
        .checker(&["--step", "anatomy"])
        .stdout(full)
        .assert()
        .code(3)
        .stderr(contains("print the report"));
}

#[test]
fn bad_usage_exits_2_and_says_what_would_work() {
    let world = World::empty();
    world
        .checker(&["--step", "improt"])
        .assert()
        .code(2)
        .stderr(contains("did you mean `import`?"));
    world
        .checker(&["--lab", "iac-stat"])
        .assert()
        .code(2)
        .stderr(contains("did you mean `iac-state`?"));
    world
        .checker(&["--config", "gone.toml"])
        .assert()
        .code(2)
        .stderr(contains("cannot read gone.toml"));
    world
        .grader()
        .args(["check", "gone"])
        .assert()
        .code(2)
        .stderr(contains("gone does not exist"));
    world
        .grader()
        .args(["demo", "--keep", ".."])
        .assert()
        .code(2)
        .stderr(contains("not an empty folder"));
}

#[test]
fn flags_beat_variables_which_beat_the_file() {
    let world = World::solved();
    world.settings("engine = 'from-file'");
    let check = || world.checker(&["--step", "import"]);
    check()
        .env_remove("IAC_GRADER_ENGINE")
        .assert()
        .stdout(contains("from-file"));
    check()
        .env("IAC_GRADER_ENGINE", "from-variable")
        .assert()
        .stdout(contains("from-variable"));
    check()
        .env("IAC_GRADER_ENGINE", "from-variable")
        .args(["--engine", "from-flag"])
        .assert()
        .stdout(contains("from-flag"));
}

#[test]
fn a_course_s_labs_are_found_beside_its_settings_except_in_ci() {
    let world = World::empty();
    world.lab(&format!(
        "workdir = '{}'\n[step.s]\ntitle = 'S'\ncheck.c = {{ title = 'C', expect = 'true' }}",
        world.work().display()
    ));
    write(&world.beside("course/grader.toml"), "lab = 'trial'");
    let in_course = |mut grader: std::process::Command| {
        grader.current_dir(world.beside("course"));
        grader
    };
    in_course(world.grader())
        .arg("check")
        .assert()
        .success()
        .stdout(contains("Lab trial"));
    in_course(world.checker(&["--step", "anatomy"]))
        .env("CI", "true")
        .assert()
        .stdout(contains("Lab iac-state"));
    in_course(world.checker(&["--config", "grader.toml"]))
        .env("CI", "true")
        .assert()
        .stdout(contains("Lab trial"));
}

#[test]
fn nothing_is_taken_from_inside_the_submission() {
    let world = World::empty();
    world
        .write("grader.toml", "lab = 'labs/iac-state'")
        .write("checks/git-keeps.toml", "title = 'T'\nexpect = 'true'");
    world.write(
        "labs/iac-state/lab.toml",
        "format = 1\ntitle = 'Mine'\n[step.s]\ntitle = 'S'\ncheck.c.use = 'git-keeps'",
    );
    crate::support::script(&world.path("tofu"), "echo 'OpenTofu v9.9.9'");
    let from_inside = |args: &[&str]| {
        let mut grader = world.grader();
        grader
            .current_dir(world.work())
            .args(["check", "."])
            .args(args);
        grader
    };
    let graded = world.graded(
        from_inside(&[])
            .env_remove("IAC_GRADER_ENGINE")
            .env("PATH", format!(".:{}", world.work().display())),
    );
    assert_eq!(
        (&graded.0["score"], &graded.0["max_score"]),
        (&0.into(), &7.into())
    );
    assert_ne!(graded.0["engine"]["version"], "9.9.9");
    from_inside(&["--config", "grader.toml"])
        .assert()
        .code(2)
        .stderr(contains("not trusted"));
    from_inside(&["--lab", "labs/iac-state"])
        .assert()
        .code(2)
        .stderr(contains("not trusted"));
}

#[test]
fn standing_in_one_piece_of_work_never_grades_or_packs_another() {
    let world = World::empty();
    let lab = world.lab(&format!(
        "workdir = '{}'\n[step.s]\ntitle = 'S'\ncheck.c = {{ title = 'C', expect = 'true' }}",
        world.work().display()
    ));
    world.says(0, &["start", &lab, "started"]);
    world
        .put("started/sub/notes", "")
        .put("unmarked/main.tf", "")
        .write("main.tf", "");
    let run = |command: &str, folder: &str| {
        let mut grader = world.grader();
        grader
            .args([command, "--lab", &lab])
            .env("CI", "true")
            .current_dir(world.beside(folder))
            .assert()
    };
    for (command, folder) in [
        ("check", "home/started/sub"),
        ("check", "home/unmarked"),
        ("pack", "home/unmarked"),
    ] {
        run(command, folder)
            .code(2)
            .stderr(contains("give the path of the one that you mean"));
    }
    for folder in ["home", "work"] {
        run("check", folder).success();
    }
}

#[test]
fn work_that_has_lost_its_marker_is_found_from_inside_it() {
    let world = World::solved();
    let mut checker = world.grader();
    checker
        .current_dir(world.path("app"))
        .args(["check", "--step", "anatomy"]);
    let graded = world.graded(&mut checker);
    let work = world.work().canonicalize().unwrap();
    assert_eq!(graded.passes().0["source"]["path"], work.to_str().unwrap());
}

#[test]
fn work_with_no_configuration_at_its_top_is_not_taken_for_elsewhere() {
    let world = World::empty();
    let reads = "fileexists(\"fleet/main.tf\") || fileexists(\"answers.txt\") || true";
    let lab = world.lab(&format!(
        "workdir = '{}'\n[step.s]\ntitle = 'S'\ncheck.c = {{ title = 'C', expect = '{reads}' }}",
        world.work().display()
    ));
    world.put("a/fleet/main.tf", "").put("a/fleet/out/x", "");
    world.put("b/answers.txt", "").put("c/fleet/notes.txt", "");
    for (folder, exit) in [("a", 2), ("a/fleet/out", 2), ("b", 2), ("c", 0)] {
        let mut grader = world.grader();
        grader.current_dir(world.beside("home").join(folder));
        grader.args(["check", "--lab", &lab]).assert().code(exit);
    }
}
