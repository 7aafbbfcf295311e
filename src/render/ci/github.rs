//! The report for GitHub Actions: workflow commands for the log, and Markdown for the job's summary.

use std::fs::File;
use std::io;
use std::io::Write;
use std::path::Path;

use crate::base::{defuse, shorten};
use crate::grade::{Report, Status, StepReport};
use crate::render::markdown;
use crate::render::phrases::{particulars, points, story, total, warnings};

/// The runner cuts a message at 4096 UTF-16 units, and one character can take two.
const MESSAGE_CHARACTERS: usize = 2000;
/// A larger summary is dropped whole.
const SUMMARY_BYTES: u64 = 1 << 20;

/// `folder` is the one that was graded.
pub fn commands(report: &Report, folder: Option<&Path>) -> String {
    let top = folder
        .and_then(way_from_repository)
        .unwrap_or(Path::new(""));
    let mut log = String::new();
    let lab = property(&report.lab);
    for line in particulars(report) {
        log += &format!("{}\n", data(&line));
    }
    for warning in warnings(report) {
        log += &format!("::warning title={lab}::{}\n", data(&warning));
    }
    if report.refusal.is_none() {
        log.extend(report.steps.iter().filter_map(|step| annotation(step, top)));
    }
    for step in &report.steps {
        let status = match step.checks[..] {
            [] => "hidden",
            _ => step.status().name(),
        };
        log += &format!("{status:8}{:>7}  {}\n", points(step), step.id);
    }
    log + &total(report) + "\n"
}

fn annotation(step: &StepReport, top: &Path) -> Option<String> {
    let status = step.status();
    let level = match status {
        Status::Failed => "error",
        Status::Error => "warning",
        // A blocked step has its cause in another.
        Status::Passed | Status::Blocked => return None,
    };
    let check = step.cause()?;
    let mut place = String::new();
    if let Some(failure) = check.outcome.failure()
        && let Some(file) = &failure.file
    {
        place = format!("file={},", property(&top.join(file).to_string_lossy()));
        place.extend(failure.line.map(|line| format!("line={line},")));
    }
    let title = property(&format!("{} ({}): {}", step.id, status.word(), step.title));
    let message = data(&story(check));
    Some(format!("::{level} {place}title={title}::{message}\n"))
}

fn data(text: &str) -> String {
    defuse(&shorten(text, MESSAGE_CHARACTERS))
        .replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// Adds as much of the Markdown report to the job's summary as still fits there.
pub fn add_to_summary(report: &Report, path: &Path) -> io::Result<()> {
    let mut summary = File::options().append(true).create(true).open(path)?;
    let room = SUMMARY_BYTES.saturating_sub(summary.metadata()?.len());
    let pages = [markdown::render, markdown::overview, total].into_iter();
    let mut pages = pages.map(|page| format!("\n{}\n", page(report)));
    let fitting = pages.find(|page| page.len() as u64 <= room);
    summary.write_all(fitting.unwrap_or_default().as_bytes())
}

/// The way to a folder from the root of the repository that it is in. `None` outside any.
fn way_from_repository(folder: &Path) -> Option<&Path> {
    let root = match folder.ancestors().find(|above| above.join(".git").exists()) {
        Some(checkout) => checkout.to_owned(),
        None => std::fs::canonicalize(std::env::var_os("GITHUB_WORKSPACE")?).ok()?,
    };
    folder.strip_prefix(root).ok()
}
