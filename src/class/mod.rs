//! A whole class: finding its submissions, grading them, and what the instructor gets afterwards.

mod grading;
mod inbox;
mod marking;
mod marks;
mod people;
mod platforms;
mod publish;
pub mod sheets;
mod spelling;
mod store;

use grading::merge;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::DirBuilder;
use std::num::NonZeroUsize;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;
use store::output;
use store::record::remember;

use grading::batch::Batch;
pub use grading::join::join_labs;
use grading::request::{BatchSetup, GradeRequest};
use inbox::{Collection, Inbox, SurveyRequest, UnpackRequest};
pub use marking::MarkingServer;
pub use marks::clock::Deadline;
pub use marks::lateness::Penalty;
pub use marks::register::Instructions;
use marks::register::Register;
use people::learner_ids::ClassIds;
pub use people::learner_ids::ids_of_submitters;
pub use publish::Published;
use publish::publish_lab;
pub use store::manifest::Shard;

use crate::base::i18n::{Language, set_language};
use crate::base::{
    CommandError, Event, Listener, OrGraderFault, UsageError, cores, count, digest_file, lock,
    without_links,
};
use crate::grade::prose::unfilled;
use crate::handin::WorkPattern;
use crate::lab::Catalog;
use crate::sandbox::{TURNS_PER_CORE, gaps, platform, worker};
use crate::scenario::Grader;
use crate::settings::{Overrides, Trust};

/// Where the instructor wants the results, and how.
pub struct OutputRequest {
    pub folder: PathBuf,
    pub instructions: Instructions,
}

/// Which submissions to grade, and how.
pub struct ClassRequest {
    pub paths: Vec<PathBuf>,
    /// Whether to clone the roster's repositories into the only path first.
    pub collects: bool,
    pub shard: Shard,
    /// How many to grade at once.
    pub jobs: Option<NonZeroUsize>,
}

pub fn grade_class(
    class: &ClassRequest,
    request: &OutputRequest,
    overrides: &Overrides,
    listener: &dyn Listener,
) -> Result<Published, CommandError> {
    let paths = &class.paths[..];
    match (class.collects, paths) {
        (true, [_]) => {}
        (true, _) => {
            return Err(CommandError::usage(
                "give `--collect` one folder for the clones",
            ));
        }
        (false, _) => require_submissions(paths)?,
    }
    if overrides.learner.is_some() {
        return Err(CommandError::usage(
            "`--learner` and IAC_GRADER_LEARNER are for one submission; a class takes its ids from `--roster`",
        ));
    }
    // It is read once more when the folder is locked.
    let mut engine = output::record_in(&request.folder)
        .unwrap_or_default()
        .engine;
    let overrides = &Overrides {
        engine: remember(&mut engine, overrides.engine.clone()),
        ..overrides.clone()
    };
    let settings = overrides.settings_for(Trust::all_but(paths), None)?;
    let source = Catalog::new(&settings).chosen_lab(None)?;
    let lab = source.load_translated(&settings)?;
    if lab.is_partial() {
        return Err(CommandError::usage(format!(
            "this is the learners' edition of {}, which lacks its hidden checks; grade with the full course",
            lab.id
        )));
    }
    let OutputRequest {
        folder,
        instructions,
    } = request;
    let (claim, mut record) = output::claim(folder, &lab.id, instructions.files())?;
    // A path may lead elsewhere the next time.
    record.engine = engine.filter(|it| !it.value.contains('/'));
    let register = Register::open(instructions.clone(), &unfilled(&lab.title), record, folder)?;
    // Each warning is told once, and kept for the manifest.
    let warnings = Mutex::new(BTreeSet::new());
    let listener = &|event| match &event {
        Event::Warning(warning) if !lock(&warnings).insert(warning.clone()) => {}
        _ => listener.hear(event),
    };
    let grader = Grader::new(&lab, &settings, listener);
    let runs_commands = (0..lab.checks.len()).any(|check| lab.runs_commands(check));
    let isolation = runs_commands
        .then(|| grader.toolchain.sandbox.isolation())
        .transpose()?;
    for gap in isolation.iter().flat_map(|it| gaps(it.mode())) {
        listener.warn(&gap);
    }

    let pattern = WorkPattern::of(&lab);
    let destination = without_links(folder);
    if class.collects {
        Collection::collect(&paths[0], &register.roster, &grader)?;
    }
    // Of several paths, each may be a learner's own folder.
    let collection = match paths {
        [only] => Collection::open(only)?,
        _ => None,
    };
    let to_search = if collection.is_some() { &[] } else { paths };
    let mut inbox = Inbox::of(
        to_search,
        &destination,
        &pattern,
        &register.roster,
        settings.limits,
        listener,
    )?;
    inbox
        .entries
        .extend(collection.iter().flat_map(|it| it.entries(listener)));
    if let Some(entry) = inbox.entries.iter().find(|it| it.holds(&destination)) {
        let name = &entry.sender.name;
        let message = format!("the output would be inside the submission {name}; put it elsewhere");
        return Err(CommandError::usage(message));
    }
    let setup = BatchSetup {
        overrides: overrides.clone(),
        untrusted: Vec::from_iter(paths.iter().filter(|it| it.is_dir()).map(OsString::from)),
        lab_digest: source.digest(),
        build_digest: platform::own_binary()
            .and_then(|binary| digest_file(&binary))
            .could_not("read the grader's own binary")?,
        isolation,
        budget: grader.budget.folder()?.into(),
    };
    // A submission may have only one check left to run, so fewer would leave turns unused.
    let jobs = class
        .jobs
        .map_or(TURNS_PER_CORE * cores(), NonZeroUsize::get);
    let mut batch = Batch::new(&grader, setup, &inbox.entries, class.shard, jobs);
    batch.collection = collection.as_ref();
    let senders = Vec::from_iter(inbox.entries.iter().map(|entry| &entry.sender));
    let mut results = register.results(batch.manifest(), &senders)?;
    if lab.variant.is_some() {
        batch.ids = ClassIds::of(&results.standings);
    }

    if runs_commands && grader.toolchain.sandbox.relies_on_modes() {
        // If this fails, opening the folder says why.
        let _ = DirBuilder::new().recursive(true).mode(0o700).create(folder);
        let folders = paths.iter().chain([folder]).map(PathBuf::as_path);
        grader.toolchain.sandbox.require_closed(folders)?;
    }
    let output = claim.open(&register.record)?;
    let rows = batch.run(&output)?;
    if collection.is_some() {
        // Only now is it known which commit counts, and so when that came.
        let graded = BTreeMap::from_iter(rows.iter().map(|row| (&row.sender.name, &row.sender)));
        results = register.results(
            batch.manifest(),
            &Vec::from_iter(
                senders
                    .into_iter()
                    .map(|it| *graded.get(&it.name).unwrap_or(&it)),
            ),
        )?;
    }
    results.enter(rows);
    results.manifest.warnings = lock(&warnings).clone();
    let mut published = publish_lab(results, register, output)?;
    if batch.reused() > 0 {
        let some = count(batch.reused(), "submission");
        published.notices.note(format!(
            "{some} unchanged since an earlier run, and not graded again."
        ));
    }
    Ok(published)
}

/// Puts together the shards that these folders hold.
pub fn merge_shards(
    folders: &[PathBuf],
    request: &OutputRequest,
) -> Result<Published, CommandError> {
    let _locks = output::lock_to_read(folders.iter())?;
    let shards = merge::open(folders)?;
    let destination = without_links(&request.folder);
    if folders.iter().any(|it| without_links(it) == destination) {
        let message = "the output is one of the shards; give it a folder of its own";
        return Err(CommandError::usage(message));
    }
    // Before any report is read, since their messages are put together in it.
    let language = shards
        .iter()
        .find_map(|(_, it)| Language::named(it.language.as_ref()?));
    set_language(language.unwrap_or(Language::En));
    let (manifest, rows) = merge::combine(&shards)?;
    let mut instructions = request.instructions.clone();
    let (claim, mut record) = output::claim(&request.folder, &manifest.lab, instructions.files())?;
    record.absorb(merge::record(&shards, instructions.adjustments.is_some())?);
    if record.assignment.is_none() {
        instructions.assignment = instructions.assignment.or(manifest.assignment.clone());
    }
    if record.points.is_none() {
        instructions.points = instructions.points.or(manifest.points);
    }
    let register = Register::open(instructions, &manifest.title, record, &request.folder)?;
    let results = register.results_of_rows(manifest, rows)?;

    let output = claim.open(&register.record)?;
    merge::for_each_report(&shards, |shard, stored| {
        let name = &stored.sender.name;
        output.store_code(name, output::code_in(shard, name).as_ref())?;
        output.store(&stored)
    })?;
    let of_shards = results.manifest.warnings.clone();
    let mut published = publish_lab(results, register, output)?;
    of_shards.iter().for_each(|it| published.notices.warn(it));
    Ok(published)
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
