//! `schema`: prints the JSON Schema of a kind of file, for editors.

use clap::{Args, ValueEnum};

use crate::base::CommandError;
use crate::cli::exit::Exit;
use crate::cli::output::to_stdout;
use crate::document::schema::json_schema;
use crate::lab::keys;
use crate::settings::KEYS;

#[derive(Args)]
pub struct SchemaArgs {
    /// Which kind of file
    #[arg(value_enum, default_value = "lab")]
    file: SchemaKind,
}

#[derive(Clone, Copy, ValueEnum)]
enum SchemaKind {
    /// lab.toml
    Lab,
    /// checks/NAME.toml
    Check,
    /// checks/functions/NAME.toml
    Functions,
    /// starter.toml
    Starter,
    /// solution.toml
    Solution,
    /// grader.toml
    Settings,
}

impl SchemaArgs {
    pub fn run(self) -> Result<Exit, CommandError> {
        let (title, keys) = match self.file {
            SchemaKind::Lab => ("An iac-grader lab", keys::LAB),
            SchemaKind::Check => ("An iac-grader library check", keys::LIBRARY_CHECK),
            SchemaKind::Functions => ("An iac-grader library of functions", keys::FUNCTIONS),
            SchemaKind::Starter => ("The starter of an iac-grader lab", keys::STARTER),
            SchemaKind::Solution => ("The solution of an iac-grader lab", keys::SOLUTION),
            SchemaKind::Settings => ("The settings of iac-grader", KEYS),
        };
        to_stdout(&format!("{:#}\n", json_schema(title, keys)))?;
        Ok(Exit::Passed)
    }
}
