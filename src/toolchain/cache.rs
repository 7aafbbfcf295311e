//! The folder where `setup` keeps engines and providers.
//!
//! ```text
//! bubblewrap-0.11.1/bin/bwrap
//! engines/tofu-1.11.5/tofu
//! micromamba-2.5.0-1/micromamba, and the channel's index in packages/
//! module-mirror/PACKAGE/VERSION
//! providers/local-2.9.0/REGISTRY/hashicorp/local/VERSION/PLATFORM/BINARY
//! tools/nodejs-22.22.3 -> nodejs-22.22.3.files/env
//! unavailable/tofu-1.8.0
//! versions/FINGERPRINT -> tofu-1.9.1
//! ```
//!
//! Each thing arrives by one rename or link, so a folder that exists is whole, and readers need no lock.

use std::fmt::Display;
use std::fs;
use std::fs::File;
use std::io::Read;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::engine::Engine;
use crate::base::user_dirs::user_cache_dir;
use crate::base::{Fault, OrGraderFault, Result, atomic};
use crate::settings::Settings;
use crate::terraform::{Flavour, Release};

/// After a release could not be installed, no submission has it tried again for this long.
const RETRY_AFTER: Duration = Duration::from_hours(1);

pub struct Cache {
    pub root: PathBuf,
}

/// A provider and its version in the settings.
#[derive(Debug, Clone, Copy)]
pub struct ProviderPin<'a> {
    pub name: &'a str,
    pub version: &'a str,
}

impl Cache {
    pub fn new(settings: &Settings) -> Result<Self> {
        let nowhere = || {
            Fault::grader(tr!(
                "There is no cache folder. Set IAC_GRADER_CACHE_DIR or HOME."
            ))
        };
        let root = settings.cache_dir.clone().or_else(user_cache_dir);
        let root = std::path::absolute(root.ok_or_else(nowhere)?).could_not("find the cache")?;
        Ok(Self { root })
    }

    pub fn engine_dir(&self, release: &Release) -> PathBuf {
        self.root.join("engines").join(folder_name(release))
    }

    /// What this very binary said before, which saves the 50 ms and more that `version` takes.
    pub fn recall(&self, binary: &Path) -> Option<Release> {
        release_in(fs::read_link(self.note_on(binary)?).ok()?.to_str()?)
    }

    /// The note is a link, which appears whole or not at all. If the cache is read-only, the next run
    /// just asks again.
    pub fn remember(&self, binary: &Path, release: &Release) {
        if let Some(note) = self.note_on(binary) {
            let _ = fs::create_dir_all(note.with_file_name(""));
            let _ = symlink(folder_name(release), note);
        }
    }

    /// `None` for a script, which can answer differently without changing.
    fn note_on(&self, binary: &Path) -> Option<PathBuf> {
        let file = binary.metadata().ok().filter(|_| is_binary(binary))?;
        let changed = format!("{}.{}", file.ctime(), file.ctime_nsec());
        let fingerprint = format!("{}-{}-{}-{changed}", file.dev(), file.ino(), file.len());
        Some(self.root.join("versions").join(fingerprint))
    }

    pub fn was_unavailable(&self, what: &impl Display) -> bool {
        let noted = self
            .failure_note(what)
            .metadata()
            .and_then(|it| it.modified());
        noted.is_ok_and(|time| time.elapsed().is_ok_and(|since| since < RETRY_AFTER))
    }

    pub fn note_unavailable(&self, what: &impl Display) {
        let _ = atomic::write(&self.failure_note(what), "");
    }

    fn failure_note(&self, what: &impl Display) -> PathBuf {
        self.root
            .join("unavailable")
            .join(what.to_string().replace([' ', '/'], "-"))
    }

    /// Newest first.
    pub fn engines(&self) -> Vec<Engine> {
        let mut engines = Vec::new();
        let entries = fs::read_dir(self.root.join("engines")).into_iter();
        for entry in entries.flatten().flatten() {
            if let Some(release) = release_in(&entry.file_name().to_string_lossy()) {
                let path = entry.path().join(release.flavour.name());
                engines.push(Engine { release, path });
            }
        }
        engines.sort_by_key(|engine| std::cmp::Reverse(engine.release.numbers()));
        engines
    }

    /// A mirror that holds this one provider, for `init -plugin-dir`.
    pub fn provider_dir(&self, ProviderPin { name, version }: ProviderPin<'_>) -> PathBuf {
        let name = name.replace('/', "+");
        self.root.join(format!("providers/{name}-{version}"))
    }

    /// Where a package, given as `name=version`, is installed.
    pub fn tool_dir(&self, package: &str) -> PathBuf {
        self.root.join("tools").join(package.replace('=', "-"))
    }

    pub fn bubblewrap(&self, version: &str) -> PathBuf {
        self.bubblewrap_dir(version).join("bin/bwrap")
    }

    pub fn bubblewrap_dir(&self, version: &str) -> PathBuf {
        self.root.join(format!("bubblewrap-{version}"))
    }

    pub fn micromamba(&self, version: &str) -> PathBuf {
        self.root.join(format!("micromamba-{version}/micromamba"))
    }

    pub fn micromamba_root(&self) -> PathBuf {
        self.root.join("packages")
    }

    pub fn has(&self, pin: ProviderPin<'_>) -> bool {
        self.provider_dir(pin).is_dir()
    }
}

fn folder_name(release: &Release) -> String {
    format!("{}-{}", release.flavour.name(), release.version)
}

fn release_in(folder_name: &str) -> Option<Release> {
    let (flavour, version) = folder_name.split_once('-')?;
    Some(Flavour::named(flavour)?.at(version))
}

/// Whether a program is compiled, and no script.
fn is_binary(program: &Path) -> bool {
    let mut magic = [0; 4];
    let read = File::open(program).and_then(|mut file| file.read_exact(&mut magic));
    // Linux's format, and macOS's for one kind of processor and for several.
    read.is_ok()
        && matches!(
            &magic,
            b"\x7fELF" | b"\xcf\xfa\xed\xfe" | b"\xca\xfe\xba\xbe"
        )
}

/// A version manager's shim is a script, or a link to the manager. It needs the user's files and environment.
pub fn is_shim(program: &Path) -> bool {
    let name = |path: &Path| {
        path.file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    let real = program.canonicalize().unwrap_or_default();
    !name(&real).starts_with(&name(program)) || !is_binary(&real)
}
