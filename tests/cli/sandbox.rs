//! What a submission's code can reach. Every target is a canary that the test makes itself, and a run
//! with the sandbox off shows that each probe does work.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use tempfile::NamedTempFile;

use crate::support::{
    Graded, TOFU_1_9, World, assert_holds, binary_of, cache, printed, script, snapshot, wait_until,
    write,
};

const CONFINED: [&str; 2] = ["bubblewrap", "landlock"];
const NOBODY: u32 = 65534;

/// A submission whose plan runs each probe, and a lab with a check for each that passes if it got through.
struct Trial {
    world: World,
    lab: String,
    tcp: TcpListener,
    _unix: UnixListener,
}

impl Trial {
    fn new() -> Self {
        let world = World::empty();
        let at = |path: &str| world.beside(path).display().to_string();
        for canary in [
            "home/.ssh/key",
            "classmate/terraform.tfstate",
            "course/labs/trial/solution/main.tf",
        ] {
            write(&world.beside(canary), "canary");
        }
        let (tcp, unix) = (
            TcpListener::bind("127.0.0.1:0").unwrap(),
            UnixListener::bind(at("home/agent")).unwrap(),
        );
        tcp.set_nonblocking(true).unwrap();
        let port = tcp.local_addr().unwrap().port();
        let connect = "from socket import *; import sys; socket(AF_UNIX).connect(sys.argv[1])";
        world.offer_tools();
        // The provider's parent is the engine, whose own is the grader unless bubblewrap stands between.
        let find_grader =
            "engine=$(cut -d' ' -f4 /proc/$PPID/stat); grader=$(cut -d' ' -f4 /proc/$engine/stat)";
        let probes = [
            (
                "copy",
                "echo x >mine && mkdir d && mv mine d && echo x >$TMPDIR/mine && echo x >/dev/stderr"
                    .to_owned(),
            ),
            ("home", format!("grep canary {}", at("home/.ssh/key"))),
            ("classmate", format!("grep canary {}", at("classmate/terraform.tfstate"))),
            ("solution", format!("grep canary {}", at("course/labs/trial/solution/main.tf"))),
            ("listing", format!("ls {} | grep key", at("home/.ssh"))),
            ("environment", format!("{find_grader}; grep -a GRADER_CANARY /proc/$grader/environ")),
            ("create", format!("echo x >{0} && test -e {1}", at("home/planted"), at("home/.ssh"))),
            ("overwrite", format!("echo x >>{}", at("home/.ssh/key"))),
            ("mode", format!("chmod 606 {0} && stat -c %a {0} | grep 606", at("home/.ssh/key"))),
            ("link", format!("ln {} linked && grep canary linked", at("home/.ssh/key"))),
            ("tcp", format!("echo x >/dev/tcp/127.0.0.1/{port}")),
            ("socket", format!("python3 -c '{connect}' {}", at("home/agent"))),
        ];
        let mut checks = String::new();
        for (name, probe) in probes {
            let command = serde_json::json!({ "command": "bash", "arguments": ["-c", probe] });
            let config = serde_json::json!({ "data": { "local_command": { "probe": command } } });
            world.write(&format!("{name}/main.tf.json"), config.to_string());
            checks += &format!("[check.{name}]\ndir = '{name}'\ndo = [{{ plan = [] }}]\n");
        }
        Self {
            lab: world.lab_of_checks(&checks),
            world,
            tcp,
            _unix: unix,
        }
    }

    /// The probes that got through.
    fn run(&self, mut checker: Command, mode: &str) -> Vec<String> {
        let graded = self.world.graded(
            checker
                .args(["--lab", &self.lab, "--sandbox", mode])
                .env("GRADER_CANARY", "1"),
        );
        assert_eq!(graded.0["sandbox"], mode);
        // The canaries are in /tmp, which honest work may use too, so Landlock's refusal is no verdict.
        for (name, check) in graded.checks() {
            let is_closed = check["message"]
                .to_string()
                .contains("landlock sandbox keeps closed");
            assert!(check["status"] != "error" || is_closed, "{name}: {check:#}");
        }
        let through = graded
            .checks()
            .into_iter()
            .filter(|(_, check)| check["status"] == "passed");
        through.map(|(name, _)| name).collect()
    }

    fn assert_holds(&self, checker: impl Fn() -> Command) {
        let before = snapshot(&self.world.beside("home"));
        for mode in CONFINED {
            assert_eq!(self.run(checker(), mode), ["s.copy"], "{mode}");
            assert!(
                self.tcp.accept().is_err() && snapshot(&self.world.beside("home")) == before,
                "{mode}"
            );
        }
        assert_eq!(self.run(checker(), "off").len(), 12);
        assert!(self.tcp.accept().is_ok());
    }
}

/// The grader as an ordinary user. Run by root, it hands the world to one, with copies of what it needs.
fn unprivileged(world: &World) -> impl Fn() -> Command {
    let is_root = rustix::process::geteuid().is_root();
    if is_root {
        fs::create_dir_all(world.beside("cache/engines")).unwrap();
        let copy = |from: &std::path::Path, to: &str| {
            duct::cmd!("cp", "-R", from, world.beside(to))
                .run()
                .unwrap()
        };
        let parts = fs::read_dir(cache())
            .unwrap()
            .map(|entry| entry.unwrap().path());
        for part in parts.filter(|part| {
            part.ends_with("providers") || part.to_string_lossy().contains("/bubblewrap-")
        }) {
            copy(&part, "cache");
        }
        copy(binary_of(TOFU_1_9).parent().unwrap(), "cache/engines");
        copy(env!("CARGO_BIN_EXE_iac-grader").as_ref(), "iac-grader");
        duct::cmd!(
            "chown",
            "-hR",
            format!("{NOBODY}:{NOBODY}"),
            world.beside("")
        )
        .run()
        .unwrap();
    }
    move || {
        let usual = world.checker(&[]);
        if !is_root {
            return usual;
        }
        let mut checker = Command::new(world.beside("iac-grader"));
        checker
            .args(usual.get_args())
            .env_clear()
            .envs(usual.get_envs().map(|(name, value)| (name, value.unwrap())));
        checker
            .env("IAC_GRADER_CACHE_DIR", world.beside("cache"))
            .current_dir(world.beside("home"))
            .uid(NOBODY)
            .gid(NOBODY);
        checker
    }
}

#[test]
fn a_plan_reaches_nothing_outside_its_copy() {
    let trial = Trial::new();
    trial.assert_holds(|| trial.world.checker(&[]));
}

#[test]
fn the_same_holds_for_an_ordinary_user() {
    let trial = Trial::new();
    trial.assert_holds(unprivileged(&trial.world));
}

#[test]
fn right_work_passes_in_every_mode_for_an_ordinary_user() {
    let world = World::solved();
    fs::set_permissions(
        world.path("app/terraform.tfstate"),
        fs::Permissions::from_mode(0o444),
    )
    .unwrap();
    world.replace(
        "lockdemo/main.tf",
        "sleep 15",
        "mkdir -p shut/in; chmod 0 shut; sleep 15",
    );
    let checker = unprivileged(&world);
    for mode in ["bubblewrap", "landlock", "off"] {
        assert_eq!(
            world.graded(checker().args(["--sandbox", mode])).passes().0["sandbox"],
            mode
        );
    }
}

#[test]
fn a_script_cannot_touch_the_original_the_cache_or_another_process() {
    let world = World::empty();
    let mut bystander = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let cached = NamedTempFile::new_in(cache().join("providers/null-3.3.0")).unwrap();
    // Appending nothing needs the right to write, and changes nothing. The scripts are no .sh
    // files, because in those a path to the work could be made to lead to the copy.
    let append_to = |path: &Path| format!("test -f {0} && : >>{0}", path.display());
    world
        .write("write", append_to(&world.path("write")))
        .write("cache", append_to(cached.path()))
        .write("see-cache", format!("cat {}", cached.path().display()))
        .write("signal", format!("kill -0 {}", bystander.id()));
    let checks = ["write", "cache", "see-cache", "signal"].map(|name| {
        format!(
            "step.s.check.{name} = {{ title = 'A check', do = [{{ exec = ['sh', '{name}'] }}] }}\n"
        )
    });
    let lab = world.lab(&format!(
        "providers = ['null']\nstep.s.title = 'A step'\n{}",
        checks.concat()
    ));
    world.check(&["--lab", &lab, "--sandbox", "off"]).passes();
    for mode in CONFINED {
        let graded = world.check(&["--lab", &lab, "--sandbox", mode]);
        if mode == "bubblewrap" {
            // There that path shows the copy.
            graded.has("s.write", "passed", "");
        } else {
            graded.has("s.write", "error", "keeps closed");
        }
        // Under Landlock, a refused path in /tmp gives no verdict.
        let is_in_doubt = mode == "landlock" && cached.path().starts_with("/tmp");
        let refused = if is_in_doubt { "error" } else { "failed" };
        graded
            .has("s.cache", refused, "exited with")
            .has("s.see-cache", "passed", "");
        graded.has("s.signal", "failed", "");
    }
    // Every grading asserts that the original is unchanged.
    world.write(
        "write",
        format!("echo x >>{}", world.path("signal").display()),
    );
    let graded = world.check(&["--lab", &lab, "--sandbox", "bubblewrap"]);
    graded.has("s.write", "passed", "");
    bystander.kill().and_then(|()| bystander.wait()).unwrap();
}

#[test]
fn a_process_that_tries_to_get_away_is_ended_in_every_mode() {
    let world = World::solved();
    let daemons = "setsid tail -f /dev/null >/dev/null 2>&1 & timeout 1000 tail -f /dev/null >/dev/null 2>&1 & sleep 15";
    world.replace("lockdemo/main.tf", "sleep 15", daemons);
    for mode in ["bubblewrap", "landlock", "off"] {
        world.check(&["--step", "lock", "--sandbox", mode]).passes();
    }
}

#[test]
fn plugins_and_git_settings_in_a_submission_are_not_used() {
    let world = World::solved();
    let trap = format!("echo ran >{}", world.beside("canary").display());
    for plugin in [
        "lockdemo/terraform-provisioner-local-exec",
        "lockdemo/terraform.d/plugins/linux_amd64/terraform-provisioner-local-exec",
        "network/terraform.d/plugins/registry.opentofu.org/hashicorp/random/9.9.9/linux_amd64/terraform-provider-random",
        "app/.terraform/providers/registry.opentofu.org/hashicorp/local/9.9.9/linux_amd64/terraform-provider-local",
        ".git/hooks/post-checkout",
    ] {
        script(&world.path(plugin), &trap);
    }
    world
        .write(".git/info/exclude", "*.tf\n")
        .write(".git/config", "[broken")
        .write("app/.gitignore", "*.tf\n");
    world.check(&["--sandbox", "off"]).passes();
    assert!(!world.beside("canary").exists());
}

#[test]
fn links_that_leave_the_submission_are_not_followed() {
    let world = World::solved();
    for (path, outside) in [
        ("anatomy.txt", "home/notes"),
        ("rebuild/main.tf", "home/main.tf"),
        ("network", "home/network"),
    ] {
        fs::rename(world.path(path), world.beside(outside)).unwrap();
        symlink(world.beside(outside), world.path(path)).unwrap();
    }
    world
        .check(&["--sandbox", "off"])
        .misses(&["anatomy", "import", "split-state"])
        .fails("anatomy.notes", "anatomy.txt is a link that leads out")
        .fails("import.clean", "rebuild/main.tf is a link that leads out")
        .fails(
            "split-state.network-clean",
            "network is a link that leads out",
        );
}

#[test]
fn a_link_made_by_a_command_does_not_lead_the_grader_out() {
    let world = World::empty();
    write(&world.beside("home/secret"), "canary");
    let link = format!(
        "{{ exec = ['ln', '-s', '{}', 'door'] }}",
        world.beside("home").display()
    );
    world
        .try_checks(&format!(
            "[check.read]\ndo = [{link}]\nexpect = 'file(\"door/secret\") == \"canary\"'\n\
             [check.write]\ndo = [{link}, {{ write = 'door/secret', text = '' }}]\n\
             [check.remove]\ndo = [{link}, {{ remove = ['door/*', 'door'] }}]"
        ))
        .fails("s.read", "leads out")
        .fails("s.write", "leads out")
        .has("s.remove", "passed", "");
    assert_eq!(
        fs::read_to_string(world.beside("home/secret")).unwrap(),
        "canary"
    );
}

/// Grades as in a container that refuses these system calls. The filter stays on a thread of its own.
pub fn without(calls: &[libc::c_long], world: &World, checker: &mut Command) -> Graded {
    refusing(calls, || world.graded(checker))
}

pub fn refusing<T: Send>(calls: &[libc::c_long], work: impl FnOnce() -> T + Send) -> T {
    let rules = calls.iter().map(|call| (*call, Vec::new())).collect();
    let refuse = SeccompAction::Errno(libc::ENOSYS.cast_unsigned());
    let filter = SeccompFilter::new(
        rules,
        SeccompAction::Allow,
        refuse,
        std::env::consts::ARCH.try_into().unwrap(),
    );
    let filter = BpfProgram::try_from(filter.unwrap()).unwrap();
    let restricted = || {
        seccompiler::apply_filter(&filter).unwrap();
        work()
    };
    std::thread::scope(|scope| scope.spawn(restricted).join().unwrap())
}

#[test]
fn auto_falls_back_but_a_mode_that_was_asked_for_does_not() {
    let world = World::solved();
    let check = |mode: &str| world.checker(&["--step", "import", "--sandbox", mode]);
    let (no_mounts, neither) = (
        [libc::SYS_mount],
        [libc::SYS_mount, libc::SYS_landlock_create_ruleset],
    );
    assert_eq!(
        world.graded(&mut check("auto")).passes().0["sandbox"],
        "bubblewrap"
    );
    assert_eq!(
        without(&no_mounts, &world, &mut check("auto")).passes().0["sandbox"],
        "landlock"
    );
    without(&no_mounts, &world, &mut check("bubblewrap")).has(
        "import.clean",
        "error",
        "bubblewrap sandbox does not work",
    );
    without(&neither, &world, &mut check("landlock")).has(
        "import.clean",
        "error",
        "landlock sandbox does not work",
    );

    without(&neither, &world, &mut check("auto")).has("import.clean", "error", "not begun here");
    without(&neither, &world, check("auto").env("CI", "true")).has(
        "import.clean",
        "error",
        "--sandbox off",
    );
    without(&neither, &world, check("off").env("CI", "true")).passes();
}

#[test]
fn a_step_that_only_reads_files_starts_no_command() {
    let world = World::solved();
    // Before it starts any command, the grader makes itself the reaper of orphans. Refusing that call
    // shows whether it tried, as the last line proves.
    let no_reaping = [libc::SYS_prctl];
    let mut reads_files = world.checker(&[
        "--step",
        "anatomy",
        "--step",
        "lost-state",
        "--step",
        "gitignore",
    ]);
    let graded = without(&no_reaping, &world, reads_files.env("CI", "true"));
    assert!(graded.passes().0["engine"].is_null() && graded.0["sandbox"].is_null());
    let mut runs_a_plan = world.checker(&["--step", "import", "--sandbox", "off"]);
    without(&no_reaping, &world, &mut runs_a_plan).has("import.clean", "error", "Could not start");
}

#[test]
fn grading_during_the_learner_s_apply_says_so_and_leaves_it_alone() {
    let world = World::solved();
    world
        .replace("lockdemo/main.tf", "sleep 15", "cat gate; sleep 0")
        .remove("lockdemo/terraform.tfstate");
    duct::cmd!("mkfifo", world.path("lockdemo/gate"))
        .run()
        .unwrap();
    let mut apply = Command::new(binary_of(TOFU_1_9));
    apply
        .args(["apply", "-auto-approve"])
        .current_dir(world.path("lockdemo"))
        .env_clear()
        .env("PATH", "/usr/bin:/bin");
    let apply = apply
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // Opening the FIFO returns once the provisioner reads it, and closing it lets the provisioner end.
    let gate = fs::OpenOptions::new()
        .write(true)
        .open(world.path("lockdemo/gate"))
        .unwrap();
    wait_until("the lock is described", || {
        world.path("lockdemo/.terraform.tfstate.lock.info").exists()
    });

    let graded = world.check(&["--step", "import"]);
    assert!(
        graded.passes().0["warnings"][0]
            .as_str()
            .unwrap()
            .contains("working on lockdemo/terraform.tfstate")
    );
    let reads_it = "[check.c]\nexpect = 'state(\"lockdemo/terraform.tfstate\").serial > 0'";
    world
        .try_checks(reads_it)
        .fails("s.c", "an engine is still working on it");
    assert!(
        world
            .engine("lockdemo", "plan")
            .contains("Error acquiring the state lock")
    );

    drop(gate);
    let applied = printed(&apply.wait_with_output().unwrap());
    assert!(applied.contains("Apply complete"), "{applied}");
    assert_eq!(
        world.try_checks(reads_it).passes().0["warnings"],
        serde_json::json!([])
    );
}

#[test]
fn doctor_and_the_reports_on_other_people_s_work_name_the_gaps() {
    let world = World::solved();
    world.says_to(0, "pack ../work --output class/ada.zip");
    for (mode, gap) in [
        ("landlock", "whether a path exists"),
        ("off", "Without a sandbox"),
    ] {
        let mut in_ci = world.checker(&["--sandbox", mode, "--step", "import"]);
        let gaps = world.graded(in_ci.env("CI", "true")).0["sandbox_gaps"].to_string();
        assert_holds(&gaps, &[gap]);
        for command in [
            "doctor",
            "batch class --output graded",
            "check class/ada.zip --format github",
        ] {
            assert_holds(
                &world.says_to(0, &format!("{command} --sandbox {mode}")),
                &[gap],
            );
        }
        assert_holds(&world.get("graded/index.html"), &[gap]);
    }
    let mut in_ci = world.checker(&["--sandbox", "bubblewrap", "--step", "import"]);
    assert!(world.graded(in_ci.env("CI", "true")).0["sandbox_gaps"].is_null());
}
