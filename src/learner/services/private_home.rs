//! What a lab's shell sees of the learner's home.
//!
//! Cloud tools find accounts in hidden files, and each has names of its own. So the shell sees only those
//! hidden files that are known to be harmless or that the lab needs.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crate::base::user_dirs::{user_cache_dir, user_config_dir, user_state_dir};
use crate::base::{OrGraderFault, Result};
use crate::sandbox::Curtain;

/// The settings of editors, of the terminal and of Git, counted from the home.
const HARMLESS: [&str; 16] = [
    ".Xauthority",
    ".config/git/config",
    ".config/git/ignore",
    ".config/helix",
    ".config/micro",
    ".config/nvim",
    ".editorconfig",
    ".emacs",
    ".emacs.d",
    ".gitconfig",
    ".inputrc",
    ".local/share/nvim",
    ".nanorc",
    ".terminfo",
    ".vim",
    ".vimrc",
];

/// `needed` are the lab's own folders and programs.
pub fn curtain(needed: impl IntoIterator<Item = PathBuf>) -> Curtain {
    let home = std::env::home_dir().unwrap_or_default();
    let entries = home.read_dir().into_iter().flatten().flatten();
    let mut hidden = Vec::from_iter(entries.map(|entry| entry.path()).filter(|it| is_hidden(it)));
    // It may lie outside the home.
    hidden.extend(user_config_dir().map(|own| own.with_file_name("")));

    let mut shown = Vec::from_iter(needed);
    shown.extend(HARMLESS.map(|name| home.join(name)));
    shown.extend(
        [user_cache_dir(), user_config_dir(), user_state_dir()]
            .into_iter()
            .flatten(),
    );
    shown.push(std::env::temp_dir());
    for programs in std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()) {
        shown.extend(["lib", "libexec"].map(|it| programs.with_file_name(it)));
        shown.push(programs);
    }
    Curtain::new(hidden, shown)
}

/// For a machine where nothing can be mounted: fills `empty` with links to the rest of the home, and
/// returns the variables that make it the home.
pub fn imitation(empty: &Path) -> Result<Vec<(&'static str, PathBuf)>> {
    let home = std::env::home_dir().unwrap_or_default();
    let entries = home.read_dir().into_iter().flatten().flatten();
    let visible = entries
        .filter(|it| !is_hidden(&it.path()))
        .map(|it| PathBuf::from(it.file_name()));
    let names = visible.chain(HARMLESS.map(PathBuf::from));
    let mut links = Vec::from_iter(names.map(|name| (home.join(&name), empty.join(name))));
    let settings = empty.join(".config");
    links.extend(user_config_dir().map(|own| (own, settings.join(env!("CARGO_PKG_NAME")))));
    for (target, link) in links.iter().filter(|(target, _)| target.exists()) {
        let linked =
            std::fs::create_dir_all(link.with_file_name("")).and_then(|()| symlink(target, link));
        linked.could_not("make a home for the shell")?;
    }
    let mut variables = vec![("HOME", empty.to_owned()), ("XDG_CONFIG_HOME", settings)];
    for (name, own) in [
        ("XDG_CACHE_HOME", user_cache_dir()),
        ("XDG_STATE_HOME", user_state_dir()),
    ] {
        variables.extend(own.map(|own| (name, own.with_file_name(""))));
    }
    Ok(variables)
}

fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b".")
}
