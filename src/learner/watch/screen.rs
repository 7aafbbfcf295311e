//! What `watch` shows: overall progress, and one step or the list of all.

use crate::base::join;
use crate::grade::{Report, Status, StepReport};
use crate::learner::teaching::lesson::{Lesson, finished};
use crate::render::coaching::Coaching;
use crate::render::page::{BOLD, DIM, Page, paint};
use crate::render::terminal::{Tone, badge, errors, explain, list_steps, name_step};

#[derive(Clone, Copy, PartialEq)]
pub enum WatchView {
    /// The lesson until the step is begun, then what is wrong, and the takeaway once it passes.
    Step,
    Lesson,
    List,
    /// The takeaways that have just been earned, until the learner goes on.
    Takeaways,
}

pub struct WatchScreen<'a> {
    pub report: &'a Report,
    pub lesson: Option<&'a Lesson>,
    pub coaching: &'a Coaching,
    pub view: WatchView,
    /// Without keys, nothing can wait for one.
    pub has_keys: bool,
}

impl WatchScreen<'_> {
    pub fn write(&self, page: &mut Page) {
        let report = self.report;
        page.styled(BOLD, &report.title);
        if self.view == WatchView::Takeaways {
            for takeaway in &self.coaching.takeaways {
                takeaway.write(page);
            }
        }
        let step = self.lesson.and_then(|it| report.steps.get(it.index));
        if let Some(reason) = &report.refusal {
            page.gap();
            page.line(reason);
        } else if report.status() == Status::Passed {
            page.gap();
            finished(page, self.coaching.next_lab.as_deref(), &report.notes);
        } else if let Some((step, lesson)) = step.zip(self.lesson) {
            self.step(page, step, lesson);
        }
        page.gap();
        self.progress(page);
    }

    /// It comes last, where a lesson taller than the terminal cannot push it out of sight.
    fn progress(&self, page: &mut Page) {
        let steps = self.report.steps.iter();
        let passed = steps.clone().filter(|it| it.status() == Status::Passed);
        let done = tr!(
            "{passed} of {total} steps done",
            passed = passed.count(),
            total = steps.len()
        );
        let badges = steps.map(|step| badge(step, Tone::Patient));
        let marks = badges.map(|(style, mark, _)| paint(style, mark));
        page.line(&format!("{}   {done}", join(marks, " ")));
    }

    fn step(&self, page: &mut Page, step: &StepReport, lesson: &Lesson) {
        match (self.view, step.status()) {
            (WatchView::List, _) => {
                page.gap();
                return list_steps(page, self.report, Tone::Patient, Some(lesson.index));
            }
            (WatchView::Takeaways, _) if self.has_keys => {
                name_step(page, step);
                return page.paragraph(&tr!("Press n to go on to this step."));
            }
            (WatchView::Lesson, _) => teach(page, step, lesson),
            (_, Status::Error) => errors(page, std::slice::from_ref(step)),
            (_, Status::Passed) => match lesson.as_takeaway() {
                Some(takeaway) => takeaway.write(page),
                None => teach(page, step, lesson),
            },
            (_, Status::Blocked) => {
                teach(page, step, lesson);
                page.paragraph(
                    step.cause()
                        .map(|it| it.outcome.message())
                        .unwrap_or_default(),
                );
            }
            _ if !step.started && lesson.task.is_some() => teach(page, step, lesson),
            _ => explain(page, step, Tone::Patient),
        }
        if lesson.hints_given > 0 && step.status() != Status::Passed {
            page.gap();
            lesson.hints(page);
        }
    }
}

fn teach(page: &mut Page, step: &StepReport, lesson: &Lesson) {
    name_step(page, step);
    lesson.body(page);
}

pub fn footer(page: &mut Page, has_keys: bool) {
    page.styled(DIM, &tr!("Watching for changes."));
    if has_keys {
        let keys = tr!("h: hint  t: lesson  n: next  p: previous  l: list  r: grade all  q: quit");
        page.styled(DIM, &keys);
    }
}
