//! A fault of the grader or its machine is an `error` and never a lost point. Fake engines inject them.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::support::{
    Graded, TOFU_1_9, World, assert_holds, binary_of, printed, script, wait_until,
};

fn assert_only_engine_steps_errored(graded: &Graded, words: &str) {
    graded
        .misses(&["import", "lock", "split-state"])
        .has("import.clean", "error", words);
    assert!(graded.0["score"].is_null());
    assert!(
        graded
            .checks()
            .iter()
            .all(|(_, check)| check["status"] == "passed" || check["status"] == "error"),
        "{:#}",
        graded.0
    );
}

#[test]
fn a_missing_engine_is_an_error_that_says_what_to_do() {
    let world = World::solved();
    assert_only_engine_steps_errored(
        &world.check(&["--engine", "/nonexistent/tofu"]),
        "/nonexistent/tofu was not found",
    );

    let mut bare = world.checker(&[]);
    bare.env("IAC_GRADER_CACHE_DIR", world.beside("cache"))
        .env_remove("IAC_GRADER_ENGINE");
    assert_only_engine_steps_errored(&world.graded(&mut bare), "run `iac-grader setup` first");

    let mut online = world.checker(&[]);
    online
        .env("IAC_GRADER_CACHE_DIR", world.beside("cache"))
        .env_remove("IAC_GRADER_ENGINE")
        .env_remove("IAC_GRADER_OFFLINE");
    assert_only_engine_steps_errored(
        &world.graded(&mut online),
        "micromamba could not be downloaded",
    );
}

#[test]
fn missing_providers_are_an_error() {
    let world = World::solved();
    let mut checker = world.checker(&["--engine", binary_of(TOFU_1_9).to_str().unwrap()]);
    checker.env("IAC_GRADER_CACHE_DIR", world.beside("cache"));
    assert_only_engine_steps_errored(
        &world.graded(&mut checker),
        "Providers are missing: local, random.",
    );
}

#[test]
fn an_engine_that_breaks_down_is_an_error() {
    let world = World::solved();
    for (after_version, words) in [
        ("kill -SEGV $$", "The engine broke down"),
        ("exit 1", "exited with 1"),
        (
            "echo 'panic: runtime error' >&2; exit 2",
            "panic: runtime error",
        ),
        (
            "echo 'Error: write state: no space left on device' >&2; exit 1",
            "no space left",
        ),
    ] {
        let body =
            format!("[ \"$1\" = version ] && echo 'OpenTofu v1.9.1' && exit\n{after_version}");
        let engine = script(&world.beside("fake/tofu"), &body);
        assert_only_engine_steps_errored(&world.check(&["--engine", &engine]), words);
    }
}

#[test]
fn a_program_that_only_pretends_to_be_an_engine_earns_no_point() {
    let world = World::solved();
    for (body, words) in [
        ("exit 0", "is not a working engine"),
        ("echo 'Terraform v1.3.0'", "needs 1.5 or later"),
    ] {
        let engine = script(&world.beside("fake/tofu"), body);
        assert_only_engine_steps_errored(&world.check(&["--engine", &engine]), words);
    }
    let engine = script(&world.beside("fake/tofu"), "echo 'OpenTofu v1.9.1'");
    world
        .check(&["--engine", &engine])
        .has("import.clean", "error", "printed no plan");
}

#[test]
fn a_step_that_needs_an_ungraded_one_is_an_error_too() {
    let world = World::solved();
    let lab = world.lab(
        "[step.a]\ntitle = 'A'\ncheck.c = { use = 'plan-clean' }\n\
         [step.b]\ntitle = 'B'\nneeds = ['a']\ncheck.c = { title = 'C', expect = 'true' }",
    );
    world
        .check(&["--lab", &lab, "--engine", "/nonexistent/tofu"])
        .has("b.c", "error", "was not found");
}

#[test]
fn a_signal_leaves_no_process_and_no_folder() {
    let world = World::solved();
    world.replace("lockdemo/main.tf", "sleep 15", "tail -f /dev/null");
    for (signal, mode) in [
        (Signal::INT, "bubblewrap"),
        (Signal::TERM, "landlock"),
        (Signal::HUP, "off"),
    ] {
        // Tests that run under `nohup` would hand its ignoring of a hangup on to the grader.
        let check = format!("exec env --default-signal iac-grader check ../work --sandbox {mode}");
        let grader = world.shell(&check).stdout(Stdio::piped()).spawn().unwrap();
        wait_until("the provisioner runs", || {
            world
                .processes()
                .iter()
                .any(|command| command.starts_with("tail"))
        });
        kill_process(Pid::from_child(&grader), signal).unwrap();
        let output = grader.wait_with_output().unwrap();
        assert_eq!(
            (output.status.signal(), &output.stdout[..]),
            (Some(signal.as_raw()), &b""[..])
        );
        world.assert_nothing_left();
    }
}

#[test]
fn a_hangup_is_ignored_under_nohup() {
    let world = World::empty();
    let lab = world
        .lab_of_checks("[check.c]\ndo = [{ exec = ['sh', '-c', 'until [ -e go ]; do :; done'] }]");
    let mut nohup = world.shell(&format!(
        "exec nohup iac-grader check ../work --lab {lab} --sandbox off"
    ));
    let grader = nohup.stdout(Stdio::piped()).spawn().unwrap();
    wait_until("the command runs", || {
        world.processes().iter().any(|it| it.contains("until ["))
    });
    kill_process(Pid::from_child(&grader), Signal::HUP).unwrap();
    let go = "for copy in ../tmp/*/work/*; do : >$copy/go; done";
    assert!(world.shell(go).status().unwrap().success());
    assert!(grader.wait_with_output().unwrap().status.success());
}

#[test]
fn a_signal_ends_a_grader_that_is_busy_reading() {
    let world = World::empty();
    world.write(
        ".gitignore",
        format!("*[{}Z]\n", "[:".repeat(500)).repeat(900),
    );
    let lab = world.lab_of_checks(
        "[check.c]\ndo = [{ write = 'a', text = '' }]\nexpect = '[for n in range(1000) : gitignored(\"a${n}\")] != []'",
    );
    let mut grader = world.checker(&["--lab", &lab]).spawn().unwrap();
    wait_until("the copy is begun", || {
        world.beside("tmp").read_dir().unwrap().count() > 0
    });
    kill_process(Pid::from_child(&grader), Signal::TERM).unwrap();
    wait_until("the grader has ended", || {
        grader.try_wait().unwrap().is_some()
    });
    assert_eq!(grader.wait().unwrap().signal(), Some(Signal::TERM.as_raw()));
    world.assert_nothing_left();
}

#[test]
fn no_command_outlives_a_killed_grader() {
    for mode in ["bubblewrap", "landlock", "off"] {
        let world = World::empty();
        let lab = world.lab_of_checks(
            "[check.c]\ndo = [{ exec = ['sh', '-c', 'timeout 600 tail -f /dev/null'] }]",
        );
        let mut grader = world
            .checker(&["--lab", &lab, "--sandbox", mode])
            .spawn()
            .unwrap();
        wait_until("the command runs", || {
            world.processes().iter().any(|it| it.starts_with("tail"))
        });
        grader.kill().and_then(|()| grader.wait()).unwrap();
        wait_until("the command has gone", || world.processes().is_empty());
    }
}

#[test]
fn a_pause_of_the_grader_takes_none_of_a_command_s_time() {
    let world = World::empty();
    let wait = "until [ -e go ]; do sleep 0.01; done";
    let lab = world.lab_of_checks(&format!(
        "[check.c]\ndo = [{{ exec = ['sh', '-c', '{wait}'], timeout = 3 }}]"
    ));
    let mut checker = world.checker(&["--lab", &lab, "--sandbox", "off"]);
    let grader = checker
        .process_group(0)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    wait_until("the command runs", || {
        world.processes().iter().any(|it| it.starts_with("sleep"))
    });
    let group = Pid::from_child(&grader);
    kill_process_group(group, Signal::STOP).unwrap();
    // The pause itself, which is longer than the command may take.
    std::thread::sleep(std::time::Duration::from_secs(4));
    kill_process_group(group, Signal::CONT).unwrap();
    let go = "for copy in ../tmp/*/work/*; do : >$copy/go; done";
    assert!(world.shell(go).status().unwrap().success());
    assert!(grader.wait_with_output().unwrap().status.success());
}

#[test]
fn a_script_that_the_machine_gets_in_the_way_of_costs_no_point() {
    let world = World::empty();
    script(
        &world.path("run.sh"),
        "head -c 3M /dev/zero >big 2>/dev/null",
    );
    let lab = world.lab_of_checks("[check.c]\ndo = [{ exec = ['./run.sh'] }]");
    let on_tmpfs = |options: &str| {
        format!("unshare -rm sh -c 'mount -t tmpfs -o {options} t \"$TMPDIR\" && exec \"$@\"' sh")
    };
    for (wrapper, words) in [
        (on_tmpfs("size=2m"), "temporary folder is full"),
        (on_tmpfs("noexec"), "mounted noexec"),
        ("prlimit --fsize=1000000".to_owned(), "(ulimit -f)"),
    ] {
        let grader = format!("exec {wrapper} iac-grader");
        let check = format!("{grader} check ../work --lab {lab} --sandbox landlock \"$@\"");
        world
            .graded(world.shell(&check).arg("sh"))
            .has("s.c", "error", words);
        let doctor = world
            .shell(&format!("{grader} doctor --lab {lab}").replace("2m", "512k"))
            .output()
            .unwrap();
        assert_holds(&printed(&doctor).replace("\n           ", ""), &[words]);
    }
    world.check(&["--lab", &lab]).passes();
}

#[test]
fn a_kill_from_outside_is_an_error_in_every_mode() {
    for mode in ["bubblewrap", "landlock", "off"] {
        let world = World::empty();
        let lab = world.lab_of_checks(
            "[check.c]\ndo = [{ exec = ['sh', '-c', 'tail -f /dev/null || exit 1'] }]",
        );
        let mut checker = world.checker(&["--lab", &lab, "--sandbox", mode]);
        let grader = checker.stdout(Stdio::piped()).spawn().unwrap();
        kill_process(world.wait_for_process("tail"), Signal::KILL).unwrap();
        let output = grader.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(3));
        assert_holds(&printed(&output), &["was killed, and not by the grader"]);
    }
}

#[test]
fn a_kill_of_a_provisioner_s_command_is_an_error() {
    for signal in [Signal::KILL, Signal::TERM] {
        let world = World::empty();
        let provisioner = "provisioner \"local-exec\" { command = \"tail -f /dev/null; exit $?\" }";
        world.write(
            "main.tf",
            format!("resource \"terraform_data\" \"a\" {{\n{provisioner}\n}}"),
        );
        let lab = world.lab_of_checks("[check.c]\ndo = [{ run = ['apply', '-auto-approve'] }]");
        let mut checker = world.checker(&["--lab", &lab]);
        let grader = checker.stdout(Stdio::piped()).spawn().unwrap();
        kill_process(world.wait_for_process("tail"), signal).unwrap();
        assert_eq!(grader.wait_with_output().unwrap().status.code(), Some(3));
    }
}
