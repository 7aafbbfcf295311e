//! Lays out a lab's starter in a folder of the learner's.

use std::fs;
use std::path::{Path, PathBuf};

use super::exports::{export_engine, export_providers};
use super::progress::Progress;
use super::service_store;
use crate::base::{
    CommandError, Fault, Listener, OrGraderFault, Result, atomic, interrupt, require_empty, track,
};
use crate::files::{Folder, RelPath, Tree};
use crate::handin::{MARKER, Marker};
use crate::lab::{Action, Lab, starter};
use crate::scenario::{Context, Grader, Scenario, export_for};
use crate::settings::Overrides;

/// Where the starter waits in the learner's folder until all of it has arrived.
const STAGING: &str = ".iac-grader-starting";

pub struct Started {
    /// The lab had been started in this folder before, and nothing was touched.
    pub is_resumed: bool,
    /// What the learner's shell needs, if it lacks the engine.
    pub shell_commands: Vec<String>,
}

/// The lab's `workdir` if that exists or is in the user's home, or else a folder named after it.
pub fn usual_folder(lab: &Lab) -> PathBuf {
    match &lab.workdir {
        Some(dir) if dir.is_dir() || dir.parent() == std::env::home_dir().as_deref() => dir.clone(),
        _ => PathBuf::from(&lab.id),
    }
}

/// Later commands in `dir` keep to the engine and the language that `flags` name.
pub fn start_lab(
    grader: &mut Grader<'_>,
    dir: &Path,
    flags: &Overrides,
) -> Result<Started, CommandError> {
    unstage(dir)?;
    let folder = Folder::open(dir, grader.settings.limits).ok();
    let marker = folder.as_ref().and_then(Marker::of);
    let marker = marker.filter(|marker| marker.lab == grader.lab.id);
    let is_resumed = marker.is_some();
    settle_learner(grader, marker)?;
    let mut shell_commands = Vec::new();
    if !is_resumed {
        if require_empty(dir).is_err() {
            return Err(CommandError::usage(tr!(
                "{dir} is not an empty folder, and nothing in it was touched; name another",
                dir = dir.display()
            )));
        }
        shell_commands = lay_out(grader, &starter(grader.lab)?, dir)?;
        // Earlier work at the same path may have left some.
        let earlier = Progress::new(dir, grader.lab, grader.settings);
        service_store::set_aside(&earlier, &grader.lab.id)?;
    }

    let mut fresh = Progress::new(dir, grader.lab, grader.settings);
    fresh.started_with.language.clone_from(&flags.language);
    let engine = flags.engine.clone();
    fresh.started_with.engine = engine.map(|engine| match std::path::absolute(&engine) {
        Ok(path) if engine.contains('/') => path.display().to_string(),
        _ => engine,
    });
    fresh.clone().update(grader.listener, |stored| {
        if is_resumed {
            let language = flags
                .language
                .clone()
                .or(stored.started_with.language.take());
            stored.started_with = fresh.started_with;
            stored.started_with.language = language;
        } else {
            *stored = fresh;
        }
    });
    Ok(Started {
        is_resumed,
        shell_commands,
    })
}

/// `marker` is that of work which was started before.
fn settle_learner(grader: &mut Grader<'_>, marker: Option<Marker>) -> Result<(), CommandError> {
    let lab = &grader.lab.id;
    if grader.lab.variant.is_none() {
        if grader.learner.is_some() {
            let warning = tr!(
                "The lab {lab} is the same for everybody, so --learner changes nothing.",
                lab
            );
            grader.listener.warn(&warning);
        }
        return Ok(());
    }
    match (&grader.learner, marker.and_then(|it| it.learner())) {
        (None, None) => Err(CommandError::usage(tr!(
            "the lab {lab} is different for each learner; add `--learner ID`, with the id that your course knows you by",
            lab
        ))),
        (Some(given), Some(earlier)) if *given != earlier => Err(CommandError::usage(tr!(
            "this folder was started for {earlier}; for {given}, name another",
            earlier,
            given
        ))),
        (given, earlier) => {
            grader.learner = earlier.or(given.clone());
            Ok(())
        }
    }
}

/// Makes the starter in `empty`, from where it will be copied to the learner's folder `home`.
pub fn make_starter_in(empty: &Path, grader: &Grader<'_>, home: &Path) -> Result<(), CommandError> {
    let context = grader.begin_empty(None)?;
    let made = make(&context, &starter(grader.lab)?, grader.listener)?;
    Ok(stage(&made, home, empty)?)
}

fn make<'a>(
    context: &'a Context<'a>,
    starter: &[Action],
    listener: &dyn Listener,
) -> Result<Scenario<'a>> {
    context.variant()?;
    let mut scenario = Scenario::new(context);
    if let Err(fault) = track(listener, &context.lab.id, || scenario.perform(starter)) {
        let reason = tr!("The lab's starter could not be made. {fault}", fault);
        return Err(Fault::grader(reason));
    }
    Ok(scenario)
}

/// The starter is made in a scratch folder first, since that can take long and can fail.
fn lay_out(grader: &Grader<'_>, starter: &[Action], dir: &Path) -> Result<Vec<String>> {
    let lab = grader.lab;
    let context = grader.begin_empty(None)?;
    let scenario = make(&context, starter, grader.listener)?;
    // Even with nothing to apply yet, the learner is about to need an engine.
    // In a lab with services, `shell` provides it.
    let engine = (!lab.providers.is_empty() && lab.services.is_empty()).then(|| context.engine());
    interrupt::check()?;

    let staged = stage(&scenario, dir, &dir.join(STAGING));
    unstage(dir).and(staged)?;
    let host = grader.toolchain.host;
    match engine {
        Some(Err(fault)) => grader.listener.warn(&fault.to_string()),
        Some(Ok(engine)) if let Some(export) = export_engine(host, &engine) => {
            return Ok(vec![export, export_providers(host)?]);
        }
        _ => {}
    }
    Ok(Vec::new())
}

/// Copies the starter for `dir` into `staging`. The marker goes last, and says that it is whole.
fn stage(scenario: &Scenario<'_>, dir: &Path, staging: &Path) -> Result<()> {
    let Context { lab, learner, .. } = scenario.context;
    let made = scenario.folder();
    let home = fs::create_dir_all(dir).and_then(|()| Folder::open(dir, *made.limits()));
    let home = home.could_not(format_args!("write to {}", dir.display()))?;
    let staged = export_for(made, staging, Some(home.root()))?;
    if staged.is_dir(&RelPath::new(".git")?)? {
        let rule = format!("/{MARKER}\n");
        staged.write(&RelPath::new(".git/info/exclude")?, rule.as_bytes())?;
    }
    atomic::write(
        &staged.root().join(MARKER),
        Marker::renewed(&home, &lab.id, learner.as_ref()),
    )
}

/// Moves a whole staged starter into place, and throws away one that was cut short.
fn unstage(dir: &Path) -> Result<()> {
    let staging = dir.join(STAGING);
    if !staging.symlink_metadata().is_ok_and(|it| it.is_dir()) {
        return Ok(());
    }
    let attempt = format_args!("fill {}", dir.display());
    if staging.join(MARKER).is_file() {
        let entries = staging.read_dir().could_not(attempt)?.flatten();
        let mut names = Vec::from_iter(entries.map(|entry| entry.file_name()));
        names.sort_by_key(|name| name == MARKER);
        // What is there already may be the learner's by now.
        for name in names.iter().filter(|name| !dir.join(name).exists()) {
            fs::rename(staging.join(name), dir.join(name)).could_not(attempt)?;
        }
    }
    fs::remove_dir_all(&staging).could_not(attempt)
}
