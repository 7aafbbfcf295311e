//! Servers for checks. The real one here is MinIO, and every listener is the test's own.

use std::net::TcpListener;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{TERRAFORM, TOFU, TOFU_1_9, World, assert_holds, binary_of, wait_until};

const SIGNED: &str = "curl -sf --aws-sigv4 aws:amz:us-east-1:s3 -u testtest:testtest";
const FOREVER: &str =
    "[check.c]\nservices = 'store'\ndo = [{ exec = ['sh', '-c', 'tail -f /dev/null'] }]";

/// A lab's header with the service `store`. Its commands call it as `$S3 $URL/KEY`.
pub fn store(port: u16) -> String {
    let url = format!("http://127.0.0.1:{port}");
    format!(
        "tools = ['curl']
        [service.store]
        program = 'minio'
        args = ['server', '--address', '127.0.0.1:{port}', '.']
        port = {port}
        server_env = {{ MINIO_ROOT_USER = 'testtest', MINIO_ROOT_PASSWORD = 'testtest', MINIO_BROWSER = 'off', MINIO_UPDATE = 'off' }}
        env = {{ S3 = '{SIGNED}', URL = '{url}/bucket' }}
        ready = ['curl', '-f', '{url}/minio/health/cluster']
        seed = [['curl', '--aws-sigv4', 'aws:amz:us-east-1:s3', '-u', 'testtest:testtest', '-XPUT', '{url}/bucket']]
        "
    )
}

/// On a port that a service could have too.
pub fn listener() -> (TcpListener, u16) {
    let mut ports = std::iter::repeat_with(|| fastrand::u16(20_000..30_000));
    let bind = |port| Some((TcpListener::bind(("127.0.0.1", port)).ok()?, port));
    let (listener, port) = ports.find_map(bind).unwrap();
    listener.set_nonblocking(true).unwrap();
    (listener, port)
}

fn lab(world: &World, header: &str, checks: &str) -> String {
    let checks =
        regex::regex!(r"\[check\.(.*)").replace_all(checks, "[step.s.check.$1\ntitle = 'C'");
    world.lab(&format!("{header}\n[step.s]\ntitle = 'S'\n{checks}"))
}

fn script(check: &str, keys: &str, script: &str) -> String {
    format!("[check.{check}]\n{keys}\ndo = [{{ exec = ['bash', '-ec', '''{script}'''] }}]\n")
}

#[test]
fn a_check_reaches_its_own_server_and_nothing_else() {
    let world = World::empty();
    let ((same_port, port), (other, other_port)) = (listener(), listener());
    let own = "services = 'store'";
    let only = |key: &str| format!("test \"$($S3 $URL | grep -o '<Key>[a-z]*')\" = '<Key>{key}'");
    let stores = |key: &str| format!("$S3 -XPUT -d x $URL/{key}; {}", only(key));
    let files = "find / -name xl.meta -not -path '/proc/*' -not -path '/usr/*' 2>/dev/null";
    let socket = "find /tmp -type s | grep .";
    let checks = [
        script("a", own, &stores("a")),
        script("b", own, &stores("b")),
        script(
            "continued",
            "from = 's.a'",
            &format!("{}; $S3 -XPUT -d x $URL/c", only("a")),
        ),
        script("sibling", "from = 's.a'", &only("a")),
        script(
            "no-files",
            own,
            &format!("{}; test -z \"$({files})\"", stores("d")),
        ),
        script(
            "no-listener",
            own,
            &format!("! echo >/dev/tcp/127.0.0.1/{other_port}"),
        ),
        script("fixed-socket", own, &format!("s=$({socket}); ! rm $s")),
        script(
            "not-asked",
            "",
            &format!("test -z \"$URL\"; ! echo >/dev/tcp/127.0.0.1/{port}"),
        ),
    ];
    let lab = lab(&world, &store(port), &checks.concat());
    world.check(&["--lab", &lab]).passes();
    assert!(same_port.accept().is_err() && other.accept().is_err());
}

#[test]
fn a_server_that_does_not_come_up_is_an_error() {
    let world = World::empty();
    world.settings("limits.seconds = 3");
    for (old, new, words) in [
        ("'server', ", "'no-such-command', ", "store did not start"),
        ("port = 9000", "port = 9001", "not ready on port 9001"),
        ("health/cluster", "absent", "not ready on port 9000"),
        (
            "'-XPUT'",
            "'--no-such-option'",
            "could not be seeded with curl",
        ),
    ] {
        let lab = lab(&world, &store(9000).replace(old, new), FOREVER);
        world.check(&["--lab", &lab]).has("s.c", "error", words);
    }
}

#[test]
fn a_sandbox_without_a_network_of_its_own_gives_no_score_and_says_what_to_do() {
    let world = World::empty();
    let lab = lab(&world, &store(9000), FOREVER);
    for mode in ["landlock", "off"] {
        let graded = world.check(&["--lab", &lab, "--sandbox", mode]);
        graded.has("s.c", "error", "Give `--sandbox bubblewrap`");
        let said = world.says(3, &["doctor", "--lab", &lab, "--sandbox", mode]);
        assert_holds(&said, &["services", "bubblewrap"]);
    }
    assert_holds(&world.says(0, &["doctor", "--lab", &lab]), &["store"]);
}

fn wait_for_server(world: &World) -> Pid {
    let program = crate::support::cache()
        .join("tools")
        .canonicalize()
        .unwrap();
    world.wait_for_process(&format!("{}/minio", program.display()))
}

#[test]
fn a_server_that_dies_is_an_error_even_if_its_check_would_pass() {
    let world = World::empty();
    let waits = script(
        "c",
        "services = 'store'",
        "while $S3 $URL; do :; done # watching",
    );
    let lab = lab(&world, &store(9000), &waits);
    let graded = std::thread::scope(|scope| {
        let grading = scope.spawn(|| world.check(&["--lab", &lab]));
        wait_until("the script runs", || {
            world.processes().iter().any(|it| it.contains("# watching"))
        });
        kill_process(wait_for_server(&world), Signal::KILL).unwrap();
        grading.join().unwrap()
    });
    graded.has("s.c", "error", "The service store ended");
}

#[test]
fn no_server_is_left_after_a_timeout_an_interrupt_or_a_kill() {
    let world = World::empty();
    let timed = lab(
        &world,
        &store(9000),
        &FOREVER.replace("] }]", "], timeout = 1 }]"),
    );
    world
        .check(&["--lab", &timed])
        .fails("s.c", "did not finish");

    let lab = lab(&world, &store(9000), FOREVER);
    for signal in [Signal::INT, Signal::KILL] {
        let check = format!("exec env --default-signal iac-grader check ../work --lab {lab}");
        let mut grader = world.shell(&check).stdout(Stdio::null()).spawn().unwrap();
        wait_for_server(&world);
        world.wait_for_process("tail");
        kill_process(Pid::from_child(&grader), signal).unwrap();
        grader.wait().unwrap();
        wait_until("all processes have gone", || world.processes().is_empty());
    }
}

#[test]
fn every_mistake_in_a_service_is_named() {
    let world = World::empty();
    let header = "service.a = { program = 'mino', port = 80, backend = 's4', seed = ['curl'] }
        service.b = { program = 'minio', port = 9000, env.N = 1 }
        service.c = { program = 'minio', port = 9000 }";
    let checks = "[check.c]\nservices = 'd'\nexpect = 'true'\n[check.e]\nfrom = 's.c'\nservices = 'a'\nexpect = 'true'";
    assert_holds(
        &world.says(2, &["lint", &lab(&world, header, checks)]),
        &[
            "did you mean `minio`?",
            "from 1024 to 32767",
            "unknown backend `s4`",
            "a program and its arguments",
            "expected a string",
            "another service has this port",
            "unknown service `d`",
            "has the `services` of the check that it continues",
        ],
    );
}

#[test]
fn a_lab_gets_the_memory_and_time_that_it_asks_for_up_to_the_ceiling() {
    let world = World::empty();
    world.settings(
        "limits = { memory = '32 MiB', seconds = 1, lab_memory = '1 GiB', lab_seconds = 60 }",
    );
    let checks = script("memory", "", "head -c 100M /dev/zero | tail >/dev/null")
        + &script("time", "", "sleep 1.5");
    let graded = world.check(&["--lab", &lab(&world, "", &checks)]);
    graded
        .fails("s.memory", "32 MiB")
        .fails("s.time", "1 second");

    let within = lab(
        &world,
        "limits = { memory = '1 GiB', seconds = 60 }",
        &checks,
    );
    world.check(&["--lab", &within]).passes();
    let past = lab(
        &world,
        "limits = { memory = '2 GiB', seconds = 61 }",
        &checks,
    );
    assert_holds(
        &world.says(2, &["check", "../work", "--lab", &past]),
        &["at most 1 GiB", "`lab_memory`", "at most 60 seconds"],
    );
}

#[test]
fn the_hand_in_of_remote_state_is_graded_elsewhere_by_the_other_engine() {
    let learner = World::empty().graded_by(TOFU);
    learner.says_to(0, "demo --lab remote-state --mistake none --keep ../work");
    // As it is after `init -reconfigure`, which a learner may have tried first.
    learner.copy("app/terraform.tfstate.backup", "app/terraform.tfstate");
    let lab = ["--lab", "remote-state"];
    learner.check(&lab).misses(&["migrate"]);
    learner.remove("app/terraform.tfstate");
    learner.says_to(0, "pack ../work --lab remote-state --output work.zip");

    let archive = learner.beside("home/work.zip").display().to_string();
    let elsewhere = World::empty().graded_by(TERRAFORM);
    assert_holds(
        &elsewhere.says(0, &["check", &archive]),
        &["5 of 5 points."],
    );
    let too_old = elsewhere.says(3, &["check", &archive, "--engine", TOFU_1_9]);
    assert_holds(&too_old, &["needs OpenTofu or Terraform 1.10"]);
}

#[test]
fn an_engine_on_the_path_that_is_too_old_for_the_lab_is_passed_over() {
    let world = World::empty();
    let lab = lab(
        &world,
        "oldest_engine = '1.10'",
        "[check.c]\ndo = [{ run = ['version'] }]",
    );
    let mut checker = world.checker(&["--lab", &lab]);
    checker
        .env_remove("IAC_GRADER_ENGINE")
        .env("PATH", binary_of(TOFU_1_9).parent().unwrap());
    assert_eq!(
        world.graded(&mut checker).passes().0["engine"]["version"],
        "1.11.5"
    );
}

#[test]
fn the_moto_example_has_no_mistake() {
    let settings = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/moto/grader.toml");
    let said = World::empty().says(0, &["lint", "--config", settings]);
    assert_holds(&said, &["No mistakes in 1 lab"]);
}

#[test]
fn an_author_is_told_of_a_service_without_a_check_and_can_trace_one() {
    let world = World::empty();
    let unused = lab(&world, &store(9000), &script("c", "", "true"));
    assert_holds(
        &world.says(0, &["lint", &unused]),
        &["no check gets the service store"],
    );

    let used = lab(
        &world,
        &store(9000),
        &script("c", "services = 'store'", "true"),
    );
    world.check(&["--lab", &used, "--trace", "trace"]).passes();
    assert_holds(
        &world.get("trace/s.c/01-server.txt"),
        &["MINIO_ROOT_USER=testtest"],
    );
    assert_holds(
        &world.get("trace/s.c/02-exec.txt"),
        &["-XPUT", "exit code 0"],
    );
}

#[test]
fn a_check_can_start_from_what_the_learner_has_stored() {
    let world = World::empty().graded_by(TOFU);
    let (_listener, port) = listener();
    let reads = script(
        "reads",
        "services = 'store'\nrestore = true",
        "test \"$($S3 $URL/mine)\" = kept; $S3 -XDELETE $URL/mine",
    );
    let fresh = script("fresh", "services = 'store'", "! $S3 $URL/mine");
    let lab = lab(
        &world,
        &format!("{}packed = true", store(port)),
        &format!("{reads}{fresh}"),
    );
    let stores = "$S3 -XPUT -d kept $URL/mine";
    world.says(0, &["start", &lab, "../work"]);
    world.check(&[]).fails("s.reads", "exited with 1");

    let mut shell = world.shell("exec iac-grader shell ../work -c \"$COMMAND\"");
    assert!(shell.env("COMMAND", stores).status().unwrap().success());
    world.check(&[]).passes();
    world.says_to(0, "pack ../work --output w.zip");
    world.says(0, &["check", "w.zip", "--lab", &lab]);
    assert_holds(&world.says_to(2, "pack ../work --git"), &["without --git"]);
    world.put("by-hand/notes.txt", "");
    assert_holds(
        &world.says(3, &["check", "by-hand", "--lab", &lab]),
        &["was not handed in"],
    );

    let solution = format!("step.s.do = {{ exec = ['bash', '-c', '{stores}'] }}");
    world.put("../course/labs/trial/solution.toml", solution);
    let (_, said) = world.run(&["verify", &lab]);
    assert_holds(&said, &["✓ trial  starter", "✓ trial  solution"]);
}
