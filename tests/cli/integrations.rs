//! The scripts for Gradescope and GitHub, run for real in the layouts that those services give them.

use std::fs;
use std::path::Path;

use crate::parsers;
use crate::support::{NO_DOWNLOAD, TOFU_1_9, World, assert_holds, cache, printed};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A lab and settings that would give full marks for nothing.
fn plant_a_course(world: &World) {
    world.write("grader.toml", "lab = 'labs/iac-state'\nsandbox = 'off'").write(
        "labs/iac-state/lab.toml",
        "format = 1\ntitle = 'Mine'\nstep.s = { title = 'S', check.c = { title = 'C', expect = 'true' } }",
    );
}

#[test]
fn the_gradescope_autograder_grades_an_upload_with_the_course_s_lab() {
    let world = World::solved();
    plant_a_course(world.write("push.txt", ""));
    world.says(
        0,
        &["pack", "../work", "--output", "submission/iac-state.tar.gz"],
    );
    // The tests' cache saves `setup.sh` the download.
    let build = format!(
        "cp -R '{ROOT}/integrations/gradescope' source; cp source/run_autograder .
        ln -s \"$(command -v iac-grader)\" source/; ln -s '{}' source/cache
        echo \"engine = '{TOFU_1_9}'\" >>source/grader.toml; env -i PATH=/usr/bin:/bin IAC_GRADER_MICROMAMBA_URL={NO_DOWNLOAD} bash source/setup.sh",
        cache().display()
    );
    let output = world.shell(&build).output().unwrap();
    assert!(output.status.success(), "{}", printed(&output));
    let run = |change: &str| {
        let output = world
            .shell(&format!(
                "{change}; env -i PATH=/usr/bin:/bin ./run_autograder"
            ))
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", printed(&output));
        parsers::json(&world.beside("home/results/results.json"))
    };

    for upload in [
        ":",
        "rm -r submission; mkdir submission; cp -R ../work submission/my-lab",
    ] {
        let results = run(upload);
        assert_eq!(
            (&results["score"], &results["tests"][2]["status"]),
            (&6.into(), &"failed".into()),
            "{results:#}"
        );
    }
    let results = run("rm -r submission/*; echo junk >submission/lab.zip");
    assert_holds(
        results["output"].as_str().unwrap(),
        &["lab.zip was not graded"],
    );
    assert_holds(
        run("rm source/iac-grader")["output"].as_str().unwrap(),
        &["This is no score"],
    );
}

/// Runs the Action's script on a folder, and returns its exit code, its log and its outputs.
pub fn run_action(world: &World, folder: &str, course: &str) -> (Option<i32>, String, String) {
    run_action_on("iac-state", world, folder, course)
}

pub fn run_action_on(
    lab: &str,
    world: &World,
    folder: &str,
    course: &str,
) -> (Option<i32>, String, String) {
    world.put("runner/.keep", "");

    let mut action = world.put("outputs", "").shell(&format!(
        "cd {folder}; '{ROOT}/integrations/github/grade.sh'"
    ));
    for (name, path) in [
        ("RUNNER_TEMP", "runner"),
        ("GITHUB_OUTPUT", "outputs"),
        ("GITHUB_STEP_SUMMARY", "summary"),
    ] {
        action.env(name, world.beside("home").join(path));
    }
    let inputs = [
        ("WORK", "."),
        ("COURSE", course),
        ("IAC_GRADER_LAB", lab),
        ("IAC_GRADER_LEARNER", ""),
        ("IAC_GRADER_LANG", ""),
    ];
    let output = action
        .envs(inputs)
        .env("GRADER", env!("CARGO_BIN_EXE_iac-grader"))
        .output()
        .unwrap();
    (output.status.code(), printed(&output), world.get("outputs"))
}

#[test]
fn the_github_action_annotates_sets_its_outputs_and_trusts_nothing_in_the_checkout() {
    let world = World::solved();
    plant_a_course(world.write("push.txt", ""));
    let run = |course| run_action(&world, "../work", course);
    let (exit, log, outputs) = run("");
    assert_eq!(
        (exit, log.matches("::error ").count()),
        (Some(1), 1),
        "{log}"
    );
    assert_holds(&log, &["::error file=push.txt,title=push-refused"]);
    assert_holds(&outputs, &["status=failed\nscore=6\nmax-score=7\n"]);
    assert_holds(&world.get("summary"), &["6 of 7 points."]);
    let reports = Path::new(outputs.split_once("reports=").unwrap().1.trim_end());
    assert_eq!(fs::read_dir(reports).unwrap().count(), 3);

    let (exit, log, outputs) = run(".");
    assert_eq!((exit, outputs.as_str()), (Some(2), "status=error\n"));
    assert_holds(&log, &["not trusted"]);
}
