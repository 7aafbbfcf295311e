//! Copies of programs that the `user` sandbox could not reach where they are, such as in root's home.

use std::collections::BTreeSet;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use crate::base::{Fault, OrGraderFault, Result, TempDir, lock};
use crate::sandbox::is_open_to_all;

const PUBLIC: u32 = 0o755;

/// Each lies at its whole path below one folder, so that a program still finds the libraries beside it.
#[derive(Default)]
pub struct PublicCopies {
    dir: OnceLock<Result<TempDir>>,
    originals: Mutex<BTreeSet<PathBuf>>,
}

impl PublicCopies {
    /// `path` itself, if any user can reach it.
    pub fn of(&self, path: PathBuf) -> Result<PathBuf> {
        if is_open_to_all(&path) {
            return Ok(path);
        }
        let dir = self.dir.get_or_init(TempDir::new).as_ref();
        let dir = dir.map_err(Fault::clone)?.path();
        let copy = dir.join(path.strip_prefix("/").unwrap_or(&path));
        let mut originals = lock(&self.originals);
        if path.exists() && !originals.iter().any(|it| path.starts_with(it)) {
            let made = make_public_folder(dir, &copy.with_file_name(""));
            made.and_then(|()| mirror(&path, &copy))
                .could_not(format_args!("copy {}", path.display()))?;
            originals.insert(path);
        }
        Ok(copy)
    }
}

fn make_public_folder(top: &Path, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut steps = folder.ancestors().take_while(|it| it.starts_with(top));
    steps.try_for_each(|it| fs::set_permissions(it, Permissions::from_mode(PUBLIC)))
}

/// A hard link costs nothing, but shares the original's mode.
fn mirror(from: &Path, to: &Path) -> io::Result<()> {
    let metadata = from.symlink_metadata()?;
    if metadata.is_dir() {
        make_public_folder(to, to)?;
        for entry in from.read_dir()? {
            let name = entry?.file_name();
            mirror(&from.join(&name), &to.join(&name))?;
        }
    } else if metadata.is_symlink() {
        symlink(from.read_link()?, to)?;
    } else if metadata.permissions().mode() & 0o006 != 0o004 || fs::hard_link(from, to).is_err() {
        fs::copy(from, to)?;
        fs::set_permissions(to, Permissions::from_mode(PUBLIC))?;
    }
    Ok(())
}
