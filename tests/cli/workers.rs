//! A submission is read in a worker, whose trouble costs that submission its score and nothing else.

use std::fs;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::class::{course, put_work, scores, work};
use crate::support::{TERRAFORM, World, assert_holds, printed, script, wait_until, zip};

const READS_JSON: &str = "[check.c]\nexpect = 'length(jsondecode(file(\"list.json\"))) > 0'";

fn long_list() -> String {
    format!("[{}0]", "[],".repeat(2_000_000))
}

fn worker_of(grader: &Child) -> Pid {
    let children = fs::read_to_string(format!("/proc/{0}/task/{0}/children", grader.id())).unwrap();
    Pid::from_raw(children.trim().parse().unwrap()).unwrap()
}

#[test]
fn past_its_memory_a_worker_costs_one_learner_their_score() {
    let world = World::empty();
    let lab = world.lab_of_checks(READS_JSON);
    world.settings("limits.worker_memory = '100 MiB'");
    world
        .put("class/ada/list.json", "[1]")
        .put("class/bob/list.json", long_list());
    let said = world.says(3, &["batch", "class", "--lab", &lab, "--output", "out"]);
    assert_holds(
        &said,
        &["bob: Reading the submission took more than 100 MiB"],
    );
    assert_eq!(scores(&world), ["ada 1", "bob "]);

    world.write("list.json", long_list());
    world
        .check(&["--lab", &lab])
        .has("s.c", "error", "(limits.worker_memory)");
}

#[test]
fn past_its_cpu_time_a_worker_is_ended_in_check_and_in_watch() {
    let world = World::empty();
    world.settings("limits.worker_seconds = 1");
    let slow_rule = format!("*[{}Z]\n", "[:".repeat(500));
    world.write(".gitignore", slow_rule.repeat(900));
    let lab = world.lab_of_checks(
        "[check.c]\nexpect = 'alltrue([for n in range(1000) : !gitignored(\"a${n}\")])'",
    );
    world
        .check(&["--lab", &lab])
        .has("s.c", "error", "more than 1 s of CPU time");

    let mut watch = world.shell(&format!(
        "exec iac-grader watch ../work --lab {lab} >screen"
    ));
    let mut watch = watch.stdin(Stdio::null()).spawn().unwrap();
    wait_until("watch names the limit", || {
        let screen = fs::read_to_string(world.beside("home/screen"));
        screen.is_ok_and(|screen| screen.contains("limits.worker_seconds"))
    });
    world.write(".gitignore", "");
    assert!(watch.wait().unwrap().success());
}

#[test]
fn a_worker_that_is_killed_or_stands_still_leaves_an_error_and_nothing_else() {
    for (signal, words) in [
        (Signal::KILL, "ended by signal 9"),
        (Signal::STOP, "stood still for 2 s"),
    ] {
        let world = World::empty();
        world.settings("limits.worker_seconds = 2");
        let lab =
            world.lab_of_checks("[check.c]\ndo = [{ exec = ['sh', '-c', 'tail -f /dev/null'] }]");
        let mut checker = world.checker(&["--lab", &lab, "--format", "json"]);
        let grader = checker.stdout(Stdio::piped()).spawn().unwrap();
        world.wait_for_process("tail");
        kill_process(worker_of(&grader), signal).unwrap();
        let output = grader.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(3));
        assert_holds(&printed(&output), &[words, r#""lab": "trial""#]);
        world.assert_nothing_left();
    }
}

#[test]
fn all_the_workers_of_a_batch_share_one_budget() {
    let world = course();
    let turns = 3 * std::thread::available_parallelism().unwrap().get();
    let log = world.beside("log").display().to_string();
    // Each stays until the budget has been seen full, so that all would overlap if they could.
    let run = format!(
        "echo + >>{log}; until [ $(grep -c + {log}) -ge {turns} ]; do sleep 0.01; done; sleep 0.3; echo - >>{log}"
    );
    for learner in 0..turns + 4 {
        put_work(&world, &format!("class/l{learner}/"), "right");
        world.put(&format!("class/l{learner}/run.sh"), &run);
    }
    world.says(
        0,
        &[
            "batch",
            "class",
            "-o",
            "out",
            "-j",
            "999",
            "--sandbox",
            "off",
        ],
    );
    let mut running = 0_usize;
    for line in fs::read_to_string(log).unwrap().lines() {
        running = if line == "+" {
            running + 1
        } else {
            running - 1
        };
        assert!(running <= turns);
    }
}

#[test]
fn a_report_is_not_reused_after_a_timeout_or_by_another_engine_or_build() {
    let world = course();
    world.settings(&(world.get("grader.toml") + "\nlimits.seconds = 1"));
    put_work(&world, "class/ada/", "right");
    put_work(&world, "class/bob/", "right");
    world.put("class/bob/run.sh", "tail -f /dev/null");
    let reuses = |grader: &str| {
        let batch = world
            .shell(&format!("{grader} batch class -o out"))
            .output()
            .unwrap();
        assert_eq!(scores(&world), ["ada 3", "bob 2"]);
        let said = printed(&batch);
        assert!(!said.contains("2 submissions unchanged"));
        said.contains("1 submission unchanged")
    };
    let engine = world.beside("bin/engine");
    let grader = format!("IAC_GRADER_ENGINE={} iac-grader", engine.display());
    script(&engine, "echo 'OpenTofu v1.9.1'");
    assert!(!reuses(&grader));
    assert!(reuses(&grader));
    script(&engine, "echo 'OpenTofu v1.9.2'");
    assert!(!reuses(&grader));

    let usual = format!("IAC_GRADER_ENGINE={TERRAFORM}");
    assert!(!reuses(&format!(
        "cp $(command -v iac-grader) build; {usual} ./build"
    )));
    assert!(reuses(&format!("{usual} iac-grader")));
    assert!(!reuses(&format!("echo >>build; {usual} ./build")));
}

#[test]
fn a_learner_s_archive_with_several_attempts_is_no_class() {
    let world = course();
    world
        .put("ada.zip", zip(work("", "right")))
        .put("cy.zip", zip(work("", "right")));
    world.put(
        "bob.zip",
        zip([work("v1/", "right"), work("v2/", "wrong")].concat()),
    );
    let said = world.says(3, &["batch", "ada.zip", "bob.zip", "cy.zip", "-o", "out"]);
    assert_holds(&said, &["bob.zip is graded as one submission"]);
    assert_eq!(scores(&world), ["ada 3", "bob ", "cy 3"]);
}
