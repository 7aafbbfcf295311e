//! Grades the current step whenever the work changes, and moves on when it passes.

use super::fingerprint::fingerprint;
use super::lesson::{Lesson, finished};
use super::work::Work;
use crate::base::text::{join, printable};
use crate::base::{CommandError, Listener, Result, interrupt};
use crate::files::Folder;
use crate::grade::{Report, Status, StepReport};
use crate::handin::{Submission, locate_work};
use crate::render::page::{BOLD, DIM, Page, paint};
use crate::render::terminal::{badge, errors, explain};
use crate::terraform::locked_states;

/// A log that never stops growing must not put grading off for ever.
const MOST_RESTLESS_LOOKS: usize = 10;

pub struct Watcher {
    work: Work,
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
    pub fn new(work: Work) -> Result<Self, CommandError> {
        work.folder()?;
        if !work.path.is_dir() {
            let message = tr!("an archive does not change; use `iac-grader check` on it");
            return Err(CommandError::usage(message));
        }
        Ok(Self {
            work,
            report: None,
            current: None,
            obstacle: None,
            seen: None,
            graded: None,
            restless_looks: 0,
        })
    }

    /// Grades changed work once two looks in a row have found it the same.
    pub fn look(&mut self, listener: &dyn Listener) -> Result<()> {
        // Opened anew each time, since the folder itself may have been replaced.
        let opened = Submission::open(&self.work.path, self.work.settings.limits);
        let Ok(Submission { folder, .. }) = &opened.and_then(|it| locate_work(it, &self.work.lab))
        else {
            let path = self.work.path.display();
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
            self.grade(folder, listener)?;
            self.graded = now;
        }
        Ok(())
    }

    /// The current step alone while it fails. When it passes, all of them, since work on it may have
    /// broken an earlier one or finished a later one.
    fn grade(&mut self, folder: &Folder, listener: &dyn Listener) -> Result<()> {
        let grade = |steps: &[usize]| self.work.grade(folder, steps, listener);
        let mut updated = None;
        if let (Some(lesson), Some(mut report)) = (&self.current, self.report.take()) {
            let alone = grade(&[lesson.index]);
            if alone.status() != Status::Passed {
                report
                    .steps
                    .splice(lesson.index..=lesson.index, alone.steps);
                updated = Some(report);
            }
        }
        let report = updated.unwrap_or_else(|| grade(&self.work.lab.all_steps()));
        interrupt::check()?;
        self.work.remember_verdicts(&report, listener);
        // A blocked step is no place to work: what blocks it is.
        let needs_work = |step: &StepReport| step.status() >= Status::Failed;
        let first = report.steps.iter().position(needs_work);
        self.current = first.map(|step| self.work.lesson(step)).transpose()?;
        self.report = Some(report);
        Ok(())
    }

    pub fn status(&self) -> Status {
        self.report.as_ref().map_or(Status::Failed, Report::status)
    }

    pub fn give_hint(&mut self, listener: &dyn Listener) {
        if let Some(lesson) = &self.current {
            self.work.give_hint(lesson, listener);
        }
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
            match &self.current {
                Some(lesson) => self.show_step(page, &report.steps[lesson.index], lesson),
                None => {
                    page.gap();
                    finished(page);
                }
            }
            page.gap();
        }
        match (&self.obstacle, &self.current) {
            (Some(obstacle), _) => page.line(obstacle),
            (None, Some(_)) => page.styled(DIM, footer),
            (None, None) => {}
        }
    }

    fn show_step(&self, page: &mut Page, step: &StepReport, lesson: &Lesson) {
        match step.status() {
            Status::Error => errors(page, std::slice::from_ref(step)),
            _ => explain(page, step),
        }
        let hints = self.work.hints_given(lesson);
        if hints > 0 && !step.started {
            page.gap();
        }
        lesson.hints(page, hints);
    }
}

fn show_progress(page: &mut Page, report: &Report) {
    let steps = report.steps.iter();
    let passed = steps.clone().filter(|it| it.status() == Status::Passed);
    let done = tr!(
        "{passed} of {total} steps done",
        passed = passed.count(),
        total = steps.len()
    );
    let marks = steps.map(badge).map(|(style, mark, _)| paint(style, mark));
    page.styled(BOLD, &report.title);
    page.line(&format!("{}   {done}", join(marks, " ")));
}
