//! `demo`: runs a lab's solution with a real engine, spoils it with one mistake, and grades the result.

use std::path::PathBuf;

use clap::Args;

use super::exit::Exit;
use super::options::SettingsArgs;
use super::output::Spinner;
use super::reporting::ReportArgs;
use crate::author::demonstrate;
use crate::base::CommandError;
use crate::grade::Status;
use crate::lab::Catalog;
use crate::scenario::Grader;

#[derive(Args)]
pub struct DemoArgs {
    /// Which of the lab's recorded mistakes to make, or "none"
    #[arg(long, value_name = "ID")]
    mistake: Option<String>,
    /// Leave the work in this new or empty folder
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    options: SettingsArgs,
}

impl DemoArgs {
    pub fn run(self) -> Result<Exit, CommandError> {
        let keep = self.keep.as_deref();
        self.report
            .check_destinations(keep.unwrap_or("".as_ref()))?;
        let settings = self.options.overrides().settings()?;
        let source = Catalog::new(&settings).chosen_lab(None)?;
        let lab = source.load_translated(&settings)?;
        let spinner = Spinner::new();
        let mut grader = Grader::new(&lab, &settings, &spinner);
        grader.learner = grader.learner.or("demo".parse().ok());
        let options = self.report.grading_options();
        let report = demonstrate(&grader, self.mistake.as_deref(), keep, options)?;
        spinner.clear();
        self.report.deliver(&report, None, None)?;
        Ok(match report.status() {
            Status::Error => Exit::CouldNotGrade,
            _ => Exit::Passed,
        })
    }
}
