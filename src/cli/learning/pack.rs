//! `pack`: makes the archive or the commit to hand in.

use std::path::PathBuf;

use clap::Args;

use crate::base::{CommandError, shell_word};
use crate::cli::exit::Exit;
use crate::cli::options::SettingsArgs;
use crate::cli::output::{Spinner, new_page, print};
use crate::git::BRANCH;
use crate::learner::{Work, pack, pack_into_git};
use crate::sandbox::platform::HAS_SANDBOX;

#[derive(Args)]
pub struct PackArgs {
    /// The directory to pack [default: the lab's folder that you are in, or its workdir]
    path: Option<PathBuf>,
    /// The archive: a .tar.gz, .tar or .zip [default: LAB.tar.gz beside the directory]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Commit it to the branch `hand-in`, and leave the work tree, the index and other branches alone
    #[arg(long, conflicts_with = "output")]
    git: bool,
    #[command(flatten)]
    options: SettingsArgs,
}

impl PackArgs {
    pub fn run(self) -> Result<Exit, CommandError> {
        let work = Work::find_own(&self.options.overrides(), self.path.as_deref())?;
        if self.git {
            return into_git(&work);
        }
        let (path, files) = pack(&work, self.output, &Spinner::new())?;
        let path = path.to_string_lossy();
        let mut page = new_page();
        page.line(&tr!(
            "Packed {lab} as {path} (files: {files}).",
            lab = work.lab.id,
            path,
            files
        ));
        page.line(&match work.lab.is_partial() {
            true => tr!("Its score also depends on hidden checks. To run the others on it:"),
            false => tr!("To see the score that it gets:"),
        });
        // An archive counts as somebody else's work.
        let flag = if HAS_SANDBOX { "" } else { " --sandbox off" };
        page.command(&format!("iac-grader check {}{flag}", shell_word(&path)));
        print(page)?;
        Ok(Exit::Passed)
    }
}

fn into_git(work: &Work) -> Result<Exit, CommandError> {
    let committed = pack_into_git(work, &Spinner::new())?;
    let mut page = new_page();
    page.line(&tr!(
        "Committed {lab} to the branch {branch} (files: {files}).",
        lab = work.lab.id,
        branch = BRANCH,
        files = committed.files
    ));
    if committed.needs_force {
        page.line(&tr!("An earlier hand-in has files in the clear that are now sealed or left out, so the branch begins anew. Change any secret in them."));
    }
    let force = if committed.needs_force {
        "--force "
    } else {
        ""
    };
    page.line(&tr!("To hand it in:"));
    page.command(&format!("git push {force}origin {BRANCH}"));
    print(page)?;
    Ok(Exit::Passed)
}
