//! The cases that show that a lab's variants keep learners' work apart.

use super::case::{PendingCase, broken, holds};
use super::verifier::Verifier;
use super::walkthrough::Walkthrough;
use crate::base::Result;
use crate::settings::LearnerId;
use crate::value::Value;

/// Enough for two of them to differ in every value, also where each has only a few choices.
const CANDIDATES: u32 = 200;

/// The two whose variants differ most. Also finds a value that cannot be made for some id.
pub fn two_learners(verifier: &Verifier<'_>) -> Result<[Option<LearnerId>; 2]> {
    if verifier.grader.lab.variant.is_none() {
        return Ok([None, None]);
    }
    let mut candidates = Vec::new();
    for number in 0..CANDIDATES {
        let mut context = verifier.grader.begin_empty(None)?;
        context.learner = format!("learner-{}", verifier.options.seed % 9000 + number)
            .parse()
            .ok();
        candidates.push((context.learner.clone(), context.variant()?.entries()?));
    }
    let (first, own) = candidates.remove(0);
    let differences =
        |theirs: &[(String, Value)]| own.iter().zip(theirs).filter(|(a, b)| a != b).count();
    let second = candidates
        .into_iter()
        .max_by_key(|(_, theirs)| differences(theirs));
    Ok([first, second.and_then(|(learner, _)| learner)])
}

/// `runs` has the solution as each of the two did it.
pub fn cases<'t>(runs: &'t [Walkthrough<'_>]) -> [PendingCase<'t>; 2] {
    let (first, second) = (runs[0].last(), runs[1].last());
    let own = PendingCase::new("second learner", move |trial| {
        trial.require_passes(&*trial.submit(second)?, &trial.lab().all_checks(), None)?;
        holds("scores full marks")
    });
    let copied = PendingCase::new("copied work", move |trial| {
        let lab = trial.lab();
        let work = trial.submit_as(first, second.context.learner.clone())?;
        let mut misses = trial.misses(&work, &lab.all_checks(), None)?;
        misses.retain(|miss| lab.costs_points(miss.check));
        match misses.first() {
            Some(miss) => holds(format!("caught by {}", miss.culprit)),
            None => broken(
                "one learner's work scores full marks as another's. Have a check compare it with `variant`",
            ),
        }
    });
    [own, copied]
}
