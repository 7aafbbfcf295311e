//! A jail of namespaces, in which only the granted paths exist.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::sandbox::jail::launch::{Launch, LaunchResult};

pub fn command(bwrap: &Path, launch: &Launch) -> LaunchResult<Command> {
    let readable = &launch.jail.readable;
    let mut command = Command::new(bwrap);
    command.args(["--unshare-all", "--unshare-user", "--disable-userns"]);
    // Started by root, bubblewrap keeps its capabilities unless told otherwise.
    command.args(["--cap-drop", "ALL", "--die-with-parent"]);
    command.args(["--proc", "/proc", "--dev", "/dev"]);
    command.args(["--size", &launch.disk.to_string(), "--tmpfs", "/tmp"]);

    let (folder, mut aliases) = launch.jail.aliases.clone().unwrap_or_default();
    aliases.retain(|path| launch.jail.can_alias(path));
    // Where the learner worked, the folders above could be written to as well.
    if let Some(own) = aliases.iter().find(|path| launch.dir.starts_with(path))
        && let top = PathBuf::from_iter(own.components().take(2))
        && top != *own
        && top != Path::new("/tmp")
    {
        command
            .args(["--size", &launch.disk.to_string(), "--tmpfs"])
            .arg(top);
    }

    let is_mounted = |path: PathBuf| !path.is_symlink() && readable.contains(&path);
    for (option, paths) in [("--ro-bind", readable), ("--bind", &launch.jail.writable)] {
        let mut shown: Vec<&PathBuf> = Vec::new();
        for path in paths {
            // Each mount costs time, so there is none for what is absent or visible already.
            if !path.exists() || shown.iter().any(|outer| path.starts_with(outer)) {
                continue;
            }
            match path.read_link() {
                // Such as /bin, where /usr is merged.
                Ok(target) if is_mounted(path.with_file_name(&target)) => {
                    command.arg("--symlink").args([&target, path])
                }
                _ => command.arg(option).args([path, path]),
            };
            shown.push(path);
        }
    }
    for alias in &aliases {
        command.arg("--bind").args([&folder, alias]);
    }
    // Writing to these two would fill the memory, without a limit.
    command.args(["--remount-ro", "/dev", "--remount-ro", "/"]);

    for (name, value) in &launch.env {
        command.args(["--setenv", name, value]);
    }
    command.arg("--chdir").arg(&launch.dir).arg("--");
    let bridge = &launch.jail.bridge;
    if bridge.served.is_some() || !bridge.reached.is_empty() {
        command.args(bridge.prefix()?);
    }
    command.arg(&launch.program).args(&launch.args);
    Ok(command)
}
