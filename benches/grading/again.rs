//! What it costs to grade again: after a save in `watch`, and after a mended check in `batch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::Result;
use crate::measure::{median, middle, time};
use crate::work::{Bench, DEFAULT_LAB, ENGINES};

const SAVES: u64 = 5;
const LEARNERS: usize = 10;
/// One that only reads files, one that plans, and the slowest.
const MENDED: [&str; 3] = [
    "push-refused.check.refusal",
    "import.check.clean",
    "lock.check.race",
];

pub fn measure(bench: &Bench) -> Result {
    let (work, class) = (
        bench.solved(DEFAULT_LAB, ENGINES[0])?,
        bench.class_of(LEARNERS)?,
    );
    println!(
        "| Build | A whole grading | `watch`, still wrong | `watch`, mended | `batch` | After a change to {} |",
        MENDED.join(" | ")
    );
    for build in &bench.builds {
        let whole = median(5, || {
            time(bench.grader(build, "check", ENGINES[0]).arg(&work))
        })?;
        let saves = (0..SAVES).map(|number| save(bench, build, number));
        let saves = saves.collect::<Result<Vec<_>>>()?;
        let [wrong, mended] = [0, 1].map(|kind| middle(saves.iter().map(|it| it[kind]).collect()));
        print!(
            "| {} | {whole:.2} s | {wrong:.3} s | {mended:.3} s |",
            build.display()
        );
        mended_checks(bench, build, &class)?;
    }
    Ok(())
}

/// The seconds until the screen answers a save that leaves a step wrong, and one that finishes it. After that one, all steps are graded.
fn save(bench: &Bench, build: &Path, number: u64) -> Result<[f64; 2]> {
    let work = bench.solved(DEFAULT_LAB, ENGINES[0])?;
    let saved = work.join("push.txt");
    let right = fs::read(&saved)?;
    fs::write(&saved, "Not yet")?;
    // So that `watch` has a step left.
    fs::remove_file(work.join(".gitignore"))?;
    let mut watch = bench.grader(build, "watch", ENGINES[0]);
    watch.arg(&work).stdin(Stdio::null()).stdout(Stdio::piped());
    let mut watch = watch.spawn()?;
    let mut lines = BufReader::new(watch.stdout.take().ok_or("no output")?)
        .lines()
        .map_while(|it| it.ok());
    let mut shows = |words: &str| lines.any(|it| it.contains(words));
    let has_begun = shows("5 of 7 steps done");
    let saves = [
        (
            &b"cannot import state with lineage"[..],
            "5 of 7 steps done",
        ),
        (&right, "6 of 7 steps done"),
    ];
    let seconds = saves.map(|(content, answer)| {
        // A learner's pause, of another length each time, so that the saves fall anywhere between two looks.
        std::thread::sleep(Duration::from_millis(300 + 41 * number));
        let start = Instant::now();
        (fs::write(&saved, content).is_ok() && shows(answer)).then(|| start.elapsed().as_secs_f64())
    });
    watch.kill()?;
    watch.wait()?;
    match seconds {
        [Some(wrong), Some(mended)] if has_begun => Ok([wrong, mended]),
        _ => Err("watch has ended".into()),
    }
}

/// Prints the time of a first run, and of a run after each change.
fn mended_checks(bench: &Bench, build: &Path, class: &Path) -> Result {
    let lab = tempfile::tempdir_in(&bench.dir)?.keep().join(DEFAULT_LAB);
    time(
        Command::new(build)
            .current_dir(&bench.dir)
            .args(["new", "lab"])
            .arg(&lab)
            .args(["--from", DEFAULT_LAB]),
    )?;
    let mut batch = bench.batch(build, class)?;
    batch.arg("--lab").arg(&lab);
    print!(" {:.2} s |", time(&mut batch)?);
    for check in MENDED {
        let (file, heading) = (lab.join("lab.toml"), format!("[step.{check}]\n"));
        fs::write(
            &file,
            fs::read_to_string(&file)?.replace(&heading, &format!("{heading}hidden = false\n")),
        )?;
        print!(" {:.2} s |", time(&mut batch)?);
    }
    println!();
    Ok(())
}
