//! Installs packages from conda-forge, with whichever client the user has, or else with micromamba.

use std::path::{Path, PathBuf};

use super::host::Host;
use super::micromamba;
use super::staging::Staging;
use crate::base::text::excerpt;
use crate::base::{Fault, Result};
use crate::sandbox::{Command, Ending, Process};
use crate::settings::Settings;
use crate::terraform::{output, transcript};

const CLIENTS: [&str; 4] = ["micromamba", "mamba", "conda", "pixi"];
const CHANNEL: &str = "conda-forge";

pub struct Conda {
    pub name: &'static str,
    path: PathBuf,
    /// Where a client of the grader's own keeps its downloads.
    own_root: Option<PathBuf>,
}

impl Conda {
    pub fn find(host: Host<'_>, staging: &Staging) -> Result<Self> {
        for name in CLIENTS {
            if let Some(path) = host.on_path(name).next() {
                return Ok(Self {
                    name,
                    path,
                    own_root: None,
                });
            }
        }
        Ok(Self {
            name: "micromamba",
            path: micromamba::provide(host, staging)?,
            own_root: Some(staging.cache.root.join("packages")),
        })
    }

    /// Installs `name=version` packages somewhere in `dir`, and returns their prefix.
    pub fn install(&self, packages: &[String], dir: &Path, settings: &Settings) -> Result<PathBuf> {
        // With one `=`, 1.9.1 would also match 1.9.1.x and 1.9 any patch release.
        let packages = packages.iter().map(|it| it.replacen('=', "==", 1));
        let client = |args: &[&str]| Command::installer(&self.path, dir, settings).args(args);
        if self.name == "pixi" {
            run_installer(&client(&["init", "--channel", CHANNEL, "."]))?;
            run_installer(&client(&["add", "--manifest-path", "pixi.toml"]).args(packages))?;
            return Ok(dir.join(".pixi/envs/default"));
        }
        let prefix = dir.join("env");
        let create = client(&["create", "--yes", "--quiet", "--override-channels"]);
        let mut create = create.args(["--channel", CHANNEL, "--prefix"]);
        if let Some(root) = &self.own_root {
            create = create.env("MAMBA_ROOT_PREFIX", root);
        }
        run_installer(&create.args([&prefix]).args(packages))?;
        Ok(prefix)
    }
}

/// Runs a command to its end. The fault quotes its first error.
pub fn run_installer(command: &Command) -> Result<()> {
    let process = Process::start(command)?;
    if process.wait() == Ending::Exited(0) {
        return Ok(());
    }
    let text = transcript::clean(&process.output());
    let said = excerpt(output::from_first_error(&text)).unwrap_or_default();
    let program = command.program.display();
    Err(Fault::grader(format!("{program} failed:\n{said}")))
}
