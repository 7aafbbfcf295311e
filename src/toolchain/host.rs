//! What this machine has, as far as can be told without starting anything.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::cache::{Cache, ProviderPin};
use crate::base::{Fault, Listener, Result, join};
use crate::settings::Settings;

#[derive(Clone, Copy)]
pub struct Host<'a> {
    pub settings: &'a Settings,
    pub listener: &'a dyn Listener,
}

impl<'a> Host<'a> {
    pub fn cache(self) -> Result<Cache> {
        Cache::new(self.settings)
    }

    pub fn announce_install(self, what: String) {
        self.listener.note(&tr!("Installing {what}.", what));
    }

    /// Each program of this name on the user's `PATH`. The submission may well be on it, as `.`.
    pub fn on_path(self, program: &str) -> impl Iterator<Item = PathBuf> {
        let found = which::which_all(program).into_iter().flatten();
        found.filter(|path| path.is_absolute() && self.settings.trust.allows(path))
    }

    /// The providers that a submission may use.
    pub fn pins(self) -> Vec<ProviderPin<'a>> {
        let Settings {
            providers,
            optional_providers,
            ..
        } = self.settings;
        let optional = optional_providers
            .iter()
            .filter(|(name, _)| !providers.contains_key(*name));
        let providers = providers.iter().chain(optional);
        Vec::from_iter(providers.map(|(name, version)| ProviderPin { name, version }))
    }

    /// The installed providers, each with its folder for `init -plugin-dir`.
    pub fn providers(self) -> Result<BTreeMap<&'a str, PathBuf>> {
        let cache = self.cache()?;
        let installed = self.pins().into_iter().filter(|pin| cache.has(*pin));
        Ok(BTreeMap::from_iter(
            installed.map(|pin| (pin.name, cache.provider_dir(pin))),
        ))
    }

    /// Fails with the names of those that are not installed.
    pub fn require_providers(self, names: &[String]) -> Result<()> {
        let installed = self.providers()?;
        let missing = names
            .iter()
            .filter(|it| !installed.contains_key(it.as_str()));
        match join(missing, ", ") {
            names if names.is_empty() => Ok(()),
            names => Err(Fault::grader(tr!("Providers are missing: {names}.", names))),
        }
    }
}
