//! The cases that the author wrote: the starter, the solution step by step, its alternatives, the
//! mistakes and the unique values.

use super::case::{PendingCase, broken, holds};
use super::trial::UnpassedCheck;
use super::walkthrough::{Walkthrough, continued};
use crate::base::{Result, count};
use crate::files::Journal;
use crate::grade::Status;
use crate::lab::{Alternative, Lab, RecordedMistake, Solution};

pub fn starter<'t>(done: &'t Walkthrough<'_>) -> PendingCase<'t> {
    PendingCase::new("starter", |trial| {
        let lab = trial.lab();
        let work = trial.submit(done.after(0))?;
        let misses = trial.misses(&work, &lab.all_checks(), None)?;
        let mut complaints = Vec::new();
        for (index, step) in lab.steps.iter().enumerate() {
            let fails = misses.iter().any(|miss| step.checks.contains(&miss.check));
            let earns_points = |check: &usize| {
                let has_points = lab.checks[*check].points > Some(0);
                has_points && misses.iter().all(|miss| miss.check != *check)
            };
            if step.points > 0 && !fails {
                complaints.push(format!("{} passes before any work is done", step.id));
            } else if let Some(check) = step.checks.clone().find(earns_points) {
                let check = lab.name_of(check);
                complaints.push(format!("{check} earns points before any work is done"));
            } else if step.started.is_some() && trial.is_started(&work, index)? {
                complaints.push(format!("{} counts as started", step.id));
            }
        }
        match complaints[..] {
            [] => holds("scores zero"),
            _ => broken(complaints.join("\n")),
        }
    })
}

/// The solution of this many steps passes them all.
pub fn progress<'t>(lab: &'t Lab, done: &'t Walkthrough<'_>, steps: usize) -> PendingCase<'t> {
    let last = &lab.steps[steps - 1];
    PendingCase::new(format!("after {}", last.id), move |trial| {
        let work = trial.submit(done.after(steps))?;
        trial.require_passes(&work, &Vec::from_iter(0..last.checks.end), None)?;
        holds(format!("passes {}", count(steps, "step")))
    })
}

/// Also records in each check's journal which files that check reads.
pub fn solution<'t>(
    name: &str,
    done: &'t Walkthrough<'_>,
    journals: &'t [Journal],
) -> PendingCase<'t> {
    PendingCase::new(name, |trial| {
        let work = trial.submit(done.last())?;
        for (check, journal) in journals.iter().enumerate() {
            trial.require_passes(&work, &[check], Some(journal))?;
        }
        for (index, step) in trial.lab().steps.iter().enumerate() {
            if !trial.is_started(&work, index)? {
                return broken(format!("{} does not count as started", step.id));
            }
        }
        holds("scores full marks")
    })
}

/// It starts from the solution as it stood before the first step that differs.
pub fn alternative<'t>(
    done: &'t Walkthrough<'_>,
    solution: &'t Solution,
    alternative: &'t Alternative,
) -> PendingCase<'t> {
    PendingCase::new(format!("alternative {}", alternative.id), |trial| {
        let lab = trial.lab();
        let first = alternative.steps.keys().next().copied().unwrap_or(0);
        let mut made = done.after(first).branch();
        for (index, usual) in solution.steps.iter().enumerate().skip(first) {
            let actions = alternative.steps.get(&index).unwrap_or(usual);
            made = continued(&made, &format!("step {}", lab.steps[index].id), actions)?;
        }
        trial.require_passes(&*trial.submit(&made)?, &lab.all_checks(), None)?;
        holds(format!("scores full marks: {}", alternative.title))
    })
}

pub fn mistake<'t>(
    name: String,
    done: &'t Walkthrough<'_>,
    mistake: &'t RecordedMistake,
) -> PendingCase<'t> {
    PendingCase::new(name, |trial| {
        let lab = trial.lab();
        let check = lab.name_of(mistake.fails);
        let step = lab.checks[mistake.fails].step;
        let checks = Vec::from_iter(lab.steps[step].checks.clone());
        let made = done.with(mistake)?;
        let work = trial.submit(&made)?;
        let mut misses = trial.misses(&work, &checks, None)?;
        misses.retain(|miss| miss.check == mistake.fails);
        let Some(UnpassedCheck { status, said, .. }) = misses.first() else {
            return broken(format!("passes {check}"));
        };
        if *status != Status::Failed {
            return broken(format!("never gets to {check}\n{said}"));
        }
        let words = mistake.says.as_deref().unwrap_or_default();
        if !misses.iter().any(|miss| miss.said.contains(words)) {
            return broken(format!(
                "fails {check}, which does not say \"{words}\"\n{said}"
            ));
        }
        if !trial.is_started(&work, step)? {
            return broken("does not count as started, so the learner would not be told");
        }
        let Some(mend) = &mistake.mend else {
            return holds(format!("fails {check}"));
        };
        let mended = trial.submit(&continued(&made, "`mend`", mend)?)?;
        trial.require_passes(&mended, &checks, None)?;
        holds(format!("fails {check}, and passes once it is mended"))
    })
}

/// A unique value differs between the two runs of the solution.
pub fn unique<'t>(name: &'t str, runs: &'t [Walkthrough<'_>]) -> PendingCase<'t> {
    PendingCase::new(format!("unique {name}"), move |trial| {
        let values = |run: &Walkthrough<'_>| -> Result<Vec<String>> {
            let work = trial.submit(run.last())?;
            Ok(trial.unique_values(&work)?.remove(name).unwrap_or_default())
        };
        let first = values(&runs[0])?;
        let second = values(&runs[1])?;
        if first.is_empty() {
            return broken("gives no text of 8 to 200 characters that is not sensitive");
        }
        match first.iter().find(|value| second.contains(value)) {
            Some(shared) => broken(format!(
                "is {shared} in two separate runs, so all learners would share it"
            )),
            None => holds("differs between two runs"),
        }
    })
}
