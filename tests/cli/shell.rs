//! `shell`, with the services of `remote-state`.

use std::io::Write;
use std::process::{Child, Stdio};

use crate::services::listener;
use crate::support::{TOFU, World, assert_holds, printed, wait_until};

const LIST: &str = "aws s3 ls s3://lab-state";

fn started() -> World {
    let world = World::empty().graded_by(TOFU);
    let said = world.says_to(0, "start remote-state ../work");
    assert_holds(&said, &["iac-grader shell", "1.10"]);
    world
}

fn in_shell(world: &World, exit: i32, command: &str) -> String {
    let mut shell = world.shell("exec iac-grader shell ../work -c \"$COMMAND\"");
    let output = shell.env("COMMAND", command).output().unwrap();
    assert_eq!(output.status.code(), Some(exit), "{}", printed(&output));
    printed(&output)
}

/// Returns once it takes commands. It ends when its input is closed.
fn open(world: &World, name: &str) -> Child {
    let mut shell = world.shell("exec iac-grader shell ../work");
    let shell = shell
        .stdin(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    types(world, &shell, "true", name);
    shell
}

/// The command must succeed, which makes the file `done`.
fn types(world: &World, shell: &Child, command: &str, done: &str) {
    writeln!(shell.stdin.as_ref().unwrap(), "{command} && touch ~/{done}").unwrap();
    wait_until(done, || world.beside("home").join(done).exists());
}

/// The first has stored the object `shared`.
fn two_shells_with_an_object(world: &World) -> (Child, Child) {
    let (first, second) = (open(world, "first"), open(world, "second"));
    let store = "echo x | aws s3 cp --quiet - s3://lab-state/shared";
    types(world, &first, store, "stored");
    (first, second)
}

#[test]
fn no_setting_of_the_learner_s_leads_a_command_elsewhere() {
    let world = started();
    let (account, port) = listener();
    let url = format!("http://127.0.0.1:{port}");
    let profile = format!("endpoint_url = {url}\naws_access_key_id = CANARY\n");
    world.put(
        ".aws/config",
        format!("[default]\n{profile}[profile work]\n{profile}"),
    );
    world.put(
        ".bashrc",
        format!("export AWS_ENDPOINT_URL={url} RC=CANARY"),
    );
    let commands = format!("aws s3 ls; env; curl -s {url} || echo unreachable");
    let mut shell = world.shell("exec iac-grader shell ../work -c \"$COMMAND\"");
    shell.envs([
        ("COMMAND", &commands),
        ("AWS_ENDPOINT_URL_S3", &url),
        ("http_proxy", &url),
    ]);
    shell.envs([("AWS_PROFILE", "work"), ("AWS_SESSION_TOKEN", "CANARY")]);
    let said = printed(&shell.env("BASH_ENV", "~/.bashrc").output().unwrap());
    assert_holds(&said, &[" lab-state\n", "unreachable"]);
    assert!(
        !said.contains("CANARY") && account.accept().is_err(),
        "{said}"
    );

    let refused = world.says_to(3, "shell ../work --sandbox off -c true");
    assert_holds(&refused, &["only the bubblewrap sandbox"]);
}

#[test]
fn what_was_stored_outlasts_a_kill_and_is_put_aside_by_a_reset() {
    let world = started();
    let mut shell = open(&world, "open");
    types(
        &world,
        &shell,
        "echo x | aws s3 cp --quiet - s3://lab-state/kept",
        "stored",
    );
    let refused = world
        .grader()
        .args(["reset", "../work", "--all"])
        .output()
        .unwrap();
    assert_holds(&printed(&refused), &["leave it with `exit` first"]);
    shell.kill().and_then(|()| shell.wait()).unwrap();
    wait_until("the servers have gone", || {
        let mut processes = std::fs::read_dir("/proc").unwrap().flatten();
        let home = world.beside("home").display().to_string();
        !processes.any(|it| {
            std::fs::read_to_string(it.path().join("cmdline")).is_ok_and(|it| it.contains(&home))
        })
    });
    assert_holds(&in_shell(&world, 7, &format!("{LIST}; exit 7")), &["kept"]);

    let reset = world
        .grader()
        .args(["reset", "../work", "--all"])
        .output()
        .unwrap();
    assert_holds(&printed(&reset), &["remote-state-services-"]);
    assert_eq!(in_shell(&world, 0, LIST), "");
}

#[test]
fn a_second_shell_shares_the_services_and_keeps_them_running() {
    let world = started();
    let (mut first, mut second) = two_shells_with_an_object(&world);
    drop(first.stdin.take());
    types(&world, &second, &format!("{LIST} | grep -q shared"), "seen");
    assert!(first.try_wait().unwrap().is_none());
    assert!(second.wait().unwrap().success() && first.wait().unwrap().success());
    world.assert_nothing_left();
}

#[test]
fn a_lab_without_services_gets_its_engine_and_providers_in_any_sandbox() {
    let world = World::empty();
    world.says_to(0, "start plan-drift ../work");
    let command = "cd site && tofu init && tofu version";
    let said = world.says(0, &["shell", "../work", "--sandbox", "off", "-c", command]);
    assert_holds(&said, &["OpenTofu v1.9.1", "hashicorp/local"]);
}

#[test]
fn a_second_shell_takes_the_services_over_from_one_that_is_killed() {
    let world = started();
    let (mut first, mut second) = two_shells_with_an_object(&world);
    first.kill().and_then(|()| first.wait()).unwrap();
    let retried = format!("until {LIST} | grep -q shared; do :; done");
    types(&world, &second, &retried, "seen");
    assert!(second.wait().unwrap().success());
}

#[test]
fn what_was_stored_follows_a_folder_that_is_moved() {
    let world = started();
    in_shell(&world, 0, "echo x | aws s3 cp - s3://lab-state/kept");
    let moves = format!(
        "cp -R ../work copy; iac-grader shell copy -c 'test -z \"$({LIST})\"'
        mv ../work a; iac-grader shell a -c true; mv a b; iac-grader shell b -c '{LIST}'"
    );
    assert_holds(&printed(&world.shell(&moves).output().unwrap()), &["kept"]);
}
