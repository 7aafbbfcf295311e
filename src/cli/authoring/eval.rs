//! `eval`: evaluates an expression against a directory, with a lab's facts.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::author::{evaluate, lab_of_course};
use crate::base::CommandError;
use crate::cli::exit::Exit;
use crate::cli::options::SettingsArgs;
use crate::cli::output::{Spinner, to_stderr, to_stdout};
use crate::files::Folder;
use crate::handin::work_at;
use crate::learner::Work;
use crate::scenario::Grader;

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
        let spinner = Spinner::new();
        let path = self.path.as_deref();
        let found = Work::find(&overrides, path)
            .ok()
            .filter(|it| it.opened().is_ok());
        let here = Path::new(".");
        let of_course = match &found {
            Some(work) if work.settings.course.is_some() || work.is_own() => None,
            _ => lab_of_course(&overrides, path)?,
        };
        let work = match (found, of_course) {
            (found, Some((settings, lab))) => {
                let path = path.or(found.as_ref().map(|it| &*it.path)).unwrap_or(here);
                let work = work_at(path, &lab, settings.limits)?;
                let mut grader = Grader::new(&lab, &settings, &spinner);
                grader.learner = grader.learner.or(work.marked_learner());
                return self.show(&grader, &work.folder, &spinner);
            }
            (Some(work), None) => work,
            (None, None) => Work::find(&overrides, path.or(Some(here)))?,
        };
        self.show(&work.grader(&spinner), work.folder()?, &spinner)
    }

    fn show<'a>(
        &self,
        grader: &'a Grader<'a>,
        work: &'a Folder,
        spinner: &Spinner,
    ) -> Result<Exit, CommandError> {
        let context = grader.begin(work, self.seed);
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
