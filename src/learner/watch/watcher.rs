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
/// After the first sight of a change. An editor's save is over by then.
const PAUSE_AFTER_A_SAVE: Duration = Duration::from_millis(5);
/// Looking at large work must not keep a processor busy.
const PAUSE_FACTOR: u32 = 20;
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

pub struct Watcher {
    work: WhichWork,
    place: WorkPlace,
    /// Every step's latest verdict.
    report: Option<Report>,
    lessons: Vec<Lesson>,
    /// The step on the screen: the first that does not pass, unless the learner has gone to another.
    current: Option<usize>,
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
            lessons: Vec::new(),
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
            1 => PAUSE_AFTER_A_SAVE,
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

    /// The current step alone while it fails, and else all of them.
    fn grade(&mut self, listener: &dyn Listener) -> Result<(), CommandError> {
        let had_passed = self.current_step().map(StepReport::status) == Some(Status::Passed);
        let alone = match take(&mut self.grades_all) {
            true => None,
            false => self.current_step().map(|step| step.id.clone()),
        };
        let request = CheckRequest {
            work: self.work.clone(),
            steps: Vec::from_iter(alone),
            options: Default::default(),
            releases_hidden: false,
            shows_takeaways: true,
            purpose: CheckPurpose::Watch,
        };
        let Checked {
            report,
            coaching,
            lessons,
            ..
        } = request.ask(&self.place, listener)?;
        self.lessons = lessons;
        self.take_verdicts(report);
        if let Some(coaching) = coaching {
            self.coaching.next_lab = coaching.next_lab;
            if !coaching.takeaways.is_empty() {
                self.coaching.takeaways = coaching.takeaways;
                self.view = WatchView::Takeaways;
                self.has_wandered = false;
                self.current = self.first_to_work_on();
                return Ok(());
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
        if !self.has_wandered || self.current_step().is_none() {
            self.current = self.first_to_work_on();
        }
        Ok(())
    }

    /// A report of one step leaves the others as they were.
    fn take_verdicts(&mut self, mut report: Report) {
        let is_partial = report.refusal.is_none() && report.steps.len() < self.lessons.len();
        match &mut self.report {
            Some(known) if is_partial => {
                for step in take(&mut report.steps) {
                    if let Some(place) = known.steps.iter_mut().find(|it| it.id == step.id) {
                        *place = step;
                    }
                }
            }
            _ => self.report = Some(report),
        }
    }

    /// There are none to go to if the work was refused.
    fn steps(&self) -> &[StepReport] {
        let report = self.report.as_ref().filter(|it| it.refusal.is_none());
        report.map_or(&[], |report| &report.steps)
    }

    fn current_step(&self) -> Option<&StepReport> {
        self.steps().get(self.current?)
    }

    /// A blocked step is no place to work: what blocks it is.
    fn first_to_work_on(&self) -> Option<usize> {
        let mut steps = self.steps().iter();
        steps.position(|step| step.status() >= Status::Failed)
    }

    pub fn status(&self) -> Status {
        self.report.as_ref().map_or(Status::Failed, Report::status)
    }

    pub fn give_hint(&mut self, listener: &dyn Listener) -> Result<(), CommandError> {
        let Some(step) = self.current_step().filter(|_| self.place.path.is_dir()) else {
            return Ok(());
        };
        let request = LessonRequest {
            work: self.work.clone(),
            step: Some(step.id.clone()),
            gives_hint: true,
        };
        self.view = WatchView::Step;
        if let LessonAnswer::Step(lesson) = request.ask(listener)?
            && let Some(place) = self.lessons.get_mut(lesson.index)
        {
            *place = *lesson;
        }
        Ok(())
    }

    /// Goes this many steps on, or back. A takeaway has already named the next step as the current one.
    pub fn turn(&mut self, steps: isize) {
        let is_there = self.view == WatchView::Takeaways && steps > 0;
        if self.view != WatchView::List {
            self.view = WatchView::Step;
        }
        let index = self.current.and_then(|it| it.checked_add_signed(steps));
        let exists = index.is_some_and(|it| it < self.steps().len());
        if is_there || !exists || !self.place.path.is_dir() {
            return;
        }
        self.has_wandered = true;
        // Only the step on the screen is kept up to date, so the next look has to grade this one.
        self.graded = None;
        self.current = index;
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
                lesson: self.current.and_then(|index| self.lessons.get(index)),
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
