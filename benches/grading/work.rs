//! The submissions to measure with, and the commands that grade them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value as Json;

use crate::Result;
use crate::measure::time;

pub const THIS_BUILD: &str = env!("CARGO_BIN_EXE_iac-grader");
pub const DEFAULT_LAB: &str = "iac-state";
pub const SERVICE_LAB: &str = "remote-state";
pub const ENGINES: [&str; 3] = ["tofu@1.9.1", "tofu@1.11.5", "terraform@1.15.5"];

pub struct Bench {
    /// This one, and then any that is measured beside it.
    pub builds: Vec<PathBuf>,
    pub network: Option<PathBuf>,
    pub cache: PathBuf,
    pub dir: tempfile::TempDir,
}

impl Bench {
    pub fn new(beside: Option<PathBuf>, network: Option<PathBuf>) -> Result<Self> {
        let mut builds = vec![PathBuf::from(THIS_BUILD)];
        builds.extend(beside.map(fs::canonicalize).transpose()?);
        Ok(Self {
            builds,
            network,
            cache: Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"),
            dir: tempfile::tempdir()?,
        })
    }

    pub fn grader(&self, build: impl AsRef<Path>, command: &str, engine: &str) -> Command {
        let mut grader = Command::new(build.as_ref());
        grader
            .args([command, "--engine", engine])
            .env("IAC_GRADER_CACHE_DIR", &self.cache)
            .env("XDG_STATE_HOME", self.dir.path().join("state"))
            .current_dir(self.dir.path());
        grader
    }

    pub fn check(&self, work: &Path, engine: &str) -> Command {
        let mut check = self.grader(THIS_BUILD, "check", engine);
        check.arg(work);
        check
    }

    /// A new submission in which `engine` has done the lab right.
    pub fn solved(&self, lab: &str, engine: &str) -> Result<PathBuf> {
        let work = tempfile::tempdir_in(&self.dir)?.keep();
        time(
            self.grader(THIS_BUILD, "setup", engine)
                .args(["--lab", lab]),
        )?;
        time(
            self.grader(THIS_BUILD, "demo", engine)
                .args(["--lab", lab, "--mistake", "none", "--keep"])
                .arg(&work),
        )?;
        Ok(work)
    }

    /// A folder of right submissions, packed and named as Canvas does it. Each has lineages of its own.
    pub fn class_of(&self, learners: usize) -> Result<PathBuf> {
        let (work, class) = (
            self.solved(DEFAULT_LAB, ENGINES[0])?,
            tempfile::tempdir_in(&self.dir)?.keep(),
        );
        let uuid = regex::Regex::new("[0-9a-f]{8}((-[0-9a-f]{4}){3}-[0-9a-f]{12})")?;
        let files = files_in(&work)?;
        for learner in 0..learners {
            for file in &files {
                fs::write(
                    file,
                    &*uuid.replace_all(&fs::read_to_string(file)?, format!("{learner:08x}$1")),
                )?;
            }
            let archive = class.join(format!("learner_{learner}_1_lab.tar.gz"));
            time(
                self.grader(THIS_BUILD, "pack", ENGINES[0])
                    .arg(&work)
                    .arg("--output")
                    .arg(archive),
            )?;
        }
        Ok(class)
    }

    pub fn batch(&self, build: &Path, class: &Path) -> Result<Command> {
        let mut batch = self.grader(build, "batch", ENGINES[0]);
        batch
            .arg(class)
            .arg("--output")
            .arg(tempfile::tempdir_in(&self.dir)?.keep());
        Ok(batch)
    }

    pub fn binary(&self, engine: &str) -> PathBuf {
        let name = engine.split('@').next().unwrap_or_default();
        self.cache
            .join("engines")
            .join(engine.replace('@', "-"))
            .join(name)
    }
}

/// All but the one with services, which needs a later engine and bubblewrap.
pub fn built_in_labs() -> Result<Vec<String>> {
    let mut labs = Vec::new();
    for lab in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/labs"))? {
        labs.push(lab?.file_name().to_string_lossy().into_owned());
    }
    labs.retain(|lab| lab != SERVICE_LAB);
    labs.sort();
    Ok(labs)
}

fn files_in(work: &Path) -> Result<Vec<String>> {
    let listing = Command::new("find")
        .arg(work)
        .args(["-type", "f"])
        .output()?
        .stdout;
    Ok(String::from_utf8(listing)?
        .lines()
        .map(str::to_owned)
        .collect())
}

/// Multiplies the number of files and the size of every state. States grow by their `check_results`,
/// which the grader parses like the rest and which changes no verdict.
pub fn enlarge(work: &Path, factor: usize) -> Result<(usize, usize)> {
    let files = files_in(work)?;
    let mut state_bytes = 0;
    for (index, file) in files.iter().enumerate() {
        let mut bytes = fs::read(file)?;
        for copy in 1..factor {
            let folder = work.join(format!("notes/{copy}"));
            fs::create_dir_all(&folder)
                .and_then(|()| fs::write(folder.join(index.to_string()), &bytes))?;
        }
        if file.ends_with(".tfstate") {
            let mut state: Json = serde_json::from_slice(&bytes)?;
            let result = |n: usize| {
                let objects =
                    [serde_json::json!({ "object_addr": format!("check.c{n}"), "status": "pass" })];
                serde_json::json!({ "object_kind": "check", "config_addr": format!("check.c{n}"), "status": "pass", "objects": objects })
            };
            state["check_results"] = (0..bytes.len() * (factor - 1)
                / result(100).to_string().len())
                .map(result)
                .collect();
            bytes = state.to_string().into_bytes();
            fs::write(file, &bytes)?;
            state_bytes += bytes.len();
        }
    }
    Ok((files.len() * factor, state_bytes))
}
