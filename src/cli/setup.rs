//! `setup`: fills the cache, and says what grading will use.

use std::path::Path;

use clap::Args;

use super::exit::Exit;
use super::options::SettingsArgs;
use super::output::{Spinner, to_stdout};
use crate::base::{CommandError, Listener};
use crate::learner::current_lab;
use crate::scenario::Grader;

#[derive(Args)]
pub struct SetupArgs {
    #[command(flatten)]
    options: SettingsArgs,
}

impl SetupArgs {
    pub fn run(self) -> Result<Exit, CommandError> {
        let mut overrides = self.options.overrides();
        // Being offline only keeps other commands from installing.
        let is_told_offline = overrides.offline.replace(false) == Some(true);
        let (mut settings, lab) = current_lab(&overrides)?;
        settings.micromamba.is_off_limits = is_told_offline;
        let spinner = Spinner::new();
        let grader = Grader::new(&lab, &settings, &spinner);
        let toolchain = &grader.toolchain;
        let engine = toolchain.set_up(&lab.providers)?;

        let line = |name: &str, path: &Path| format!("  {name:18}{}\n", path.display());
        let mut text = tr!("Ready to grade {lab}.", lab = lab.id) + "\n";
        text += &line(&engine.release.to_string(), &engine.path);
        for (name, dir) in toolchain.host.providers()? {
            text += &line(&format!("provider {name}"), &dir);
        }
        let context = grader.begin_empty(None)?;
        for name in lab.programs() {
            match context.tool(name) {
                Ok(tool) => text += &line(name, &tool.path),
                Err(fault) => spinner.warn(&fault.to_string()),
            }
        }
        let sandbox = toolchain.sandbox.isolation()?.mode();
        to_stdout(&format!("{text}  {:18}{sandbox}\n", "sandbox"))?;
        Ok(Exit::Passed)
    }
}
