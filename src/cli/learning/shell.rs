//! `shell`: opens a shell with a lab's engine, tools and services.

use std::path::PathBuf;

use clap::Args;

use crate::base::CommandError;
use crate::cli::exit::Exit;
use crate::cli::options::SettingsArgs;
use crate::cli::output::Spinner;
use crate::learner::{Work, open_shell};

#[derive(Args)]
pub struct ShellArgs {
    /// The lab's folder [default: the one that you are in]
    path: Option<PathBuf>,
    /// Run this, and exit with its code
    #[arg(short, long, value_name = "TEXT")]
    command: Option<String>,
    #[command(flatten)]
    options: SettingsArgs,
}

impl ShellArgs {
    pub fn run(self) -> Result<Exit, CommandError> {
        let work = Work::find_own(&self.options.overrides(), self.path.as_deref())?;
        let exit = open_shell(&work, self.command.as_deref(), &Spinner::new())?;
        Ok(Exit::OfShell(exit))
    }
}
