//! Machines with a weak sandbox or none. Every target is a canary that the test makes itself.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::sandbox::{refusing, without};
use crate::support::{TOFU_1_9, World, assert_holds, cache, printed, write};

const NO_MOUNTS: [libc::c_long; 1] = [libc::SYS_mount];
const NEITHER: [libc::c_long; 2] = [libc::SYS_mount, libc::SYS_landlock_create_ruleset];
/// Has the kernel seem to offer an earlier Landlock.
const OLD_LANDLOCK: &str = r#"
#define _GNU_SOURCE
#include <dlfcn.h>
long syscall(long call, long a, long b, long c, long d, long e, long f) {
  long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
  int asks_for_version = call == 444 && a == 0 && (int)c == 1;
  return asks_for_version ? 5 : real(call, a, b, c, d, e, f);
}"#;

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

/// A started lab that runs a script, and the lab's path.
fn started() -> (World, String) {
    let world = World::empty();
    let lab = world.lab_of_checks("[check.c]\ndo = [{ exec = ['sh', 'run'] }]");
    world.says(0, &["start", &lab, "../work"]);
    world.write("run", "true");
    (world, lab)
}

#[test]
fn without_a_sandbox_only_the_work_that_start_began_is_run() {
    let (world, lab) = started();
    let check = || without(&NEITHER, &world, &mut world.checker(&["--lab", &lab]));
    assert_eq!(check().passes().0["sandbox"], "off");
    world.says_to(0, "reset ../work --all");
    world.write("run", "true");
    check().passes();

    // Somebody else's work takes its place, and the user runs the learner's commands on it.
    world.says_to(0, "pack ../work --output theirs.tar");
    let replace = "rm -r ../work; tar xf theirs.tar; mv trial ../work";
    assert!(world.shell(replace).status().unwrap().success());
    world.says(0, &["start", &lab, "../work"]);
    assert!(
        world
            .shell("cd ../work; iac-grader task 1")
            .output()
            .unwrap()
            .status
            .success()
    );
    check().has("s.c", "error", "not begun here");
}

#[test]
fn an_old_landlock_is_for_the_user_s_own_work_only() {
    let (world, lab) = started();
    world.put("old.c", OLD_LANDLOCK);
    duct::cmd!("cc", "-shared", "-fPIC", "old.c", "-o", "old.so", "-ldl")
        .dir(world.beside("home"))
        .run()
        .unwrap();
    for mode in ["auto", "landlock"] {
        let check = |ci: &str| {
            let mut checker = world.checker(&["--lab", &lab, "--sandbox", mode]);
            checker
                .env("LD_PRELOAD", world.beside("home/old.so"))
                .env("CI", ci);
            without(&NO_MOUNTS, &world, &mut checker)
        };
        assert_eq!(check("").passes().0["sandbox"], "landlock");
        check("true").has("s.c", "error", "your own work only");
    }
}

#[test]
fn root_runs_each_copy_as_a_user_of_its_own() {
    let world = World::empty();
    set_mode(&world.beside(""), 0o755);
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let at = |path: &str| world.beside(path).display().to_string();
    let litter = format!("/var/tmp/iac-grader-canary-{}", std::process::id());
    let probes = [
        (
            "copy",
            format!("mkdir d; echo x >d/mine; chmod 600 d/mine; id -u; echo x >{litter} || :"),
        ),
        (
            "solution",
            format!("cat {}", at("course/labs/trial/lab.toml")),
        ),
        ("results", format!("echo x >>{}", at("home/results.json"))),
        (
            "network",
            format!(
                "echo x >/dev/tcp/127.0.0.1/{}",
                server.local_addr().unwrap().port()
            ),
        ),
        ("signal", format!("kill -0 {}", std::process::id())),
        ("environment", "cat /proc/$PPID/environ".to_owned()),
    ];
    world.put("results.json", "");
    let mut checks = String::new();
    for (name, probe) in &probes {
        world.write(name, probe);
        checks += &format!("[check.{name}]\ndo = [{{ exec = ['bash', '-e', '{name}'] }}]\n");
    }
    let lab = world.lab_of_checks(&checks);
    let check = |mode: &str| world.checker(&["--lab", &lab, "--sandbox", mode]);
    if !is_root() {
        world
            .graded(&mut check("user"))
            .has("s.copy", "error", "Only root");
        return;
    }
    without(&NEITHER, &world, &mut check("user")).has("s.copy", "error", "chmod go-rwx");
    set_mode(Path::new(&lab), 0o700);
    for refused in [&NEITHER[..], &NO_MOUNTS] {
        let graded = without(refused, &world, &mut check("user"));
        let checks = graded.checks();
        let through = checks
            .iter()
            .filter(|(_, check)| check["status"] == "passed");
        assert_eq!(
            Vec::from_iter(through.map(|(name, _)| name)),
            ["s.copy"],
            "{checks:#?}"
        );
        assert!(!Path::new(&litter).exists());
    }
    world.graded(&mut check("off")).passes();
    fs::remove_file(litter).unwrap();
}

#[test]
fn gradescope_grades_on_a_machine_without_a_sandbox() {
    let world = World::solved();
    set_mode(&world.beside(""), 0o755);
    let forge = format!(
        "echo forged >{}; sleep 15",
        world.beside("home/results/forged").display()
    );
    world.replace("lockdemo/main.tf", "sleep 15", &forge);
    world.says_to(0, "pack ../work --output submission/work.tar.gz");
    // As on Gradescope, the engine lies in the folder that other users must not open.
    let commands = format!(
        "cp -R '{}/integrations/gradescope' source; ln -s \"$(command -v iac-grader)\" source/
        mkdir -p source/cache/engines; cp -R '{1}/providers' source/cache; cp -R '{1}/engines/tofu-1.9.1' source/cache/engines
        env -i PATH=/usr/bin:/bin IAC_GRADER_ENGINE={TOFU_1_9} source/run_autograder",
        env!("CARGO_MANIFEST_DIR"),
        cache().display()
    );
    let said = printed(&refusing(&NEITHER, || {
        world.shell(&commands).output().unwrap()
    }));
    let expected = if is_root() {
        ["sandbox user", "7 of 7"]
    } else {
        ["No sandbox works", "No score"]
    };
    assert_holds(&said, &expected);
    assert!(!world.beside("home/results/forged").exists());
}

#[test]
fn a_shell_finds_no_account_in_the_home() {
    let (world, _) = started();
    for file in [
        ".cloud/keys",
        ".config/cloud/keys",
        ".cloudrc",
        "../elsewhere/keys",
    ] {
        world.put(file, "CANARY");
    }
    std::os::unix::fs::symlink("../elsewhere", world.beside("home/.linked")).unwrap();
    write(&world.beside("home/notes"), "my notes");
    let look = "cd; cat notes .cloud/keys .config/cloud/keys .cloudrc .linked/keys; cd - >/dev/null; iac-grader labs";
    for refused in [&[libc::SYS_acct][..], &NO_MOUNTS] {
        let mut shell = world.shell("iac-grader shell ../work -c \"$COMMAND\"");
        let said = printed(&refusing(refused, || {
            shell.env("COMMAND", look).output().unwrap()
        }));
        assert_holds(&said, &["my notes", "0 of 1 steps done"]);
        assert!(!said.contains("CANARY"), "{said}");
    }
}
