//! Remembers how each check that runs commands came out, by all that it depended on.
//!
//! A check that only reads files is graded again, which is as quick as asking whether it has to be.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::sync::atomic::Ordering;
use std::sync::{Mutex, OnceLock};

use serde::{Deserialize, Serialize};

use super::report::{CheckReport, Status};
use crate::base::{digest, digest_of, i18n, join, lock};
use crate::files::clutter::is_short_lived;
use crate::files::{Entry, FileKind, Folder, RelPath, Stamp, Tree};
use crate::lab::{Lab, Reads};
use crate::scenario::{Context, KnownApplies, RunNotes};
use crate::terraform::names;
use crate::toolchain::machine_s_tool;

/// What is stored between gradings.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memory {
    /// By `STEP.CHECK`.
    #[serde(flatten)]
    checks: BTreeMap<String, RememberedCheck>,
    #[serde(default, skip_serializing_if = "KnownApplies::is_empty")]
    applies: KnownApplies,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct RememberedCheck {
    /// A digest of all that it depended on.
    key: String,
    /// The files whose content counts, beside those that the grader reads for any check. `None` means all.
    read: Option<BTreeSet<RelPath>>,
    rows: Vec<CheckReport>,
    notes: RunNotes,
}

/// A memory in use, for one grading.
pub struct Recall {
    checks: Mutex<BTreeMap<String, RememberedCheck>>,
    pub applies: Mutex<KnownApplies>,
    /// What else the caller knows to matter, such as the grader's build and where the work came from.
    origin: String,
    /// Whether to find out which files each check reads. If not, any change to the work counts.
    pub follows_reads: bool,
}

/// What one report asks of a memory.
pub(super) struct Recollection<'a> {
    recall: &'a Recall,
    context: &'a Context<'a>,
    /// Taken before the first command, and not at all for a report that needs none.
    snapshot: OnceLock<Option<Snapshot>>,
    conditions: OnceLock<Option<String>>,
}

/// The lab and the work, as a grading finds them.
#[derive(PartialEq)]
struct Snapshot {
    /// Of all but the checks and the files' content.
    frame: String,
    contents: BTreeMap<RelPath, String>,
    /// They also tell of a file that was changed and changed back.
    stamps: Vec<Stamp>,
}

impl RememberedCheck {
    /// Its rows. The context hears what it would have, had the check run.
    pub(super) fn replay(&self, context: &Context<'_>) -> &[CheckReport] {
        context.take_notes(self.notes.clone());
        &self.rows
    }
}

impl Recall {
    pub fn new(memory: Memory, origin: String, follows_reads: bool) -> Self {
        Self {
            checks: memory.checks.into(),
            applies: memory.applies.into(),
            origin,
            follows_reads,
        }
    }

    /// With what this grading has added.
    pub fn memory(&self) -> Memory {
        Memory {
            checks: lock(&self.checks).clone(),
            applies: lock(&self.applies).clone(),
        }
    }

    /// Forgets the applies that are not of this very work, both before and after `grade`.
    pub fn around_build<T>(&self, context: &Context<'_>, grade: impl FnOnce() -> T) -> T {
        let look = || Snapshot::of(context.lab, context.submission);
        let key = |it: &Snapshot| {
            digest_of(&(&self.origin, conditions(context)?, &it.frame, &it.contents))
        };
        let before = look();
        let work = before.as_ref().and_then(key);
        if work.is_none_or(|it| it != lock(&self.applies).work) {
            *lock(&self.applies) = KnownApplies::default();
        }
        let graded = grade();
        context.submission.list_anew();
        // Taken again, since grading may have installed an engine.
        match look()
            .filter(|after| before.as_ref() == Some(after))
            .as_ref()
            .and_then(key)
        {
            Some(work) => lock(&self.applies).work = work,
            None => *lock(&self.applies) = KnownApplies::default(),
        }
        graded
    }
}

impl<'a> Recollection<'a> {
    pub(super) fn new(recall: &'a Recall, context: &'a Context<'a>) -> Self {
        Self {
            recall,
            context,
            snapshot: OnceLock::new(),
            conditions: OnceLock::new(),
        }
    }

    /// How this check would come out, if that is known.
    pub(super) fn of(&self, check: usize) -> Option<RememberedCheck> {
        let Self {
            recall, context, ..
        } = *self;
        self.snapshot
            .get_or_init(|| Snapshot::of(context.lab, context.submission));
        let known = lock(&recall.checks)
            .get(&context.lab.name_of(check))?
            .clone();
        let conditions = self
            .conditions
            .get_or_init(|| conditions(context))
            .as_ref()?;
        (self.key(check, known.read.as_ref(), conditions)? == known.key).then_some(known)
    }

    /// Takes the checks that have run, each with its rows and the context that it ran in.
    pub(super) fn keep(&self, ran: &[(usize, &[CheckReport], &Context<'_>)]) {
        let Context {
            lab, submission, ..
        } = *self.context;
        if ran.is_empty() {
            return;
        }
        submission.list_anew();
        let is_unchanged = self.snapshot.get() == Some(&Snapshot::of(lab, submission));
        // Taken again, since grading may have installed an engine.
        let (true, Some(conditions)) = (is_unchanged, conditions(self.context)) else {
            return;
        };
        for &(check, rows, part) in ran {
            let is_settled = rows
                .iter()
                .all(|it| matches!(it.outcome.status(), Status::Passed | Status::Failed));
            let is_in_doubt = part.has_timed_out.load(Ordering::Relaxed)
                || part.lacks_ignored_file.load(Ordering::Relaxed);
            let read = part.journal.and_then(|it| it.all_read());
            if is_settled
                && !is_in_doubt
                && let Some(key) = self.key(check, read.as_ref(), &conditions)
            {
                let known = RememberedCheck {
                    key,
                    read,
                    rows: rows.to_vec(),
                    notes: part.notes(),
                };
                lock(&self.recall.checks).insert(lab.name_of(check), known);
            }
        }
    }

    /// `None` for a check that depends on more than can be told.
    fn key(
        &self,
        check: usize,
        read: Option<&BTreeSet<RelPath>>,
        conditions: &str,
    ) -> Option<String> {
        let snapshot = self.snapshot.get()?.as_ref()?;
        let checks = &self.context.lab.checks;
        let chain = Vec::from_iter(std::iter::successors(Some(&checks[check]), |it| {
            Some(&checks[it.from?])
        }));
        // The learner's servers keep their files outside the work.
        if self.recall.follows_reads && chain.iter().any(|it| it.copy.restores_services) {
            return None;
        }
        let counts = |path: &RelPath| {
            is_read_for_any_check(path)
                || read.is_none_or(|read| read.iter().any(|it| path.below(it).is_some()))
        };
        let counted = snapshot.contents.iter().filter(|(path, _)| counts(path));
        let contents = Vec::from_iter(counted.map(|(_, content)| content));
        let definitions = Vec::from_iter(chain.iter().map(|it| &it.definition));
        digest_of(&(
            &self.recall.origin,
            conditions,
            &snapshot.frame,
            definitions,
            contents,
        ))
    }
}

fn is_read_for_any_check(path: &RelPath) -> bool {
    let name = path.name();
    let is_a_tool_s = path
        .to_string()
        .split('/')
        .any(|part| part.starts_with('.') && part != ".gitignore");
    is_a_tool_s || names::is_read_unasked(name)
}

impl Snapshot {
    /// `None` if the work cannot be listed.
    fn of(lab: &Lab, work: &Folder) -> Option<Self> {
        let mut entries = work.walk(&RelPath::default(), &|_| true).ok()?;
        entries.retain(|it| !is_short_lived(&it.path));
        let mut frame = digest_of(&(
            lab.digest_around_checks(),
            Reads::of(lab).modes,
            work.done_at(),
            work.has_modes,
            work.left_out(),
        ))?;
        let mut contents = BTreeMap::new();
        for Entry {
            path,
            kind,
            size,
            mode,
            ..
        } in &entries
        {
            let target = (*kind == FileKind::Link)
                .then(|| work.link_target(path).ok())
                .flatten()
                .unwrap_or_default();
            frame += &format!(
                "\0{path}\0{} {mode} {} {}",
                *kind as u8,
                *size == 0,
                target.display()
            );
            // No check reads a provider's binary.
            if *kind == FileKind::File && !names::is_downloaded_provider(path) {
                contents.insert(path.clone(), join(work.read(path).map(digest), ""));
            }
        }
        let stamps = entries
            .iter()
            .filter(|it| it.kind == FileKind::File)
            .map(|it| it.stamp)
            .collect();
        Some(Self {
            frame: digest(frame),
            contents,
            stamps,
        })
    }
}

/// A digest of the engine, the settings and the variant that a grading has.
pub fn conditions(context: &Context<'_>) -> Option<String> {
    let (lab, settings) = (context.lab, context.settings());
    let runs_commands = (0..lab.checks.len()).any(|check| lab.runs_commands(check));
    let engine = runs_commands
        .then(|| context.installed_engine().ok())
        .flatten();
    // The size and time of a program tell two builds of it apart.
    let tools = lab
        .programs()
        .into_iter()
        .filter_map(|it| machine_s_tool(context.toolchain.host, it));
    let programs = engine
        .iter()
        .map(|it| it.path.clone())
        .chain(tools.map(|it| it.path));
    let stamps = programs
        .flat_map(|it| it.metadata())
        .map(|it| (it.len(), it.mtime(), it.mtime_nsec()));
    let stamps = Vec::from_iter(stamps);
    digest_of(&(
        (
            engine.map(|it| it.release),
            stamps,
            &settings.engine,
            &settings.engines,
        ),
        (
            &settings.providers,
            &settings.optional_providers,
            context.packs().ok()?,
        ),
        (
            &settings.tools,
            &settings.path,
            &settings.readable,
            settings.sandbox,
            settings.limits,
        ),
        (i18n::code(), &context.learner),
    ))
}
