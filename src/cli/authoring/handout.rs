//! `handout`: writes a whole lab as one page, without answers.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::base::{CommandError, Silent, atomic};
use crate::cli::exit::Exit;
use crate::cli::options::{SettingsArgs, named_lab};
use crate::cli::output::{new_page, print, warn};
use crate::learner::current_lab;
use crate::render::handout::Handout;
use crate::scenario::Grader;

/// The last line of a handout, by which it is told from a file that must not be replaced.
const SIGNATURE: &str = "<!-- Written by iac-grader handout -->";

#[derive(Args)]
pub struct HandoutArgs {
    /// The lab: an id from `labs`, or a lab's folder [default: the one that you are in]
    #[arg(id = "name", value_name = "LAB")]
    lab: Option<String>,
    /// The page to write: a .html or a .md
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    options: SettingsArgs,
}

impl HandoutArgs {
    pub fn run(self) -> Result<Exit, CommandError> {
        let overrides = self.options.overrides();
        let (settings, lab) = match &self.lab {
            Some(name) => named_lab(&overrides, name)?,
            None => current_lab(&overrides)?,
        };
        let grader = Grader::new(&lab, &settings, &Silent);
        if lab.variant.is_some() && grader.learner.is_none() {
            warn(&tr!(
                "Values that differ between learners are left as …. With `--learner ID`, the handout has those of one learner."
            ));
        }
        let handout = Handout::of(&grader.begin_empty(Some(0))?);
        let ending = self.output.extension().unwrap_or_default();
        let text = match ending.to_ascii_lowercase().to_str() {
            Some("html" | "htm") => handout.html()?,
            Some("md" | "markdown") => handout.markdown(),
            _ => {
                let message = tr!("the name of the handout must end in .html or .md");
                return Err(CommandError::usage(message));
            }
        };
        let path = self.output.display();
        if holds_other_work(&self.output) {
            let message = tr!("{path} exists and is no handout; choose another name", path);
            return Err(CommandError::usage(message));
        }
        let signed = format!("{}\n\n{SIGNATURE}\n", text.trim_end());
        atomic::write(&self.output, signed)?;
        let mut page = new_page();
        page.line(&tr!(
            "Wrote the handout of {lab} to {path}.",
            lab = lab.id,
            path
        ));
        print(page)?;
        Ok(Exit::Passed)
    }
}

fn holds_other_work(file: &Path) -> bool {
    let bytes = std::fs::read(file).unwrap_or_default();
    !bytes.is_empty() && !bytes.trim_ascii_end().ends_with(SIGNATURE.as_bytes())
}
