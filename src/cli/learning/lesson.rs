//! `task` and `hint`: what to do in a step, and one more hint each time.

use clap::Args;

use crate::base::CommandError;
use crate::cli::exit::Exit;
use crate::cli::options::SettingsArgs;
use crate::cli::output::{Spinner, new_page, print};
use crate::learner::{Lesson, LessonAnswer, LessonRequest, WhichWork, finished};
use crate::render::page::{DIM, Page};

#[derive(Args)]
pub struct StepArgs {
    /// The step's id, or its number [default: the first that does not pass]
    step: Option<String>,
    #[command(flatten)]
    options: SettingsArgs,
}

impl StepArgs {
    pub fn task(self) -> Result<Exit, CommandError> {
        self.show(false, |page, lesson| {
            lesson.body(page);
            if let Some(takeaway) = lesson.as_takeaway() {
                takeaway.write(page);
            }
            page.gap();
            tr!("`iac-grader check` grades your work, and `iac-grader hint` helps.")
        })
    }

    pub fn hint(self) -> Result<Exit, CommandError> {
        self.show(true, |page, lesson| {
            let given = lesson.hints_given;
            page.gap();
            lesson.hints(page);
            if given > 0 {
                page.gap();
            }
            if given < lesson.hints.len() {
                return tr!("Ask again for the next hint.");
            }
            tr!(
                "There is no further hint. `iac-grader check --step {step}` says what is missing.",
                step = lesson.id
            )
        })
    }

    /// `body` writes below the step's heading, and returns a last line.
    fn show(
        self,
        gives_hint: bool,
        body: impl FnOnce(&mut Page, &Lesson) -> String,
    ) -> Result<Exit, CommandError> {
        let request = LessonRequest {
            work: WhichWork::new(self.options.overrides(), None),
            step: self.step,
            gives_hint,
        };
        let mut page = new_page();
        match request.ask(&Spinner::new())? {
            LessonAnswer::Step(lesson) => {
                lesson.heading(&mut page);
                let footer = body(&mut page, &lesson);
                page.styled(DIM, &footer);
            }
            LessonAnswer::Finished { next_lab, notes } => {
                finished(&mut page, next_lab.as_deref(), &notes)
            }
        }
        print(page)?;
        Ok(Exit::Passed)
    }
}
