//! The scripts for Gradescope and GitHub, run for real in the layouts that those services give them.

use std::fs;
use std::path::Path;
use std::process::Command;

use sha2::{Digest, Sha256};

use crate::micromamba::FileServer;
use crate::parsers;
use crate::support::{
    NO_DOWNLOAD, TOFU_1_9, World, assert_holds, cache, printed, script, search_path,
};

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
    let mut action = action(lab, world, folder, course);
    let output = action
        .env("GRADER", env!("CARGO_BIN_EXE_iac-grader"))
        .output()
        .unwrap();
    (output.status.code(), printed(&output), world.get("outputs"))
}

fn action(lab: &str, world: &World, folder: &str, course: &str) -> Command {
    world.put("runner/.keep", "");
    let mut action = world.put("outputs", "").shell(&format!(
        "cd {folder}; '{ROOT}/integrations/github/prepare.sh'; '{ROOT}/integrations/github/grade.sh'"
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
    action.envs(inputs).env("GITHUB_ACTION_PATH", ROOT);
    action
}

#[test]
fn the_github_action_takes_a_whole_release_and_keeps_it_or_else_builds() {
    let binary = format!(
        "#!/bin/sh\nexec '{}' \"$@\"\n",
        env!("CARGO_BIN_EXE_iac-grader")
    );
    let hash = format!("{:x}", Sha256::digest(&binary));
    let server = FileServer::new(move |path| {
        let (version, name) = path
            .strip_prefix("/org/grader/releases/download/")?
            .split_once('/')?;
        match (version, name.strip_suffix(".sha256")) {
            ("v1.0.0" | "v2.0.0", Some(name)) => Some(format!("{hash}  {name}\n").into()),
            ("v1.0.0", None) => Some(binary.clone().into()),
            ("v2.0.0", None) => Some("cut off".into()),
            _ => None,
        }
    });
    let run = |world: &World, version: &str| {
        script(&world.beside("bin/cargo"), "echo it builds; exit 9");
        let mut action = action("iac-state", world, "../work", "");
        let path = format!("{}:{}", world.beside("bin").display(), search_path());
        action.envs([("PATH", &path), ("GITHUB_SERVER_URL", &server.url)]);
        action.envs([
            ("GRADER", ""),
            ("ACTION_REPOSITORY", "org/grader"),
            ("ACTION_REF", version),
        ]);
        printed(&action.output().unwrap())
    };
    let world = World::solved();
    for _ in 0..2 {
        assert_holds(&run(&world, "v1.0.0"), &["7 of 7 points."]);
        assert_eq!(server.requests().len(), 2);
    }
    assert!(
        regex::regex!("^cache-key=iac-grader-.*-[0-9a-f]{40}\n").is_match(&world.get("outputs"))
    );
    for version in ["v2.0.0", "v3.0.0", "main"] {
        assert_holds(&run(&World::empty(), version), &["it builds"]);
    }
}

#[test]
fn the_github_action_s_cache_is_renewed_when_a_lab_of_the_course_changes() {
    let world = World::empty();
    world.put("course/grader.toml", "format = 1");
    let key_with = |lab: &str| {
        world.put("course/labs/first/lab.toml", lab);
        let (_, _, outputs) = run_action_on("first", &world, ".", "course");
        outputs.lines().next().unwrap().to_owned()
    };
    let first = key_with("tools = []");
    assert_holds(&first, &["cache-key="]);
    assert_eq!(key_with("tools = []"), first);
    assert_ne!(key_with("tools = ['jq']"), first);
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
    assert!(
        exit == Some(2) && outputs.ends_with("\nstatus=error\n"),
        "{outputs}"
    );
    assert_holds(&log, &["not trusted"]);
}

#[test]
fn the_autograder_for_classroom_50_leaves_a_result_only_with_a_score() {
    let world = World::empty();
    world.put(
        "bundle/labs/trial/lab.toml",
        format!("format = 1\ntitle = 'T'\n{}", crate::class::LAB),
    );
    world.put("bundle/grader.toml", "lab = 'trial'");
    world.write("answer.txt", "wrong").write("run.sh", "true");
    let copy = format!(
        "cp '{ROOT}/integrations/classroom50/autograder.py' bundle; ln -s \"$(command -v iac-grader)\" bundle/"
    );
    assert!(world.shell(&copy).status().unwrap().success());
    let run = |variables: &str| {
        world.write("result.json", "{\"score\": 3}");
        let runner = "CLASSROOM=c ASSIGNMENT=a ASSIGNMENT_TYPE=individual SUBMISSION_TAG=submit/1 COMMIT_URL=u RELEASE_URL=r";
        world
            .shell(&format!(
                "cd ../work; {runner} {variables} python3 ../home/bundle/autograder.py"
            ))
            .output()
            .unwrap()
    };
    let output = run("OWNER=ada");
    assert!(output.status.success(), "{}", printed(&output));
    let result = parsers::json(&world.path("result.json"));
    let mut keys = Vec::from_iter(result.as_object().unwrap().keys().map(String::as_str));
    keys.sort_unstable();
    assert_eq!(
        keys.join(" "),
        "assignment assignment_type classroom commit datetime max-score owner release review schema score submission tests"
    );
    assert_eq!(
        [
            &result["score"],
            &result["max-score"],
            &result["tests"][0]["max-score"]
        ],
        [1, 3, 2]
    );
    assert_eq!(
        (&result["review"], &result["tests"][0]["passed"]),
        (&"u".into(), &false.into())
    );
    assert_holds(&world.read("release-body.md"), &["1 of 3 points"]);

    world.put("bundle/labs/trial/lab.toml", "format = 1\ntitle = 'T'\nstep.s = { title = 'S', check.c = { title = 'C', do = { run = ['version'] } } }");
    for variables in ["", "OWNER=ada IAC_GRADER_ENGINE=tofu@1.6.99"] {
        assert!(
            !run(variables).status.success() && !world.path("result.json").exists(),
            "{variables}"
        );
    }
}
