//! The work of one case, and the grading of it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::verifier::Verifier;
use super::walkthrough::mark_variant;
use crate::base::{Fault, Result, TempDir, lock};
use crate::files::{Folder, Journal, copy_all};
use crate::grade::{Outcome, Portion, Status, UniqueValues, is_started, unique_values};
use crate::handin::{Grading, GradingOptions, OwnIds, Submission, work_at};
use crate::lab::{Check, Lab};
use crate::scenario::{Context, Scenario};
use crate::settings::LearnerId;

pub struct Trial<'a> {
    verifier: &'a Verifier<'a>,
    /// The work that was submitted last, for `--keep`.
    latest: RefCell<Option<Rc<TrialWork>>>,
    /// Where the checks write down what they did with that work.
    trace: Option<PathBuf>,
    /// How the checks' copies of that work have differed from it.
    pub adaptations: RefCell<BTreeSet<String>>,
}

/// A submission of the trial's own.
pub struct TrialWork {
    pub folder: Folder,
    /// Whose variant it is graded as.
    learner: Option<LearnerId>,
    _dir: TempDir,
}

/// A check that did not pass.
pub struct UnpassedCheck {
    /// Index into `Lab::checks`.
    pub check: usize,
    pub status: Status,
    /// The check, or else the step or check that blocks it.
    pub culprit: String,
    /// Its message and its hint.
    pub said: String,
}

impl<'a> Trial<'a> {
    pub fn new(verifier: &'a Verifier<'a>, trace: Option<PathBuf>) -> Self {
        let latest = RefCell::default();
        Self {
            verifier,
            latest,
            trace,
            adaptations: RefCell::default(),
        }
    }

    pub fn discard_trace(&self) {
        if let Some(trace) = &self.trace {
            let _ = std::fs::remove_dir_all(trace);
        }
    }

    pub fn lab(&self) -> &'a Lab {
        self.verifier.grader.lab
    }

    /// The work as a learner would have it, done in the folder that is graded.
    pub fn submit(&self, done: &Scenario<'_>) -> Result<Rc<TrialWork>> {
        self.submit_as(done, done.context.learner.clone())
    }

    /// The same, handed in by this learner, whoever it was made for.
    pub fn submit_as(
        &self,
        done: &Scenario<'_>,
        learner: Option<LearnerId>,
    ) -> Result<Rc<TrialWork>> {
        self.place(learner, |dir| done.export(&dir.join("work")))
    }

    /// The work after it was moved, so that the folder where it was done is gone.
    pub fn submit_moved(&self, done: &Scenario<'_>) -> Result<Rc<TrialWork>> {
        let original = self.submit(done)?;
        self.place(original.learner.clone(), |dir| {
            copy_all(&original.folder, &dir.join("handed in/lab (1)"), None)
        })
    }

    fn place(
        &self,
        learner: Option<LearnerId>,
        fill: impl FnOnce(&Path) -> Result<Folder>,
    ) -> Result<Rc<TrialWork>> {
        let dir = TempDir::new()?;

        let work = Rc::new(TrialWork {
            folder: fill(dir.path())?,
            learner,
            _dir: dir,
        });
        self.latest.replace(Some(Rc::clone(&work)));
        self.adaptations.take();
        self.discard_trace();
        Ok(work)
    }

    pub fn keep(&self, to: &Path) -> Result<()> {
        let Some(work) = &*self.latest.borrow() else {
            return Ok(());
        };
        self.ask(work, |context| {
            mark_variant(&Scenario::new(context).export(to)?, context)
        })?
    }

    fn open(&self, work: &TrialWork) -> Result<(Grading<'a>, Submission)> {
        let grader = self.verifier.grader;
        let options = GradingOptions {
            own_ids: work.learner.clone().map(OwnIds::only),
            seed: Some(self.verifier.options.seed),
            ..GradingOptions::default()
        };
        let path = work.folder.root();
        let grading = Grading::new(grader, path, options);
        let opened = grading.open(work_at(path, grader.lab, grader.settings.limits))?;
        Ok((grading, opened))
    }

    fn ask<T>(&self, work: &TrialWork, question: impl FnOnce(&Context<'_>) -> T) -> Result<T> {
        let (grading, opened) = self.open(work)?;
        Ok(question(&grading.begin(&opened)))
    }

    pub fn unique_values(&self, work: &TrialWork) -> Result<UniqueValues> {
        self.ask(work, |context| unique_values(context).0)
    }

    pub fn is_started(&self, work: &TrialWork, step: usize) -> Result<bool> {
        self.ask(work, |context| is_started(&self.lab().steps[step], context))
    }

    /// Grades some of the lab's checks, and returns those that do not pass. An `error` is a fault.
    pub fn misses(
        &self,
        work: &TrialWork,
        checks: &[usize],
        journal: Option<&Journal>,
    ) -> Result<Vec<UnpassedCheck>> {
        let lab = self.lab();
        let (mut grading, opened) = self.open(work)?;
        grading.portion = Portion::Checks(checks.to_vec());
        grading.journal = journal;
        grading.options.trace = self.trace.clone().map(PathBuf::into_os_string);
        let report = grading.grade(&Ok(opened));
        self.adaptations
            .borrow_mut()
            .extend(report.adaptations.clone());
        let outcomes = checks.iter().flat_map(|&check| {
            let Check { step, id, .. } = &lab.checks[check];
            let steps = report.steps.iter();
            let rows = steps
                .filter(|it| it.id == lab.steps[*step].id)
                .flat_map(|it| &it.checks);
            let rows = rows.filter(move |row| row.check_id() == id);
            rows.map(move |row| (check, &row.outcome))
        });
        let mut misses = Vec::new();
        for (check, outcome) in outcomes {
            let mut said = outcome.message().to_owned();
            let mut culprit = lab.name_of(check);
            match outcome {
                Outcome::Passed => continue,
                Outcome::Errored { message } => return Err(Fault::grader(message)),
                Outcome::Blocked { by, .. } => culprit.clone_from(by),
                Outcome::Failed(failure) => {
                    lock(&self.verifier.failed).insert(check);
                    said = format!("{said}\n{}", failure.hint).trim_end().to_owned();
                }
            }
            misses.push(UnpassedCheck {
                check,
                status: outcome.status(),
                culprit,
                said,
            });
        }
        Ok(misses)
    }

    /// One miss settles it, so the checks that start programs go last, and one at a time, unless they are `urgent`.
    pub fn first_miss(
        &self,
        work: &TrialWork,
        checks: &[usize],
        urgent: &[usize],
    ) -> Result<Option<UnpassedCheck>> {
        let can_wait =
            |check: &&usize| self.lab().has_own_commands(**check) && !urgent.contains(check);
        let (later, first): (Vec<usize>, Vec<usize>) = checks.iter().partition(can_wait);
        for checks in std::iter::once(&first[..]).chain(later.chunks(1)) {
            if let Some(miss) = self.misses(work, checks, None)?.into_iter().next() {
                return Ok(Some(miss));
            }
        }
        Ok(None)
    }

    /// Fails with the first of these checks that does not pass.
    pub fn require_passes(
        &self,
        work: &TrialWork,
        checks: &[usize],
        journal: Option<&Journal>,
    ) -> Result<()> {
        let misses = self.misses(work, checks, journal)?;
        let failed = misses.iter().find(|miss| miss.status == Status::Failed);
        let Some(UnpassedCheck { check, said, .. }) = failed.or(misses.first()) else {
            return Ok(());
        };
        let name = self.lab().name_of(*check);
        Err(Fault::wrong(format!("right work fails {name}\n{said}")))
    }
}
