//! Installs packages from conda-forge, with whichever client the user has, or else with micromamba.

use std::fs;
use std::path::{Path, PathBuf};

use super::host::Host;
use super::micromamba;
use super::staging::Staging;
use crate::base::{Fault, Result, excerpt};
use crate::sandbox::{Command, Ending, Process};
use crate::terraform::{output, transcript};

const CLIENTS: [&str; 4] = ["micromamba", "mamba", "conda", "pixi"];
const CHANNEL: &str = "conda-forge";

/// One installation from conda-forge.
pub struct CondaOrder<'a> {
    pub host: Host<'a>,
    pub staging: &'a Staging,
    /// Each as `name=version`.
    pub packages: &'a [String],
    /// Their name for the user.
    pub what: String,
    pub dir: &'a Path,
}

impl CondaOrder<'_> {
    /// Installs the packages somewhere in `dir`, and returns their prefix.
    pub fn install(&self) -> Result<PathBuf> {
        for name in CLIENTS {
            for path in self.host.on_path(name) {
                match self.install_with(name, self.command(&path)) {
                    Err(failure) if failure.is_dead_shim() => {}
                    installed => return Ok(installed?),
                }
            }
        }
        self.install_with_own_micromamba()
    }

    fn install_with_own_micromamba(&self) -> Result<PathBuf> {
        let path = micromamba::provide(self.host, self.staging)?;
        let root = self.staging.cache.micromamba_root();
        let downloads = root.join("pkgs");
        let client = self.command(&path).env("MAMBA_ROOT_PREFIX", root);
        let client = client.env("CONDA_PKGS_DIRS", &downloads);
        // Whatever the user's .condarc says, nothing may link to the packages.
        let client = client
            .env("MAMBA_ALWAYS_SOFTLINK", "false")
            .env("MAMBA_ALLOW_SOFTLINKS", "false");
        let prefix = self.install_with("micromamba", client)?;
        // The packages would double the size of the cache. The channel's index is of use next time.
        for entry in fs::read_dir(downloads).into_iter().flatten().flatten() {
            if entry.file_name() != "cache" {
                self.staging.discard(&entry.path())?;
            }
        }
        Ok(prefix)
    }

    fn install_with(&self, name: &str, client: Command) -> Result<PathBuf, InstallerFailure> {
        let what = tr!("{what} with {client}", what = self.what, client = name);
        self.host.announce_install(what);
        // With one `=`, 1.9.1 would also match 1.9.1.x and 1.9 any patch release.
        let packages = self.packages.iter().map(|it| it.replacen('=', "==", 1));
        if name == "pixi" {
            run_installer(&client.clone().args(["init", "--channel", CHANNEL, "."]))?;
            let add = client.args(["add", "--manifest-path", "pixi.toml"]);
            run_installer(&add.args(packages))?;
            return Ok(self.dir.join(".pixi/envs/default"));
        }
        let prefix = self.dir.join("env");
        let create = client.args(["create", "--yes", "--quiet", "--override-channels"]);
        let create = create.args(["--channel", CHANNEL, "--prefix"]);
        run_installer(&create.args([&prefix]).args(packages))?;
        Ok(prefix)
    }

    fn command(&self, client: &Path) -> Command {
        Command::installer(client, self.dir, self.host.settings)
    }
}

pub struct InstallerFailure {
    /// `None` if it did not start.
    ending: Option<Ending>,
    fault: Fault,
}

impl InstallerFailure {
    /// A version manager's shim with no program behind it exits as a shell would: pyenv's with 127,
    /// and asdf's with 126.
    fn is_dead_shim(&self) -> bool {
        matches!(self.ending, Some(Ending::Exited(126 | 127)))
    }
}

impl From<InstallerFailure> for Fault {
    fn from(failure: InstallerFailure) -> Self {
        failure.fault
    }
}

/// Runs a command to its end. A failure quotes its first error.
pub fn run_installer(command: &Command) -> Result<(), InstallerFailure> {
    let not_started = |fault| InstallerFailure {
        ending: None,
        fault,
    };
    let process = Process::start(command).map_err(not_started)?;
    let ending = process.wait();
    if ending == Ending::Exited(0) {
        return Ok(());
    }
    let text = transcript::clean(&process.output());
    let said = excerpt(output::from_first_error(&text)).unwrap_or_default();
    let program = command.program.display();
    Err(InstallerFailure {
        ending: Some(ending),
        fault: Fault::grader(format!("{program} failed:\n{said}")),
    })
}
