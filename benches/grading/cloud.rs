//! The stand-in beside the real AWS provider on moto, and how it grows.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use crate::Result;
use crate::measure::{median, middle, time};
use crate::work::{Bench, ENGINES, THIS_BUILD};

#[path = "../../tests/cloud/courses.rs"]
mod courses;

const TURNS: usize = 3;

pub fn measure(bench: &Bench) -> Result {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cloud/network.tf");
    let code = fs::read_to_string(bench.network.as_ref().unwrap_or(&own))?;
    let has_images = code.contains(r#"data "aws_ami""#);
    let [played, real] = courses::write_courses(bench.dir.path(), has_images)?;
    let apply = |work: &Path, course: &Path, engine: &str| {
        let mut check = bench.check(work, engine);
        check.args(["--step", "apply", "--config"]).arg(course);
        check
    };
    let (engine, work) = (ENGINES[2], network(bench, &code, None)?);
    time(
        bench
            .grader(THIS_BUILD, "setup", engine)
            .arg("--config")
            .arg(&real),
    )?;
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..TURNS {
        theirs.push(time(&mut apply(&work, &real, engine))?);
        ours.push(median(3, || time(&mut apply(&work, &played, engine)))?);
    }
    let [ours, theirs] = [ours, theirs].map(middle);
    println!(
        "{engine}: {theirs:.1} s on moto, and {ours:.2} s on the stand-in, which is 1/{:.0}.\n",
        theirs / ours
    );

    println!("| Engine | One network | Ten | Ratio | The stand-in's peak |\n|---|---|---|---|---|");
    let works = [
        network(bench, &code, Some(1))?,
        network(bench, &code, Some(10))?,
    ];
    for engine in ENGINES {
        let [one, ten] = works
            .each_ref()
            .map(|it| median(5, || time(&mut apply(it, &played, engine))));
        let (one, ten) = (one?, ten?);
        let mut grader = apply(&works[1], &played, engine)
            .stdout(Stdio::null())
            .spawn()?;
        let mut peak = 0;
        while grader.try_wait()?.is_none() {
            peak = peak.max(peak_of_stand_ins()?);
            std::thread::sleep(Duration::from_millis(10));
        }
        let name = engine.replace('@', " ");
        println!(
            "| {name} | {one:.2} s | {ten:.2} s | {:.1} | {} MB |",
            ten / one,
            peak / 1000
        );
    }
    Ok(())
}

/// A submission with this code, or with so many calls of it as a module.
fn network(bench: &Bench, code: &str, calls: Option<usize>) -> Result<PathBuf> {
    let work = tempfile::tempdir_in(&bench.dir)?.keep();
    // The real provider is in one release, whichever the code asks for.
    let code = regex::regex!(r#"(?m)^provider .*\}$|, version = "[^"]*""#).replace_all(code, "");
    let Some(count) = calls else {
        fs::write(work.join("main.tf"), &*code)?;
        return Ok(work);
    };
    fs::create_dir(work.join("net"))?;
    fs::write(work.join("net/main.tf"), &*code)?;
    fs::write(
        work.join("main.tf"),
        format!("module \"net\" {{\n source = \"./net\"\n count = {count}\n}}"),
    )?;
    Ok(work)
}

/// In kB.
fn peak_of_stand_ins() -> Result<u64> {
    let is_one = |process: &PathBuf| {
        fs::read(process.join("cmdline")).is_ok_and(|it| it.ends_with(b"--stand-in\0"))
    };
    let peak = |process: PathBuf| {
        let status = fs::read_to_string(process.join("status")).ok()?;
        regex::regex!(r"VmHWM:\s*([0-9]+)").captures(&status)?[1]
            .parse()
            .ok()
    };
    let processes = fs::read_dir("/proc")?.flatten().map(|it| it.path());
    Ok(processes.filter(is_one).filter_map(peak).max().unwrap_or(0))
}
