//! The files and names of one running check, which are the scope that its expressions read.
//!
//! The first action that needs a scratch copy makes it. A check that only reads never has one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::build::outcome::AppliedFolder;
use super::commands::job::Job;
use super::commands::log::CommandLog;
use super::commands::playing::Players;
use super::commands::read_watch::ReadWatch;
use super::commands::servers::Servers;
use super::commands::typed::{self, TypedCommand};
use super::context::Context;
use super::copy::scratch::Scratch;
use super::names::{ProseScope, whole_or_field};
use super::secrets::redact::Redactor;
use crate::base::Result;
use crate::expr::{Builder, Expression, Scope};
use crate::files::{Folder, ReadScope, RelPath, as_stored};
use crate::git::History;
use crate::lab::{CopyOptions, ENGINE, Service};
use crate::sandbox::Turn;
use crate::toolchain::engine::Engine;
use crate::value::Value;

pub struct Scenario<'a> {
    pub context: &'a Context<'a>,
    pub copy_options: CopyOptions,
    pub(super) base: RelPath,
    pub(super) bindings: BTreeMap<String, Binding>,
    /// Every command that it has run, with a name or without.
    pub(super) jobs: Vec<Arc<Job>>,
    /// The same, as a person would type them.
    pub(super) typed_commands: Vec<TypedCommand>,
    /// Whether a command may have changed its files.
    pub(super) has_changed: bool,
    /// Empty unless a trace was asked for.
    pub(super) log: CommandLog,
    /// Those that its commands can talk to.
    pub(super) services: Vec<&'a Service>,
    /// They run from its first command until it has finished.
    pub(super) servers: Servers<'a>,
    pub(super) players: Players,
    /// Those of commands in the background.
    pub(super) read_watches: Vec<ReadWatch<'a>>,
    pub(super) applied: Option<Arc<AppliedFolder>>,
    /// Declared after the jobs and servers, so that their processes end before the folder goes.
    pub(super) files: CurrentFiles,
    /// The files of a Git revision, which are then treated as the submission.
    pub(super) revision: Option<Arc<Scratch>>,
    /// The folders where `init` has run since the last edit.
    pub(super) initialised: BTreeSet<RelPath>,
    /// The files that its own edits have written or removed.
    pub(super) edited: BTreeSet<RelPath>,
    /// Whether any of its actions runs a program.
    pub(super) runs_commands: bool,
    /// Held from its first command until it has finished.
    pub(super) turn: Option<Turn>,
    /// False for a build, which checks wait for while they hold their turns.
    pub(super) needs_turn: bool,
    /// Whether any of them runs the engine.
    pub(super) uses_engine: bool,
    /// The one that the check asks for, in place of the usual one.
    pub(super) engine: Option<Engine>,
}

#[derive(Clone)]
pub(super) enum Binding {
    Value(Value),
    Job(Arc<Job>),
}

pub(super) enum CurrentFiles {
    /// The submission, or one of its revisions.
    Original,
    /// The copy that an earlier check ended with. Others may continue from it too, so it is only read.
    Inherited(Arc<Scratch>),
    Own(Arc<Scratch>),
}

impl<'a> Scenario<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self {
            context,
            copy_options: CopyOptions::default(),
            base: RelPath::default(),
            bindings: BTreeMap::new(),
            jobs: Vec::new(),
            typed_commands: Vec::new(),
            log: CommandLog::default(),
            services: Vec::new(),
            servers: Servers::default(),
            players: Players::default(),
            read_watches: Vec::new(),
            applied: None,
            files: CurrentFiles::Original,
            revision: None,
            has_changed: false,
            runs_commands: false,
            initialised: BTreeSet::new(),
            edited: BTreeSet::new(),
            turn: None,
            needs_turn: true,
            uses_engine: false,
            engine: None,
        }
    }

    /// A scenario that starts with this one's directory and names, and changes neither.
    pub fn branch(&self) -> Self {
        let files = match &self.files {
            CurrentFiles::Original => CurrentFiles::Original,
            CurrentFiles::Inherited(scratch) | CurrentFiles::Own(scratch) => {
                CurrentFiles::Inherited(Arc::clone(scratch))
            }
        };
        Self {
            base: self.base.clone(),
            bindings: self.bindings.clone(),
            initialised: self.initialised.clone(),
            edited: self.edited.clone(),
            engine: self.engine.clone(),
            jobs: Vec::new(),
            typed_commands: Vec::new(),
            log: CommandLog::default(),
            turn: None,
            services: self.services.clone(),
            servers: Servers::default(),
            players: self.players.branch(),
            read_watches: Vec::new(),
            applied: self.applied.clone(),
            revision: self.revision.clone(),
            files,
            ..*self
        }
    }

    /// A branch that counts this one's commands as its own.
    pub fn twin(&self) -> Self {
        Self {
            jobs: self.jobs.clone(),
            typed_commands: self.typed_commands.clone(),
            log: self.log.fork(),
            ..self.branch()
        }
    }

    pub fn bind(&mut self, name: &str, value: Value) {
        self.bindings.insert(name.to_owned(), Binding::Value(value));
    }

    pub(super) fn bind_job(&mut self, name: &Option<String>, job: &Arc<Job>) {
        self.jobs.push(Arc::clone(job));
        if let Some(name) = name {
            let binding = Binding::Job(Arc::clone(job));
            self.bindings.insert(name.clone(), binding);
        }
    }

    /// The files as they stand now.
    pub fn folder(&self) -> &Folder {
        self.copy().map_or(self.original(), Scratch::folder)
    }

    pub(super) fn copy(&self) -> Option<&Scratch> {
        match &self.files {
            CurrentFiles::Original => None,
            CurrentFiles::Inherited(copy) | CurrentFiles::Own(copy) => Some(copy),
        }
    }

    /// The files as they were handed in.
    pub(super) fn original(&self) -> &Folder {
        let revision = self.revision.as_deref().map(Scratch::folder);
        revision.unwrap_or(self.context.submission)
    }

    pub fn has_timed_out(&self) -> bool {
        self.jobs.iter().any(|job| job.has_timed_out())
    }

    /// Makes `dir`, counted from the top of the submission, the base directory.
    pub fn enter(&mut self, dir: &Expression) -> Result<()> {
        self.base = as_stored(&*self, RelPath::new(dir.text(self)?)?);
        Ok(())
    }

    /// Works from here on with the files of a revision of the repository at the top of the submission.
    pub fn check_out(&mut self, revision: &Expression) -> Result<()> {
        let files = Scratch::empty(self.context)?;
        let history = History::open(&self.context.read_scope())?;
        history.check_out(&revision.text(self)?, files.folder())?;
        self.revision = Some(Arc::new(files));
        self.files = CurrentFiles::Original;
        Ok(())
    }

    /// Null asks for no engine in particular. One that is missing is never installed, since a
    /// submission may have picked it.
    pub fn choose_engine(&mut self, wanted: &Expression) -> Result<()> {
        let wanted = wanted.eval(self)?;
        if !wanted.is_null() {
            let usual = self.context.engine()?;
            self.engine = Some(self.context.finder().for_check(wanted.str()?, usual)?);
        }
        Ok(())
    }

    /// For this scenario and those that continue it.
    pub fn use_services(&mut self, services: impl IntoIterator<Item = &'a Service>) {
        self.services.extend(services);
    }

    pub(super) fn engine(&self) -> Result<Engine> {
        match &self.engine {
            Some(engine) => Ok(engine.clone()),
            None => self.context.engine(),
        }
    }

    /// Knows the secrets of the submission's states, and of those that the actions have made.
    pub fn redactor(&self) -> Redactor {
        let with = |copy: &Scratch| self.context.redactor().with_copy(copy.folder());
        match (&self.files, &self.revision) {
            (CurrentFiles::Own(copy), _) => with(copy),
            (CurrentFiles::Inherited(copy), _) | (_, Some(copy)) => {
                copy.final_redactor.get_or_init(|| with(copy)).clone()
            }
            (CurrentFiles::Original, None) => self.context.redactor().clone(),
        }
    }

    /// The commands that it has run, as lines for a shell, fit for a report.
    pub fn command_lines(&self) -> Vec<String> {
        match self.typed_commands[..] {
            [] => Vec::new(),
            ref all if self.is_as_handed_in() || all.iter().all(|it| it.is_written_out) => {
                typed::lines(all, self.context.redactor())
            }
            _ => typed::lines(&self.typed_commands, &self.redactor()),
        }
    }

    /// Whether its files are still those of the learner's own folder.
    pub(super) fn is_as_handed_in(&self) -> bool {
        !self.has_changed && self.edited.is_empty() && self.revision.is_none()
    }
}

impl Scope for Scenario<'_> {
    fn fact(&self, name: &str) -> Result<Value> {
        self.context.fact(name)
    }

    fn name(&self, name: &str, field: Option<&str>) -> Result<Value> {
        match self.bindings.get(name) {
            None if name == ENGINE => self.context.describe_engine(&self.engine()?, field),
            None => self.context.name(name, field),
            Some(Binding::Value(value)) => whole_or_field(value.clone(), field),
            Some(Binding::Job(job)) => field.map_or_else(|| job.whole(), |it| job.field(it)),
        }
    }

    fn read_scope(&self) -> ReadScope<'_> {
        let mut scope = self.context.read_scope();
        scope.base = &self.base;
        scope.folder = self.folder();
        scope.view = self;
        // A revision's files are not those on disk, which the journal is about.
        if self.revision.is_some() && self.copy().is_none() {
            scope.journal = None;
        }
        scope
    }

    fn builder(&self) -> Option<&dyn Builder> {
        Some(self)
    }
}

/// The scope of advice and hints, where naming the engine neither installs nor starts one.
pub struct AdviceScope<'s, 'a>(pub &'s Scenario<'a>);

impl Scope for AdviceScope<'_, '_> {
    fn fact(&self, name: &str) -> Result<Value> {
        self.0.fact(name)
    }

    fn name(&self, name: &str, field: Option<&str>) -> Result<Value> {
        match (name, field) {
            (ENGINE, Some("name")) if self.0.engine.is_none() => {
                ProseScope(self.0.context).name(name, field)
            }
            _ => self.0.name(name, field),
        }
    }

    fn read_scope(&self) -> ReadScope<'_> {
        self.0.read_scope()
    }

    fn builder(&self) -> Option<&dyn Builder> {
        self.0.builder()
    }
}
