//! `check`: grades a directory or an archive.

use std::path::PathBuf;

use clap::Args;

use super::exit::Exit;
use super::options::SettingsArgs;
use super::output::Spinner;
use super::reporting::ReportArgs;
use crate::base::CommandError;
use crate::files::Folder;
use crate::learner::Work;

#[derive(Args)]
pub struct CheckArgs {
    /// A directory, or a .tar.gz, .tar or .zip [default: the lab's folder that you are in, or its workdir]
    path: Option<PathBuf>,
    /// Grade only the step with this id or number; may be repeated
    #[arg(long = "step", value_name = "ID")]
    steps: Vec<String>,
    /// The directory is an upload: find the work in it, under wrapper folders or in an archive
    #[arg(long)]
    unwrap: bool,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    options: SettingsArgs,
}

impl CheckArgs {
    pub fn run(self) -> Result<Exit, CommandError> {
        let mut overrides = self.options.overrides_for_grading();
        overrides.must_confine = self.unwrap;
        let mut work = Work::find(&overrides, self.path.as_deref())?;
        self.report.check_destinations(&work.path)?;
        if self.unwrap {
            work.unwrap_upload();
        }
        work.follow_git(overrides.exclusive);
        let report = work.check(&self.steps, self.report.seed, &Spinner::new())?;
        let coaching = work.is_own() && self.steps.is_empty();
        let is_from_branch = report.source.as_ref().is_some_and(|it| it.branch.is_some());
        let given = work.path.canonicalize().ok().filter(|_| is_from_branch);
        let folder = given.as_deref().or(work.folder().ok().map(Folder::root));
        self.report.deliver(&report, folder, coaching)?;
        work.remember_verdicts(&report, &Spinner::new());
        Ok(report.status().into())
    }
}
