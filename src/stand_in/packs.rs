//! The packs and profiles that a lab can use: the built-in ones, its course's, and its own.
//!
//! ```text
//! packs/NAME/VERSION.pack
//! packs/NAME/profile.toml
//! ```

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use iac_grader_stand_in::{Pack, Profile};
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};

use crate::base::{Fault, OrGraderFault, Result};
use crate::files::{Embedded, Folder, RelPath, Tree};
use crate::settings::Settings;
use crate::terraform::version_numbers;

pub const PACKS_FOLDER: &str = "packs";
const PROFILE: &str = "profile.toml";

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/packs");

/// By the provider's name in the settings. A helper is sent all of it, and so needs no file of the course.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Packs(BTreeMap<String, ProviderFiles>);

#[derive(Clone, Default, Serialize, Deserialize)]
struct ProviderFiles {
    /// By version: the file in Base64, or `None` for a built-in one.
    packs: BTreeMap<String, Option<String>>,
    /// The name and the text of each. A later one adds to those before it.
    profiles: Vec<(String, String)>,
    has_own_files: bool,
}

impl Packs {
    pub fn of(settings: &Settings, lab: &dyn Tree) -> Result<Self> {
        let mut packs = Self::default();
        packs.add(&Embedded(&BUILT_IN), &RelPath::default(), false)?;
        let course = settings
            .course
            .iter()
            .flat_map(|it| Folder::open(it, settings.limits));
        for course in course {
            packs.add(&course, &RelPath::new(PACKS_FOLDER)?, true)?;
        }
        packs.add(lab, &RelPath::new(PACKS_FOLDER)?, true)?;
        Ok(packs)
    }

    fn add(&mut self, tree: &dyn Tree, top: &RelPath, is_own: bool) -> Result<()> {
        for path in Self::files_in(tree, top)? {
            let provider = self
                .0
                .entry(path.parent().name().replace('+', "/"))
                .or_default();
            let read = || tree.read(&path).could_not(format_args!("read {path}"));
            provider.has_own_files |= is_own;
            if let Some(version) = path.name().strip_suffix(".pack") {
                let bytes = is_own.then(read).transpose()?;
                provider.packs.insert(
                    version.to_owned(),
                    bytes.map(|it| BASE64_STANDARD.encode(it)),
                );
            } else {
                let text = String::from_utf8(read()?).could_not(format_args!("read {path}"))?;
                provider.profiles.push((path.to_string(), text));
            }
        }
        Ok(())
    }

    /// The packs and profiles below a folder such as `packs/`.
    pub fn files_in(tree: &dyn Tree, top: &RelPath) -> Result<Vec<RelPath>> {
        let mut paths = Vec::new();
        for provider in tree.list(top)? {
            paths.extend(tree.list(&provider.path)?.into_iter().map(|it| it.path));
        }
        paths.retain(|it| {
            it.name() == PROFILE || (it.name().ends_with(".pack") && !it.name().starts_with('.'))
        });
        Ok(paths)
    }

    /// Counted from `packs/`.
    pub fn path_of(provider: &str, version: &str) -> String {
        format!("{}/{version}.pack", provider.replace('/', "+"))
    }

    pub fn providers(&self) -> impl Iterator<Item = &String> {
        self.0.keys().filter(|it| self.has(it))
    }

    pub fn has(&self, provider: &str) -> bool {
        self.0.get(provider).is_some_and(|it| !it.packs.is_empty())
    }

    /// The oldest first.
    pub fn versions(&self, provider: &str) -> Vec<String> {
        let mut versions = Vec::from_iter(
            self.0
                .get(provider)
                .iter()
                .flat_map(|it| it.packs.keys().cloned()),
        );
        versions.sort_by_key(|it| version_numbers(it));
        versions
    }

    pub fn open(&self, provider: &str, version: &str) -> Result<Pack> {
        let path = Self::path_of(provider, version);
        let attempt = format_args!("read {PACKS_FOLDER}/{path}");
        let bytes = match self.0.get(provider).and_then(|it| it.packs.get(version)) {
            Some(Some(own)) => BASE64_STANDARD.decode(own).could_not(attempt)?,
            _ => Embedded(&BUILT_IN).read(&RelPath::new(&path)?)?,
        };
        Pack::open(&bytes).could_not(attempt)
    }

    pub fn profile(&self, provider: &str) -> Result<Profile> {
        let mut profile = Profile::default();
        for (name, text) in self.0.get(provider).iter().flat_map(|it| &it.profiles) {
            profile
                .add(text)
                .map_err(|error| Fault::grader(format!("in {name}, {error}")))?;
        }
        Ok(profile)
    }

    /// Those of each provider for which the course or the lab has files.
    pub fn mistakes(&self) -> Vec<String> {
        let own = self.0.iter().filter(|(_, files)| files.has_own_files);
        let mistakes = own.map(|(provider, _)| self.mistakes_of(provider));
        mistakes
            .flat_map(|it| it.unwrap_or_else(|fault| vec![fault.to_string()]))
            .collect()
    }

    fn mistakes_of(&self, provider: &str) -> Result<Vec<String>> {
        let versions = self.versions(provider);
        let packs: Result<Vec<_>> = versions.iter().map(|it| self.open(provider, it)).collect();
        let mut mistakes = self.profile(provider)?.mistakes(&packs?);
        if versions.is_empty() {
            mistakes = vec!["there is no pack for it; `iac-grader new pack` makes one".to_owned()];
        }
        Ok(Vec::from_iter(
            mistakes
                .iter()
                .map(|it| format!("in the profile of {provider}, {it}")),
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Fixture, default_settings};

    #[test]
    fn the_built_in_profiles_name_only_what_their_packs_have() {
        let packs = Packs::of(&default_settings(), &Fixture::new(&[]).folder()).unwrap();
        assert_eq!(packs.providers().count(), 8);
        let mistakes = packs
            .providers()
            .flat_map(|it| packs.mistakes_of(it).unwrap());
        assert_eq!(Vec::from_iter(mistakes), [""; 0]);
    }
}
