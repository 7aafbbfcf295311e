//! Measures the release binary on the default lab, and prints the tables of `docs/performance.md`.
//!
//! `cargo bench` runs every part; `cargo bench -- speed` runs one.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use serde_json::Value as Json;

type Result<T = ()> = std::result::Result<T, Box<dyn Error + Send + Sync>>;
type Part = fn(&Bench) -> Result;

const ENGINES: [&str; 3] = ["tofu@1.9.1", "tofu@1.11.5", "terraform@1.15.5"];
const FILE_STEPS: [&str; 8] = [
    "--step",
    "anatomy",
    "--step",
    "lost-state",
    "--step",
    "push-refused",
    "--step",
    "gitignore",
];

struct Bench {
    cache: PathBuf,
    dir: tempfile::TempDir,
}

fn main() -> Result {
    let bench = Bench {
        cache: Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"),
        dir: tempfile::tempdir()?,
    };
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|arg| !arg.starts_with('-'))
        .collect();
    let parts: [(&str, Part); 6] = [
        ("speed", speed),
        ("files", files),
        ("scale", scale),
        ("load", load),
        ("batch", batch),
        ("class", class),
    ];
    for (name, part) in parts {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("\n{name}\n");
            part(&bench)?;
        }
    }
    Ok(())
}

impl Bench {
    fn grader(&self, command: &str, engine: &str) -> Command {
        let mut grader = Command::new(env!("CARGO_BIN_EXE_iac-grader"));
        grader
            .args([command, "--engine", engine])
            .env("IAC_GRADER_CACHE_DIR", &self.cache)
            .env("XDG_STATE_HOME", self.dir.path().join("state"))
            .current_dir(self.dir.path());
        grader
    }

    fn check(&self, work: &Path, engine: &str) -> Command {
        let mut check = self.grader("check", engine);
        check.arg(work);
        check
    }

    /// A new submission in which `engine` has done the lab right.
    fn solved(&self, engine: &str) -> Result<PathBuf> {
        let work = tempfile::tempdir_in(&self.dir)?.keep();
        time(&mut self.grader("setup", engine))?;
        time(
            self.grader("demo", engine)
                .args(["--mistake", "none", "--keep"])
                .arg(&work),
        )?;
        Ok(work)
    }

    /// A folder of right submissions, packed and named as Canvas does it. Each has lineages of its own.
    fn class_of(&self, learners: usize) -> Result<PathBuf> {
        let (work, class) = (
            self.solved(ENGINES[0])?,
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
                self.grader("pack", ENGINES[0])
                    .arg(&work)
                    .arg("--output")
                    .arg(archive),
            )?;
        }
        Ok(class)
    }

    fn batch(&self, class: &Path) -> Result<Command> {
        let mut batch = self.grader("batch", ENGINES[0]);
        batch
            .arg(class)
            .arg("--output")
            .arg(tempfile::tempdir_in(&self.dir)?.keep());
        Ok(batch)
    }

    fn binary(&self, engine: &str) -> PathBuf {
        let name = engine.split('@').next().unwrap_or_default();
        self.cache
            .join("engines")
            .join(engine.replace('@', "-"))
            .join(name)
    }
}

/// The seconds that a command takes. It has to succeed, or a fast failure would look like speed.
fn time(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    let output = command.output()?;
    if !output.status.success() {
        let printed = [output.stdout, output.stderr].concat();
        return Err(format!("{command:?} failed:\n{}", String::from_utf8_lossy(&printed)).into());
    }
    Ok(start.elapsed().as_secs_f64())
}

fn median(runs: usize, mut measure: impl FnMut() -> Result<f64>) -> Result<f64> {
    let mut all = (0..runs).map(|_| measure()).collect::<Result<Vec<f64>>>()?;
    all.sort_by(f64::total_cmp);
    Ok(all[runs / 2])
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

fn speed(bench: &Bench) -> Result {
    println!("| Engine | Script | bubblewrap | landlock | off |\n|---|---|---|---|---|");
    for engine in ENGINES {
        let work = bench.solved(engine)?;
        let mut script = Command::new(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/benches/sequential.sh"
        ));
        script.arg(&work).arg(bench.binary(engine));
        for mirror in fs::read_dir(bench.cache.join("providers"))? {
            script.arg(format!("-plugin-dir={}", mirror?.path().display()));
        }
        let baseline = median(3, || time(&mut script))?;
        print!("| {} | {baseline:.1} s |", engine.replace('@', " "));
        for mode in ["bubblewrap", "landlock", "off"] {
            let seconds = median(9, || {
                time(bench.check(&work, engine).args(["--sandbox", mode]))
            })?;
            print!(" {seconds:.2} s, {:.1}x |", baseline / seconds);
        }
        println!();
    }
    Ok(())
}

fn files(bench: &Bench) -> Result {
    let work = bench.solved(ENGINES[0])?;
    let steps = median(21, || time(bench.check(&work, ENGINES[0]).args(FILE_STEPS)))?;
    let version = median(21, || {
        time(
            Command::new(bench.binary(ENGINES[0]))
                .arg("version")
                .current_dir(&bench.dir),
        )
    })?;
    println!(
        "The four steps that only read files: {:.0} ms. `tofu version`: {:.0} ms.",
        steps * 1e3,
        version * 1e3
    );
    Ok(())
}

fn scale(bench: &Bench) -> Result {
    println!(
        "| Size | Files | Bytes of state | Whole grading | Grader's CPU | Grader's peak memory |\n|---|---|---|---|---|---|"
    );
    for factor in [1, 10, 100] {
        let work = bench.solved(ENGINES[0])?;
        let (files, state_bytes) = enlarge(&work, factor)?;
        let mut runs = (0..5)
            .map(|_| own_use(&mut bench.check(&work, ENGINES[0])))
            .collect::<Result<Vec<_>>>()?;
        runs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (seconds, cpu, peak) = runs[2];
        println!(
            "| {factor}x | {files} | {state_bytes} | {seconds:.2} s | {cpu:.2} s | {peak:.1} MiB |"
        );
    }
    Ok(())
}

/// Multiplies the number of files and the size of every state. States grow by their `check_results`,
/// which the grader parses like the rest and which changes no verdict.
fn enlarge(work: &Path, factor: usize) -> Result<(usize, usize)> {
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

/// Seconds taken, and the CPU seconds and peak MiB of the grader's process without its children.
fn own_use(check: &mut Command) -> Result<(f64, f64, f64)> {
    let start = Instant::now();
    let mut child = check.stdout(Stdio::null()).spawn()?;
    let read = |file: &str| fs::read_to_string(format!("/proc/{}/{file}", child.id()));
    let mut peak_kib = 0.0;
    // The line goes when the process ends, while its times stay until it is waited for.
    while let Some(peak) = read("status")?
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))
    {
        peak_kib = peak.trim().trim_end_matches(" kB").parse()?;
        std::thread::sleep(Duration::from_millis(5));
    }
    let ticks = read("stat")?
        .split(' ')
        .skip(13)
        .take(2)
        .map(str::parse::<f64>)
        .sum::<std::result::Result<f64, _>>()?;
    if !child.wait()?.success() {
        return Err("a right submission did not pass".into());
    }
    Ok((
        start.elapsed().as_secs_f64(),
        ticks / rustix::param::clock_ticks_per_second() as f64,
        peak_kib / 1024.0,
    ))
}

fn load(bench: &Bench) -> Result {
    const GRADINGS: usize = 100;
    const AT_ONCE: usize = 8;
    let work = bench.solved(ENGINES[0])?;
    for mode in ["bubblewrap", "landlock"] {
        let (start, next) = (Instant::now(), AtomicUsize::new(0));
        let passed = AtomicUsize::new(0);
        let work = || {
            while next.fetch_add(1, Ordering::Relaxed) < GRADINGS {
                match time(bench.check(&work, ENGINES[0]).args(["--sandbox", mode])) {
                    Ok(_) => drop(passed.fetch_add(1, Ordering::Relaxed)),
                    Err(error) => eprintln!("{error}"),
                }
            }
        };
        std::thread::scope(|scope| (0..AT_ONCE).for_each(|_| drop(scope.spawn(work))));
        let (passed, seconds) = (passed.into_inner(), start.elapsed().as_secs_f64());
        println!(
            "{mode}: {passed} of {GRADINGS} gradings, {AT_ONCE} at a time, gave full marks, in {seconds:.0} s."
        );
    }
    Ok(())
}

fn batch(bench: &Bench) -> Result {
    let class = bench.class_of(30)?;
    println!("| Sandbox | One after another | `batch` | Ratio |\n|---|---|---|---|");
    for mode in ["bubblewrap", "landlock"] {
        let check =
            |archive: PathBuf| time(bench.check(&archive, ENGINES[0]).args(["--sandbox", mode]));
        let apart = fs::read_dir(&class)?
            .map(|archive| check(archive?.path()))
            .sum::<Result<f64>>()?;
        let together = median(3, || time(bench.batch(&class)?.args(["--sandbox", mode])))?;
        println!(
            "| {mode} | {apart:.1} s | {together:.1} s | {:.2} |",
            together / apart
        );
    }
    Ok(())
}

fn class(bench: &Bench) -> Result {
    println!("| Submissions | `batch` | For each | Grader's peak memory |\n|---|---|---|---|");
    for learners in [100, 1000] {
        let (seconds, _, peak) = own_use(&mut bench.batch(&bench.class_of(learners)?)?)?;
        println!(
            "| {learners} | {seconds:.0} s | {:.2} s | {peak:.1} MiB |",
            seconds / learners as f64
        );
    }
    Ok(())
}
