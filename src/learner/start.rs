//! Lays out a lab's starter in a folder of the learner's.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::progress::record::Progress;
use super::services::exports::{export_engine, export_providers};
use super::services::store;
use crate::base::{
    CommandError, Fault, Listener, OrGraderFault, Result, atomic, interrupt, require_empty, track,
};
use crate::files::{Folder, RelPath, Tree};
use crate::handin::{MARKER, Marker};
use crate::lab::{Action, Lab, starter};
use crate::scenario::{Context, Grader, Scenario, export};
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
    let earlier = {
        let _turn = take_turn(dir);
        earlier_start(grader, dir)?
    };
    settle_learner(grader, earlier.clone())?;
    let grader = &*grader;
    let resumed = || {
        record_start(grader, dir, flags, None);
        Ok(Started {
            is_resumed: true,
            shell_commands: Vec::new(),
        })
    };
    if earlier.is_some() {
        return resumed();
    }

    // The starter is made in a scratch folder first, since that can take long and can fail.
    let context = grader.begin_empty(None)?;
    let made = make(&context, &starter(grader.lab)?, grader.listener)?;
    let shell_commands = engine_for_shell(&context)?;
    interrupt::check()?;

    fs::create_dir_all(dir).could_not(format_args!("write to {}", dir.display()))?;
    let _turn = take_turn(dir);
    if let Some(other_run) = earlier_start(grader, dir)? {
        require_same_learner(grader, &other_run)?;
        return resumed();
    }
    // Earlier work at the same path may have left some.
    let progress = Progress::new(dir, grader.lab, grader.settings);
    store::set_aside(&progress, &grader.lab.id)?;
    let ticket = String::from_iter(std::iter::repeat_with(fastrand::alphanumeric).take(16));
    // First, so that a start which is cut short and then completed has its progress too.
    record_start(grader, dir, flags, Some(ticket.clone()));
    let staged = stage(&made, dir, &dir.join(STAGING), Some(ticket));
    unstage(dir).and(staged)?;
    Ok(Started {
        is_resumed: false,
        shell_commands,
    })
}

/// While the lock lives, no other `start` looks at the folder. One that does not exist has nothing to
/// guard, and some file systems have no locks.
fn take_turn(dir: &Path) -> Option<File> {
    let folder = dir.is_dir().then(|| File::open(dir))?.ok()?;
    folder.lock().ok().map(|()| folder)
}

/// The marker of this lab in `dir`. Fails if the folder holds anything else.
fn earlier_start(grader: &Grader<'_>, dir: &Path) -> Result<Option<Marker>, CommandError> {
    unstage(dir)?;
    let folder = Folder::open(dir, grader.settings.limits).ok();
    let marker = folder.as_ref().and_then(Marker::of);
    let marker = marker.filter(|marker| marker.lab == grader.lab.id);
    if marker.is_none() && require_empty(dir).is_err() {
        return Err(CommandError::usage(tr!(
            "{dir} is not an empty folder, and nothing in it was touched; name another",
            dir = dir.display()
        )));
    }
    Ok(marker)
}

/// With a new `ticket`, the progress begins afresh.
fn record_start(grader: &Grader<'_>, dir: &Path, flags: &Overrides, ticket: Option<String>) {
    let mut fresh = Progress::new(dir, grader.lab, grader.settings);
    fresh.started_with.language.clone_from(&flags.language);
    let engine = flags.engine.clone();
    fresh.started_with.engine = engine.map(|engine| match std::path::absolute(&engine) {
        Ok(path) if engine.contains('/') => path.display().to_string(),
        _ => engine,
    });
    fresh.clone().update(grader.listener, |stored| {
        if ticket.is_some() {
            *stored = fresh;
            stored.ticket = ticket;
            return;
        }
        let language = stored.started_with.language.take();
        stored.started_with = fresh.started_with;
        stored.started_with.language = flags.language.clone().or(language);
    });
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
    if let Some(marker) = marker {
        require_same_learner(grader, &marker)?;
        grader.learner = marker.learner().or(grader.learner.take());
    }
    if grader.learner.is_none() {
        return Err(CommandError::usage(tr!(
            "the lab {lab} is different for each learner; add `--learner ID`, with the id that your course knows you by",
            lab
        )));
    }
    Ok(())
}

fn require_same_learner(grader: &Grader<'_>, marker: &Marker) -> Result<(), CommandError> {
    match (&grader.learner, marker.learner()) {
        (Some(given), Some(earlier)) if *given != earlier => Err(CommandError::usage(tr!(
            "this folder was started for {earlier}; for {given}, name another",
            earlier,
            given
        ))),
        _ => Ok(()),
    }
}

/// Makes the starter in `empty`, from where it will be copied to the learner's folder `home`.
pub fn make_starter_in(empty: &Path, grader: &Grader<'_>, home: &Path) -> Result<(), CommandError> {
    let context = grader.begin_empty(None)?;
    let made = make(&context, &starter(grader.lab)?, grader.listener)?;
    Ok(stage(&made, home, empty, None)?)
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

/// Even with nothing to apply yet, the learner is about to need an engine. In a lab with servers,
/// `shell` provides it.
fn engine_for_shell(context: &Context<'_>) -> Result<Vec<String>> {
    let host = context.toolchain.host;
    if context.lab.providers.is_empty() || context.lab.needs_shell() {
        return Ok(Vec::new());
    }
    match context.engine() {
        Err(fault) => host.listener.warn(&fault.to_string()),
        Ok(engine) if let Some(export) = export_engine(host, &engine) => {
            return Ok(vec![export, export_providers(host)?]);
        }
        Ok(_) => {}
    }
    Ok(Vec::new())
}

/// Copies the starter for `dir` into `staging`. The marker goes last, and says that it is whole.
/// Without a new `ticket`, the folder keeps the one that it has.
fn stage(
    scenario: &Scenario<'_>,
    dir: &Path,
    staging: &Path,
    ticket: Option<String>,
) -> Result<()> {
    let Context { lab, learner, .. } = scenario.context;
    let made = scenario.folder();
    let home = Folder::open(dir, *made.limits());
    let home = home.could_not(format_args!("write to {}", dir.display()))?;
    let staged = export(made, staging, Some(home.root()))?;
    if staged.is_dir(&RelPath::new(".git")?)? {
        let rule = format!("/{MARKER}\n");
        staged.write(&RelPath::new(".git/info/exclude")?, rule.as_bytes())?;
    }
    let mut marker = Marker::renewed(&home, &lab.id, learner.as_ref());
    marker.ticket = ticket.or(marker.ticket);
    atomic::write(&staged.root().join(MARKER), marker.to_bytes())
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
