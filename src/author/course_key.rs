//! Gives a course its key.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::base::{CommandError, OrGraderFault, Result, atomic};
use crate::settings::{CourseKey, FILE_NAME, KEY_FILE, Settings};

/// Returns the files that it has written or added to, the private half first.
pub fn new_key(settings_file: Option<&Path>) -> Result<[PathBuf; 3], CommandError> {
    let settings = settings_file.map_or(FILE_NAME.into(), Path::to_owned);
    let [private, ignore] = [KEY_FILE, ".gitignore"].map(|name| settings.with_file_name(name));
    let has_public = Settings::load(settings_file)?.key.public.is_some();
    if has_public || private.symlink_metadata().is_ok() {
        return Err(CommandError::usage(format!(
            "this course has a key already, and work that is sealed for it needs it; to change it, move {KEY_FILE} away and remove `public_key`"
        )));
    }
    let (public, text) = CourseKey::generate();
    // In this order, the private half is never in Git's sight, and nothing is sealed for a key that is lost.
    put_first(&ignore, &format!("/{KEY_FILE}\n"), "")?;
    atomic::fill(&private, 0o600, |file| file.write_all(text.as_bytes()))?;
    put_first(
        &settings,
        &format!("public_key = \"{public}\"\n"),
        "format = 1\n",
    )?;
    Ok([private, settings, ignore])
}

/// Only at the top is a line of TOML sure to be in no table. `if_new` is the rest of a file that is new.
fn put_first(path: &Path, line: &str, if_new: &str) -> Result<()> {
    let old = match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => if_new.to_owned(),
        text => text.could_not(format_args!("read {}", path.display()))?,
    };
    let real = path.canonicalize().unwrap_or(path.to_owned());
    atomic::write(&real, line.to_owned() + old.trim_start_matches('\u{feff}'))
}
