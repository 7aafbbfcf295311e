//! Remembers how each check that runs commands came out, by all that it depended on.
//!
//! A check that only reads files is graded again, which is as quick as asking whether it has to be.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering;
use std::sync::{Mutex, OnceLock};

use serde::{Deserialize, Serialize};

use super::inputs::{Snapshot, conditions};
use super::report::{CheckReport, Status};
use crate::base::{digest_of, lock};
use crate::files::RelPath;
use crate::scenario::{Context, KnownApplies, RunNotes};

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
        let Context {
            lab, submission, ..
        } = *context;
        let key =
            |it: &Snapshot| digest_of(&(&self.origin, conditions(context)?, it.digest_for(None)?));
        let before = Snapshot::of(lab, submission);
        let work = before.as_ref().and_then(key);
        if work.is_none_or(|it| it != lock(&self.applies).work) {
            *lock(&self.applies) = KnownApplies::default();
        }
        let graded = grade();
        let has_applies = !lock(&self.applies).is_empty();
        let unchanged = before.filter(|it| has_applies && it.still_holds(lab, submission));
        // Taken again, since grading may have installed an engine.
        match unchanged.as_ref().and_then(key) {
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
        (self.key(check, &known, conditions)? == known.key).then_some(known)
    }

    /// Takes the checks that have run, each with its rows and the context that it ran in.
    pub(super) fn keep(&self, ran: &[(usize, &[CheckReport], &Context<'_>)]) {
        let Context {
            lab, submission, ..
        } = *self.context;
        let before = self.snapshot.get().and_then(Option::as_ref);
        if ran.is_empty() || !before.is_some_and(|it| it.still_holds(lab, submission)) {
            return;
        }
        // Taken again, since grading may have installed an engine.
        let Some(conditions) = conditions(self.context) else {
            return;
        };
        for &(check, rows, part) in ran {
            let is_settled = rows
                .iter()
                .all(|it| matches!(it.outcome.status(), Status::Passed | Status::Failed));
            let is_in_doubt = part.has_timed_out.load(Ordering::Relaxed)
                || part.lacks_ignored_file.load(Ordering::Relaxed);
            let mut known = RememberedCheck {
                key: String::new(),
                read: part.journal.and_then(|it| it.all_read()),
                rows: rows.to_vec(),
                notes: part.notes(),
            };
            if is_settled
                && !is_in_doubt
                && let Some(key) = self.key(check, &known, &conditions)
            {
                known.key = key;
                lock(&self.recall.checks).insert(lab.name_of(check), known);
            }
        }
    }

    /// `None` for a check that depends on more than can be told.
    fn key(&self, check: usize, known: &RememberedCheck, conditions: &str) -> Option<String> {
        let lab = self.context.lab;
        let chain = std::iter::successors(Some(check), |it| lab.checks[*it].from);
        let mut checks = Vec::from_iter(chain);
        // The learner's servers keep their files outside the work.
        if self.recall.follows_reads
            && checks
                .iter()
                .any(|it| lab.checks[*it].copy.restores_services)
        {
            return None;
        }
        // Any check of its family may have made those notes.
        if !known.notes.is_empty() {
            checks.extend(lab.checks_where(|it| lab.family_of(it) == lab.family_of(check)));
        }
        let definitions = Vec::from_iter(checks.iter().map(|it| &lab.checks[*it].definition));
        let work = self
            .snapshot
            .get()?
            .as_ref()?
            .digest_for(known.read.as_ref())?;
        digest_of(&(&self.recall.origin, conditions, work, definitions))
    }
}
