//! What a learner reads between gradings: a task and its hints.

use serde::{Deserialize, Serialize};

use crate::grade::Status;
use crate::render::page::{BOLD, DIM, Page, colour, paint};
use crate::render::terminal::field;

/// One step's words, with their values filled in.
#[derive(Serialize, Deserialize)]
pub struct Lesson {
    pub id: String,
    /// Into the lab's steps.
    pub index: usize,
    pub steps_in_lab: usize,
    pub title: String,
    pub task: Option<String>,
    pub hints: Vec<String>,
    pub hints_given: usize,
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

    /// The hints that have been given.
    pub fn hints(&self, page: &mut Page) {
        for (hint, number) in self.hints.iter().take(self.hints_given).zip(1..) {
            field(page, &tr!("Hint {number}", number), hint);
        }
    }
}

pub fn finished(page: &mut Page) {
    let done = paint(colour(Status::Passed).bold(), &tr!("Every step passes."));
    let next = tr!("To hand it in, run `iac-grader pack`.");
    page.line(&format!("{done} {next}"));
}
