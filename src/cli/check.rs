//! `check`: grades a directory or an archive.

use std::path::{Path, PathBuf};

use clap::Args;

use super::exit::Exit;
use super::options::SettingsArgs;
use super::output::Spinner;
use super::reporting::ReportArgs;
use crate::base::{CommandError, require_empty};
use crate::class::ids_of_submitters;
use crate::handin::GradingOptions;
use crate::learner::{CheckPurpose, CheckRequest, WhichWork};
use crate::settings::Ownership;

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
    /// Gradescope's submission_metadata.json. In a lab with variants, the work must be its users' own
    #[arg(long, value_name = "FILE", conflicts_with = "learner")]
    submitters: Option<PathBuf>,
    /// Write each check's commands, output, values and files into this new or empty folder
    #[arg(long, value_name = "DIR")]
    trace: Option<PathBuf>,
    /// Show why a hidden check fails, and not only its title and status
    #[arg(long)]
    release_hidden: bool,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    options: SettingsArgs,
}

impl CheckArgs {
    pub fn run(self) -> Result<Exit, CommandError> {
        let mut overrides = self.options.overrides_for_grading();
        if self.unwrap {
            overrides.ownership = Ownership::Foreign;
        }
        let work = WhichWork::new(overrides, self.path);
        let place = work.place()?;
        self.report.check_destinations(&place.path)?;
        self.trace.as_deref().map(require_empty).transpose()?;
        let own_ids = self.submitters.as_deref().map(ids_of_submitters);
        let request = CheckRequest {
            work,
            steps: self.steps,
            options: GradingOptions {
                own_ids: own_ids.transpose()?,
                trace: self.trace.map(PathBuf::into_os_string),
                ..self.report.grading_options()
            },
            releases_hidden: self.release_hidden,
            shows_takeaways: self.report.is_for_terminal(),
            purpose: if self.unwrap {
                CheckPurpose::Upload
            } else {
                CheckPurpose::Plain
            },
        };
        let checked = request.ask(&place, &Spinner::new())?;
        // The work may have turned out to be the folder that the user is in.
        self.report.check_destinations(checked.path.as_ref())?;
        let coaching = checked.coaching.as_ref();
        let folder = checked.folder.as_deref().map(Path::new);
        self.report.deliver(&checked.report, folder, coaching)?;
        Ok(checked.report.status().into())
    }
}
