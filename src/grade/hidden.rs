//! What learners get to know of hidden checks: that there are some, and later their titles and statuses.

use super::report::{CheckReport, Failure, Outcome, Report, StepReport};
use crate::base::Problem;
use crate::lab::{Lab, Step};

/// What to tell somebody who has a learner's edition. Empty for any other lab.
pub fn hidden_notes(lab: &Lab) -> Vec<String> {
    if !lab.is_partial() {
        return Vec::new();
    }
    let mut notes = vec![tr!(
        "This lab has more checks, which are hidden here. They run after you hand in."
    )];
    let undecided = |step: &Step| u64::from(lab.unshared_points(step));
    let partial = lab.steps.iter().filter(|step| step.unpublished > 0);
    if let points @ 1.. = partial.map(undecided).sum::<u64>() {
        notes[0] += &tr!(" Points that depend on them: {points}.", points);
    }
    for step in lab.steps.iter().filter(|step| step.checks.is_empty()) {
        notes.push(tr!(
            "Only hidden checks grade {step}. To read its task, run `iac-grader task {step}`.",
            step = step.id
        ));
    }
    notes
}

impl Report {
    pub fn has_hidden_checks(&self) -> bool {
        self.steps
            .iter()
            .flat_map(|step| &step.checks)
            .any(|check| check.is_hidden)
    }

    /// Makes it fit to go back to the learner. No score changes.
    pub fn withhold_hidden(&mut self) {
        self.is_withheld = self.has_hidden_checks();
        // No check has run then, and the reason is one for the learner.
        if self.refusal.is_some() {
            return;
        }
        for step in &mut self.steps {
            for rows in step
                .checks
                .chunk_by_mut(|a, b| a.check_id() == b.check_id())
            {
                for (row, number) in rows.iter_mut().zip(1..).filter(|(row, _)| row.is_hidden) {
                    row.withhold(number);
                }
            }
        }
    }
}

impl StepReport {
    /// The step as the learner's edition would have reported it.
    pub fn visible_part(&self) -> Self {
        let mut part = self.clone();
        part.checks.retain(|check| !check.is_hidden);
        part.shares
            .retain(|share| part.checks.iter().any(|it| it.check_id() == share.check));
        part.unpublished += u32::from(part.checks.len() < self.checks.len());
        part
    }
}

impl CheckReport {
    /// `number` takes the place of a row's key, which may be a hidden input.
    fn withhold(&mut self, number: usize) {
        if self.id != self.check_id() {
            self.id = format!("{}[{number}]", self.check_id());
        }
        self.commands.clear();
        match &mut self.outcome {
            Outcome::Passed | Outcome::Blocked { .. } => {}
            Outcome::Failed(failure) => {
                let said = tr!("A hidden check failed: {title}", title = self.title);
                **failure = Failure::new(None, Problem::Stated(said));
            }
            Outcome::Errored { message } => {
                *message = tr!(
                    "A hidden check could not be graded. The instructor can see why with --release-hidden."
                );
            }
        }
    }
}
