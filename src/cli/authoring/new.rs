//! `new`: writes the first files of a lab, a library check or a translation, a pack, or a course's key.
//! It never overwrites one.

use crate::author::scaffold::LabFiles;
use std::path::{Path, PathBuf};

use clap::Subcommand;

use super::lint::DefinitionArgs;
use crate::author::{draft, new_key, new_pack, scaffold};
use crate::base::{CommandError, Result};
use crate::cli::exit::Exit;
use crate::cli::options::{SettingsArgs, here};
use crate::cli::output::{Spinner, to_stdout};
use crate::lab::{Catalog, LAB_FILE};
use crate::settings::{FILE_NAME, KEY_FILE};

#[derive(Subcommand)]
pub enum NewArgs {
    /// A small lab that lints and verifies. In labs/NAME, it also starts a course
    Lab {
        /// A new or empty folder, whose name is the lab's id
        dir: PathBuf,
        /// A folder with a working solution, to draft the lab from. Or a lab to copy: an id from `labs`, or its folder
        #[arg(long, value_name = "DIR|ID")]
        from: Option<String>,

        #[command(flatten)]
        options: SettingsArgs,
    },
    /// A library check with an example, in the course's checks/
    Check {
        name: String,
        #[command(flatten)]
        options: SettingsArgs,
    },
    /// The course's key, with which learners seal the secrets that they hand in through Git
    Key(SettingsArgs),
    /// A pack of a real provider's schema, in the course's packs/, from which the stand-in plays it
    Pack {
        /// Such as kubernetes or acme/cloud
        provider: String,
        version: String,
        /// What `providers schema -json` has printed [default: install the provider, and ask it]
        #[arg(long, value_name = "FILE")]
        schema: Option<PathBuf>,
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
        let here = here();
        let (files, next) = match self {
            Self::Lab { dir, from, options } => {
                let files = scaffold::lab(&dir, |id| lab_files(id, from.as_deref(), &options))?;
                (files, format!("verify {}", dir.display()))
            }
            Self::Check { name, options } => {
                let files = scaffold::check(&name, &options.of_author()?, &here)?;
                (files, format!("verify {name}"))
            }
            Self::Pack {
                provider,
                version,
                schema,
                options,
            } => {
                let settings = options.of_author()?;
                let course = settings
                    .course
                    .clone()
                    .filter(|it| here.starts_with(it))
                    .unwrap_or_default();
                let (path, bytes) = new_pack(
                    &provider,
                    &version,
                    schema.as_deref(),
                    settings,
                    &Spinner::new(),
                )?;
                (vec![(course.join(path), bytes, 0o666)], "lint".to_owned())
            }
            Self::Key(options) => return make_key(options.overrides().config, &here),
            Self::Locale { language, subjects } => {
                let (_, definitions) = subjects.find()?;
                let files = scaffold::locale(&language, &definitions)?;
                (files, "lint --stamp".to_owned())
            }
        };
        scaffold::create(&files)?;
        list_written(files.iter().map(|(path, ..)| path), &here)?;
        to_stdout(&format!("\nNext: iac-grader {next}\n"))?;
        Ok(Exit::Passed)
    }
}

fn lab_files(
    id: &str,
    from: Option<&str>,
    options: &SettingsArgs,
) -> Result<LabFiles, CommandError> {
    let Some(from) = from else {
        return Ok(scaffold::copy_of(None)?);
    };
    let (settings, path) = (options.of_author()?, Path::new(from));
    let catalog = Catalog::new(&settings);
    if path.is_dir() && !path.join(LAB_FILE).exists() && !catalog.lab_ids().contains(from) {
        return draft(id, path, &settings, &Spinner::new());
    }
    Ok(scaffold::copy_of(Some(&catalog.lab(from)?))?)
}

fn list_written<'p>(paths: impl IntoIterator<Item = &'p PathBuf>, here: &Path) -> Result<()> {
    for path in paths {
        let path = path.strip_prefix(here).unwrap_or(path);
        to_stdout(&format!("Wrote {}\n", path.display()))?;
    }
    Ok(())
}

fn make_key(config: Option<PathBuf>, here: &Path) -> Result<Exit, CommandError> {
    let mut above = here.ancestors().map(|folder| folder.join(FILE_NAME));
    let settings = config.or_else(|| above.find(|file| file.is_file()));
    list_written(&new_key(settings.as_deref())?, here)?;
    to_stdout(&format!(
        "\nOnly {KEY_FILE} opens sealed work. Keep a copy of it, and give it to staff alone.\n\nNext: iac-grader publish --output DIR\n"
    ))?;
    Ok(Exit::Passed)
}
