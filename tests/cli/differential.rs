//! The grader's `plan-clean` must agree with the engine run in place, whatever the work looks like.
//!
//! `DIFFERENTIAL_CASES` says how many configurations each engine gets, and `DIFFERENTIAL_SEED` is
//! the seed of the first.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use fastrand::Rng;

use crate::support::{TERRAFORM, TOFU, TOFU_1_9, World, binary_of, cache, printed, write};

const FOLDER_NAMES: [&str; 7] = [
    "work",
    "R&D",
    "my lab (1)",
    "état-状態",
    "a<b>'c",
    "$HOME {x}",
    "deep/er/still",
];

/// The first is the version that the grader has. The learner also has the others.
const RANDOM_VERSIONS: [&str; 3] = ["3.9.0", "3.5.1", "2.3.1"];
const PROVIDER_PINS: [&str; 7] = [
    ">= 3.0",
    "= 3.5.1",
    "3.5.1",
    "~> 3.5.0",
    "< 3",
    "> 3.5.0, != 3.9.0",
    "~> 2.3",
];

const BACKENDS: [&str; 7] = [
    "",
    "",
    "backend \"local\" {}",
    "backend \"local\" { path = \"live.tfstate\" }",
    "backend \"local\" { path = \"states/dev/current.json\" }",
    "backend \"local\" { path = \"../kept.tfstate\" }",
    "backend \"local\" { workspace_dir = \"spaces\" }",
];

const FILE_NAMES: [&str; 6] = [
    "out/a.txt",
    "${path.module}/out/a.txt",
    "${path.cwd}/out/a.txt",
    "${abspath(path.root)}/out/run.sh",
    "../out/a.sh",
    "HERE/out/a.txt",
];

const CONTENTS: [&str; 8] = [
    "random_id.a.hex",
    "<<END\nid ${random_id.a.hex}\nEND",
    "sha1(<<END\none\ntwo\nEND\n)",
    "\"cd ${abspath(path.module)}\\n\"",
    "md5(path.cwd)",
    "jsonencode({ at = path.cwd })",
    "filesha256(\"main.tf\")",
    "filemd5(\"versions.tf\")",
];

/// One generated piece of work. Its configuration is in `app/`.
struct Work {
    world: World,
    engine: &'static str,
    top: PathBuf,
    workspace: &'static str,
}

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

impl Work {
    fn generate(engine: &'static str, random: &mut Rng) -> Self {
        let world = World::empty().graded_by(engine);
        let top = world.path(pick(random, &FOLDER_NAMES));
        let app = top.join("app");
        let line_end = pick(random, &["\n", "\n", "\r\n"]);
        let put = |name: &str, text: &str| write(&app.join(name), text.replace('\n', line_end));

        let own_version = format!("= {}", engine.split_once('@').unwrap().1);
        let required = pick(random, &[">= 1.6", "~> 1.5", &own_version]);
        let source = pick(random, &["hashicorp/random", "HOST/hashicorp/random"]);
        let host = pick(random, &["registry.terraform.io", "registry.opentofu.org"]);
        let source = source.replace("HOST", host);
        let pin = pick(random, &PROVIDER_PINS);
        let providers = format!(
            "required_providers {{\nrandom = {{ source = \"{source}\", version = \"{pin}\" }}\n}}"
        );
        let backend = pick(random, &BACKENDS);
        put(
            "versions.tf",
            &format!(
                "terraform {{\nrequired_version = \"{required}\"\n{backend}\n{providers}\n}}\n"
            ),
        );

        let file_name = pick(random, &FILE_NAMES).replace("HERE", &app.to_string_lossy());
        let content = pick(random, &CONTENTS);
        let mut main = format!(
            "resource \"random_id\" \"a\" {{\nbyte_length = 2\n}}\n\
             resource \"local_file\" \"f\" {{\nfilename = \"{file_name}\"\ncontent = {content}\n}}\n"
        );
        if random.u8(..3) == 0 {
            main += "module \"m\" {\nsource = \"../modules/m\"\n}\n";
            let module = "resource \"terraform_data\" \"at\" {\ninput = abspath(path.module)\n}\n\
                          resource \"random_pet\" \"p\" {}\n";
            put(
                "../modules/m/main.tf",
                &format!("terraform {{\n{providers}\n}}\n{module}"),
            );
        }
        put("main.tf", &main);
        if random.u8(..4) == 0 {
            let json = r#"{"terraform": {"required_version": ">= 1.5"}, "output": {"o": {"value": "${path.cwd}"}}}"#;
            put("more.tf.json", json);
        }
        let workspace = pick(random, &["default", "default", "default", "qa"]);
        Self {
            world,
            engine,
            top,
            workspace,
        }
    }

    /// A mirror like the learner's, where older versions are to be had.
    fn mirror(&self) -> PathBuf {
        let mirror = self.world.beside("mirror");
        for (name, versions) in [("random", &RANDOM_VERSIONS[..]), ("local", &["2.9.0"])] {
            for host in ["registry.terraform.io", "registry.opentofu.org"] {
                let filed = format!("{host}/hashicorp/{name}");
                let real = format!("providers/{name}-{0}/{filed}/{0}", versions[0]);
                let platform = only_entry(&cache().join(real));
                let binary = only_entry(&platform);
                for version in versions {
                    let dir = mirror.join(&filed).join(version);
                    let dir = dir.join(platform.file_name().unwrap());
                    fs::create_dir_all(&dir).unwrap();
                    symlink(&binary, dir.join(binary.file_name().unwrap())).unwrap();
                }
            }
        }
        mirror
    }

    fn engine(&self, args: &[&str]) -> std::process::Output {
        let mut engine = Command::new(binary_of(self.engine));
        engine.env_clear().current_dir(self.top.join("app"));
        engine.env("HOME", self.world.beside("home"));
        engine.envs([("CHECKPOINT_DISABLE", "1"), ("TF_DISABLE_PLUGIN_TLS", "1")]);
        engine.args(args).output().unwrap()
    }

    fn apply(&self) {
        let mirror = format!("-plugin-dir={}", self.mirror().display());
        let mut commands = vec![vec!["init", "-input=false", &mirror]];
        if self.workspace != "default" {
            commands.push(vec!["workspace", "new", self.workspace]);
        }
        commands.push(vec!["apply", "-auto-approve"]);
        for args in commands {
            let output = self.engine(&args);
            assert!(output.status.success(), "{}", printed(&output));
        }
    }

    /// Half of the time it changes something, which may or may not dirty the plan.
    fn disturb(&self, random: &mut Rng) {
        let app = self.top.join("app");
        let edit = |name: &str, old: &str, new: &str| {
            let text = fs::read_to_string(app.join(name)).unwrap();
            write(&app.join(name), text.replace(old, new));
        };
        match random.u8(..16) {
            0 => edit("main.tf", "byte_length = 2", "byte_length = 3"),
            1 => edit("versions.tf", ", version = \"", ", version = \"???"),
            2 => edit("versions.tf", ", version = \"", ", version = \"< 1, > 2, "),
            3 => edit(
                "versions.tf",
                "required_version = \"",
                "required_version = \"!",
            ),
            4 => {
                edit("main.tf", "\r\n", "\n");
                edit("main.tf", "\n", pick(random, &["\n", "\r\n"]));
            }
            5 => {
                let _ = fs::remove_dir_all(app.join("out"));
            }
            6 | 7 => {
                // Beside a backend with a path of its own, this is a state that no longer counts.
                let state = self.engine(&["state", "pull"]).stdout;
                self.engine(&["state", "rm", "random_id.a"]);
                write(&app.join("terraform.tfstate"), state);
            }
            _ => {}
        }
    }

    /// With what the engine printed.
    fn verdict_in_place(&self) -> (&'static str, String) {
        let plan = self.engine(&["plan", "-input=false", "-detailed-exitcode"]);
        let verdict = if plan.status.success() {
            "passed"
        } else {
            "failed"
        };
        (verdict, printed(&plan))
    }

    /// On the folder or, as CI would see it, on its archive after the folder has gone.
    fn report(&self, is_packed: bool) -> serde_json::Value {
        let workspace = self.workspace;
        let check =
            format!("[check.c]\nuse = 'plan-clean'\ndir = 'app'\nwith.workspace = '{workspace}'");
        let lab = self.world.lab_of_checks(&check);
        let mut graded = self.top.to_str().unwrap();
        if is_packed {
            let pack = ["pack", graded, "--lab", &lab, "--output", "work.tar"];
            self.world.says(0, &pack);
            fs::remove_dir_all(&self.top).unwrap();
            graded = "work.tar";
        }
        let mut checker = self.world.grader();
        checker.args(["check", graded, "--lab", &lab, "--sandbox", "bubblewrap"]);
        self.world.graded(&mut checker).0
    }
}

fn only_entry(dir: &Path) -> PathBuf {
    fs::read_dir(dir).unwrap().next().unwrap().unwrap().path()
}

fn agrees_with(engine: &'static str, usual_first_seed: u64) {
    let number = |name, usual| std::env::var(name).map_or(usual, |it| it.parse().unwrap());
    let first = number("DIFFERENTIAL_SEED", usual_first_seed);
    let mut disagreements = Vec::new();
    let mut clean = 0;
    let cases = number("DIFFERENTIAL_CASES", 6);
    for seed in first..first + cases {
        let mut random = Rng::with_seed(seed);
        let work = Work::generate(engine, &mut random);
        work.apply();
        work.disturb(&mut random);
        let (expected, plan) = work.verdict_in_place();
        clean += u64::from(expected == "passed");
        let report = work.report(random.bool());
        if report["status"] != expected {
            let check = &report["steps"][0]["checks"][0];
            println!("seed {seed} should have {expected}: {check}\n{plan}");
            disagreements.push(seed);
        }
    }
    println!("{engine}: {cases} configurations, {clean} of them clean");
    assert_eq!(disagreements, Vec::<u64>::new());
}

#[test]
fn plan_clean_agrees_with_opentofu_1_9() {
    agrees_with(TOFU_1_9, 1000);
}

#[test]
fn plan_clean_agrees_with_opentofu_1_11() {
    agrees_with(TOFU, 2000);
}

#[test]
fn plan_clean_agrees_with_terraform() {
    agrees_with(TERRAFORM, 3000);
}
