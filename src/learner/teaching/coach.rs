//! Picks the words that a learner is to read next, by how far they have come.

use super::lesson::Lesson;
use crate::base::{Listener, Result, Silent};
use crate::expr::Expression;
use crate::grade::prose::prose;
use crate::grade::{Report, Status};
use crate::lab::Catalog;
use crate::learner::work::Work;
use crate::render::coaching::{Coaching, Takeaway};
use crate::scenario::Context;

/// The words of a step, which can be had before there is any work.
pub fn lesson_of(work: &Work, index: usize) -> Result<Lesson> {
    with_context(work, |context| lesson_in(work, index, context))
}

pub fn all_lessons(work: &Work) -> Result<Vec<Lesson>> {
    let steps = 0..work.lab.steps.len();
    with_context(work, |context| {
        steps.map(|index| lesson_in(work, index, context)).collect()
    })
}

fn with_context<T>(work: &Work, read: impl FnOnce(&Context<'_>) -> T) -> Result<T> {
    let grader = work.grader(&Silent);
    let context = match work.folder() {
        Ok(folder) => grader.begin(folder, Some(0)),
        Err(_) => grader.begin_empty(Some(0))?,
    };
    Ok(read(&context))
}

fn lesson_in(work: &Work, index: usize, context: &Context<'_>) -> Lesson {
    let say = |text: &Expression| prose(text, context);
    let step = &work.lab.steps[index];
    let progress = work.own_progress();
    let has_passed = progress.is_some_and(|it| it.passed.contains(&step.id));
    let hints_given = progress.and_then(|it| it.hints.get(&step.id));
    Lesson {
        id: step.id.clone(),
        index,
        steps_in_lab: work.lab.steps.len(),
        title: say(&step.title),
        teaching: step.lesson.as_ref().map(say),
        task: step.task.as_ref().map(say),
        hints: step.hints.iter().map(say).collect(),
        hints_given: hints_given.copied().unwrap_or(0),
        takeaway: step.takeaway.as_ref().filter(|_| has_passed).map(say),
    }
}

/// Counts one more hint as given, and returns how many to show. That is all of them if no progress
/// is kept.
pub fn give_hint(work: &mut Work, lesson: &Lesson, listener: &dyn Listener) -> usize {
    let mut shown = lesson.hints.len();
    work.remember(listener, |progress| {
        let given = progress.hints.entry(lesson.id.clone()).or_default();
        shown = shown.min(given.saturating_add(1));
        *given = shown;
    });
    shown
}

/// `report` is of all steps, and its verdicts have been remembered.
pub fn coach(
    work: &mut Work,
    report: &Report,
    shows_takeaways: bool,
    listener: &dyn Listener,
) -> Coaching {
    let is_finished = report.status() == Status::Passed;
    let mut coaching = Coaching {
        takeaways: Vec::new(),
        next_lab: is_finished.then(|| next_lab(work)).flatten(),
    };
    if shows_takeaways {
        coaching.takeaways = unseen_takeaways(work);
    }
    if !coaching.takeaways.is_empty() {
        let steps = coaching.takeaways.iter().map(|it| it.step.clone());
        work.remember(listener, |progress| progress.takeaways.extend(steps));
    }
    coaching
}

fn unseen_takeaways(work: &Work) -> Vec<Takeaway> {
    let unseen = |index: usize| {
        let progress = work.own_progress()?;
        let step = &work.lab.steps[index];
        let is_due = progress.passed.contains(&step.id) && !progress.takeaways.contains(&step.id);
        step.takeaway.as_ref().filter(|_| is_due)?;
        lesson_of(work, index).ok()?.as_takeaway()
    };
    work.lab
        .all_steps()
        .into_iter()
        .filter_map(unseen)
        .collect()
}

pub fn next_lab(work: &Work) -> Option<String> {
    Catalog::new(&work.settings).lab_after(&work.lab)
}
