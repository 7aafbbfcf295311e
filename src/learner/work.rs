//! The work that a command is about, with its settings, its lab and the learner's progress.

use std::path::{Path, PathBuf};

use super::locate;
use super::locate::{WorkAround, WorkPlace, current_work};
use super::progress::fingerprint::fingerprint;
use super::progress::record::Progress;
use super::progress::{checkpoint, memory};
use crate::base::{CommandError, Fault, Listener, Result, UsageError, interrupt, without_links};
use crate::files::Folder;
use crate::files::archive::is_folder_or_archive;
use crate::grade::{Portion, Report, Status, StepReport};
use crate::handin::{
    Grading, GradingOptions, Requester, Search, Submission, WorkPattern, locate_work,
};
use crate::lab::{Catalog, Lab};
use crate::scenario::Grader;
use crate::settings::{Overrides, Settings};

pub struct Work {
    pub path: PathBuf,
    pub settings: Settings,
    pub lab: Lab,
    /// `None` if nothing is at the path yet. The fault says why an archive is refused.
    pub submission: Option<Result<Submission>>,
    progress: Option<Progress>,
    /// Other work that the user is in, if no path was given. Either could be meant.
    standing_in: Option<PathBuf>,
    is_in_ci: bool,
    /// Whether a check may be answered from an earlier grading.
    may_recall: bool,
}

impl Work {
    /// Opens the work that `WorkPlace::find` gives, and loads its lab.
    pub fn find(overrides: &Overrides, path: Option<&Path>) -> Result<Self, UsageError> {
        let WorkPlace {
            path,
            settings,
            progress,
            elsewhere,
        } = WorkPlace::find(overrides, path)?;
        let may_look_around = !overrides.exclusive;
        let opened = path
            .exists()
            .then(|| Submission::open(&path, settings.limits));
        let marked = match &opened {
            Some(Ok(submission)) if may_look_around => submission.marked_lab(),
            _ => None,
        };
        let source = Catalog::new(&settings).chosen_lab(marked)?;
        let lab = source.load_translated(&settings)?;

        let standing_in = match elsewhere.and_then(|here| locate::work_around(&lab, &here)) {
            Some(WorkAround::OnThisLab(top)) => return Self::find(overrides, Some(&top)),
            Some(WorkAround::Unclear(top)) => Some(top),
            None => None,
        };
        let is_workdir = may_look_around && lab.workdir.as_ref() == Some(&path);
        let mut work = Self {
            submission: opened.map(|opened| locate_work(opened?, &lab)),
            progress,
            standing_in,
            is_in_ci: overrides.exclusive,
            may_recall: false,
            path,
            settings,
            lab,
        };
        if is_workdir {
            work.keep_progress();
        }
        Ok(work)
    }

    /// For the commands that only the learner runs, so that the work is always their own.
    pub fn find_own(overrides: &Overrides, path: Option<&Path>) -> Result<Self, UsageError> {
        let mut work = Self::find(overrides, path)?;
        work.keep_progress();
        work.may_recall = !work.is_in_ci;
        Ok(work)
    }

    fn keep_progress(&mut self) {
        if self.progress.is_none() && !self.path.is_file() {
            self.progress = Some(Progress::new(&self.path, &self.lab, &self.settings));
        }
    }

    /// For a folder that a learning platform has filled: finds the work in it, as `batch` does.
    pub fn unwrap_upload(&mut self) {
        if self.path.is_dir() {
            let pattern = WorkPattern::of(&self.lab);
            let mut search = Search::new(&pattern, self.settings.limits);
            let found = search.add(&self.path, "", 0);
            self.submission = Some(found.and_then(|()| search.best_of_upload()));
        }
    }

    /// The submission, or the fault that refuses it. It is bad usage if there is none.
    pub fn opened(&self) -> Result<&Result<Submission>, UsageError> {
        let path = self.path.display();
        let message = match &self.submission {
            Some(_) if let Some(here) = &self.standing_in => tr!(
                "you are in the work at {here}, and the lab's usual folder is {path}; give the path of the one that you mean",
                here = here.display(),
                path
            ),
            Some(opened) if opened.is_ok() || is_folder_or_archive(&self.path) => {
                return Ok(opened);
            }
            Some(_) => tr!("{path} is not a directory or an archive", path),
            None if self.lab.workdir.as_ref() == Some(&self.path) => tr!(
                "{path} does not exist; run `iac-grader start {lab}`, or give the path of your work",
                path,
                lab = self.lab.id
            ),
            None => tr!("{path} does not exist", path),
        };
        Err(UsageError::new(message))
    }

    pub fn folder(&self) -> Result<&Folder, CommandError> {
        Ok(&self.opened()?.as_ref().map_err(Fault::clone)?.folder)
    }

    /// None is kept for a folder that was started with another lab.
    pub fn own_progress(&self) -> Option<&Progress> {
        self.progress.as_ref().filter(|it| it.is_for(&self.lab))
    }

    pub fn is_own(&self) -> bool {
        self.own_progress().is_some()
    }

    pub fn remember(&mut self, listener: &dyn Listener, change: impl FnOnce(&mut Progress)) {
        if self.is_own()
            && let Some(progress) = &mut self.progress
        {
            progress.update(listener, change);
        }
    }

    /// `None` unless what is graded is the learner's own folder, as it stands.
    fn fingerprint(&self) -> Option<u64> {
        let progress = self.own_progress()?;
        let folder = self.folder().ok()?;
        (folder.root() == progress.folder).then(|| fingerprint(folder))
    }

    /// `graded` is the work's fingerprint from before these steps were graded.
    fn remember_verdicts(
        &mut self,
        steps: &[StepReport],
        graded: Option<u64>,
        listener: &dyn Listener,
    ) {
        let Some(mut progress) = self.own_progress().cloned() else {
            return;
        };
        progress.update(listener, |progress| {
            let newest = progress.note_verdicts(steps);
            if let (Some(step), Some(graded), Ok(folder)) = (newest, graded, self.folder()) {
                // The next grading tries again, and `reset` says which step it goes back to.
                let _ = checkpoint::save(progress, &step.id, folder, graded, &self.lab);
            }
        });
        self.progress = Some(progress);
    }

    fn services_home(&self) -> Option<PathBuf> {
        self.own_progress()?.services().ok()
    }

    pub fn grader<'a>(&'a self, listener: &'a dyn Listener) -> Grader<'a> {
        let mut grader = Grader::new(&self.lab, &self.settings, listener);
        grader.services_home = self.services_home();
        let mut submission = self.submission.iter().flatten();
        grader.learner = grader
            .learner
            .or(submission.find_map(Submission::marked_learner));
        grader
    }

    /// Also remembers the verdicts, if the work is the learner's own.
    pub fn grade(
        &mut self,
        portion: Portion,
        options: GradingOptions,
        listener: &dyn Listener,
    ) -> Result<Report, CommandError> {
        let _ = self.opened()?;
        if let Some(trace) = &options.trace
            && without_links(trace.as_ref()).starts_with(without_links(&self.path))
        {
            let message = "the trace would become part of the work; name a folder outside it";
            return Err(CommandError::usage(message));
        }
        let mut grader = Grader::new(&self.lab, &self.settings, listener);
        grader.services_home = self.services_home();
        let name = self.path.canonicalize().unwrap_or(self.path.clone());
        let progress = self.own_progress().cloned();
        let recall = progress
            .as_ref()
            .filter(|_| self.may_recall)
            .and_then(memory::open);
        let grading = Grading {
            recall: recall.as_ref(),
            portion,
            requester: match (self.is_in_ci, self.is_own()) {
                (true, _) => Requester::Course,
                (false, true) => Requester::Owner,
                (false, false) => Requester::Anybody,
            },
            listener,
            ..Grading::new(&grader, &name, options)
        };
        self.submission = self.submission.take().map(|found| grading.open(found));
        let graded = self.fingerprint();
        let report = grading.grade(self.opened()?);
        drop(grader);
        interrupt::check()?;
        if let Some((progress, recall)) = progress.zip(recall) {
            memory::store(&progress, &recall);
        }
        self.remember_verdicts(&report.steps, graded, listener);
        Ok(report)
    }

    /// The progress may be out of date, so this grades.
    pub fn first_unfinished(
        &mut self,
        listener: &dyn Listener,
    ) -> Result<Option<usize>, CommandError> {
        if self.submission.is_none() {
            return Ok(Some(0));
        }
        let report = self.grade(Portion::UpToUnfinished, GradingOptions::default(), listener)?;
        self.folder()?;
        Ok(report
            .steps
            .iter()
            .position(|step| step.status() != Status::Passed))
    }
}

/// The settings and lab of the lab's folder that the user is in, or else the usual ones.
pub fn current_lab(overrides: &Overrides) -> Result<(Settings, Lab), UsageError> {
    if let Some(folder) = current_work(overrides) {
        let Work {
            mut settings, lab, ..
        } = Work::find(overrides, Some(&folder))?;
        // None of that folder's code is going to run.
        settings.ownership = overrides.ownership;
        return Ok((settings, lab));
    }
    let settings = overrides.settings()?;
    let lab = Catalog::new(&settings)
        .chosen_lab(None)?
        .load_translated(&settings)?;
    Ok((settings, lab))
}
