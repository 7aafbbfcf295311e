//! `eval`: evaluates an expression against a directory, with a lab's facts.

use std::path::PathBuf;

use clap::Args;

use super::exit::Exit;
use super::options::SettingsArgs;
use super::output::{Spinner, to_stderr, to_stdout};
use crate::author::evaluate;
use crate::base::CommandError;
use crate::learner::Work;

#[derive(Args)]
pub struct EvalArgs {
    /// The expression
    #[arg(allow_hyphen_values = true)]
    expr: String,
    /// The directory or archive to read [default: as for `check`, or else the current directory]
    path: Option<PathBuf>,
    /// Run this check first, and see the names and files that it ends with; for one of its rows, STEP.CHECK[KEY]
    #[arg(long, value_name = "STEP.CHECK")]
    check: Option<String>,
    /// Draw `nonce` as the run whose report has this seed did
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    #[command(flatten)]
    options: SettingsArgs,
}

impl EvalArgs {
    pub fn run(self) -> Result<Exit, CommandError> {
        let overrides = self.options.overrides_for_grading();
        let work = match Work::find(&overrides, self.path.as_deref()) {
            Ok(work) if work.opened().is_ok() => work,
            _ => Work::find(&overrides, self.path.as_deref().or(Some(".".as_ref())))?,
        };
        let spinner = Spinner::new();
        let grader = work.grader(&spinner);
        let context = grader.begin(work.folder()?, self.seed);
        let evaluation = evaluate(&self.expr, self.check.as_deref(), &context)?;
        spinner.clear();
        if let Some(value) = evaluation.value {
            to_stdout(&format!("{value}\n"))?;
        }
        let Some(failure) = evaluation.failure else {
            return Ok(Exit::Passed);
        };
        to_stderr(&failure);
        Ok(Exit::Failed)
    }
}
