//! What a learner reads between gradings: a lesson, its task and its hints.

use serde::{Deserialize, Serialize};

use crate::grade::Status;
use crate::render::coaching::{Takeaway, name_next_lab};
use crate::render::page::{BOLD, DIM, Page, colour, paint};
use crate::render::passage;
use crate::render::terminal::label;

/// One step's words, with their values filled in.
#[derive(Serialize, Deserialize)]
pub struct Lesson {
    pub id: String,
    /// Into the lab's steps.
    pub index: usize,
    pub steps_in_lab: usize,
    pub title: String,
    pub teaching: Option<String>,
    pub task: Option<String>,
    pub hints: Vec<String>,
    pub hints_given: usize,
    /// Held back until the step passes.
    pub takeaway: Option<String>,
}

impl Lesson {
    pub fn heading(&self, page: &mut Page) {
        let position = tr!(
            "Step {number} of {total}: {id}",
            number = self.index + 1,
            total = self.steps_in_lab,
            id = self.id
        );
        page.styled(DIM, &position);
        page.styled(BOLD, &self.title);
    }

    /// What to know, and then what to do.
    pub fn body(&self, page: &mut Page) {
        if let Some(teaching) = &self.teaching {
            passage::paragraphs(page, teaching);
        }
        let Some(task) = &self.task else {
            return;
        };
        if self.teaching.is_some() {
            page.gap();
            page.styled(BOLD, &tr!("Task"));
        }
        passage::paragraphs(page, task);
    }

    pub fn as_takeaway(&self) -> Option<Takeaway> {
        Some(Takeaway {
            step: self.id.clone(),
            title: self.title.clone(),
            text: self.takeaway.clone()?,
        })
    }

    /// The hints that have been given.
    pub fn hints(&self, page: &mut Page) {
        for (hint, number) in self.hints.iter().take(self.hints_given).zip(1..) {
            passage::write(page, &label(&tr!("Hint {number}", number)), hint);
        }
    }
}

/// `notes` are about the checks that a learner's edition lacks.
pub fn finished(page: &mut Page, next_lab: Option<&str>, notes: &[String]) {
    let done = match notes {
        [] => tr!("Every step passes."),
        _ => tr!("Every visible check passes."),
    };
    let done = paint(colour(Status::Passed).bold(), &done);
    let next = tr!("To hand it in, run `iac-grader pack`.");
    page.line(&format!("{done} {next}"));
    for note in notes {
        page.line(note);
    }
    name_next_lab(page, next_lab);
}
