//! Finds the programs that `exec` commands run: on the `path` setting, on the user's `PATH`, or in the cache.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::cache::is_shim;
use super::host::Host;
use super::installer::Installer;
use crate::base::{Fault, Result};

#[derive(Debug, Clone)]
pub struct Tool {
    pub path: PathBuf,
    /// What a sandbox must show for it to run. Empty for one on the `path` setting, which it shows anyway.
    pub needs: Vec<PathBuf>,
}

/// Which release of a program will do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ToolRelease {
    Any,
    /// The one in the settings, if they name one.
    Pinned,
}

/// Installs it, if it is missing and the settings pin a package for it.
pub fn find_tool(host: Host<'_>, name: &str, release: ToolRelease) -> Result<Tool> {
    let settings = host.settings;
    if (release == ToolRelease::Any || !settings.tools.contains_key(name))
        && let Some(tool) = machine_s_tool(host, name)
    {
        return Ok(tool);
    }
    let missing = |advice: String| {
        Err(Fault::grader(tr!(
            "The program {name} is not installed. {advice}",
            name,
            advice
        )))
    };
    let Some(package) = settings.tools.get(name) else {
        let path = &settings.path;
        return missing(tr!("It was looked for in {path} and on your PATH.", path));
    };
    let prefix = host.cache()?.tool_dir(package);
    if !prefix.is_dir() {
        if settings.offline {
            return missing(match release {
                ToolRelease::Any => tr!("Install it, or run `iac-grader setup`."),
                ToolRelease::Pinned => tr!("Run `iac-grader setup` with this lab's --lab."),
            });
        }
        if let Err(fault) = Installer::new(host)?.tool(package) {
            return missing(fault.to_string());
        }
    }
    let prefix = prefix.canonicalize().unwrap_or(prefix);
    let path = prefix.join("bin").join(name);
    if !path.exists() {
        return missing(tr!("The package {package} does not have it.", package));
    }
    if was_installed_elsewhere(&path, &prefix) {
        return missing(tr!(
            "The cache was filled at another path. Run `iac-grader setup` with this lab's --lab."
        ));
    }
    let needs = vec![prefix];
    Ok(Tool { path, needs })
}

/// One that is not from the cache.
pub fn machine_s_tool(host: Host<'_>, name: &str) -> Option<Tool> {
    on_path_setting(&host.settings.path, name).or_else(|| on_own_path(host, name))
}

/// conda writes the path of a script's interpreter into its first lines. In a cache that was moved, such a
/// script would fail inside the learner's.
pub(super) fn was_installed_elsewhere(program: &Path, prefix: &Path) -> bool {
    let mut head = Vec::new();
    let read = File::open(program).and_then(|it| it.take(1024).read_to_end(&mut head));
    let (head, depth) = (String::from_utf8_lossy(&head), prefix.iter().count());
    let own_name = PathBuf::from_iter(prefix.iter().skip(depth.saturating_sub(2)));
    let names = |path: &Path| head.contains(&*path.to_string_lossy());
    read.is_ok() && head.starts_with("#!") && names(&own_name) && !names(prefix)
}

fn on_path_setting(folders: &str, name: &str) -> Option<Tool> {
    let path = which::which_in(name, Some(folders), "/").ok()?;
    // A link on that path may lead to a place that a sandbox hides.
    let real = path.canonicalize().ok()?;
    let mut shown = std::env::split_paths(folders).chain(["/usr".into(), "/nix".into()]);
    if !shown.any(|dir| real.starts_with(dir)) {
        return Some(with_libraries(real));
    }
    let needs = Vec::new();
    Some(Tool { path, needs })
}

fn on_own_path(host: Host<'_>, name: &str) -> Option<Tool> {
    let path = host.on_path(name).find(|path| !is_shim(path))?;
    path.canonicalize().ok().map(with_libraries)
}

/// Its libraries lie beside its `bin/`. The rest of that folder may be the user's own, and stays
/// hidden.
fn with_libraries(path: PathBuf) -> Tool {
    let bin = path.parent().filter(|bin| bin.ends_with("bin"));
    let mut needs = Vec::new();
    if let Some(prefix) = bin.and_then(Path::parent)
        && std::env::home_dir().as_deref() != Some(prefix)
    {
        needs.extend(["lib", "lib64", "libexec"].map(|dir| prefix.join(dir)));
    }
    needs.push(path.clone());
    Tool { path, needs }
}
