//! Grades work by what it builds, where that depends on what the grader chooses.
//!
//! All verdicts come from one build: that of the reading which does best. A failure stands only if it
//! would stand whatever the grader had guessed.

use std::cmp::Reverse;
use std::sync::atomic::Ordering;

use super::portion::Portion;
use super::report::{Outcome, Report, Status};
use super::scheduler::Scheduler;
use crate::base::{Fault, Listener, Result, Silent};
use crate::lab::Build;
use crate::scenario::{Context, MOST_READINGS, Reading};

/// One build, and its verdicts.
struct GradedBuild<'a> {
    context: Context<'a>,
    report: Report,
    /// Whether a guess has taken the score from some check.
    is_in_doubt: bool,
}

pub fn by_what_is_built(
    context: &Context<'_>,
    build: &Build,
    portion: &Portion,
    listener: &dyn Listener,
) -> Result<Report> {
    let readings = Reading::all(context.submission, build);
    let (count, whole) = (readings.len(), Portion::Steps(context.lab.all_steps()));
    // One step must get the verdict that it has among all.
    let judged = if count > 1 { &whole } else { portion };
    let mut graded = Vec::new();
    for reading in readings.into_iter().take(MOST_READINGS) {
        let best = best_round(context, reading, judged, listener)?;
        let is_perfect = best.report.status() == Status::Passed;
        graded.push(best);
        if is_perfect {
            break;
        }
    }
    // A step with no score may be a pass, so work that might do better is never marked down.
    let best = graded.into_iter().min_by_key(|it| {
        (
            it.steps(&[Status::Failed, Status::Blocked]),
            it.steps(&[Status::Error]),
        )
    });
    let best = best.filter(|it| count <= MOST_READINGS || it.report.status() == Status::Passed).ok_or_else(|| {
        Fault::grader(tr!(
            "The work can be applied in more than {limit} ways, by its root modules and its files of values, and none that was tried passes. Hand in only the one that is meant.",
            limit = MOST_READINGS
        ))
    })?;
    match portion == judged {
        true => Ok(best.report),
        false => Ok(GradedBuild::of(best.context, portion, &Silent)?.report),
    }
}

/// Tries further guesses for as long as one may be why a check fails.
fn best_round<'a>(
    context: &Context<'a>,
    mut reading: Reading,
    portion: &Portion,
    listener: &dyn Listener,
) -> Result<GradedBuild<'a>> {
    let grade = |reading: &Reading, listener| -> Result<_> {
        let graded = GradedBuild::of(context.reading_as(reading.clone()), portion, listener)?;
        // Without that timeout, this one might have done best.
        let has_timed_out = graded.context.has_timed_out.load(Ordering::Relaxed);
        context
            .has_timed_out
            .fetch_or(has_timed_out, Ordering::Relaxed);
        Ok(graded)
    };
    let mut best = grade(&reading, listener)?;
    while best.is_in_doubt
        && let Some(next) = reading.next_round()
    {
        reading = next;
        let other = grade(&reading, &Silent)?;
        best = std::cmp::min_by_key(best, other, |it| Reverse(it.steps(&[Status::Passed])));
    }
    Ok(best)
}

impl<'a> GradedBuild<'a> {
    fn of(context: Context<'a>, portion: &Portion, listener: &dyn Listener) -> Result<Self> {
        let mut report = Scheduler::new(&context).report(portion, listener)?;
        let blind = context
            .without_guesses()
            .filter(|_| report.status() != Status::Passed);
        let again = blind
            .map(|blind| Scheduler::new(&blind).report(portion, &Silent))
            .transpose()?;
        let is_in_doubt = again.is_some_and(|again| withdraw_failures(&mut report, &again));
        Ok(Self {
            context,
            report,
            is_in_doubt,
        })
    }

    fn steps(&self, statuses: &[Status]) -> usize {
        self.report
            .steps
            .iter()
            .filter(|it| statuses.contains(&it.status()))
            .count()
    }
}

/// Takes the score from each failure that cannot be had `again` without the guesses. A pass stands, since
/// the work is right with plausible values. Returns whether there was any.
fn withdraw_failures(report: &mut Report, again: &Report) -> bool {
    let mut is_any = false;
    for (step, same_step) in report.steps.iter_mut().zip(&again.steps) {
        for row in step
            .checks
            .iter_mut()
            .filter(|it| matches!(it.outcome.status(), Status::Failed | Status::Blocked))
        {
            // A check that cannot tell what to repeat for has one row for all.
            let mut same = same_step
                .checks
                .iter()
                .filter(|it| it.id == row.id || it.id == row.check_id());
            if let Some(doubt) = same.find(|it| it.outcome.status() == Status::Error) {
                row.outcome = Outcome::error(format!(
                    "{}\n{}",
                    doubt.outcome.message(),
                    row.outcome.message()
                ));
                is_any = true;
            }
        }
    }
    is_any
}
