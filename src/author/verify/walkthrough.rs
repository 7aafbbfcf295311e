//! Does a lab for real, and keeps the work as it stood after the starter and after each step.

use crate::base::{Fault, Result};
use crate::files::{Folder, RelPath};
use crate::handin::{MARKER, Marker};
use crate::lab::{Action, RecordedMistake, Solution};
use crate::scenario::{Context, Scenario};

pub struct Walkthrough<'a> {
    /// By the number of steps done.
    stages: Vec<Scenario<'a>>,
}

impl<'a> Walkthrough<'a> {
    /// The context's submission is an empty folder.
    pub fn new(context: &'a Context<'a>, solution: &Solution) -> Result<Self> {
        Self::up_to(solution.steps.len(), context, solution)
    }

    pub fn up_to(steps: usize, context: &'a Context<'a>, solution: &Solution) -> Result<Self> {
        let mut starter = continued(&Scenario::new(context), "the starter", &solution.starter)?;
        starter.use_services(&context.lab.services);
        let mut stages = vec![starter];
        for (index, actions) in solution.steps.iter().enumerate().take(steps) {
            let what = format!("the solution of {}", context.lab.steps[index].id);
            stages.push(continued(&stages[index], &what, actions)?);
        }
        Ok(Self { stages })
    }

    pub fn after(&self, steps: usize) -> &Scenario<'a> {
        &self.stages[steps]
    }

    pub fn last(&self) -> &Scenario<'a> {
        self.after(self.stages.len() - 1)
    }

    pub fn with(&self, mistake: &RecordedMistake) -> Result<Scenario<'a>> {
        let what = format!("the mistake {}", mistake.id);
        continued(self.after(mistake.after), &what, &mistake.actions)
    }
}

/// A copy of the work, after further actions. `what` names them, in case they fail.
pub fn continued<'a>(work: &Scenario<'a>, what: &str, actions: &[Action]) -> Result<Scenario<'a>> {
    let mut next = work.branch();
    let Err(fault) = next.perform(actions) else {
        return Ok(next);
    };
    let said = fault.finding().to_string();
    next.write_trace(what, || said.clone());
    match fault {
        Fault::Grader(_) => Err(fault),
        _ => Err(Fault::wrong(format!("An action of {what} failed: {said}"))),
    }
}

/// Has work that is left for the author say whose variant it is, as `start` would.
pub fn mark_variant(work: &Folder, made_in: &Context<'_>) -> Result<()> {
    let Some(learner) = &made_in.learner else {
        return Ok(());
    };
    let marker = Marker::renewed(work, &made_in.lab.id, Some(learner));
    work.write(&RelPath::new(MARKER)?, &marker.to_bytes())
}
