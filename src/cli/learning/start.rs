//! `start`: lays out a lab's starter in a folder of the learner's.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::base::text::shell_word;
use crate::base::{CommandError, Result};
use crate::cli::exit::Exit;
use crate::cli::options::SettingsArgs;
use crate::cli::output::{Spinner, new_page, print};
use crate::grade::hidden_notes;
use crate::lab::{Catalog, LAB_FILE, course_around};
use crate::learner::{start_lab, usual_folder};
use crate::render::intro::FilledIntro;
use crate::render::page::BOLD;
use crate::scenario::Grader;
use crate::settings::FILE_NAME;

#[derive(Args)]
pub struct StartArgs {
    /// The lab: an id from `labs`, or a lab's folder
    #[arg(id = "name", value_name = "LAB")]
    lab: String,
    /// A new or empty folder [default: the lab's workdir if that is in your home, or else ./LAB]
    dir: Option<PathBuf>,
    #[command(flatten)]
    options: SettingsArgs,
}

impl StartArgs {
    pub fn run(self) -> Result<Exit, CommandError> {
        let mut overrides = self.options.overrides();
        overrides.config = overrides
            .config
            .or_else(|| settings_beside(self.lab.as_ref()));
        let settings = overrides.settings()?;
        let source = Catalog::new(&settings).lab(&self.lab)?;
        let lab = source.load_translated(&settings)?;
        let dir = self.dir.unwrap_or_else(|| usual_folder(&lab));
        let spinner = Spinner::new();
        let mut grader = Grader::new(&lab, &settings, &spinner);
        let started = start_lab(&mut grader, &dir, &overrides)?;
        spinner.clear();

        let lab = &lab.id;
        let folder = dir.to_string_lossy();
        let headline = if started.is_resumed {
            tr!(
                "{lab} was started in {folder} before. Your work is as you left it.",
                lab,
                folder
            )
        } else {
            tr!("{lab} is ready in {folder}.", lab, folder)
        };
        let mut page = new_page();
        FilledIntro::of(&grader.begin_empty(Some(0))?).write(&mut page);
        page.styled(BOLD, &headline);
        if let Some(learner) = grader
            .learner
            .as_ref()
            .filter(|_| grader.lab.variant.is_some())
        {
            page.line(&tr!("This is the variant for {learner}. If your course knows you by another id, start again with that one.", learner));
        }
        for note in hidden_notes(grader.lab) {
            page.line(&note);
        }
        if !started.shell_commands.is_empty() {
            page.gap();
            page.line(&tr!(
                "Your shell lacks the engine. These lines give it the grader's, and its providers:"
            ));
            for command in &started.shell_commands {
                page.command(command);
            }
        }
        page.gap();
        page.line(&tr!("Next:"));
        page.command(&format!("cd {}", shell_word(&folder)));
        if !grader.lab.services.is_empty() {
            page.command(&format!(
                "iac-grader shell    # {}",
                tr!("do the lab in there")
            ));
        }
        page.command(&format!("iac-grader task     # {}", tr!("what to do")));
        page.command(&format!(
            "iac-grader watch    # {}",
            tr!("grades as you save")
        ));
        print(page)?;
        Ok(Exit::Passed)
    }
}

/// A lab that is named by its path brings its course's settings along.
fn settings_beside(lab: &Path) -> Option<PathBuf> {
    let folder = lab
        .canonicalize()
        .ok()
        .filter(|_| lab.join(LAB_FILE).is_file())?;
    Some(course_around(&folder)?.join(FILE_NAME)).filter(|file| file.is_file())
}
