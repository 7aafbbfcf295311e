//! Past a limit, the checks concerned fail and name it, and the other steps are graded as usual.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::support::{World, cache};

#[test]
fn what_is_no_file_fails_only_the_checks_that_read_it() {
    let world = World::solved();
    for fifo in ["anatomy.txt", "rebuild/main.tf"] {
        duct::cmd!("mkfifo", world.remove(fifo).path(fifo))
            .run()
            .unwrap();
    }
    duct::cmd!("mkfifo", world.path("app/unrelated"))
        .run()
        .unwrap();
    fs::create_dir(world.remove("push.txt").path("push.txt")).unwrap();
    symlink(".gitignore", world.remove(".gitignore").path(".gitignore")).unwrap();
    symlink("lock.txt", world.remove("lock.txt").path("lock.txt")).unwrap();
    symlink("..", world.path("network/up")).unwrap();
    world
        .check(&[])
        .misses(&["anatomy", "push-refused", "import", "lock", "gitignore"])
        .fails("anatomy.notes", "anatomy.txt is a pipe")
        .fails("push-refused.refusal", "push.txt is a folder")
        .fails("import.clean", "rebuild/main.tf is a pipe")
        .fails("lock.refused", "lock.txt is a loop of links")
        .has("lock.race", "passed", "");
}

#[test]
fn a_huge_file_is_not_read_and_try_cannot_hide_it() {
    let world = World::solved();
    for path in [
        "terraform.tfstate.backup",
        "rebuild/data.bin",
        "unrelated.iso",
    ] {
        fs::File::create(world.path(path))
            .unwrap()
            .set_len(8 << 30)
            .unwrap();
    }
    world.write("network/long.tf", "# x\n".repeat(300_000));
    world
        .check(&[])
        .misses(&["lost-state", "split-state"])
        .fails(
            "lost-state.no-backup",
            "terraform.tfstate.backup is larger than 16 MiB (limits.file_size)",
        )
        .fails(
            "split-state.network-clean",
            "network/long.tf is larger than 1 MiB (limits.config_size)",
        );
}

#[test]
fn deep_nesting_fails_before_any_parser_meets_it() {
    let world = World::solved();
    let brackets = format!("{}{}", "[".repeat(200_000), "]".repeat(200_000));
    world
        .write("backup/terraform.tfstate", &brackets)
        .write("rebuild/deep.tf", format!("locals {{\n a = {brackets}\n}}"));
    world.write("network/deep.tf.json", &brackets).write(
        "lockdemo/deep.tf",
        format!("locals {{\n a = {}true\n}}", "!".repeat(200_000)),
    );
    let graded = world.check(&[]);
    graded.misses(&["anatomy", "import", "lock", "split-state"]);
    for check in [
        "anatomy.backup",
        "import.clean",
        "lock.race",
        "split-state.network-clean",
    ] {
        graded.fails(check, "is nested more than 48 levels deep (limits.depth)");
    }
}

#[test]
fn too_much_to_copy_fails_the_checks_that_need_a_copy() {
    for (limit, words) in [
        (
            "file_count = 20",
            "more than 20 files and folders (limits.file_count)",
        ),
        (
            "total_size = '8 KiB'",
            "larger than 8 KiB (limits.total_size)",
        ),
        ("depth = 9", "limits.depth"),
    ] {
        let world = World::solved();
        world
            .write("a/b/c/d/e/f/g/h/i/j/k", "")
            .settings(&format!("limits.{limit}"));
        world
            .check(&[])
            .misses(&["import", "lock", "split-state"])
            .fails("import.clean", words);
    }
}

#[test]
fn a_runaway_provisioner_is_stopped_in_every_mode() {
    for (limit, command, words) in [
        (
            "seconds = 2",
            "tail -f /dev/null",
            "did not finish in 2 seconds (limits.seconds)",
        ),
        (
            "output = '64 KiB'",
            "yes",
            "printed more than 64 KiB (limits.output)",
        ),
        (
            "processes = 20",
            "for i in $(seq 30); do tail -f /dev/null & done; wait",
            "more than 20 processes",
        ),
        (
            "total_size = '1 MiB'",
            "for i in 1 2 3; do yes | head -c 999999 >big$i; done; tail -f /dev/null",
            "wrote too much",
        ),
        (
            "depth = 20",
            "mkdir -p $(printf 'long-folder-name/%.0s' $(seq 400)); tail -f /dev/null",
            "wrote too much",
        ),
    ] {
        let world = World::solved();
        world
            .replace("lockdemo/main.tf", "sleep 15", command)
            .settings(&format!("limits.{limit}"));
        for mode in ["bubblewrap", "landlock", "off"] {
            let graded = world.check(&["--step", "anatomy", "--step", "lock", "--sandbox", mode]);
            graded.misses(&["lock"]).fails("lock.race", words);
        }
    }
}

#[test]
fn a_plan_that_eats_memory_fails_at_the_limit() {
    let world = World::solved();
    let greedy = "output \"o\" {\n value = [for a in range(1000) : [for b in range(1000) : [for c in range(1000) : c]]]\n}";
    world
        .write("network/greedy.tf", greedy)
        .settings("limits.memory = '400 MiB'");
    let graded = world.check(&["--step", "split-state"]);
    graded.fails(
        "split-state.network-clean",
        "needed more than 400 MiB of memory (limits.memory)",
    );
    graded.has("split-state.follows", "passed", "");
}

#[test]
fn a_long_excerpt_is_cut_and_says_so() {
    let world = World::solved();
    let graded = world
        .write("push.txt", format!("{}.\n", "x".repeat(9_000)).repeat(100))
        .check(&["--step", "push-refused"]);
    let excerpt = graded.check("push-refused.refusal")["excerpt"]
        .as_str()
        .unwrap();
    assert!(
        graded.0.to_string().len() < 4_000 && excerpt.ends_with("x…\n… (92 more lines cut)"),
        "{excerpt}"
    );
}

#[test]
fn a_very_long_tmpdir_works_and_a_missing_one_is_an_error() {
    let world = World::solved();
    let long = world.beside("tmp").join("long name ".repeat(20));
    for mode in ["bubblewrap", "landlock", "off"] {
        fs::create_dir(&long).unwrap();
        let output = world
            .checker(&["--sandbox", mode])
            .env("TMPDIR", &long)
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            crate::support::printed(&output)
        );
        fs::remove_dir(&long).unwrap();
    }
    world.graded(world.checker(&[]).env("TMPDIR", &long)).has(
        "import.clean",
        "error",
        "Could not make a temporary folder",
    );
}

#[test]
fn a_full_disk_is_an_error_wherever_it_strikes() {
    let world = World::solved();
    let bwrap =
        which::which("bwrap").unwrap_or_else(|_| cache().join("bubblewrap-0.11.1/bin/bwrap"));
    let mut statuses = Vec::new();
    // From too little for the copy, through too little for what the engine writes, to enough.
    for pages in (12..40).step_by(2).chain([1000]) {
        let usual = world.checker(&["--step", "import", "--sandbox", "landlock"]);
        let mut small = Command::new(&bwrap);
        small
            .args([
                "--dev-bind",
                "/",
                "/",
                "--size",
                &(pages * 4096).to_string(),
                "--tmpfs",
            ])
            .arg(world.beside("tmp"));
        small
            .arg(usual.get_program())
            .args(usual.get_args())
            .current_dir(world.beside("home"))
            .env_clear();
        let graded =
            world.graded(small.envs(usual.get_envs().map(|(name, value)| (name, value.unwrap()))));
        let check = graded.check("import.clean");
        statuses.push((
            check["status"].as_str().unwrap().to_owned(),
            check["message"].as_str().unwrap().contains("engine"),
        ));
    }
    statuses.dedup();
    assert_eq!(
        statuses,
        [
            ("error".into(), false),
            ("error".into(), true),
            ("passed".into(), false)
        ]
    );
}

#[test]
fn big_folders_and_files_that_no_check_needs_cost_no_point() {
    let world = World::solved();
    world.settings("limits = { file_count = 400, total_size = '4 MiB', file_size = '1 MiB' }");
    for number in 0..500 {
        world.write(&format!("app/node_modules/{number}/index.js"), "");
    }
    for number in 0..9 {
        world.write(&format!("any-name/lib/{number}.so"), vec![0; 1 << 19]);
    }
    world.write("rebuild/cache/provider", vec![0; 2 << 20]);
    let example = "app/venv/site-packages/linter/deep.tf";
    world.write(example, format!("a = {}", "[".repeat(999)));
    let steps = ["--step", "import", "--step", "split-state"];
    world.check(&steps).passes();

    let said = world.says(0, &["pack", "../work", "--output", "packed.tar"]);
    assert!(
        said.contains("any-name/lib, app/node_modules, rebuild/cache/provider"),
        "{said}"
    );
    assert!(
        world
            .shell("tar czf all.tgz ../work")
            .output()
            .unwrap()
            .status
            .success()
    );
    for archive in ["packed.tar", "all.tgz"] {
        world
            .graded(world.grader().args(["check", archive]).args(steps))
            .passes();
    }

    world.write(
        "app/big.tf",
        r#"locals { big = file("../rebuild/cache/provider") }"#,
    );
    world
        .check(&steps)
        .has("split-state.app-clean", "error", "too large to grade");
    let readers = "[check.glob]\nexpect = 'fileset(\".\", \"any-name/lib/*\") == []'
        [check.file]\nexpect = '!fileexists(\"any-name/lib/1.so\")'";
    let graded = world.try_checks(readers);
    graded
        .fails("s.glob", "too large")
        .fails("s.file", "too large");
}

#[test]
fn the_limit_that_a_program_met_is_named() {
    World::empty()
        .settings("limits.memory = '64 MiB'")
        .try_checks(
            "[check.memory]\ndo = [{ exec = ['dd', 'if=/dev/zero', 'of=/dev/null', 'bs=200M', 'count=1'] }]
            [check.file]\ndo = [{ exec = ['truncate', '-s', '300M', 'f'] }]
            [check.time]\ndo = [{ exec = ['tail', '-f', '/dev/null'], timeout = 1 }]",
        )
        .fails("s.memory", "(limits.memory)")
        .fails("s.file", "(limits.total_size")
        .fails("s.time", "in 1 second (this check's own timeout)");
}

#[test]
fn a_learner_s_text_cannot_steer_a_path_in_the_lab_or_fill_a_report() {
    let world = World::empty();
    world
        .write("name", "../lab.toml")
        .write(".gitignore", "[".repeat(5000));
    let graded = world.try_checks(
        r#"[check.path]
        expect = 'file("lab:cases/${file("name")}") == ""'
        [check.rule]
        expect = 'gitignored("a")'
        [check.advice]
        expect = { that = 'false', otherwise = '${file(".gitignore")}' }"#,
    );
    graded.fails("s.path", "leads out of its folder in the lab");
    graded.fails("s.rule", "more than 1024 bytes, on line 1");
    assert!(graded.check("s.advice")["advice"].as_str().unwrap().len() < 2100);
}
