//! `publish`: writes the learner's edition of a course.

use std::path::PathBuf;

use clap::Args;

use crate::author::publish;
use crate::base::{CommandError, count, printable};
use crate::cli::exit::Exit;
use crate::cli::options::SettingsArgs;
use crate::cli::output::{Spinner, new_page, print, warn};

#[derive(Args)]
pub struct PublishArgs {
    /// The folder for the edition. An earlier edition in it is replaced, and other files stay
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    options: SettingsArgs,
}

impl PublishArgs {
    pub fn run(self) -> Result<Exit, CommandError> {
        let settings = self.options.of_author()?;
        let edition = publish(&settings, &self.output, &Spinner::new())?;
        for warning in &edition.warnings {
            warn(warning);
        }
        let mut page = new_page();
        page.line(&format!(
            "Wrote {} to {}, without solutions and without {}.",
            count(edition.labs, "lab"),
            self.output.display(),
            count(edition.hidden_checks, "hidden check"),
        ));
        if !edition.unused.is_empty() {
            page.line("Nothing reads these, so they were left out. A lab's `attachments` would include them.");
            for path in &edition.unused {
                page.command(&printable(&path.to_string_lossy()));
            }
        }
        print(page)?;
        Ok(Exit::Passed)
    }
}
