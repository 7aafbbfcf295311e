//! Runs the grader in a world of its own, and makes submissions for it.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use rustix::process::Pid;
use serde_json::Value as Json;
use tempfile::TempDir;

pub const TOFU_1_9: &str = "tofu@1.9.1";
pub const TOFU: &str = "tofu@1.11.5";
pub const TERRAFORM: &str = "terraform@1.15.5";
pub const ENGINES: [&str; 3] = [TOFU_1_9, TOFU, TERRAFORM];

/// The tests' own cache, which `setup` fills on first use.
pub fn cache() -> &'static Path {
    static CACHE: OnceLock<PathBuf> = OnceLock::new();
    CACHE.get_or_init(|| {
        let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache");
        for engine in ENGINES {
            set_up(&cache, &["--engine", engine]);
        }
        for lab in ["mini-plan", "state-hygiene", "state-refactor"] {
            set_up(&cache, &["--lab", lab]);
        }
        if !cfg!(portable) {
            set_up(
                &cache,
                &["--lab", "remote-state", "--sandbox", "bubblewrap"],
            );
        }
        cache
    })
}

pub fn set_up(cache: &Path, args: &[&str]) {
    // The tests run with no PATH, so the cache needs all that is not in the system's folders.
    let clients = tempfile::tempdir().unwrap();
    for name in ["micromamba", "mamba", "conda", "pixi"] {
        if let Ok(client) = which::which(name) {
            symlink(client, clients.path().join(name)).unwrap();
        }
    }
    let mut setup = assert_cmd::Command::new(env!("CARGO_BIN_EXE_iac-grader"));
    setup
        .env("IAC_GRADER_CACHE_DIR", cache)
        .env("PATH", clients.path());
    setup.arg("setup").args(args).assert().success();
}

/// The system's programs, and then those that the tests need and it may lack.
pub fn search_path() -> &'static str {
    static PATH: OnceLock<String> = OnceLock::new();
    PATH.get_or_init(|| {
        let mut path = "/usr/bin:/bin".to_owned();
        for prefix in fs::read_dir(cache().join("tools")).into_iter().flatten() {
            let bin = prefix.unwrap().path().join("bin");
            let name = bin.parent().unwrap().file_name().unwrap().to_string_lossy();
            if regex::regex!(r"^(curl|git|jq|nodejs|python)-[0-9.]+$").is_match(&name) {
                path += &format!(":{}", bin.display());
            }
        }
        // Not /usr/local/bin itself, which may have an engine that a test must not find.
        let links = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bin");
        fs::create_dir_all(&links).unwrap();
        for name in ["git", "jq", "node", "python3"] {
            let own = Path::new("/usr/local/bin").join(name);
            if own.exists() {
                let _ = symlink(own, links.join(name));
            }
        }
        format!("{path}:{}", links.display())
    })
}

/// `git`, `jq` or `python3`.
pub fn tool(name: &str) -> PathBuf {
    which::which_in(name, Some(search_path()), "/").unwrap()
}

/// Nothing listens on this port, so no test can download the real micromamba.
pub const NO_DOWNLOAD: &str = "http://127.0.0.1:1/micromamba";

pub fn binary_of(engine: &str) -> PathBuf {
    let (name, version) = engine.split_once('@').unwrap();
    cache().join(format!("engines/{name}-{version}/{name}"))
}

/// A submission, and a home and a temporary folder beside it.
pub struct World {
    root: TempDir,
    engine: &'static str,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Node {
    Dir,
    Link(PathBuf),
    File { mode: u32, bytes: Vec<u8> },
    Other,
}

pub type Snapshot = BTreeMap<PathBuf, Node>;

impl World {
    pub fn empty() -> Self {
        let root = tempfile::tempdir().unwrap();
        ["work", "home", "tmp"]
            .iter()
            .for_each(|dir| fs::create_dir(root.path().join(dir)).unwrap());
        Self {
            root,
            engine: TOFU_1_9,
        }
    }

    /// The default lab, done right by `engine`.
    pub fn solved_by(engine: &'static str) -> Self {
        static SOLVED: [OnceLock<Snapshot>; 3] = [const { OnceLock::new() }; 3];
        let solved = SOLVED[ENGINES.iter().position(|known| *known == engine).unwrap()]
            .get_or_init(|| {
                let world = Self::empty().graded_by(engine);
                let output = world
                    .grader()
                    .args(["demo", "--mistake", "none", "--keep"])
                    .arg(world.work())
                    .output()
                    .unwrap();
                assert!(output.status.success(), "{}", printed(&output));
                snapshot(&world.work())
            });
        let world = Self::empty().graded_by(engine);
        for (path, node) in solved {
            let path = world.work().join(path);
            match node {
                Node::Dir => fs::create_dir(path).unwrap(),
                Node::Link(target) => symlink(target, path).unwrap(),
                Node::File { bytes, .. } => fs::write(path, bytes).unwrap(),
                Node::Other => {}
            }
        }
        world
    }

    pub fn solved() -> Self {
        Self::solved_by(TOFU_1_9)
    }

    pub fn graded_by(self, engine: &'static str) -> Self {
        Self { engine, ..self }
    }

    /// A path beside the submission.
    pub fn beside(&self, path: &str) -> PathBuf {
        self.root.path().join(path)
    }

    pub fn work(&self) -> PathBuf {
        self.beside("work")
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.work().join(path)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> &Self {
        write(&self.path(path), bytes);
        self
    }

    pub fn replace(&self, path: &str, old: &str, new: &str) -> &Self {
        let text = self.read(path);
        assert!(text.contains(old), "{path} has no {old}");
        self.write(path, text.replace(old, new))
    }

    pub fn copy(&self, from: &str, to: &str) -> &Self {
        self.write(to, self.read(from))
    }

    pub fn remove(&self, path: &str) -> &Self {
        fs::remove_file(self.path(path))
            .or_else(|_| fs::remove_dir_all(self.path(path)))
            .unwrap();
        self
    }

    /// An attribute of the resource with this name in a state.
    pub fn attribute(&self, state: &str, name: &str, attribute: &str) -> String {
        let state: Json = serde_json::from_str(&self.read(state)).unwrap();
        let resource = state["resources"]
            .as_array()
            .unwrap()
            .iter()
            .find(|resource| resource["name"] == name);
        resource.unwrap()["instances"][0]["attributes"][attribute]
            .as_str()
            .unwrap()
            .to_owned()
    }

    /// Runs the engine in the submission, as a learner would, and returns all that it printed.
    pub fn engine(&self, dir: &str, args: &str) -> String {
        let mirrors = fs::read_dir(cache().join("providers")).unwrap();
        let mirrors =
            mirrors.map(|mirror| format!("-plugin-dir={}", mirror.unwrap().path().display()));
        let run = |args: Vec<String>| {
            let mut engine = Command::new(binary_of(self.engine));
            engine.env_clear().envs([
                ("PATH", "/usr/bin:/bin"),
                ("CHECKPOINT_DISABLE", "1"),
                ("TF_DISABLE_PLUGIN_TLS", "1"),
            ]);
            engine
                .env("HOME", self.beside("home"))
                .current_dir(self.path(dir))
                .args(args)
                .output()
                .unwrap()
        };
        let init = run(["init".to_owned()].into_iter().chain(mirrors).collect());
        assert!(init.status.success(), "{}", printed(&init));
        printed(&run(args.split(' ').map(str::to_owned).collect()))
    }

    pub fn apply(&self, dir: &str) -> &Self {
        let output = self.engine(dir, "apply -auto-approve");
        assert!(output.contains("Apply complete"), "{output}");
        self
    }

    /// The grader, offline, with nothing of the developer's own set-up.
    pub fn grader(&self) -> Command {
        let mut grader = Command::new(env!("CARGO_BIN_EXE_iac-grader"));
        grader.env_clear().current_dir(self.beside("home"));
        grader
            .env("HOME", self.beside("home"))
            .env("TMPDIR", self.beside("tmp"))
            .env("IAC_GRADER_CACHE_DIR", cache());
        grader.envs([
            ("PATH", "/nonexistent"),
            ("IAC_GRADER_OFFLINE", "1"),
            ("IAC_GRADER_MICROMAMBA_URL", NO_DOWNLOAD),
            ("IAC_GRADER_ENGINE", self.engine),
        ]);
        grader
    }

    /// A shell in the home folder, with the grader on its `PATH`. It stops at the first failure.
    pub fn shell(&self, commands: &str) -> Command {
        let (grader, mut shell) = (self.grader(), Command::new("/bin/sh"));
        shell.env_clear().envs(
            grader
                .get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        );
        let bin = Path::new(grader.get_program()).parent().unwrap().display();
        shell
            .env("PATH", format!("{bin}:{}", search_path()))
            .current_dir(self.beside("home"))
            .args(["-ec", commands]);
        shell
    }

    /// Runs the grader in the home folder, and returns its exit code and all that it printed.
    pub fn run(&self, args: &[&str]) -> (i32, String) {
        let output = self.grader().args(args).output().unwrap();
        self.assert_nothing_left();
        (output.status.code().unwrap(), printed(&output))
    }

    /// All that the grader prints, which must come with this exit code.
    #[track_caller]
    pub fn says(&self, exit: i32, args: &[&str]) -> String {
        let (code, said) = self.run(args);
        assert_eq!(code, exit, "{said}");
        said
    }

    /// The same, for arguments that have no spaces.
    #[track_caller]
    pub fn says_to(&self, exit: i32, line: &str) -> String {
        self.says(exit, &Vec::from_iter(line.split_whitespace()))
    }

    /// Writes a file in the home folder, which is where the grader runs.
    pub fn put(&self, path: &str, bytes: impl AsRef<[u8]>) -> &Self {
        write(&self.beside("home").join(path), bytes);
        self
    }

    pub fn get(&self, path: &str) -> String {
        fs::read_to_string(self.beside("home").join(path)).unwrap()
    }

    /// A built-in lab, done right.
    pub fn solved_lab(lab: &str) -> Self {
        let world = Self::empty();
        world.says(
            0,
            &[
                "demo",
                "--lab",
                lab,
                "--mistake",
                "none",
                "--keep",
                "../work",
            ],
        );
        world
    }

    pub fn checker(&self, args: &[&str]) -> Command {
        let mut grader = self.grader();
        grader.arg("check").arg(self.work()).args(args);
        grader
    }

    pub fn check(&self, args: &[&str]) -> Graded {
        self.graded(&mut self.checker(args))
    }

    /// Every grading in these tests is held to the promises that all gradings make.
    pub fn graded(&self, checker: &mut Command) -> Graded {
        let before = snapshot(&self.work());
        let output = checker.args(["--format", "json"]).output().unwrap();
        let report: Json = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("{}", printed(&output)));
        assert!(
            snapshot(&self.work()) == before,
            "grading changed the submission"
        );
        self.assert_nothing_left();
        let exit = ["passed", "failed", "", "error"]
            .iter()
            .position(|status| report["status"] == *status);
        assert_eq!(
            output.status.code(),
            exit.map(|exit| exit as i32),
            "{report:#}"
        );
        Graded(report)
    }

    pub fn assert_nothing_left(&self) {
        assert_eq!(self.processes(), Vec::<String>::new());
        assert_eq!(
            snapshot(&self.beside("tmp"))
                .into_keys()
                .collect::<Vec<_>>(),
            Vec::<PathBuf>::new()
        );
    }

    /// The command lines of the processes that use this world's temporary folder.
    pub fn processes(&self) -> Vec<String> {
        Vec::from_iter(
            self.processes_with_ids()
                .into_iter()
                .map(|(command, _)| command),
        )
    }

    /// The first of those whose command line starts with these words.
    pub fn wait_for_process(&self, words: &str) -> Pid {
        let mut found = None;
        wait_until(words, || {
            let mut processes = self.processes_with_ids().into_iter();
            found = processes.find(|(command, _)| command.starts_with(words));
            found.is_some()
        });
        found.unwrap().1
    }

    fn processes_with_ids(&self) -> Vec<(String, Pid)> {
        let tmp = self.beside("tmp").canonicalize().unwrap();
        // macOS has no such folder, so only Linux shows what is left running.
        let processes = fs::read_dir("/proc")
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let ours = |process: PathBuf| {
            let id = Pid::from_raw(process.file_name()?.to_str()?.parse().ok()?)?;
            let command = String::from_utf8_lossy(&fs::read(process.join("cmdline")).ok()?)
                .replace('\0', " ");
            let works_here =
                fs::read_link(process.join("cwd")).is_ok_and(|cwd| cwd.starts_with(&tmp));
            // Under bubblewrap, its folder has the path that the work had.
            let environment = fs::read(process.join("environ")).unwrap_or_default();
            let said = format!("{command} {}", String::from_utf8_lossy(&environment));
            (works_here || said.contains(&format!("{}/", tmp.display()))).then_some((command, id))
        };
        processes.filter_map(ours).collect()
    }

    /// Writes a lab beside the submission, and returns its path. `body` follows the header.
    pub fn lab(&self, body: &str) -> String {
        write(
            &self.beside("course/labs/trial/lab.toml"),
            format!("format = 1\ntitle = 'Trial'\n{body}"),
        );
        self.beside("course/labs/trial").display().to_string()
    }

    /// Grades a lab with one step, `s`, whose checks are written as `[check.ID]` and get a title.
    pub fn try_checks(&self, checks: &str) -> Graded {
        self.check(&["--lab", &self.lab_of_checks(checks)])
    }

    pub fn lab_of_checks(&self, checks: &str) -> String {
        let lines = checks
            .lines()
            .map(|line| match line.trim().strip_prefix("[check.") {
                Some(id) => format!("[step.s.check.{id}\ntitle = 'A check'\n"),
                None => format!("{line}\n"),
            });
        self.lab(&format!(
            "step.s.title = 'A step'\n{}",
            lines.collect::<String>()
        ))
    }

    /// Lets the commands in a sandbox find `git`, `jq` and `python3`, wherever they are.
    pub fn offer_tools(&self) -> &Self {
        let tools = cache().join("tools");
        self.settings(&format!(
            "path = '{}'\nreadable = '{}'",
            search_path(),
            tools.display()
        ))
    }

    /// Lets a build without a sandbox run work that `start` did not begin.
    pub fn trust_the_work(&self) -> &Self {
        if cfg!(portable) {
            self.put(".config/iac-grader/grader.toml", "sandbox = 'off'");
        }
        self
    }

    pub fn settings(&self, text: &str) -> &Self {
        write(&self.beside("home/grader.toml"), text);
        self
    }
}

pub fn write(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

pub fn script(path: &Path, body: &str) -> String {
    // Written by a child, because a file that this process has open for writing cannot be run while
    // another test's fork still holds a copy of the descriptor.
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let writer = duct::cmd!("/bin/sh", "-c", r#"cat >"$0" && chmod +x "$0""#, path);
    writer
        .stdin_bytes(format!("#!/bin/sh\n{body}\n"))
        .run()
        .unwrap();
    path.display().to_string()
}

pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

/// A zip file with these names and contents.
pub fn zip(entries: impl IntoIterator<Item = (impl ToString, impl AsRef<[u8]>)>) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        archive
            .start_file(name.to_string(), zip::write::SimpleFileOptions::default())
            .unwrap();
        std::io::Write::write_all(&mut archive, bytes.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn printed(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub fn snapshot(root: &Path) -> Snapshot {
    let (mut nodes, mut pending) = (Snapshot::new(), vec![root.to_owned()]);
    while let Some(dir) = pending.pop() {
        for path in fs::read_dir(dir)
            .unwrap()
            .map(|entry| entry.unwrap().path())
        {
            let metadata = path.symlink_metadata().unwrap();
            let node = match metadata.file_type() {
                kind if kind.is_dir() => Node::Dir,
                kind if kind.is_symlink() => Node::Link(path.read_link().unwrap()),
                kind if kind.is_file() && metadata.len() < 1 << 26 => Node::File {
                    mode: metadata.permissions().mode(),
                    bytes: fs::read(&path).unwrap(),
                },
                _ => Node::Other,
            };
            pending.extend((node == Node::Dir).then(|| path.clone()));
            nodes.insert(path.strip_prefix(root).unwrap().to_owned(), node);
        }
    }
    nodes
}

/// A JSON report.
pub struct Graded(pub Json);

impl Graded {
    /// Every check, as `step.check`.
    pub fn checks(&self) -> Vec<(String, &Json)> {
        let name = |step: &Json, check: &Json| {
            format!(
                "{}.{}",
                step["id"].as_str().unwrap(),
                check["id"].as_str().unwrap()
            )
        };
        let steps = self.0["steps"].as_array().unwrap().iter();
        steps
            .flat_map(|step| {
                step["checks"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(move |check| (name(step, check), check))
            })
            .collect()
    }

    pub fn check(&self, name: &str) -> &Json {
        self.checks()
            .into_iter()
            .find(|(id, _)| id == name)
            .unwrap_or_else(|| panic!("no {name} in {:#}", self.0))
            .1
    }

    #[track_caller]
    pub fn passes(&self) -> &Self {
        self.misses(&[])
    }

    /// Exactly these steps did not pass.
    #[track_caller]
    pub fn misses(&self, steps: &[&str]) -> &Self {
        let missed = self.0["steps"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|step| step["status"] != "passed");
        let missed: Vec<&str> = missed.map(|step| step["id"].as_str().unwrap()).collect();
        let why: Vec<_> = self
            .checks()
            .into_iter()
            .filter(|(_, check)| check["status"] != "passed")
            .collect();
        assert_eq!(missed, steps, "{why:#?}");
        self
    }

    #[track_caller]
    pub fn has(&self, name: &str, status: &str, words: &str) -> &Self {
        let check = self.check(name);
        assert!(
            check["status"] == status && check["message"].as_str().unwrap().contains(words),
            "{name}: {check:#}"
        );
        self
    }

    #[track_caller]
    pub fn fails(&self, name: &str, words: &str) -> &Self {
        self.has(name, "failed", words)
    }
}

#[track_caller]
pub fn assert_holds(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "no `{phrase}` in\n{text}");
    }
}
