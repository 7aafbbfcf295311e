//! The address of a learner's Git repository, and a fresh clone of it.

use std::path::Path;
use std::time::Duration;

use regex::regex;

use crate::base::Result;
use crate::class::spelling::harmless;
use crate::sandbox::Command;
use crate::settings::Settings;
use crate::toolchain::run_installer;

const LONGEST_CLONE: Duration = Duration::from_mins(5);

/// What its clone is called: its owner and its name, since forks share a name. `None` if this is no address.
pub fn folder_for(address: &str) -> Option<String> {
    let form = regex!(
        r"(?i)^(?:(?:https?|ssh|git)://\w[^/\s]*/|file:///|\w[\w.-]*@\w[\w.-]*:|/)(.+?)(?:\.git)?/*$"
    );
    let found = form.captures(address)?;
    let parts = Vec::from_iter(found[1].split('/'));
    Some(harmless(&parts[parts.len().saturating_sub(2)..].join("_")))
}

/// It would be written down, in the output and in the clone.
pub fn has_password(address: &str) -> bool {
    regex!(r"(?i)^(?:https?://[^/]*|\w+://[^/]*:[^/]*)@").is_match(address)
}

/// With the user's own credentials. Nothing of the repository runs, and it names nothing else to fetch.
pub fn clone(git: &Path, address: &str, to: &Path, settings: &Settings) -> Result<()> {
    let options = "clone --quiet --no-local --no-recurse-submodules --template= --config core.hooksPath=/dev/null --config core.autocrlf=false --";
    let mut command = Command::installer(git, to, settings)
        .args(options.split(' ').chain([address, "."]))
        .env("GIT_TERMINAL_PROMPT", "0")
        .env("GIT_LFS_SKIP_SMUDGE", "1");
    command.limits.time = LONGEST_CLONE;
    Ok(run_installer(&command)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_names_its_clone_and_nothing_else_is_one() {
        for (address, folder) in [
            (
                "https://git.example.com/course/lab-ada.git",
                "course_lab-ada",
            ),
            ("git@git.example.com:ada/lab", "ada_lab"),
            ("ssh://git@git.example.com:22/a/b/lab.git/", "b_lab"),
            ("/srv/git/ada.git", "git_ada"),
            ("https://git.example.com/..", "_.."),
            ("--upload-pack=x", ""),
            ("ext::sh -c x", ""),
            ("course/lab-ada", ""),
        ] {
            assert_eq!(folder_for(address).unwrap_or_default(), folder, "{address}");
            assert!(!has_password(address));
        }
        assert!(has_password("https://token@git.example.com/a/b"));
    }
}
