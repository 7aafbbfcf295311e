//! `setup`: fills the cache, and says what grading will use.

use std::path::Path;

use super::exit::Exit;
use super::output::{Spinner, to_stdout};
use crate::base::{CommandError, Listener, join};
use crate::learner::current_lab;
use crate::scenario::Grader;
use crate::settings::Overrides;
use crate::toolchain::remote_module;

pub fn run(mut overrides: Overrides) -> Result<Exit, CommandError> {
    // Being offline only keeps other commands from installing.
    let is_told_offline = overrides.offline.replace(false) == Some(true);
    let (mut settings, lab) = current_lab(&overrides)?;
    settings.micromamba.is_off_limits = is_told_offline;
    let spinner = Spinner::new();
    let grader = Grader::new(&lab, &settings, &spinner);
    let toolchain = &grader.toolchain;
    let names_any = !lab.providers.is_empty() || !lab.played.is_empty();
    let engine = toolchain.set_up(names_any.then_some(&lab.providers))?;

    let line = |name: &str, path: &Path| format!("  {name:18}{}\n", path.display());
    let mut table = line(&engine.release.to_string(), &engine.path);
    for name in &lab.played {
        if !toolchain.has_real(name)? {
            table += &line(&format!("provider {name}"), tr!("the stand-in").as_ref());
        }
    }
    for (name, dir) in toolchain.host.providers()? {
        table += &line(&format!("provider {name}"), &dir);
    }
    for listed in lab.modules.iter().chain(&settings.modules) {
        toolchain.host.install_module(&engine, listed)?;
        let found = toolchain.host.module_mirror().find(&remote_module(listed)?);
        table.extend(found.map(|it| line("module", &it.path)));
    }
    let context = grader.begin_empty(None)?;
    let mut missing = Vec::new();
    for name in lab.programs() {
        match context.tool(name) {
            Ok(tool) => table += &line(name, &tool.path),
            Err(fault) => {
                spinner.warn(&fault.to_string());
                missing.push(name);
            }
        }
    }
    let headline = if missing.is_empty() {
        tr!("Ready to grade {lab}.", lab = lab.id)
    } else {
        let names = join(&missing, ", ");
        tr!("{lab} still needs {names}.", lab = lab.id, names)
    };
    let sandbox = toolchain.sandbox.isolation()?.mode();
    to_stdout(&format!("{headline}\n{table}  {:18}{sandbox}\n", "sandbox"))?;
    // A program without a pinned package is the user's to install, perhaps later.
    if missing.iter().any(|it| settings.tools.contains_key(*it)) {
        return Ok(Exit::CouldNotGrade);
    }
    Ok(Exit::Passed)
}
