//! `new`: writes the first files of a lab, a library check or a translation, or a course's key. It never overwrites one.

use std::path::{Path, PathBuf};

use clap::Subcommand;

use super::lint::DefinitionArgs;
use crate::author::{new_key, scaffold};
use crate::base::{CommandError, Result};
use crate::cli::exit::Exit;
use crate::cli::options::SettingsArgs;
use crate::cli::output::to_stdout;
use crate::lab::Catalog;
use crate::settings::{FILE_NAME, KEY_FILE, Overrides};

#[derive(Subcommand)]
pub enum NewArgs {
    /// A small lab that lints and verifies. In labs/NAME, it also starts a course
    Lab {
        /// A new or empty folder, whose name is the lab's id
        dir: PathBuf,
        /// Copy this lab, to change it: an id from `labs`, or a lab's folder
        #[arg(long, value_name = "ID")]
        from: Option<String>,
    },
    /// A library check with an example, in the course's checks/
    Check {
        name: String,
        #[command(flatten)]
        options: SettingsArgs,
    },
    /// The course's key, with which learners seal the secrets that they hand in through Git
    Key {
        #[command(flatten)]
        options: SettingsArgs,
    },
    /// A translation file that lists every text
    Locale {
        /// Its code, such as ja or de
        language: String,
        #[command(flatten)]
        subjects: DefinitionArgs,
    },
}

impl NewArgs {
    pub fn run(self) -> Result<Exit, CommandError> {
        let here = std::env::current_dir().unwrap_or_default();
        let (files, next) = match self {
            Self::Lab { dir, from } => {
                let model = from.map(|id| {
                    let settings = Overrides::default().settings_of_author(&here)?;
                    Catalog::new(&settings).lab(&id)
                });
                let files = scaffold::lab(&dir, model.transpose()?.as_ref())?;
                (files, format!("verify {}", dir.display()))
            }
            Self::Check { name, options } => {
                let settings = options.overrides().settings_of_author(&here)?;
                let files = scaffold::check(&name, &settings, &here)?;
                (files, format!("verify {name}"))
            }
            Self::Key { options } => return make_key(&options.overrides(), &here),
            Self::Locale { language, subjects } => {
                let (_, definitions) = subjects.find()?;
                let files = scaffold::locale(&language, &definitions)?;
                (files, "lint --stamp".to_owned())
            }
        };
        scaffold::create(&files)?;
        for (path, ..) in &files {
            let path = path.strip_prefix(&here).unwrap_or(path);
            to_stdout(&format!("Wrote {}\n", path.display()))?;
        }
        to_stdout(&format!("\nNext: iac-grader {next}\n"))?;
        Ok(Exit::Passed)
    }
}

fn make_key(overrides: &Overrides, here: &Path) -> Result<Exit, CommandError> {
    let mut above = here.ancestors().map(|folder| folder.join(FILE_NAME));
    let settings = overrides
        .config
        .clone()
        .or_else(|| above.find(|file| file.is_file()));
    for path in new_key(settings.as_deref())? {
        let path = path.strip_prefix(here).unwrap_or(&path);
        to_stdout(&format!("Wrote {}\n", path.display()))?;
    }
    to_stdout(&format!(
        "\nOnly {KEY_FILE} opens sealed work. Keep a copy of it, and give it to staff alone.\n\nNext: iac-grader publish --output DIR\n"
    ))?;
    Ok(Exit::Passed)
}
