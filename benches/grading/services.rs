//! What a lab with services costs, and whether its verdicts repeat.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value as Json;

use crate::Result;
use crate::measure::{middle, time};
use crate::work::{Bench, ENGINES, SERVICE_LAB};

const PLAIN_LAB: &str = "plan-drift";
const RUNS: usize = 9;
const GRADINGS: usize = 20;
const AT_ONCE: usize = 4;

pub fn measure(bench: &Bench) -> Result {
    println!("| Engine | `{PLAIN_LAB}` | `{SERVICE_LAB}` | Ratio |\n|---|---|---|---|");
    for engine in &ENGINES[1..] {
        let labs = [PLAIN_LAB, SERVICE_LAB];
        let works = [
            bench.solved(labs[0], engine)?,
            bench.solved(labs[1], engine)?,
        ];
        let mut seconds = [Vec::new(), Vec::new()];
        for turn in (0..labs.len()).cycle().take(RUNS * labs.len()) {
            seconds[turn].push(time(&mut check(bench, &works[turn], labs[turn], engine))?);
        }
        let [plain, served] = seconds.map(middle);
        let name = engine.replace('@', " ");
        println!(
            "| {name} | {plain:.2} s | {served:.2} s | {:.2} |",
            served / plain
        );
    }

    let work = bench.solved(SERVICE_LAB, ENGINES[1])?;
    println!("\nRight work: {:?}", count_verdicts(bench, &work)?);
    let backend = work.join("app/backend.tf");
    let unlocked = fs::read_to_string(&backend)?.replace("use_lockfile", "# use_lockfile");
    fs::write(backend, unlocked)?;
    println!("Without the lock file: {:?}", count_verdicts(bench, &work)?);
    Ok(())
}

fn check(bench: &Bench, work: &Path, lab: &str, engine: &str) -> Command {
    let mut check = bench.check(work, engine);
    check.args(["--lab", lab, "--format", "json"]);
    check
}

/// How many gradings gave each row of statuses.
fn count_verdicts(bench: &Bench, work: &Path) -> Result<BTreeMap<String, usize>> {
    let mut counts = BTreeMap::new();
    for _ in 0..GRADINGS / AT_ONCE {
        let grade = || check(bench, work, SERVICE_LAB, ENGINES[1]).output();
        let outputs = std::thread::scope(|scope| {
            [(); AT_ONCE]
                .map(|()| scope.spawn(grade))
                .map(|grading| grading.join())
        });
        for output in outputs {
            let output = output.map_err(|_| "a thread panicked")??;
            let report: Json = serde_json::from_slice(&output.stdout)?;
            let steps = report["steps"].as_array().into_iter().flatten();
            let statuses = Vec::from_iter(steps.filter_map(|step| step["status"].as_str()));
            *counts.entry(statuses.join(" ")).or_default() += 1;
        }
    }
    Ok(counts)
}
