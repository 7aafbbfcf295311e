//! `reset`: takes the learner's folder back to its last passed step, or to the starter.

use std::path::PathBuf;

use clap::Args;

use crate::base::{CommandError, shell_word};
use crate::cli::exit::Exit;
use crate::cli::options::{SettingsArgs, here};
use crate::cli::output::{Spinner, new_page, print};
use crate::learner::{Reset, Work, locate};

#[derive(Args)]
pub struct ResetArgs {
    /// The directory to reset [default: the lab's folder that you are in]
    path: Option<PathBuf>,
    /// Go back to the starter
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    options: SettingsArgs,
}

impl ResetArgs {
    pub fn run(self) -> Result<Exit, CommandError> {
        let work = Work::find_own(&self.options.overrides(), self.path.as_deref())?;
        let top = work.folder()?.root();
        let here = here();
        if self.path.is_none() && !here.starts_with(top) {
            return Err(locate::not_in_a_lab().into());
        }
        let reset = Reset::prepare(&work, self.all, &Spinner::new())?;
        let copies = Vec::from_iter(reset.set_aside.iter().chain(&reset.services_set_aside));
        if !copies.is_empty() {
            let mut page = new_page();
            page.line(&tr!("Your present work has been put aside, in:"));
            for copy in copies {
                page.command(&copy.to_string_lossy());
            }
            print(page)?;
        }
        let folder = top.display();
        let outcome = match &reset.step {
            Some(step) => tr!("{folder} is as it stood when {step} passed.", folder, step),
            None => tr!("{folder} is as it was at the start.", folder),
        };
        reset.carry_out()?;

        let mut page = new_page();
        page.line(&outcome);
        if here.starts_with(top) && !here.is_dir() {
            page.line(&tr!(
                "The folder that you were in is gone. Go back to the top:"
            ));
            page.command(&format!("cd {}", shell_word(&top.to_string_lossy())));
        }
        print(page)?;
        Ok(Exit::Passed)
    }
}
