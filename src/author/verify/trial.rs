//! The work of one case, and the grading of it.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::verifier::Verifier;
use super::walkthrough::mark_variant;
use crate::base::{Fault, Result, TempDir, lock};
use crate::files::{Folder, Journal};
use crate::grade::{
    CheckReport, Outcome, Status, UniqueValues, grade_checks, is_started, unique_values,
};
use crate::lab::Lab;
use crate::scenario::{Context, Scenario, copy_elsewhere};
use crate::settings::LearnerId;

pub struct Trial<'a> {
    verifier: &'a Verifier<'a>,
    /// The work that was submitted last, for `--keep`.
    latest: RefCell<Option<Rc<TrialWork>>>,
    /// Where the checks write down what they did with that work.
    trace: Option<PathBuf>,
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
            copy_elsewhere(&original.folder, &dir.join("handed in/lab (1)"))
        })
    }

    fn place(
        &self,
        learner: Option<LearnerId>,
        fill: impl FnOnce(&Path) -> Result<Folder>,
    ) -> Result<Rc<TrialWork>> {
        let dir = TempDir::new()?;
        let mut folder = fill(dir.path())?;
        folder.add_roots(self.lab().workdir.as_deref());
        let work = Rc::new(TrialWork {
            folder,
            learner,
            _dir: dir,
        });
        self.latest.replace(Some(Rc::clone(&work)));
        self.discard_trace();
        Ok(work)
    }

    pub fn keep(&self, to: &Path) -> Result<()> {
        if let Some(work) = &*self.latest.borrow() {
            let context = self.context(work);
            mark_variant(&Scenario::new(&context).export(to)?, &context)?;
        }
        Ok(())
    }

    fn context<'w>(&'w self, work: &'w TrialWork) -> Context<'w> {
        let Verifier { grader, seed, .. } = self.verifier;
        let mut context = grader.begin(&work.folder, Some(*seed));
        context.learner.clone_from(&work.learner);
        context
    }

    pub fn unique_values(&self, work: &TrialWork) -> UniqueValues {
        let (values, _) = unique_values(&self.context(work));
        values
    }

    pub fn is_started(&self, work: &TrialWork, step: usize) -> bool {
        is_started(&self.lab().steps[step], &self.context(work))
    }

    /// Grades some of the lab's checks, and returns those that do not pass. An `error` is a fault.
    pub fn misses(
        &self,
        work: &TrialWork,
        checks: &[usize],
        journal: Option<&Journal>,
    ) -> Result<Vec<UnpassedCheck>> {
        let mut context = self.context(work);
        context.journal = journal;
        context.trace.clone_from(&self.trace);
        let mut misses = Vec::new();
        for (check, CheckReport { outcome, .. }) in grade_checks(&context, checks) {
            let mut said = outcome.message().to_owned();
            let mut culprit = self.lab().name_of(check);
            match &outcome {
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
