//! Grades the current step whenever the work changes, and moves on when it passes.

use super::fingerprint::fingerprint;
use super::lesson::{Lesson, finished};
use super::locate::WorkPlace;
use super::requests::{CheckPurpose, CheckRequest, FindRequest, LessonRequest, WhichWork};
use crate::base::text::{join, printable};
use crate::base::{CommandError, Listener};

use crate::grade::{Report, Status, StepReport};
use crate::handin::Submission;
use crate::render::page::{BOLD, DIM, Page, paint};
use crate::render::terminal::{Tone, badge, errors, explain};
use crate::sandbox::worker;
use crate::terraform::locked_states;

/// A log that never stops growing must not put grading off for ever.
const MOST_RESTLESS_LOOKS: usize = 10;

pub struct Watcher {
    work: WhichWork,
    place: WorkPlace,
    /// Every step's latest verdict.
    report: Option<Report>,
    /// The first step that does not pass.
    current: Option<Lesson>,
    /// Why the work cannot be graded just now.
    obstacle: Option<String>,
    /// The fingerprints of the work at the last look, and at the last grading.
    seen: Option<u64>,
    graded: Option<u64>,
    /// How many looks in a row have found a change.
    restless_looks: usize,
}

impl Watcher {
    pub fn new(work: WhichWork, listener: &dyn Listener) -> Result<Self, CommandError> {
        let limits = work.place()?.settings.limits;
        let path = worker::ask(&FindRequest(work.clone()), &limits, listener)??;
        let work = WhichWork::new(work.overrides, Some(path.into()));
        let place = work.place()?;
        if !place.path.is_dir() {
            let message = tr!("an archive does not change; use `iac-grader check` on it");
            return Err(CommandError::usage(message));
        }
        Ok(Self {
            work,
            place,
            report: None,
            current: None,
            obstacle: None,
            seen: None,
            graded: None,
            restless_looks: 0,
        })
    }

    /// Grades changed work once two looks in a row have found it the same.
    pub fn look(&mut self, listener: &dyn Listener) -> Result<(), CommandError> {
        // Opened anew each time, since the folder itself may have been replaced.
        let WorkPlace { path, settings, .. } = &self.place;
        let opened = path
            .is_dir()
            .then(|| Submission::open(path, settings.limits));
        let Some(Ok(Submission { folder, .. })) = &opened else {
            let path = path.display();
            self.obstacle = Some(tr!("{path} does not exist", path));
            return Ok(());
        };
        let now = Some(fingerprint(folder));
        self.restless_looks = if now == self.seen {
            0
        } else {
            self.restless_looks + 1
        };
        self.seen = now;
        self.obstacle = locked_states(folder).first().map(|state| {
            printable(&tr!(
                "An engine is working on {state}. Grading goes on when it has finished.",
                state
            ))
        });
        // Either the work has come to rest, or it has kept changing for long enough.
        let is_due = self.restless_looks.is_multiple_of(MOST_RESTLESS_LOOKS);
        if self.obstacle.is_none() && self.graded != now && is_due {
            // The folder may go while it is graded, and the next look then says so.
            self.grade(listener).or_else(|error| {
                if self.place.path.is_dir() {
                    Err(error)
                } else {
                    Ok(())
                }
            })?;
            self.graded = now;
        }
        Ok(())
    }

    /// The current step alone while it fails. When it passes, all of them, since work on it may have
    /// broken an earlier one or finished a later one.
    fn grade(&mut self, listener: &dyn Listener) -> Result<(), CommandError> {
        let mut updated = None;
        if let (Some(lesson), Some(mut report)) = (self.current.take(), self.report.take()) {
            let mut alone = self.check(vec![lesson.id.clone()], listener)?;
            let place = report.steps.iter_mut().find(|step| step.id == lesson.id);
            if alone.refusal.is_some() {
                updated = Some(alone);
            } else if alone.status() != Status::Passed
                && let Some((place, step)) = place.zip(alone.steps.pop())
            {
                *place = step;
                updated = Some(report);
            }
        }
        let report = updated.map_or_else(|| self.check(Vec::new(), listener), Ok)?;
        // A blocked step is no place to work: what blocks it is.
        let needs_work = |step: &&StepReport| step.status() >= Status::Failed;
        if let Some(first) = report
            .steps
            .iter()
            .find(needs_work)
            .filter(|_| report.refusal.is_none())
        {
            self.current = self.lesson(&first.id, false, listener)?;
        }
        self.report = Some(report);
        Ok(())
    }

    fn check(&self, steps: Vec<String>, listener: &dyn Listener) -> Result<Report, CommandError> {
        let request = CheckRequest {
            work: self.work.clone(),
            steps,
            seed: None,
            shows_takeaways: false,
            purpose: CheckPurpose::Watch,
        };
        Ok(request.ask(&self.place, listener)?.report)
    }

    fn lesson(
        &self,
        step: &str,
        gives_hint: bool,
        listener: &dyn Listener,
    ) -> Result<Option<Lesson>, CommandError> {
        let request = LessonRequest {
            work: self.work.clone(),
            step: Some(step.to_owned()),
            gives_hint,
        };
        Ok(match request.ask(listener)? {
            super::LessonAnswer::Step(lesson) => Some(*lesson),
            super::LessonAnswer::Finished { .. } => None,
        })
    }

    pub fn status(&self) -> Status {
        self.report.as_ref().map_or(Status::Failed, Report::status)
    }

    pub fn give_hint(&mut self, listener: &dyn Listener) -> Result<(), CommandError> {
        if let Some(lesson) = self.current.as_ref().filter(|_| self.place.path.is_dir()) {
            self.current = self.lesson(&lesson.id, true, listener)?;
        }
        Ok(())
    }

    /// Has the next look grade every step.
    pub fn start_over(&mut self) {
        self.graded = None;
        self.current = None;
    }

    /// Overall progress, and the step that the learner is on. `footer` says what happens next.
    pub fn show(&self, page: &mut Page, footer: &str) {
        if let Some(report) = &self.report {
            show_progress(page, report);
            match (&self.current, &report.refusal) {
                (Some(lesson), _) => show_step(page, report, lesson),
                (None, Some(reason)) => {
                    page.gap();
                    page.line(reason);
                }
                (None, None) if report.status() != Status::Passed => {}
                (None, None) => {
                    page.gap();
                    finished(page, None);
                }
            }
            page.gap();
        }
        match &self.obstacle {
            Some(obstacle) => page.line(obstacle),
            None if self.report.is_some() && self.status() != Status::Passed => {
                page.styled(DIM, footer)
            }
            None => {}
        }
    }
}

fn show_step(page: &mut Page, report: &Report, lesson: &Lesson) {
    let Some(step) = report.steps.get(lesson.index) else {
        return;
    };
    match step.status() {
        Status::Error => errors(page, std::slice::from_ref(step)),
        _ => explain(page, step, Tone::Final),
    }
    if lesson.hints_given > 0 && !step.started {
        page.gap();
    }
    lesson.hints(page);
}

fn show_progress(page: &mut Page, report: &Report) {
    let steps = report.steps.iter();
    let passed = steps.clone().filter(|it| it.status() == Status::Passed);
    let done = tr!(
        "{passed} of {total} steps done",
        passed = passed.count(),
        total = steps.len()
    );
    let badges = steps.map(|step| badge(step, Tone::Final));
    let marks = badges.map(|(style, mark, _)| paint(style, mark));
    page.styled(BOLD, &report.title);
    page.line(&format!("{}   {done}", join(marks, " ")));
}
