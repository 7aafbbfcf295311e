//! What the learner's commands have a worker do.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde::{Deserialize, Serialize};

use super::locate::WorkPlace;
use super::steps::{step_named, steps_named};
use super::teaching::coach::{all_lessons, coach, give_hint, lesson_of, next_lab};
use super::teaching::lesson::Lesson;
use super::work::Work;
use crate::base::{CommandError, Event, Listener, interrupt};
use crate::files::Folder;
use crate::grade::{Portion, Report, Status, hidden_notes, refused};
use crate::handin::GradingOptions;
use crate::lab::Catalog;
use crate::render::coaching::Coaching;
use crate::sandbox::worker;
use crate::sandbox::worker::{LostWorker, Request};
use crate::settings::Overrides;

/// The work that a request is about.
#[derive(Clone, Serialize, Deserialize)]
pub struct WhichWork {
    pub overrides: Overrides,
    /// As the user gave it.
    pub path: Option<OsString>,
}

/// Where the learner's own work is.
#[derive(Serialize, Deserialize)]
pub struct FindRequest(pub WhichWork);

#[derive(Serialize, Deserialize)]
pub struct CheckRequest {
    pub work: WhichWork,
    /// Ids or numbers. All steps are graded if there are none.
    pub steps: Vec<String>,
    pub options: GradingOptions,
    pub releases_hidden: bool,

    pub purpose: CheckPurpose,
    /// Each is given only once, so only to a caller that will show it.
    pub shows_takeaways: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum CheckPurpose {
    Plain,
    /// The folder was filled by a learning platform, and the work is somewhere in it.
    Upload,
    /// The work is the learner's own. If the steps pass, all are graded, since work on one may have broken an
    /// earlier one or finished a later one.
    Watch,
}

#[derive(Serialize, Deserialize)]
pub struct Checked {
    pub report: Report,
    /// Where the work was found.
    pub path: OsString,
    /// The folder that the report's files are counted from.
    pub folder: Option<OsString>,
    /// Set if all steps of the learner's own work were graded.
    pub coaching: Option<Coaching>,
    /// For `watch`, those of all steps. A worker of their own would cost more than a remembered grading.
    pub lessons: Vec<Lesson>,
}

#[derive(Serialize, Deserialize)]
pub struct LessonRequest {
    pub work: WhichWork,
    /// Without one, it is the first that does not pass.
    pub step: Option<String>,
    pub gives_hint: bool,
}

#[derive(Serialize, Deserialize)]
pub enum LessonAnswer {
    Step(Box<Lesson>),
    /// No step was named, and all of them pass.
    Finished {
        next_lab: Option<String>,
        /// About the checks that a learner's edition lacks.
        notes: Vec<String>,
    },
}

/// `None` unless this process was started as a worker for one of these.
pub fn serve_as_worker() -> Option<ExitCode> {
    worker::serve::<CheckRequest>()
        .or_else(worker::serve::<LessonRequest>)
        .or_else(worker::serve::<FindRequest>)
}

impl WhichWork {
    pub fn new(overrides: Overrides, path: Option<PathBuf>) -> Self {
        let path = path.map(PathBuf::into_os_string);
        Self { overrides, path }
    }

    pub fn place(&self) -> Result<WorkPlace, CommandError> {
        Ok(WorkPlace::find(&self.overrides, self.path())?)
    }

    fn path(&self) -> Option<&Path> {
        self.path.as_deref().map(Path::new)
    }

    fn open_own(&self) -> Result<Work, CommandError> {
        Ok(Work::find_own(&self.overrides, self.path())?)
    }
}

impl Request for FindRequest {
    const NAME: &str = "find";
    type Answer = Result<OsString, CommandError>;

    fn answer(self, _: &dyn Listener) -> Self::Answer {
        let work = self.0.open_own()?;
        work.folder()?;
        Ok(work.path.into())
    }
}

impl CheckRequest {
    /// If the worker is lost, every check is an error that says why.
    pub fn ask(&self, place: &WorkPlace, listener: &dyn Listener) -> Result<Checked, CommandError> {
        let WorkPlace { path, settings, .. } = place;
        let LostWorker { fault, lab } = match worker::ask(self, &settings.limits, listener) {
            Ok(answer) => return answer,
            Err(lost) => lost,
        };
        interrupt::check()?;
        let catalog = Catalog::new(settings);
        let source = lab.map_or_else(|| catalog.chosen_lab(None), |lab| catalog.lab(&lab));
        let lab = source?.load_translated(settings)?;
        let name = path.canonicalize().unwrap_or(path.clone());
        Ok(Checked {
            report: refused(&lab, &steps_named(&lab, &self.steps)?, &name, &fault),
            path: path.into(),
            folder: None,
            coaching: None,
            lessons: Vec::new(),
        })
    }
}

impl Request for CheckRequest {
    const NAME: &str = "check";
    type Answer = Result<Checked, CommandError>;

    fn answer(self, listener: &dyn Listener) -> Self::Answer {
        let WhichWork { overrides, .. } = &self.work;
        let mut work = match self.purpose {
            CheckPurpose::Watch => self.work.open_own()?,
            _ => Work::find(overrides, self.work.path())?,
        };
        listener.hear(Event::ChoseLab(work.lab.address()));
        if self.purpose == CheckPurpose::Upload {
            work.unwrap_upload();
        }
        let portion = steps_named(&work.lab, &self.steps)?;
        let mut report = work.grade(portion, self.options, listener)?;
        let (is_watched, mut is_whole) =
            (self.purpose == CheckPurpose::Watch, self.steps.is_empty());
        if is_watched && !is_whole && report.status() == Status::Passed {
            let all = Portion::Steps(work.lab.all_steps());
            report = work.grade(all, GradingOptions::default(), listener)?;
            is_whole = true;
        }
        if !self.releases_hidden {
            report.withhold_hidden();
        }

        let is_coached = work.is_own() && is_whole;
        let coaching =
            is_coached.then(|| coach(&mut work, &report, self.shows_takeaways, listener));
        let lessons = is_watched
            .then(|| all_lessons(&work))
            .transpose()?
            .unwrap_or_default();
        let is_from_branch = report.source.branch.is_some();
        let given = work.path.canonicalize().ok().filter(|_| is_from_branch);
        let folder = given.as_deref().or(work.folder().ok().map(Folder::root));
        Ok(Checked {
            folder: folder.map(OsString::from),
            coaching,
            lessons,
            path: work.path.into(),
            report,
        })
    }
}

impl LessonRequest {
    pub fn ask(&self, listener: &dyn Listener) -> Result<LessonAnswer, CommandError> {
        worker::ask(self, &self.work.place()?.settings.limits, listener)?
    }
}

impl Request for LessonRequest {
    const NAME: &str = "lesson";
    type Answer = Result<LessonAnswer, CommandError>;

    fn answer(self, listener: &dyn Listener) -> Self::Answer {
        let mut work = self.work.open_own()?;
        let step = match &self.step {
            Some(step) => Some(step_named(&work.lab, step)?),
            None => {
                // Only its reader can tell whether a step without visible checks is done.
                let unchecked = work.lab.steps.iter().position(|it| it.checks.is_empty());
                work.first_unfinished(listener)?.or(unchecked)
            }
        };
        let Some(step) = step else {
            let next_lab = next_lab(&work);
            return Ok(LessonAnswer::Finished {
                next_lab,
                notes: hidden_notes(&work.lab),
            });
        };
        let mut lesson = lesson_of(&work, step)?;
        if self.gives_hint {
            lesson.hints_given = give_hint(&mut work, &lesson, listener);
        }
        Ok(LessonAnswer::Step(Box::new(lesson)))
    }
}
