//! No command replaces or deletes a file that it did not write.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use crate::class::{course, put_work, scores, work};
use crate::support::{World, assert_holds, script, snapshot, write, zip};

const BATCH: &str = "batch class --output out";

fn graded_class() -> World {
    let world = course();
    put_work(&world, "class/ada/", "right");
    put_work(&world, "class/bob/", "wrong");
    world.says_to(1, BATCH);
    world
}

#[test]
fn pack_replaces_only_an_archive_that_is_as_it_made_it() {
    let world = course();
    put_work(&world, "mine/", "right");
    for name in ["own.zip", "own.tar", "own.tar.gz"] {
        world.says_to(0, &format!("pack mine --output {name}"));
        world.says_to(0, &format!("pack mine --output {name}"));
    }
    let extend = "mkdir trial; echo essay >trial/essay.md; cp own.tar more.tar; tar rf more.tar trial/essay.md";
    assert!(world.shell(extend).status().unwrap().success());
    world.put("other.zip", zip(work("trial/", "right")));
    let before = snapshot(&world.beside("home"));
    for command in [
        "mine --output more.tar",
        "mine --output other.zip",
        "own.zip --output own.zip",
    ] {
        assert_holds(
            &world.says_to(2, &format!("pack {command}")),
            &["left alone"],
        );
    }
    assert_eq!(snapshot(&world.beside("home")), before);
}

#[test]
fn a_report_replaces_only_a_report() {
    let world = course();
    put_work(&world, "mine/", "right");
    for format in crate::reports::FORMATS {
        let check = format!("check mine --report {format}=report.{format}");
        world.says_to(0, &format!("{check} --lang ja"));
        world.says_to(0, &check);
        world.says_to(0, &check);
    }
    world
        .put("notes.md", "We use iac-grader 0.1.0 on the cluster.")
        .says_to(2, "check mine --report markdown=notes.md");
    let said = world.says_to(2, "check mine --report json=mine/answer.txt");
    assert_holds(&said, &["is no report"]);
    assert_eq!(world.get("mine/answer.txt"), "right");
}

#[test]
fn a_rerun_keeps_what_somebody_has_written_into_the_output() {
    let world = graded_class();
    let with_column = world.get("out/grades.csv").replace('\n', ",mine\n");
    world
        .put("out/grades.csv", &with_column)
        .put("out/reports/bob.html", "my comment")
        .put("out/canvas.csv", "my export");
    let said = world.says_to(1, BATCH);
    assert_holds(
        &said,
        &[
            "grades.csv was not as a run had left it",
            "canvas.csv is not from this run",
        ],
    );
    assert_eq!(world.get("out/kept/1/grades.csv"), with_column);
    assert_eq!(world.get("out/kept/1/reports/bob.html"), "my comment");
    assert_eq!(world.get("out/canvas.csv"), "my export");
    assert_eq!(scores(&world), ["ada 3", "bob 1"]);

    world.says_to(1, BATCH);
    assert!(!world.beside("home/out/kept/2").exists());
    world.put("new/batch.json", "{}");
    assert_holds(
        &world.says_to(2, "batch class --output new"),
        &["would be replaced"],
    );
}

#[test]
fn a_folder_is_not_read_while_another_run_writes_to_it() {
    let world = graded_class();
    let lock = File::open(world.beside("home/out/.iac-grader-batch")).unwrap();
    lock.lock().unwrap();
    world.put("out/record.json", "half written");
    for command in [
        BATCH,
        "merge out --output merged",
        "gradebook out --output term",
    ] {
        assert_holds(&world.says_to(3, command), &["Another run"]);
    }
}

#[test]
fn released_details_are_withheld_again_also_for_work_that_is_gone() {
    let world = World::empty();
    let lab = world
        .lab_of_checks("[check.c]\nhidden = true\nexpect = 'file(\"answer.txt\") == \"CANARY\"'");
    world.settings(&format!("lab = '{lab}'"));
    put_work(&world, "class/ada/", "wrong");
    put_work(&world, "class/bob/", "wrong");
    let shows = || {
        ["json", "html"].map(|it| {
            world
                .get(&format!("out/reports/bob.{it}"))
                .contains("CANARY")
        })
    };
    world.says_to(1, &format!("{BATCH} --release-hidden"));
    assert_eq!(shows(), [true; 2]);
    fs::remove_dir_all(world.beside("home/class/bob")).unwrap();
    world.says_to(1, BATCH);
    assert_eq!(shows(), [false; 2]);
}

#[test]
fn a_change_among_providers_or_in_a_big_folder_leaves_no_stale_score() {
    let world = World::empty();
    let lab =
        world.lab_of_checks("[check.c]\nexpect = 'fileexists(\"data/.terraform/providers/a\")'");
    world.settings(&format!("lab = '{lab}'\nlimits.file_count = 160"));
    for name in ["ada", "bob"] {
        world
            .put(&format!("class/{name}/main.tf"), "")
            .put(&format!("class/{name}/data/.terraform/providers/b"), "");
    }
    world.says_to(1, BATCH);
    world.put("class/bob/data/.terraform/providers/a", "");
    world.says_to(1, BATCH);
    assert_eq!(scores(&world), ["ada 0", "bob 1"]);

    for number in 0..200 {
        world.put(&format!("class/bob/data/{number}"), "");
    }
    fs::remove_file(world.beside("home/class/bob/data/.terraform/providers/a")).unwrap();
    world.run(&["batch", "class", "--output", "out"]);
    assert_ne!(scores(&world)[1], "bob 1");
}

fn started() -> World {
    let world = World::empty();
    let lab = world.lab_of_checks("[check.c]\nexpect = 'fileexists(\"done\")'");
    write(
        &world.beside("course/labs/trial/starter/samples/input"),
        "given",
    );
    script(&world.beside("course/labs/trial/starter/go.sh"), "");
    world.settings("limits.file_count = 160");
    world.says(0, &["start", &lab, "../work"]);
    world
}

#[test]
fn reset_restores_modes_and_puts_aside_all_but_downloaded_providers() {
    let world = started();
    let at_start = snapshot(&world.work());
    assert_ne!(
        world.path("go.sh").metadata().unwrap().permissions().mode() & 0o100,
        0
    );
    fs::set_permissions(
        world.path("samples/input"),
        fs::Permissions::from_mode(0o666),
    )
    .unwrap();
    let downloaded = ".terraform/providers/host/a/b/1.0.0/linux/terraform-provider-b";
    let own = [
        ".terraform/plugins/terraform-provider-mine",
        ".terraform/providers/notes",
    ];
    for path in own.iter().chain([&downloaded]) {
        world.write(path, "content");
    }
    world.says_to(0, "reset ../work --all");
    assert_eq!(snapshot(&world.work()), at_start);
    let mut copies = world
        .beside("home/.local/state/iac-grader/set-aside")
        .read_dir()
        .unwrap();
    let copy = copies.next().unwrap().unwrap().path();
    assert_eq!(
        [own[0], own[1], downloaded].map(|it| copy.join(it).exists()),
        [true, true, false]
    );
}

#[test]
fn reset_puts_a_file_back_into_a_big_folder_and_leaves_the_rest_of_it() {
    let world = started();
    for number in 0..200 {
        world.write(&format!("samples/{number}"), "");
    }
    world.write("samples/input", "broken");
    assert_holds(
        &world.says_to(0, "reset ../work --all"),
        &["stays: samples"],
    );
    assert_eq!(world.read("samples/input"), "given");
    assert!(world.path("samples/199").exists());
}

#[test]
fn starts_at_the_same_time_leave_the_whole_starter() {
    let world = World::empty();
    let lab = world.lab_of_checks("[check.c]\nexpect = 'fileexists(\"done\")'");
    for number in 0..300 {
        write(
            &world.beside(&format!("course/labs/trial/starter/many/{number}")),
            "",
        );
    }
    let start = |_| {
        world
            .grader()
            .args(["start", &lab, "../work"])
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut run in [0; 6].map(start) {
        assert!(run.wait().unwrap().success());
    }
    assert_eq!(snapshot(&world.work()).len(), 302);
}
