//! `solution`: shows the model answer to a step.

use clap::Args;

use crate::base::CommandError;
use crate::cli::exit::Exit;
use crate::cli::options::SettingsArgs;
use crate::cli::output::{Spinner, new_page, print};
use crate::learner::{AskedStep, Work, lesson_of, model_answer, write_model_answer};

#[derive(Args)]
pub struct SolutionArgs {
    /// The step's id, or its number [default: the last that passed, or with --reveal the one that you are on]
    step: Option<String>,
    /// Show it even if the step does not pass yet
    #[arg(long)]
    reveal: bool,
    #[command(flatten)]
    options: SettingsArgs,
}

impl SolutionArgs {
    pub fn run(self) -> Result<Exit, CommandError> {
        let mut work = Work::find_own(&self.options.overrides(), None)?;
        let asked = self.step.as_deref();
        let step = AskedStep::find(&mut work, asked, self.reveal, &Spinner::new())?;
        let lesson = lesson_of(&work, step.index)?;
        let mut page = new_page();
        lesson.heading(&mut page);
        let exit = if step.has_passed || self.reveal {
            let answer = model_answer(&work, step.index, &Spinner::new())?;
            write_model_answer(&mut page, &answer);
            Exit::Passed
        } else {
            page.paragraph(&tr!(
                "This step does not pass yet. `iac-grader hint {step}` gives a hint. To see the answer all the same, run `iac-grader solution {step} --reveal`.",
                step = lesson.id
            ));
            Exit::Failed
        };
        print(page)?;
        Ok(exit)
    }
}
