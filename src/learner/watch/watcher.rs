//! Grades the current step whenever the work changes, and moves on when it passes.

use std::mem::take;
use std::time::{Duration, Instant};

use super::screen::{WatchScreen, WatchView, footer};
use crate::base::{CommandError, Listener, printable};
use crate::grade::{Report, Status, StepReport};
use crate::handin::Submission;
use crate::learner::locate::WorkPlace;
use crate::learner::progress::fingerprint::fingerprint;
use crate::learner::progress::memory;
use crate::learner::progress::record::Progress;
use crate::learner::requests::{
    CheckPurpose, CheckRequest, Checked, FindRequest, LessonAnswer, LessonRequest, WhichWork,
};
use crate::learner::teaching::lesson::Lesson;
use crate::render::coaching::Coaching;
use crate::render::page::Page;
use crate::sandbox::worker;
use crate::terraform::locked_states;

/// A log that never stops growing must not put grading off for ever.
const MOST_RESTLESS_LOOKS: usize = 100;
/// The time between two looks: at the least, and while the work is changing.
const SHORTEST_PAUSE: Duration = Duration::from_millis(20);
/// Looking at large work must not keep a processor busy.
const PAUSE_FACTOR: u32 = 20;
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

pub struct Watcher {
    work: WhichWork,
    place: WorkPlace,
    /// Every step's latest verdict.
    report: Option<Report>,
    /// The step on the screen: the first that does not pass, unless the learner has gone to another.
    current: Option<Lesson>,
    /// Whether they have. They stay there until that step comes to pass.
    has_wandered: bool,
    view: WatchView,
    coaching: Coaching,
    /// Whether the next grading is to be of every step.
    grades_all: bool,
    /// Why the work cannot be graded just now.
    obstacle: Option<String>,
    /// The fingerprints of the work at the last look, and at the last grading.
    seen: Option<u64>,
    graded: Option<u64>,
    /// How many looks in a row have found a change.
    restless_looks: usize,
    /// How long to wait before the next.
    pub pause: Duration,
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
            has_wandered: false,
            view: WatchView::Step,
            coaching: Coaching::default(),
            grades_all: true,
            obstacle: None,
            seen: None,
            graded: None,
            restless_looks: 0,
            pause: SHORTEST_PAUSE,
        })
    }

    /// Grades changed work once two looks in a row have found it the same.
    pub fn look(&mut self, listener: &dyn Listener) -> Result<(), CommandError> {
        let began = Instant::now();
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
        self.note_look(now);
        self.obstacle = locked_states(folder).first().map(|state| {
            printable(&tr!(
                "An engine is working on {state}. Grading goes on when it has finished.",
                state
            ))
        });
        self.pause = match self.restless_looks {
            0 => (began.elapsed() * PAUSE_FACTOR).clamp(SHORTEST_PAUSE, LONGEST_PAUSE),
            _ => SHORTEST_PAUSE,
        };
        // Either the work has come to rest, or it has kept changing for long enough.
        let is_due = self.restless_looks.is_multiple_of(MOST_RESTLESS_LOOKS);
        if self.obstacle.is_none() && self.graded != now && is_due {
            let outcome = self.grade(listener);
            // The folder may go while it is graded, and the next look then says so.
            if self.place.path.is_dir() {
                outcome?;
            }
            self.graded = now;
        }
        Ok(())
    }

    /// `now` is the fingerprint that this look has found.
    fn note_look(&mut self, now: Option<u64>) {
        if now == self.seen {
            self.restless_looks = 0;
            return;
        }
        self.seen = now;
        self.restless_looks += 1;
        // Whoever changes a file wants to see what comes of it.
        if self.view != WatchView::Takeaways {
            self.view = WatchView::Step;
        }
    }

    /// The current step alone while it fails. When it passes, all of them, since work on it may have
    /// broken an earlier one or finished a later one.
    fn grade(&mut self, listener: &dyn Listener) -> Result<(), CommandError> {
        let had_passed = self.current_step().map(StepReport::status) == Some(Status::Passed);
        if take(&mut self.grades_all) || !self.grade_current_alone(listener)? {
            let Checked {
                report, coaching, ..
            } = self.check(Vec::new(), listener)?;
            self.report = Some(report);
            let coaching = coaching.unwrap_or_default();
            self.coaching.next_lab = coaching.next_lab;
            if !coaching.takeaways.is_empty() {
                self.coaching.takeaways = coaching.takeaways;
                self.view = WatchView::Takeaways;
                self.has_wandered = false;
                return self.go_to(self.first_to_work_on(), listener);
            }
        }
        let step = self.current_step();
        let has_passed = step.map(StepReport::status) == Some(Status::Passed);
        if self.view == WatchView::Takeaways && step.is_some_and(|it| it.started) {
            self.view = WatchView::Step;
        }
        if has_passed && !had_passed {
            self.has_wandered = false;
        }
        let wandered_to = self.current_index().filter(|_| self.has_wandered);
        self.go_to(wandered_to.or(self.first_to_work_on()), listener)
    }

    /// Returns false if that was not enough, because the step passes or there is none.
    fn grade_current_alone(&mut self, listener: &dyn Listener) -> Result<bool, CommandError> {
        let Some(id) = self.current_step().map(|step| step.id.clone()) else {
            return Ok(false);
        };
        let mut alone = self.check(vec![id.clone()], listener)?.report;
        if alone.refusal.is_some() {
            self.report = Some(alone);
            self.current = None;
            return Ok(true);
        }
        let mut steps = self.report.iter_mut().flat_map(|it| &mut it.steps);
        let failing = alone.steps.pop().filter(|it| it.status() != Status::Passed);
        let Some((place, step)) = steps.find(|it| it.id == id).zip(failing) else {
            return Ok(false);
        };
        *place = step;
        Ok(true)
    }

    fn check(&self, steps: Vec<String>, listener: &dyn Listener) -> Result<Checked, CommandError> {
        let request = CheckRequest {
            work: self.work.clone(),
            steps,
            options: Default::default(),
            releases_hidden: false,

            shows_takeaways: true,
            purpose: CheckPurpose::Watch,
        };
        request.ask(&self.place, listener)
    }

    /// There are none to go to if the work was refused.
    fn steps(&self) -> &[StepReport] {
        let report = self.report.as_ref().filter(|it| it.refusal.is_none());
        report.map_or(&[], |report| &report.steps)
    }

    fn current_index(&self) -> Option<usize> {
        self.current.as_ref().map(|lesson| lesson.index)
    }

    fn current_step(&self) -> Option<&StepReport> {
        self.steps().get(self.current_index()?)
    }

    /// A blocked step is no place to work: what blocks it is.
    fn first_to_work_on(&self) -> Option<usize> {
        let mut steps = self.steps().iter();
        steps.position(|step| step.status() >= Status::Failed)
    }

    fn go_to(&mut self, index: Option<usize>, listener: &dyn Listener) -> Result<(), CommandError> {
        self.current = self.lesson(index, false, listener)?;
        Ok(())
    }

    fn lesson(
        &self,
        index: Option<usize>,
        gives_hint: bool,
        listener: &dyn Listener,
    ) -> Result<Option<Lesson>, CommandError> {
        let Some(step) = index.and_then(|index| self.steps().get(index)) else {
            return Ok(None);
        };
        let request = LessonRequest {
            work: self.work.clone(),
            step: Some(step.id.clone()),
            gives_hint,
        };
        Ok(match request.ask(listener)? {
            LessonAnswer::Step(lesson) => Some(*lesson),
            LessonAnswer::Finished { .. } => None,
        })
    }

    pub fn status(&self) -> Status {
        self.report.as_ref().map_or(Status::Failed, Report::status)
    }

    pub fn give_hint(&mut self, listener: &dyn Listener) -> Result<(), CommandError> {
        if self.place.path.is_dir() {
            self.view = WatchView::Step;
            self.current = self.lesson(self.current_index(), true, listener)?;
        }
        Ok(())
    }

    /// Goes this many steps on, or back. A takeaway has already named the next step as the current one.
    pub fn turn(&mut self, steps: isize, listener: &dyn Listener) -> Result<(), CommandError> {
        let is_there = self.view == WatchView::Takeaways && steps > 0;
        if self.view != WatchView::List {
            self.view = WatchView::Step;
        }
        let index = self
            .current_index()
            .and_then(|it| it.checked_add_signed(steps));
        let exists = index.is_some_and(|it| it < self.steps().len());
        if is_there || !exists || !self.place.path.is_dir() {
            return Ok(());
        }
        self.has_wandered = true;
        // Only the step on the screen is kept up to date, so the next look has to grade this one.
        self.graded = None;
        self.go_to(index, listener)
    }

    /// Shows this view, or the step again if it is shown already.
    pub fn toggle(&mut self, view: WatchView) {
        self.view = if self.view == view {
            WatchView::Step
        } else {
            view
        };
    }

    /// Has the next look run every check, and go to the first step that does not pass.
    pub fn start_over(&mut self) {
        Progress::of(&self.place.path)
            .iter()
            .for_each(memory::forget);
        self.graded = None;
        self.grades_all = true;
        self.has_wandered = false;
        self.view = WatchView::Step;
    }

    pub fn show(&self, page: &mut Page, has_keys: bool) {
        if let Some(report) = &self.report {
            let screen = WatchScreen {
                report,
                lesson: self.current.as_ref(),
                coaching: &self.coaching,
                view: self.view,
                has_keys,
            };
            screen.write(page);
        }
        match &self.obstacle {
            Some(obstacle) => page.line(obstacle),
            None if self.report.is_some() && self.status() != Status::Passed => {
                footer(page, has_keys)
            }
            None => {}
        }
    }
}
