//! Commands that give a learner's own shell the grader's programs.

use std::path::PathBuf;

use crate::base::{Result, join, shell_word};
use crate::toolchain::Host;
use crate::toolchain::engine::Engine;

/// `None` if the shell has this engine already.
pub fn export_engine(host: Host<'_>, engine: &Engine) -> Option<String> {
    let own = host.on_path(engine.release.flavour.name()).next();
    if own.and_then(|path| path.canonicalize().ok()) == engine.path.canonicalize().ok() {
        return None;
    }
    let folder = shell_word(&engine.path.parent()?.to_string_lossy());
    Some(format!("export PATH={folder}:\"$PATH\""))
}

/// Has the learner's own `init` take the grader's providers.
pub fn export_providers(host: Host<'_>) -> Result<String> {
    let options = shell_word(&provider_options(host)?);
    Ok(format!("export TF_CLI_ARGS_init={options}"))
}

pub fn provider_options(host: Host<'_>) -> Result<String> {
    let option = |dir: &PathBuf| format!("\"-plugin-dir={}\"", dir.display());
    Ok(join(host.providers()?.values().map(option), " "))
}
