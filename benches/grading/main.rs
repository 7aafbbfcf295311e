//! Measures the release binary, and prints the tables of `docs/performance.md`.
//!
//! `cargo bench` runs every part; `cargo bench -- speed` runs one.

mod again;
mod cloud;
mod measure;
mod services;
mod work;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::Instant;

use clap::Parser;
use measure::{BusyProcess, median, own_use, time, with_cpu_time};
use work::{Bench, DEFAULT_LAB, ENGINES, SERVICE_LAB, THIS_BUILD, enlarge};

type Result<T = ()> = std::result::Result<T, Box<dyn Error + Send + Sync>>;
type Part = fn(&Bench) -> Result;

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

#[derive(Parser)]
struct Args {
    /// The parts to run. By default, all.
    parts: Vec<String>,
    /// Another build of the grader, which `again`, `labs`, `scale` and `batch` measure too.
    #[arg(long, value_name = "PATH")]
    beside: Option<PathBuf>,
    /// The AWS configuration that `cloud` applies, in place of its own.
    #[arg(long, value_name = "FILE")]
    network: Option<PathBuf>,
    /// Cargo passes it.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result {
    let args = Args::parse();
    let bench = Bench::new(args.beside, args.network)?;
    let parts: [(&str, Part); 10] = [
        ("again", again::measure),
        ("labs", labs),
        ("services", services::measure),
        ("cloud", cloud::measure),
        ("speed", speed),
        ("files", files),
        ("scale", scale),
        ("load", load),
        ("batch", batch),
        ("class", class),
    ];
    for (name, part) in parts {
        if args.parts.is_empty() || args.parts.iter().any(|wanted| wanted == name) {
            println!("\n{name}\n");
            part(&bench)?;
        }
    }
    Ok(())
}

/// The medians of seconds and of CPU seconds for each build. The builds take turns, so that a change
/// in the machine's speed meets all alike.
fn side_by_side(
    builds: &[PathBuf],
    runs: usize,
    command: impl Fn(&Path) -> Result<Command>,
) -> Result<String> {
    let mut costs = vec![Vec::new(); builds.len()];
    for _ in 0..runs {
        for (build, costs) in builds.iter().zip(&mut costs) {
            costs.push(with_cpu_time(&mut command(build)?)?);
        }
    }
    let mut cells = String::new();
    for costs in costs {
        let seconds = measure::middle(costs.iter().map(|cost| cost.0).collect());
        let cpu = measure::middle(costs.iter().map(|cost| cost.1).collect());
        cells += &format!(" {seconds:.2} s | {cpu:.2} s |");
    }
    Ok(cells)
}

fn print_side_by_side_header(bench: &Bench, first: &str) {
    let others = bench.builds.len() - 1;
    let beside = " Time beside | CPU beside |".repeat(others);
    println!("| {first} | Time | CPU |{beside}");
    println!("|---|---|---|{}", "---|---|".repeat(others));
}

fn labs(bench: &Bench) -> Result {
    print_side_by_side_header(bench, "Lab");
    for lab in work::built_in_labs()?
        .into_iter()
        .chain([SERVICE_LAB.to_owned()])
    {
        let engine = ENGINES[usize::from(lab == SERVICE_LAB)];
        let work = bench.solved(&lab, engine)?;
        // Another build may lack the lab, or what it needs.
        let has_it = |build: &&PathBuf| {
            time(bench.grader(build, "setup", engine).args(["--lab", &lab])).is_ok()
        };
        let builds = Vec::from_iter(bench.builds.iter().filter(has_it).cloned());
        let cells = side_by_side(&builds, 5, |build| {
            let mut check = bench.grader(build, "check", engine);
            check.arg(&work).args(["--lab", &lab]);
            Ok(check)
        })?;
        println!("| `{lab}` |{cells}");
    }
    Ok(())
}

fn speed(bench: &Bench) -> Result {
    println!("| Engine | Script | bubblewrap | landlock | off |\n|---|---|---|---|---|");
    for engine in ENGINES {
        let work = bench.solved(DEFAULT_LAB, engine)?;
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
    let work = bench.solved(DEFAULT_LAB, ENGINES[0])?;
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
        let work = bench.solved(DEFAULT_LAB, ENGINES[0])?;
        let (files, state_bytes) = enlarge(&work, factor)?;
        let mut runs = vec![Vec::new(); bench.builds.len()];
        for (turn, build) in bench
            .builds
            .iter()
            .enumerate()
            .cycle()
            .take(5 * bench.builds.len())
        {
            runs[turn].push(own_use(
                bench.grader(build, "check", ENGINES[0]).arg(&work),
            )?);
        }
        for (mut runs, whose) in runs.into_iter().zip(["", ", beside"]) {
            runs.sort_by(|a, b| a.1.total_cmp(&b.1));
            let (seconds, cpu, peak) = runs[2];
            println!(
                "| {factor}x{whose} | {files} | {state_bytes} | {seconds:.2} s | {cpu:.2} s | {peak:.1} MiB |"
            );
        }
    }
    Ok(())
}

fn load(bench: &Bench) -> Result {
    const GRADINGS: usize = 200;
    const BUSY_PROCESSES: usize = 8;
    const AT_ONCE: usize = 8;
    let mut checks = Vec::new();
    let labs = work::built_in_labs()?;
    let solved = labs.iter().map(|lab| bench.solved(lab, ENGINES[0]));
    let solved = solved.collect::<Result<Vec<_>>>()?;
    for number in 0..GRADINGS {
        let mode = ["bubblewrap", "landlock"][number / labs.len() % 2];
        let mut check = bench.check(&solved[number % labs.len()], ENGINES[0]);
        check.args(["--lab", &labs[number % labs.len()], "--sandbox", mode]);
        checks.push(check);
    }
    let busy = (0..BUSY_PROCESSES).map(|_| BusyProcess::start());
    let _busy = busy.collect::<Result<Vec<_>>>()?;
    let start = Instant::now();
    let queue = Mutex::new(checks);
    let next = || queue.lock().ok()?.pop();
    let grade = || Vec::from_iter(std::iter::from_fn(next).map(|mut check| check.output()));
    let outputs = std::thread::scope(|scope| {
        let graders = Vec::from_iter((0..AT_ONCE).map(|_| scope.spawn(grade)));
        Vec::from_iter(graders.into_iter().flat_map(|it| it.join()).flatten())
    });
    let (mut passed, mut failed, mut errors) = (0, 0, 0);
    for output in outputs {
        let output = output?;
        match output.status.code() {
            Some(0) => passed += 1,
            Some(1) => failed += 1,
            _ => errors += 1,
        }
        if !output.status.success() {
            eprintln!("{}", String::from_utf8_lossy(&output.stdout));
        }
    }
    let seconds = start.elapsed().as_secs_f64();
    println!("{passed} passed, {failed} failed and {errors} had an error, in {seconds:.0} s.");
    Ok(())
}

fn batch(bench: &Bench) -> Result {
    let class = bench.class_of(30)?;
    let check = |archive: PathBuf| time(&mut bench.check(&archive, ENGINES[0]));
    let apart = fs::read_dir(&class)?
        .map(|archive| check(archive?.path()))
        .sum::<Result<f64>>()?;
    println!("One `check` after another: {apart:.1} s.\n");
    print_side_by_side_header(bench, "Sandbox");
    for mode in ["bubblewrap", "landlock"] {
        let cells = side_by_side(&bench.builds, 3, |build| {
            let mut batch = bench.batch(build, &class)?;
            batch.args(["--sandbox", mode]);
            Ok(batch)
        })?;
        println!("| {mode} |{cells}");
    }
    Ok(())
}

fn class(bench: &Bench) -> Result {
    println!("| Submissions | `batch` | For each | Grader's peak memory |\n|---|---|---|---|");
    for learners in [100, 1000] {
        let class = bench.class_of(learners)?;
        let (seconds, _, peak) = own_use(&mut bench.batch(THIS_BUILD.as_ref(), &class)?)?;
        println!(
            "| {learners} | {seconds:.0} s | {:.2} s | {peak:.1} MiB |",
            seconds / learners as f64
        );
    }
    Ok(())
}
