//! Adds to the cache. Each thing is prepared aside, and arrives by one rename.

use std::fs::{File, TryLockError};
use std::io::Write;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use super::cache::{Cache, ProviderPin};
use crate::base::{Listener, OrGraderFault, Result, atomic, interrupt};
use crate::terraform::{Flavour, MIRROR_FOLDER, Release, RemoteModule};

/// The right to add to the cache, and a place to prepare what is added.
pub struct Staging {
    pub cache: Cache,
    dir: PathBuf,
    _lock: File,
}

impl Staging {
    /// Waits until no other grader is installing.
    pub fn begin(cache: Cache, listener: &dyn Listener) -> Result<Self> {
        let attempt = format!("write to the cache folder {}", cache.root.display());
        fs::create_dir_all(&cache.root).could_not(&attempt)?;
        let lock = File::options()
            .append(true)
            .create(true)
            .open(cache.root.join("lock"));
        let lock = lock.could_not(&attempt)?;
        let mut locked = lock.try_lock();
        if let Err(TryLockError::WouldBlock) = locked {
            listener.note(&tr!("Waiting for another setup to finish."));
        }
        // A blocking lock would not notice an interrupt.
        while let Err(TryLockError::WouldBlock) = locked {
            interrupt::check()?;
            std::thread::sleep(Duration::from_millis(50));
            locked = lock.try_lock();
        }
        locked.could_not(&attempt)?;
        // What is there was left by a setup that was killed.
        let dir = cache.root.join(".iac-grader-staging");
        let _ = fs::remove_dir_all(&dir);
        fs::create_dir(&dir).could_not(&attempt)?;
        Ok(Self {
            cache,
            dir,
            _lock: lock,
        })
    }

    /// A new, empty folder.
    pub fn workspace(&self) -> Result<PathBuf> {
        let folder = tempfile::tempdir_in(&self.dir).could_not("make a folder in the cache")?;
        Ok(folder.keep())
    }

    /// Takes the binary from a conda prefix.
    pub fn add_engine(&self, release: &Release, prefix: &Path) -> Result<()> {
        let name = release.flavour.name();
        self.publish(&self.cache.engine_dir(release), |dir| {
            fs::copy(prefix.join("bin").join(name), dir.join(name)).map(drop)
        })
    }

    /// Takes the binary from a conda prefix, with the one library that it looks for beside itself.
    pub fn add_bubblewrap(&self, version: &str, prefix: &Path) -> Result<()> {
        self.publish(&self.cache.bubblewrap_dir(version), |dir| {
            for file in ["bin/bwrap", "lib/libcap.so.2"] {
                fs::create_dir(dir.join(file).with_file_name(""))?;
                fs::copy(prefix.join(file), dir.join(file))?;
            }
            Ok(())
        })
    }

    /// In place of any damaged one.
    pub fn add_micromamba(&self, version: &str, binary: &[u8]) -> Result<()> {
        let path = self.cache.micromamba(version);
        atomic::fill(&path, 0o755, |file| file.write_all(binary))
    }

    /// `install` fills a folder, and returns the conda prefix in it. Scripts there name their
    /// interpreter by its absolute path, so the prefix stays where it is, and gets a link.
    pub fn add_tool(
        &self,
        package: &str,
        install: impl FnOnce(&Path) -> Result<PathBuf>,
    ) -> Result<()> {
        let link = self.cache.tool_dir(package);
        let attempt = format_args!("fill {}", link.display());
        let files = link.with_added_extension("files");
        self.discard(&link)?;
        self.discard(&files)?;
        fs::create_dir_all(&files).could_not(attempt)?;
        let files = files.canonicalize().could_not(attempt)?;
        let prefix = install(&files)?;
        let beside_link = prefix.strip_prefix(files.with_file_name(""));
        symlink(beside_link.unwrap_or(&prefix), &link).could_not(attempt)
    }

    /// Takes the provider from `mirror`, whichever registry and version it is filed under there.
    pub fn add_provider(&self, pin: ProviderPin<'_>, mirror: &Path) -> Result<()> {
        let filed = Flavour::ALL.map(|it| it.provider_address(pin.name));
        self.publish(&self.cache.provider_dir(pin), |dir| {
            let Some(found) = filed.iter().find(|path| mirror.join(path).is_dir()) else {
                return Err(io::Error::other(format!(
                    "no provider {} arrived",
                    pin.name
                )));
            };
            // Each engine looks only under its own registry, and neither follows a linked namespace.
            copy_tree(&mirror.join(found), &dir.join(&filed[0]), false)?;
            copy_tree(&dir.join(&filed[0]), &dir.join(&filed[1]), true)
        })
    }

    /// Takes the package that an engine has fetched, without its history.
    pub fn add_module(&self, module: &RemoteModule, package: &Path) -> Result<()> {
        let [name, version] = module.mirror_names();
        let place = self.cache.root.join(MIRROR_FOLDER).join(name).join(version);
        if place.exists() {
            return Ok(());
        }
        self.discard(&package.join(".git"))?;
        self.publish(&place, |dir| fs::rename(package, dir))
    }

    /// Takes a folder out of the cache, all at once.
    pub fn discard(&self, folder: &Path) -> Result<()> {
        match fs::rename(folder, self.workspace()?.join("old")) {
            // Another setup may have been quicker.
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            moved => moved.could_not(format_args!("remove {}", folder.display())),
        }
    }

    fn publish(&self, to: &Path, fill: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
        let attempt = format_args!("fill {}", to.display());
        let dir = self.workspace()?.join("new");
        fs::create_dir(&dir).could_not(attempt)?;
        fill(&dir).could_not(attempt)?;
        fs::create_dir_all(to.with_file_name("")).could_not(attempt)?;
        fs::rename(&dir, to).could_not(attempt)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.dir);
    }
}

/// Follows links, because an engine installs a provider as a link into its mirror.
fn copy_tree(from: &Path, to: &Path, may_hard_link: bool) -> io::Result<()> {
    if from.is_dir() {
        fs::create_dir_all(to)?;
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            copy_tree(&from.join(&name), &to.join(&name), may_hard_link)?;
        }
    } else if !may_hard_link || fs::hard_link(from, to).is_err() {
        fs::copy(from, to)?;
    }
    Ok(())
}
