//! What `init` would write for a plain configuration, worked out without starting an engine.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::json;

use crate::base::{OrGraderFault, Result, join};
use crate::files::{Folder, RelPath, Tree};
use crate::settings::NAMESPACES;
use crate::terraform::code::backend::Backend;
use crate::terraform::code::config;
use crate::terraform::code::constraint::Constraint;
use crate::terraform::code::requirements::requirements;
use crate::terraform::names;
use crate::terraform::release::Flavour;

/// Each call of a module is read for itself, and a module may even call itself.
const MOST_MODULE_CALLS: usize = 50;
const LOCK_FILE_HEADING: &str = "# Written by iac-grader, in place of init.\n";

/// What a configuration has `init` install.
#[derive(Default)]
pub struct Dependencies {
    /// The names of HashiCorp's providers, each with the constraints on its version.
    pub providers: BTreeMap<String, Vec<String>>,
    modules: Vec<ModuleCall>,
}

/// An installed provider.
pub struct ProviderBuild {
    /// With the registry and the namespace.
    address: String,
    pub version: String,
    /// Such as `linux_amd64`, with the files in it.
    pub platform_dir: PathBuf,
}

#[derive(Clone, Default)]
struct ModuleCall {
    /// The names of the calls that lead to it.
    key: Vec<String>,
    source: String,
    /// The steps to it from the root module, which is what `path.module` gives.
    way: Vec<String>,
}

impl Dependencies {
    /// `None` if only `init` can set the configuration up: it has a backend, a module from
    /// elsewhere, somebody else's provider, or a mistake.
    pub fn of(folder: &Folder, dir: &RelPath) -> Option<Self> {
        if Backend::of(folder, dir) != Backend::Implied {
            return None;
        }
        let mut found = Self::default();
        let mut pending = vec![ModuleCall::default()];
        while let Some(module) = pending.pop() {
            let path = dir.join(module.way.join("/")).ok()?;
            // `init` would put a link's target into `path.module`.
            if found.modules.len() > MOST_MODULE_CALLS || folder.resolve(&path).ok()? != path {
                return None;
            }
            let blocks = config::in_folder(folder, &path).ok()?;
            for wanted in requirements(&blocks) {
                if wanted.namespace != NAMESPACES[0] {
                    return None;
                }
                let pins = found.providers.entry(wanted.name).or_default();
                pins.extend(wanted.pin);
            }
            for call in blocks.of_kind("module") {
                pending
                    .push(module.call(call.label().to_owned(), call.attr("source")?.str().ok()?)?);
            }
            found.modules.push(module);
        }
        // An engine holds an attached provider to no constraint.
        let is_mistaken = found
            .providers
            .values()
            .any(|pins| Constraint::exclude_each_other(pins));
        (!is_mistaken).then_some(found)
    }

    /// Writes the lock file and `.terraform/`. The lock file has no hashes, which would have each
    /// command read every provider's whole binary.
    pub fn install(&self, copy: &Folder, dir: &RelPath, builds: &[ProviderBuild]) -> Result<()> {
        let data_dir = dir.join(names::DATA_DIR)?;
        let mut lock_file = String::new();
        for build in builds {
            let ProviderBuild {
                address, version, ..
            } = build;
            lock_file += &format!("provider \"{address}\" {{\n  version = \"{version}\"\n}}\n");
            let folder = data_dir.join(format!("providers/{address}/{version}"))?;
            copy.make_folder(&folder)?;
            let platform = Path::new(build.platform_dir.file_name().unwrap_or_default());
            let link = folder.join(platform)?;
            let linked = copy.handle().symlink_contents(&build.platform_dir, link);
            linked.could_not("link a provider")?;
        }
        if !lock_file.is_empty() {
            lock_file.insert_str(0, LOCK_FILE_HEADING);
            copy.write(&dir.join(names::LOCK_FILE)?, lock_file.as_bytes())?;
        }
        if self.modules.len() > 1 {
            let records = Vec::from_iter(self.modules.iter().map(ModuleCall::record));
            let manifest = json!({ "Modules": records }).to_string();
            copy.write(&data_dir.join("modules/modules.json")?, manifest.as_bytes())?;
        }
        Ok(())
    }

    /// Whether the folder has a lock file that `install` wrote.
    pub fn has_locked(copy: &Folder, dir: &RelPath) -> bool {
        let text = dir.join(names::LOCK_FILE).and_then(|path| copy.read(&path));
        text.is_ok_and(|it| it.starts_with(LOCK_FILE_HEADING.as_bytes()))
    }

    /// Removes that file. `init` would hold the configuration to its versions, which the learner never chose.
    pub fn unlock(copy: &Folder, dir: &RelPath) -> Result<()> {
        if Self::has_locked(copy, dir) {
            let removed = copy.handle().remove_file(dir.join(names::LOCK_FILE)?);
            removed.could_not("remove a lock file")?;
        }
        Ok(())
    }
}

impl ProviderBuild {
    /// `mirror` holds this one provider, in one version and for one platform.
    pub fn in_mirror(mirror: &Path, key: &str, flavour: Flavour) -> io::Result<Self> {
        let only_entry = |dir: &Path| {
            // An engine leaves a lock file beside what it installs.
            let folder = fs::read_dir(dir)?.flatten().find(|it| it.path().is_dir());
            folder.ok_or(io::Error::from(io::ErrorKind::NotFound))
        };
        let address = flavour.provider_address(key);
        let version = only_entry(&mirror.join(&address))?;
        Ok(Self {
            address,
            version: version.file_name().to_string_lossy().into_owned(),
            platform_dir: only_entry(&version.path())?.path(),
        })
    }

    pub fn binary(&self) -> Option<PathBuf> {
        let mut files = fs::read_dir(&self.platform_dir).ok()?.flatten();
        Some(
            files
                .find(|it| {
                    it.file_name()
                        .as_encoded_bytes()
                        .starts_with(b"terraform-provider-")
                })?
                .path(),
        )
    }
}

impl ModuleCall {
    /// A call in this module. `None` unless its source is a local path.
    fn call(&self, name: String, source: &str) -> Option<Self> {
        let is_local = source.starts_with("./") || source.starts_with("../");
        let mut call = self.clone();
        call.key.push(name);
        call.source = source.to_owned();
        for step in source.split('/') {
            match step {
                "" | "." => {}
                ".." if call.way.last().is_some_and(|last| last != "..") => drop(call.way.pop()),
                _ => call.way.push(step.to_owned()),
            }
        }
        (is_local && !source.contains(['\\', '$'])).then_some(call)
    }

    fn record(&self) -> serde_json::Value {
        let dir = match &self.way[..] {
            [] => ".".to_owned(),
            way => join(way, "/"),
        };
        json!({ "Key": self.key.join("."), "Source": self.source, "Dir": dir })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Fixture;

    fn dependencies(root: &str) -> Option<Dependencies> {
        let fixture = Fixture::new(&[
            ("app/main.tf", root),
            ("app/m/main.tf", "module \"inner\" { source = \"../n\" }"),
            ("app/n/main.tf", "data \"local_file\" \"a\" {}"),
        ]);
        Dependencies::of(&fixture.folder(), &RelPath::new("app").unwrap())
    }

    #[test]
    fn modules_are_followed_and_keep_the_way_that_their_source_takes() {
        let root = "module \"a\" { source = \"../app/m\" }\nresource \"terraform_data\" \"b\" {}";
        let found = dependencies(root).unwrap();
        assert_eq!(join(found.providers.keys(), " "), "local");
        assert_eq!(
            found.modules[2].record(),
            json!({ "Key": "a.inner", "Source": "../n", "Dir": "../app/n" })
        );
    }

    #[test]
    fn anything_unusual_is_left_to_init() {
        for root in [
            "terraform {\n backend \"local\" {}\n}",
            "terraform {\n required_providers { a = { source = \"b/a\" } }\n}",
            "module \"a\" { source = \"hashicorp/a/b\" }",
            "module \"a\" { source = \"./${var.m}\" }",
            "module \"a\" { source = \"./\" }",
            "resource {{",
        ] {
            assert!(dependencies(root).is_none(), "{root}");
        }
    }
}
