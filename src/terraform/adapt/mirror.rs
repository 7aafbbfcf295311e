//! Remote modules, kept in folders.
//!
//! ```text
//! PACKAGE/VERSION/main.tf
//! ```

use std::path::{Path, PathBuf};

use hcl_edit::Span;

use crate::base::{Limits, OrGraderFault, Result, digest_of};
use crate::files::{Folder, RelPath, Tree, copy_all};
use crate::terraform::code::remote_module::RemoteModule;
use crate::terraform::code::{config, hcl};
use crate::terraform::release::version_numbers;

/// In a course, and in the cache.
pub const MIRROR_FOLDER: &str = "module-mirror";
/// Where a copy of the work gets the modules that it calls.
pub const MIRRORED: &str = ".iac-grader-modules";

pub struct ModuleMirror(Vec<PathBuf>);

/// One version of a package.
pub struct MirroredModule {
    /// Counted from the top of its mirror.
    pub way: RelPath,
    pub path: PathBuf,
}

impl ModuleMirror {
    /// The mirrors in these folders.
    pub fn inside<'p>(folders: impl IntoIterator<Item = &'p Path>) -> Self {
        Self(
            folders
                .into_iter()
                .map(|it| it.join(MIRROR_FOLDER))
                .filter(|it| it.is_dir())
                .collect(),
        )
    }

    /// Changes whenever one of its files does.
    pub fn fingerprint(&self, limits: Limits) -> Option<String> {
        let mut stamps = Vec::new();
        for mirror in &self.0 {
            let entries = Folder::open(mirror, limits).ok()?.work().ok()?;
            stamps.extend(entries.into_iter().map(|it| (it.path, it.stamp)));
        }
        digest_of(&stamps)
    }

    /// The latest version that will do.
    pub fn find(&self, module: &RemoteModule) -> Option<MirroredModule> {
        let [package, _] = module.mirror_names();
        let entries = self
            .0
            .iter()
            .flat_map(|it| it.join(&package).read_dir())
            .flatten()
            .flatten();
        let mut versions = Vec::from_iter(
            entries.map(|it| (it.file_name().to_string_lossy().into_owned(), it.path())),
        );
        versions.retain(|(name, path)| module.allows(name) && path.is_dir());
        let (name, path) = versions
            .into_iter()
            .max_by_key(|(name, _)| version_numbers(name))?;
        Some(MirroredModule {
            way: RelPath::new(package).ok()?.join(name).ok()?,
            path,
        })
    }

    /// Copies in the modules that the configuration in `dir` calls, and has it call them there. Gives a
    /// sentence for each.
    pub fn serve(&self, copy: &Folder, dir: &RelPath) -> Result<Vec<String>> {
        let mut adaptations = Vec::new();
        if self.0.is_empty() {
            return Ok(adaptations);
        }
        for file in config::files(copy, dir)? {
            let bytes = copy.read(&file)?;
            let Ok(body) = hcl::parse_layout(&file, &bytes, copy.limits()) else {
                continue;
            };
            let mut edits = Vec::new();
            for call in body.get_blocks("module") {
                let (source, version) = (
                    call.body.get_attribute("source"),
                    call.body.get_attribute("version"),
                );
                let constraint = version.and_then(|it| it.value.as_str()).map(str::to_owned);
                if let Some(source) = source
                    && let Some(module) = source.value.as_str().and_then(|it| RemoteModule::new(it, constraint))
                    // No engine takes a `version` beside any other source.
                    && (module.is_in_registry || version.is_none())
                    && let Some(found) = self.find(&module)
                {
                    let way = found.copied_to(copy)?.join(&module.folder)?.seen_from(dir);
                    edits.extend(
                        source
                            .value
                            .span()
                            .map(|span| (span, hcl::quoted(&format!("./{way}")))),
                    );
                    edits.extend(
                        version
                            .and_then(Span::span)
                            .map(|span| (span, String::new())),
                    );
                    adaptations.push(tr!(
                        "The module {name} was taken from the mirror, in version {version}.",
                        name = module.package,
                        version = found.way.name()
                    ));
                }
            }
            if !edits.is_empty() {
                copy.write(&file, &hcl::splice(&bytes, edits))?;
            }
        }
        Ok(adaptations)
    }
}

impl MirroredModule {
    pub fn open(&self, limits: Limits) -> Result<Folder> {
        Folder::open(&self.path, limits).could_not(format_args!("open {}", self.path.display()))
    }

    fn copied_to(&self, copy: &Folder) -> Result<RelPath> {
        let place = RelPath::new(MIRRORED)?.join(&self.way)?;
        if !copy.is_dir(&place)? {
            // This refuses a link that leads out of the copy.
            copy.make_folder(&place)?;
            copy_all(
                &self.open(*copy.limits())?,
                &copy.root().join(copy.resolve(&place)?),
                None,
            )?;
        }
        Ok(place)
    }
}
