//! Meets version pins through the provider folder, so that no file has to be edited.
//!
//! The grader has one build of each provider. An engine goes by the names of a mirror's folders, so
//! that build is offered again under each version and namespace that the work asks for.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fs, io};

use crate::base::{OrGraderFault, Result, TempDir, lock};
use crate::settings::namespace_and_name;
use crate::terraform::{Constraint, Flavour, ProviderBuild, Requirement};

/// Far more than honest work has. Each costs a few folders.
const MOST_VERSIONS: usize = 100;

#[derive(Default)]
pub struct ProviderPins {
    requirements: BTreeSet<Requirement>,
    mirror: Mutex<Mirror>,
}

#[derive(Default)]
struct Mirror {
    /// Made when the first build has to be offered again.
    dir: Option<TempDir>,
    /// The providers that have been looked at. Another may be installed later.
    providers: BTreeSet<String>,
}

impl ProviderPins {
    pub fn new(requirements: impl IntoIterator<Item = Requirement>) -> Self {
        Self {
            requirements: requirements.into_iter().collect(),
            mirror: Mutex::default(),
        }
    }

    /// A folder for `init -plugin-dir`, if the installed providers are not enough. `note` is told of
    /// each pin that is met so.
    pub fn mirror(
        &self,
        installed: &BTreeMap<&str, PathBuf>,
        note: impl Fn(String),
    ) -> Result<Option<PathBuf>> {
        let attempt = "offer a provider under another version";
        let mut mirror = lock(&self.mirror);
        for (name, dir) in installed {
            let is_wanted = self.requirements.iter().any(|it| it.key() == *name);
            if !is_wanted || !mirror.providers.insert(name.to_string()) {
                continue;
            }
            let build = ProviderBuild::in_mirror(dir, name, Flavour::Tofu).could_not(attempt)?;
            let (_, short_name) = namespace_and_name(name);
            for (namespace, version) in self.offers(name, &build, &note) {
                let dir = match &mut mirror.dir {
                    Some(dir) => dir,
                    none => none.insert(TempDir::new()?),
                };
                for host in Flavour::ALL.map(Flavour::registry) {
                    let to = dir.path().join(host).join(namespace).join(short_name);
                    link_into(&build, &to.join(&version)).could_not(attempt)?;
                }
            }
        }
        Ok(mirror.dir.as_ref().map(|dir| dir.path().to_owned()))
    }

    /// The namespaces and versions under which a build has to be offered too.
    fn offers(
        &self,
        name: &str,
        build: &ProviderBuild,
        note: impl Fn(String),
    ) -> Vec<(&str, String)> {
        let mut offers = BTreeSet::new();
        let mut edges = BTreeSet::new();
        let mut is_any_unmet = false;
        for wanted in self.requirements.iter().filter(|it| it.key() == name) {
            let namespace = wanted.namespace.as_str();
            if namespace != namespace_and_name(name).0 {
                offers.insert((namespace, build.version.clone()));
            }
            // What is no constraint is left for the engine to refuse.
            if let Some(pin) = &wanted.pin
                && let Some(constraint) = Constraint::parse(pin).filter(Constraint::can_be_met)
            {
                edges.extend(constraint.edges().into_iter().map(|it| (namespace, it)));
                if !constraint.allows(&build.version) {
                    is_any_unmet = true;
                    let version = &build.version;
                    note(tr!(
                        "The provider {name} {version} stood in for version \"{pin}\".",
                        name,
                        version,
                        pin
                    ));
                }
            }
        }
        if is_any_unmet {
            offers.extend(edges.into_iter().take(MOST_VERSIONS));
        }
        Vec::from_iter(offers)
    }
}

/// The engines follow a linked file, but not a linked folder.
fn link_into(build: &ProviderBuild, version_dir: &Path) -> io::Result<()> {
    let to = version_dir.join(build.platform_dir.file_name().unwrap_or_default());
    fs::create_dir_all(&to)?;
    for file in fs::read_dir(&build.platform_dir)? {
        let file = file?;
        symlink(file.path(), to.join(file.file_name()))?;
    }
    Ok(())
}
