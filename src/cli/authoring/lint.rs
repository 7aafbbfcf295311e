//! `lint`: finds every mistake in labs and library checks, without running them.

use clap::Args;

use crate::author;
use crate::base::{CommandError, UsageError, count};
use crate::cli::exit::Exit;
use crate::cli::options::{SettingsArgs, here};
use crate::cli::output::{Spinner, to_stdout};
use crate::lab::{Definition, lint};
use crate::settings::Settings;

#[derive(Args)]
pub struct LintArgs {
    /// Record that every translation fits its text as both are now
    #[arg(long)]
    stamp: bool,
    #[command(flatten)]
    subjects: DefinitionArgs,
}

/// What an author's command works on.
#[derive(Args)]
pub struct DefinitionArgs {
    /// Labs or library checks, by name or path [default: all of the course's]
    #[arg(value_name = "LAB")]
    names: Vec<String>,
    #[command(flatten)]
    options: SettingsArgs,
}

impl DefinitionArgs {
    pub fn find(&self) -> Result<(Settings, Vec<Definition>), UsageError> {
        let settings = self.options.of_author()?;
        let found = author::definitions(&settings, &self.names, &here())?;
        Ok((settings, found))
    }
}

impl LintArgs {
    pub fn run(self) -> Result<Exit, CommandError> {
        let (settings, definitions) = self.subjects.find()?;
        lint(&settings, &definitions, self.stamp, &Spinner::new())?;
        let is_lab = |it: &&Definition| matches!(it, Definition::Lab(_));
        let labs = definitions.iter().filter(is_lab).count();
        let checks = count(definitions.len() - labs, "library check");
        let labs = count(labs, "lab");
        to_stdout(&format!("No mistakes in {labs} and {checks}.\n"))?;
        Ok(Exit::Passed)
    }
}
