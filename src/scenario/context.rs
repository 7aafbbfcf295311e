//! How a grading begins, and what all its checks share.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use super::build::known_applies::KnownApplies;
use super::build::outcome::BuildSoFar;
use super::copy::large_folders::LargeFolders;
use super::notes::{ProviderInUse, RunNotes};
use super::secrets::redact::Redactor;
use crate::base::{Fault, Listener, Result, join, lock, shorten};
use crate::files::{Folder, Journal, ParsedFiles, RelPath, TempFolder};
use crate::git::Checkout;
use crate::lab::Lab;
use crate::sandbox::{Budget, Command, Isolation};
use crate::settings::{LearnerId, Settings};
use crate::stand_in::Packs;
use crate::terraform::Provenance;
use crate::toolchain::engine::Engine;
use crate::toolchain::{EngineFinder, Tool, ToolRelease, Toolchain};
use crate::value::Value;

const MOST_ADAPTATIONS_SHOWN: usize = 50;

/// Whether the file at each path may be given to an engine.
type LimitVerdicts = BTreeMap<PathBuf, Arc<OnceLock<Result<()>>>>;

/// Begins any number of gradings of one lab. They share one toolchain.
pub struct Grader<'a> {
    pub lab: &'a Lab,
    pub settings: &'a Settings,
    pub listener: &'a dyn Listener,
    pub toolchain: Toolchain<'a>,
    pub budget: Budget,
    /// Whose variant of the lab it is.
    pub learner: Option<LearnerId>,
    /// Where their services keep their files, if they are grading their own work.
    pub services_home: Option<PathBuf>,
    empty: OnceLock<Result<TempFolder>>,
    packs: OnceLock<Result<Packs>>,
}

/// One grading of one folder.
pub struct Context<'a> {
    pub lab: &'a Lab,
    pub submission: &'a Folder,
    pub toolchain: &'a Toolchain<'a>,
    pub(super) budget: &'a Budget,
    /// What `nonce` is drawn from.
    pub seed: u32,
    /// `None` in a lab without variants.
    pub learner: Option<LearnerId>,
    /// Where to record which files are used.
    pub journal: Option<&'a Journal>,
    /// Set if a build may be taken from an earlier grading of the same work.
    pub known_applies: Option<&'a Mutex<KnownApplies>>,
    /// The folder in which to write down what each check did.
    pub trace: Option<PathBuf>,
    /// Whether a failure comes with the expression that failed.
    pub shows_expressions: bool,
    /// Set if the submission came through Git.
    pub checkout: Option<&'a Checkout>,
    /// Set once a check has failed for want of a file that the checkout keeps out.
    pub lacks_ignored_file: AtomicBool,
    /// Set once a check has failed after a command ran out of time.
    pub has_timed_out: AtomicBool,
    /// Whether the actions do the lab, as a starter's or a solution's do. They get no adaptations.
    pub(super) is_making_work: bool,
    pub(super) build: BuildSoFar,
    pub(super) limit_verdicts: Arc<Mutex<LimitVerdicts>>,
    grader: &'a Grader<'a>,
    pub(super) top: RelPath,
    pub(super) parsed: ParsedFiles,
    notes: Mutex<RunNotes>,
    pub(super) facts: BTreeMap<&'a String, OnceLock<Result<Value>>>,
    pub(super) variant: OnceLock<Result<Value>>,
    provenance: Arc<OnceLock<Provenance>>,
    redactor: Arc<OnceLock<Redactor>>,
    large_folders: Arc<OnceLock<LargeFolders>>,
    engine: Arc<OnceLock<Result<Engine>>>,
}

impl<'a> Grader<'a> {
    pub fn new(lab: &'a Lab, settings: &'a Settings, listener: &'a dyn Listener) -> Self {
        Self {
            lab,
            settings,
            listener,
            toolchain: Toolchain::new(
                settings,
                listener,
                lab.oldest_engine.as_deref().unwrap_or_default(),
            ),
            budget: Budget::default(),
            learner: settings.learner.clone(),
            services_home: None,
            empty: OnceLock::new(),
            packs: OnceLock::new(),
        }
    }

    /// Without a seed, one is drawn.
    pub fn begin(&'a self, submission: &'a Folder, seed: Option<u32>) -> Context<'a> {
        let facts = self.lab.facts.keys().map(|name| (name, OnceLock::new()));
        Context {
            lab: self.lab,
            submission,
            toolchain: &self.toolchain,
            budget: &self.budget,
            seed: seed.unwrap_or_else(|| fastrand::u32(..)),
            learner: self.learner.clone().filter(|_| self.lab.variant.is_some()),
            journal: None,
            known_applies: None,
            trace: None,
            shows_expressions: false,
            checkout: None,
            lacks_ignored_file: AtomicBool::new(false),
            has_timed_out: AtomicBool::new(false),
            is_making_work: false,
            build: BuildSoFar::default(),
            limit_verdicts: Arc::default(),
            grader: self,
            top: RelPath::default(),
            parsed: ParsedFiles::default(),
            notes: Mutex::default(),
            facts: facts.collect(),
            variant: OnceLock::new(),
            provenance: Arc::default(),
            redactor: Arc::default(),
            large_folders: Arc::default(),
            engine: Arc::default(),
        }
    }

    /// For actions that make work from nothing.
    pub fn begin_empty(&'a self, seed: Option<u32>) -> Result<Context<'a>> {
        let limits = self.settings.limits;
        let empty = self.empty.get_or_init(|| TempFolder::new(limits));
        let mut context = self.begin(&empty.as_ref().map_err(Fault::clone)?.folder, seed);
        context.is_making_work = true;
        Ok(context)
    }
}

impl<'a> Context<'a> {
    /// The same grading, with nothing worked out yet.
    pub(super) fn anew(&self) -> Self {
        Self {
            learner: self.learner.clone(),
            journal: self.journal,
            known_applies: self.known_applies,
            trace: self.trace.clone(),
            shows_expressions: self.shows_expressions,
            checkout: self.checkout,
            ..self.grader.begin(self.submission, Some(self.seed))
        }
    }

    /// For some of its checks, so that what they read and note can be told from the rest.
    pub fn part(&self, journal: Option<&'a Journal>) -> Self {
        Self {
            journal,
            provenance: Arc::clone(&self.provenance),
            redactor: Arc::clone(&self.redactor),
            limit_verdicts: Arc::clone(&self.limit_verdicts),
            large_folders: Arc::clone(&self.large_folders),
            engine: Arc::clone(&self.engine),
            ..self.anew()
        }
    }

    /// Takes over all that one of its parts has noted.
    pub fn absorb(&self, part: &Context<'_>) {
        self.take_notes(lock(&part.notes).clone());
        for (own, theirs) in [
            (&self.has_timed_out, &part.has_timed_out),
            (&self.lacks_ignored_file, &part.lacks_ignored_file),
        ] {
            own.fetch_or(theirs.load(Ordering::Relaxed), Ordering::Relaxed);
        }
    }

    pub fn take_notes(&self, notes: RunNotes) {
        lock(&self.notes).extend(notes);
    }

    pub fn settings(&self) -> &'a Settings {
        self.toolchain.host.settings
    }

    pub(super) fn services_home(&self) -> Option<&Path> {
        self.grader.services_home.as_deref()
    }

    pub fn redactor(&self) -> &Redactor {
        self.redactor.get_or_init(|| Redactor::of(self.submission))
    }

    pub fn provenance(&self) -> &Provenance {
        let folder = self.submission;
        self.provenance.get_or_init(|| Provenance::of(folder))
    }

    pub(super) fn large_folders(&self) -> &LargeFolders {
        self.large_folders.get_or_init(|| match self.trace {
            // A trace keeps each copy whole.
            Some(_) => LargeFolders::default(),
            None => LargeFolders::of(self.submission),
        })
    }

    /// Whether checks that run one after another save much copying.
    pub fn has_large_folders(&self) -> bool {
        !self.large_folders().paths().is_empty()
    }

    pub(super) fn note_adaptation(&self, sentence: String) {
        lock(&self.notes).adaptations.insert(sentence);
    }

    pub fn packs(&self) -> Result<&'a Packs> {
        let packs = self
            .grader
            .packs
            .get_or_init(|| Packs::of(self.settings(), &*self.lab.dir.files));
        packs
            .as_ref()
            .map_err(|fault| Fault::grader(fault.to_string()))
    }

    pub(super) fn note_provider(&self, provider: ProviderInUse) {
        lock(&self.notes).providers.insert(provider);
    }

    /// In words fit for a report.
    pub fn notes(&self) -> RunNotes {
        let mut notes = lock(&self.notes).clone();
        let shown = notes.adaptations.iter().take(MOST_ADAPTATIONS_SHOWN);
        notes.adaptations = shown
            .map(|it| shorten(&self.redactor().text(it), 300))
            .collect();
        notes
    }

    /// A machine's own build of a server or its client may be too old, or in need of files that a
    /// sandbox hides. So a lab with services gets the pinned ones.
    pub fn tool(&self, name: &str) -> Result<Tool> {
        let release = match self.lab.services[..] {
            [] => ToolRelease::Any,
            _ => ToolRelease::Pinned,
        };
        self.toolchain.tool(name, release)
    }

    /// A confined command, with the limits of the lab.
    pub(super) fn command(&self, isolation: &Isolation, program: &Path, dir: &Path) -> Command {
        let mut command = Command::confined(isolation, program, dir, self.settings());
        command.limits = self.lab.limits;
        command
    }

    pub fn finder(&self) -> EngineFinder<'_> {
        self.toolchain.finder(&self.provenance().written_by)
    }

    /// The engine to run, with the lab's providers. Both are installed if they are missing.
    pub fn engine(&self) -> Result<Engine> {
        let writer = &self.provenance().written_by;
        let ready = || {
            let engine = self.toolchain.ready_engine(writer, &self.lab.providers)?;
            match &self.lab.oldest_engine {
                Some(oldest) if engine.release.numbers() < *oldest => Err(Fault::grader(tr!(
                    "The lab {lab} needs OpenTofu or Terraform {oldest} or later, and the engine is {release}. Run `iac-grader setup`, or name another with --engine.",
                    lab = self.lab.id,
                    oldest = join(oldest, "."),
                    release = engine.release
                ))),
                _ => Ok(engine),
            }
        };
        self.engine.get_or_init(ready).clone()
    }

    /// Where a confined command finds an engine's binary.
    pub(super) fn engine_program(&self, engine: &Engine) -> Result<PathBuf> {
        self.toolchain.sandbox.within_reach(engine.path.clone())
    }

    /// `None` until something has asked for `engine`.
    pub fn engine_so_far(&self) -> Option<Result<Engine>> {
        self.engine.get().cloned()
    }

    /// The engine that was used, or would be. This installs nothing.
    pub fn installed_engine(&self) -> Result<Engine> {
        let used = self.engine_so_far();
        used.unwrap_or_else(|| self.finder().usual())
    }
}
