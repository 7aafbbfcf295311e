//! The model answer to a step, from doing the lab for real up to it.

use crate::base::{CommandError, Fault, Listener, Result, printable, track};
use crate::grade::{Portion, Status};
use crate::lab::Solution;
use crate::learner::steps::step_named;
use crate::learner::work::Work;
use crate::render::page::{BOLD, DIM, Page};
use crate::scenario::{Scenario, Told, narrate};

/// A step, and whether the learner has done it.
pub struct AskedStep {
    pub index: usize,
    pub has_passed: bool,
}

impl AskedStep {
    /// Without a name, it is the step that the learner is on if they want that revealed, and else the
    /// one before.
    pub fn find(
        work: &mut Work,
        name: Option<&str>,
        reveals: bool,
        listener: &dyn Listener,
    ) -> Result<Self, CommandError> {
        if !Solution::exists_for(&work.lab) {
            return Err(CommandError::usage(tr!(
                "the course has left the solutions out of {lab}; `iac-grader hint` may help",
                lab = work.lab.id
            )));
        }
        let Some(name) = name else {
            let (index, has_passed) = match work.first_unfinished(listener)? {
                Some(index) if reveals || index == 0 => (index, false),
                Some(index) => (index - 1, true),
                None => (work.lab.steps.len() - 1, true),
            };
            return Ok(Self { index, has_passed });
        };
        let index = step_named(&work.lab, name)?;
        let id = work.lab.steps[index].id.clone();
        let mut has_passed = work
            .own_progress()
            .is_some_and(|it| it.passed.contains(&id));
        if !has_passed && !reveals && work.submission.is_some() {
            let report = work.grade(Portion::Steps(vec![index]), Default::default(), listener)?;
            has_passed = report.status() == Status::Passed;
        }
        Ok(Self { index, has_passed })
    }
}

pub fn model_answer(
    work: &Work,
    step: usize,
    listener: &dyn Listener,
) -> Result<Vec<Told>, CommandError> {
    let solution = Solution::load(&work.lab)?;
    let grader = work.grader(listener);
    let context = grader.begin_empty(None)?;
    let mut scenario = Scenario::new(&context);
    let told = track(listener, &work.lab.id, || -> Result<Vec<Told>> {
        scenario.perform(&solution.starter)?;
        scenario.use_services(&context.lab.services);
        for actions in &solution.steps[..step] {
            scenario.perform(actions)?;
        }
        narrate(&mut scenario, &solution.steps[step])
    });
    let reason = |fault| tr!("The model answer could not be made. {fault}", fault);
    Ok(told.map_err(|fault| Fault::grader(reason(fault)))?)
}

pub fn write_model_answer(page: &mut Page, answer: &[Told]) {
    if answer.is_empty() {
        page.paragraph(&tr!(
            "The model answers to the earlier steps have done this one too."
        ));
        return;
    }
    let mut is_among_commands = false;
    for told in answer {
        match told {
            Told::File { path, text } => {
                page.gap();
                page.styled(BOLD, &tr!("The file {path}:", path));
                page.code(&printable(text));
            }
            Told::Command { start, rest } => {
                if !is_among_commands {
                    page.gap();
                    page.styled(BOLD, &tr!("Run, in the top folder:"));
                }
                page.code(&printable(&format!("{start}{rest}")));
            }
        }
        is_among_commands = matches!(told, Told::Command { .. });
    }
    page.gap();
    page.styled(DIM, &tr!(
        "This is one right answer. It was made just now in another folder, so any id or other random value in it is not yours."
    ));
}
