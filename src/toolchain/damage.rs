//! Finds what no longer works in the cache, by starting it.

use std::path::{Path, PathBuf};

use super::cache::Cache;
use super::engine::isolated;
use super::host::Host;
use super::tools::was_installed_elsewhere;
use crate::sandbox::{Command, Ending, Process};
use crate::terraform::{Flavour, ProviderBuild};

/// The folders that have to be installed again.
pub fn damaged_folders(host: Host<'_>, cache: &Cache) -> Vec<PathBuf> {
    let mut damaged = Vec::new();
    for engine in cache.engines() {
        let said = output_of(host, &engine.path, "version");
        if !said.is_some_and(|said| said.contains(&engine.release.version)) {
            damaged.push(cache.engine_dir(&engine.release));
        }
    }
    for pin in host.pins().into_iter().filter(|pin| cache.has(*pin)) {
        let mirror = cache.provider_dir(pin);
        if !Flavour::ALL
            .into_iter()
            .all(|it| has_provider(host, &mirror, pin.name, it))
        {
            damaged.push(mirror);
        }
    }
    let version = &host.settings.bubblewrap;
    let mut programs = vec![(cache.bubblewrap_dir(version), cache.bubblewrap(version))];
    for (name, package) in &host.settings.tools {
        let prefix = cache.tool_dir(package);
        programs.push((prefix.clone(), prefix.join("bin").join(name)));
    }
    for (folder, program) in programs {
        if let Ok(prefix) = folder.canonicalize()
            && (was_installed_elsewhere(&program, &prefix)
                || output_of(host, &program, "--version").is_none())
        {
            damaged.push(folder);
        }
    }
    damaged
}

/// Started by hand, a provider says that it is a plugin, and ends.
fn has_provider(host: Host<'_>, mirror: &Path, name: &str, flavour: Flavour) -> bool {
    let build = ProviderBuild::in_mirror(mirror, name, flavour);
    let files = build.and_then(|build| build.platform_dir.read_dir());
    let files = files.into_iter().flatten().flatten();
    let mut binaries = files.filter(|it| {
        it.file_name()
            .to_string_lossy()
            .starts_with("terraform-provider-")
    });
    binaries.any(|it| output_of(host, &it.path(), "--").is_some_and(|said| said.contains("plugin")))
}

/// `None` if the program does not start, or crashes.
fn output_of(host: Host<'_>, program: &Path, argument: &str) -> Option<String> {
    let mut command = isolated(Command::installer(program, Path::new("/"), host.settings));
    command.limits.time = host.settings.limits.time;
    let process = Process::start(&command.args([argument])).ok()?;
    // The loader exits with 127 if a library is missing.
    matches!(process.wait(), Ending::Exited(..126)).then(|| process.output())
}
