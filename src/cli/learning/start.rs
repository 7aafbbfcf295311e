//! `start`: lays out a lab's starter in a folder of the learner's.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::base::{CommandError, Result, shell_word};
use crate::cli::exit::Exit;
use crate::cli::options::{SettingsArgs, named_lab};
use crate::cli::output::{Spinner, new_page, print};
use crate::grade::hidden_notes;
use crate::lab::{LAB_FILE, course_around};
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
        let (settings, lab) = named_lab(&overrides, &self.lab)?;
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
        if let (Some(learner), Some(_)) = (&grader.learner, &grader.lab.variant) {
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
        let mut suggest = |command, why| page.command(&format!("iac-grader {command:9}# {why}"));
        if grader.lab.needs_shell() {
            suggest("shell", tr!("do the lab in there"));
        }
        suggest("task", tr!("what to do"));
        suggest("watch", tr!("grades as you save"));
        print(page)?;
        Ok(Exit::Passed)
    }
}

/// A lab that is named by its path brings its course's settings along.
fn settings_beside(lab: &Path) -> Option<PathBuf> {
    if !lab.join(LAB_FILE).is_file() {
        return None;
    }
    let folder = lab.canonicalize().ok()?;
    Some(course_around(&folder)?.join(FILE_NAME)).filter(|file| file.is_file())
}
