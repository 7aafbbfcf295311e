//! A whole class: finding its submissions, grading them, and what the instructor gets afterwards.

mod batch;
mod bulk;
mod entry;
mod export;
mod gradebook;
mod grading;
mod layout;
mod lms;
mod manifest;
mod merge;
mod naming;
mod output;
mod overview;
mod roster;
mod row;
mod similar;
mod table;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use batch::Batch;
use bulk::{SurveyRequest, UnpackRequest};
#[cfg(any(test, fuzzing))]
pub use export::Export;
use grading::{BatchSetup, GradeRequest};
pub use manifest::Shard;
pub use output::{OutputDir, OutputRequest, Published};
pub use overview::summary;
pub use roster::Roster;
pub use row::{ClassRow, GradedClass};

use crate::base::{CommandError, Listener, OrGraderFault, UsageError, cores, digest_file};
use crate::handin::WorkPattern;
use crate::lab::Catalog;
use crate::sandbox::worker;
use crate::scenario::Grader;
use crate::settings::{Overrides, Trust};

/// Grades one shard of the submissions under `paths`. `jobs` is how many to grade at once.
pub fn grade_class(
    paths: &[PathBuf],
    shard: Shard,
    jobs: Option<NonZeroUsize>,
    request: &OutputRequest,
    overrides: &Overrides,
    listener: &dyn Listener,
) -> Result<Published, CommandError> {
    require_submissions(paths)?;
    let settings = overrides.settings_for(Trust::all_but(paths), None)?;
    let source = Catalog::new(&settings).chosen_lab(None)?;
    let lab = source.load_translated(&settings)?;
    let gradebook = request.gradebook(None)?;
    let grader = Grader::new(&lab, &settings, listener);
    let runs_commands = (0..lab.checks.len()).any(|check| lab.runs_commands(check));
    let isolation = runs_commands
        .then(|| grader.toolchain.sandbox.isolation())
        .transpose()?;

    let pattern = WorkPattern::of(&lab);
    let roster = Roster::of(paths, &pattern, settings.limits, listener)?;
    let destination = without_links(&request.folder);
    if let Some(entry) = roster.entries.iter().find(|it| it.holds(&destination)) {
        let name = &entry.name;
        let message = format!("the output would be inside the submission {name}; put it elsewhere");
        return Err(CommandError::usage(message));
    }
    let output = OutputDir::open(&request.folder)?;
    let batch = Batch {
        grader: &grader,
        setup: BatchSetup {
            overrides: overrides.clone(),
            untrusted: Vec::from_iter(paths.iter().filter(|it| it.is_dir()).map(OsString::from)),
            lab_digest: source.digest(),
            build_digest: digest_file("/proc/self/exe".as_ref())
                .could_not("read the grader's own binary")?,
            isolation,
            budget: grader.budget.folder()?.into(),
        },
        output: &output,
        // A grading spends about half its time waiting for the engine's retry.
        jobs: jobs.map_or(2 * cores(), NonZeroUsize::get),
    };
    Ok(output.publish(batch.run(&roster.entries, shard)?, &gradebook)?)
}

/// Puts together the shards that these folders hold.
pub fn merge_shards(
    folders: &[PathBuf],
    request: &OutputRequest,
) -> Result<Published, CommandError> {
    let shards = merge::open(folders)?;
    let gradebook = request.gradebook(shards.first().map(|(_, manifest)| manifest))?;
    let destination = without_links(&request.folder);
    if folders.iter().any(|it| without_links(it) == destination) {
        let message = "the output is one of the shards; give it a folder of its own";
        return Err(CommandError::usage(message));
    }
    let output = OutputDir::open(&request.folder)?;
    Ok(output.publish(merge::combine(&shards, &output)?, &gradebook)?)
}

/// `None` unless this process was started as a worker for a class.
pub fn serve_as_worker() -> Option<ExitCode> {
    worker::serve::<GradeRequest>()
        .or_else(worker::serve::<SurveyRequest>)
        .or_else(worker::serve::<UnpackRequest>)
}

fn require_submissions(paths: &[PathBuf]) -> Result<(), UsageError> {
    let is_empty = |path: &Path| path.read_dir().is_ok_and(|mut it| it.next().is_none());
    let message = match (paths.iter().find(|path| !path.exists()), paths) {
        (Some(missing), _) => format!("{} does not exist", missing.display()),
        (None, [only]) if is_empty(only) => format!("{} is empty", only.display()),
        _ => return Ok(()),
    };
    Err(UsageError::new(message))
}

/// As far as the path exists.
fn without_links(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for part in &std::path::absolute(path).unwrap_or_default() {
        real.push(part);
        real = real.canonicalize().unwrap_or(real);
    }
    real
}
