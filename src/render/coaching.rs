//! What the terminal adds to a report for the learner who is doing the lab.

use serde::{Deserialize, Serialize};

use super::page::{Page, mark};
use super::passage;
use crate::base::shell_word;
use crate::grade::Status;

#[derive(Default, Serialize, Deserialize)]
pub struct Coaching {
    /// Of the steps that pass, those that the learner has not been shown yet.
    pub takeaways: Vec<Takeaway>,
    /// Set once every step passes.
    pub next_lab: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Takeaway {
    pub step: String,
    pub title: String,
    pub text: String,
}

impl Takeaway {
    pub fn write(&self, page: &mut Page) {
        let heading = format!("{}: {}", self.step, self.title);
        page.banner(&mark(Status::Passed), &heading);
        passage::paragraphs(page, &self.text);
    }
}

pub fn name_next_lab(page: &mut Page, next_lab: Option<&str>) {
    if let Some(lab) = next_lab {
        page.line(&tr!(
            "For the next lab, leave this folder and run `iac-grader start {lab}`.",
            lab = shell_word(lab)
        ));
    }
}
