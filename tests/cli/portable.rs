//! The build that macOS gets, which has limits and no sandbox.

use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{World, assert_holds, printed, wait_until};

#[test]
fn a_learner_s_own_folder_is_graded_with_a_warning() {
    let world = World::empty();
    let lab = world.lab_of_checks("[check.c]\ndo = [{ exec = ['true'] }]");
    world
        .check(&["--lab", &lab])
        .has("s.c", "error", "not begun here");
    world.says(0, &["start", &lab, "../work"]);
    let said = world.says_to(0, "check ../work");
    assert_holds(
        &said,
        &[
            "a sandbox only on Linux",
            "with your rights",
            "1 of 1 point",
        ],
    );
    assert_holds(&world.says_to(0, "doctor"), &["Without a sandbox"]);
}

#[test]
fn other_people_s_work_is_refused_unless_the_sandbox_is_turned_off() {
    let world = World::solved();
    let packed = world.says_to(0, "pack ../work --output class/ada.zip");
    assert_holds(&packed, &["ada.zip --sandbox off"]);
    for command in ["check class/ada.zip", "batch class --output graded"] {
        assert_holds(&world.says_to(3, command), &["give `--sandbox off`"]);
        let said = world.says_to(0, &format!("{command} --sandbox off"));
        assert_holds(&said, &["Without a sandbox"]);
    }
    let in_ci = world.checker(&[]).env("CI", "true").output().unwrap();
    assert_eq!(in_ci.status.code(), Some(3), "{}", printed(&in_ci));
    for mode in ["bubblewrap", "landlock"] {
        world
            .check(&["--sandbox", mode])
            .has("lock.race", "error", "does not work here");
    }
}

#[test]
fn commands_are_held_to_their_limits() {
    let world = World::empty();
    world.settings("sandbox = 'off'\nlimits = { memory = '64 MiB', processes = 8 }");
    let graded = world.try_checks(
        "[check.time]
        do = [{ exec = ['sh', '-c', 'tail -f /dev/null & wait'], timeout = 1 }]
        [check.memory]
        do = [{ exec = ['bash', '-c', 'x=$(head -c 100000000 /dev/zero | tr -c x x); tail -f /dev/null; :'] }]
        [check.processes]
        do = [{ exec = ['bash', '-c', 'for n in {1..20}; do tail -f /dev/null & done; wait'] }]",
    );
    graded
        .fails("s.time", "did not finish")
        .fails("s.memory", "64 MiB")
        .fails("s.processes", "more than 8");
}

#[test]
fn no_command_outlives_an_interrupt_or_a_kill() {
    let world = World::empty();
    let (started, ended) = (world.beside("started"), world.beside("ended"));
    // The reader's input ends when the one command that could write to it has gone.
    let wait = format!(
        "mkfifo '{0}'; cat '{0}'; touch '{1}'",
        started.display(),
        ended.display()
    );
    let lab = world.lab_of_checks(&format!(
        "[check.c]\ndo = [{{ exec = ['sh', '-c', 'exec >{}; echo begun; tail -f /dev/null'] }}]",
        started.display()
    ));
    for signal in [Signal::TERM, Signal::KILL] {
        let mut reader = world.shell(&wait).stdout(Stdio::piped()).spawn().unwrap();
        wait_until("the pipe is there", || started.exists());
        let mut grader = world
            .checker(&["--lab", &lab, "--sandbox", "off"])
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        std::io::Read::read_exact(reader.stdout.as_mut().unwrap(), &mut [0; 6]).unwrap();
        kill_process(Pid::from_child(&grader), signal).unwrap();
        assert_eq!(grader.wait().unwrap().signal(), Some(signal.as_raw()));
        wait_until("the command has gone", || ended.exists());
        reader.wait().unwrap();
        [&started, &ended]
            .iter()
            .for_each(|path| std::fs::remove_file(path).unwrap());
    }
}

#[test]
fn a_lab_with_services_says_that_it_needs_linux() {
    let world = World::empty().graded_by(crate::support::TOFU);
    world.says_to(0, "start remote-state ../work");
    assert_holds(
        &world.says_to(3, "shell ../work -c true"),
        &["That needs Linux."],
    );
}

#[test]
fn verify_sees_which_files_a_command_reads() {
    let said = World::empty().says_to(0, "verify workspaces");
    assert_holds(&said, &["emptied main.tf: caught"]);
}
