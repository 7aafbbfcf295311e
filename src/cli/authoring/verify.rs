//! `verify`: tests labs and library checks with a real engine.

use std::path::PathBuf;

use clap::Args;

use super::lint::DefinitionArgs;
use crate::author::verify::{Case, VerifyOptions, case_lines, total_lines, verify};
use crate::base::{CommandError, interrupt, require_empty};
use crate::cli::exit::Exit;
use crate::cli::output::{Spinner, to_stdout};
use crate::grade::Status;
use crate::lab::lint;

#[derive(Args)]
pub struct VerifyArgs {
    /// Leave the work and the trace of each broken case in this new or empty folder
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// Repeat the random values of an earlier run
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Leave out the attacks on the solution's code, which take the longest
    #[arg(long)]
    quick: bool,

    /// Fail on a change to the code that no check notices and solution.toml does not accept
    #[arg(long, conflicts_with = "quick")]
    strict: bool,

    #[command(flatten)]
    subjects: DefinitionArgs,
}

impl VerifyArgs {
    pub fn run(self) -> Result<Exit, CommandError> {
        let (settings, definitions) = self.subjects.find()?;
        let keep = self.keep.as_deref();
        keep.map(require_empty).transpose()?;
        lint(&settings, &definitions, false, &Spinner::new())?;

        let seed = self.seed.unwrap_or_else(|| fastrand::u32(..));
        let options = VerifyOptions {
            seed,
            keep,
            is_quick: self.quick,
            is_strict: self.strict,
        };
        let mut all = Vec::new();
        for definition in &definitions {
            let cases = verify(definition, &settings, options, &Spinner::new())?;
            interrupt::check()?;
            to_stdout(&case_lines(definition.name(), &cases))?;
            all.extend(cases);
        }
        to_stdout(&total_lines(&all, seed, keep))?;
        Ok(Status::worst(all.iter().map(Case::status)).into())
    }
}
