//! Fills the cache. Providers come from the first source that has them: the mirror in the settings,
//! conda-forge, or the user's own engine and CLI configuration.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::cache::ProviderPin;
use super::conda::{CondaOrder, run_installer};
use super::engine::{Engine, isolated};
use super::host::Host;
use super::staging::Staging;
use crate::base::{Fault, OrGraderFault, Result, interrupt, join};
use crate::sandbox::Command;
use crate::settings::{Settings, namespace_and_name};
use crate::terraform::{Flavour, Release};

pub struct Installer<'a> {
    host: Host<'a>,
    staging: Staging,
    /// Why each source that was tried gave nothing.
    troubles: Vec<String>,
}

impl<'a> Installer<'a> {
    /// Waits until no other grader is installing.
    pub fn new(host: Host<'a>) -> Result<Self> {
        Ok(Self {
            host,
            staging: Staging::begin(host.cache()?, host.listener)?,
            troubles: Vec::new(),
        })
    }

    /// A failure is only noted, since another engine may do.
    pub fn try_engine(&mut self, release: &Release) -> Result<()> {
        if self.staging.cache.engine_dir(release).exists() {
            return Ok(());
        }
        let package = match release.flavour {
            Flavour::Tofu => "opentofu",
            Flavour::Terraform => "terraform",
        };
        let prefix = self.conda(release, &[format!("{package}={}", release.version)]);
        self.note_trouble(prefix.and_then(|prefix| self.staging.add_engine(release, &prefix)))
    }

    /// Makes sure of the `required` providers. The small ones that every course has come along if the
    /// same source has them.
    pub fn providers(&mut self, engine: &Engine, required: &[String]) -> Result<()> {
        let usual = Settings::load(None).unwrap_or_default().providers;
        for source in [
            Self::providers_from_mirror,
            Self::providers_from_conda,
            Self::providers_from_own_engine,
        ] {
            if self.host.require_providers(required).is_err() {
                let mut pins = self.host.pins();
                pins.retain(|pin| {
                    required.iter().any(|it| it == pin.name) || usual.contains_key(pin.name)
                });
                pins.retain(|pin| !self.staging.cache.has(*pin));
                self.note_trouble(source(self, engine, &pins))?;
            }
        }
        let installed = self.host.require_providers(required);
        installed.map_err(|missing| self.give_up(&missing, &tr!("a provider mirror")))
    }

    pub fn bubblewrap(self) -> Result<()> {
        let version = &self.host.settings.bubblewrap;
        if self.staging.cache.bubblewrap(version).exists() {
            return Ok(());
        }
        let package = format!("bubblewrap={version}");
        let prefix = self.conda(package.replace('=', " "), &[package])?;
        self.staging.add_bubblewrap(version, &prefix)
    }

    pub fn tool(self, package: &str) -> Result<()> {
        if self.staging.cache.tool_dir(package).is_dir() {
            return Ok(());
        }
        let what = package.replace('=', " ");
        let install = |dir: &Path| self.conda_into(dir, what, &[package.to_owned()]);
        self.staging.add_tool(package, install)
    }

    /// Says what is missing, why each source failed, and what to do.
    pub fn give_up(&self, missing: &Fault, alternative: &str) -> Fault {
        let remedy = tr!(
            "Mend that, or install {alternative} yourself. Then run `iac-grader setup`.",
            alternative
        );
        let lines = [&[missing.to_string()], &self.troubles[..], &[remedy]];
        Fault::grader(lines.concat().join("\n"))
    }

    /// Fails only on an interrupt, so that the next source gets its turn.
    fn note_trouble(&mut self, outcome: Result<()>) -> Result<()> {
        if let Err(fault) = outcome
            && !self.troubles.contains(&fault.to_string())
        {
            self.troubles.push(fault.to_string());
        }
        interrupt::check()
    }

    /// Installs packages aside, and returns their prefix. `what` names them for the user.
    fn conda(&self, what: impl Display, packages: &[String]) -> Result<PathBuf> {
        self.conda_into(&self.staging.workspace()?, what, packages)
    }

    fn conda_into(&self, dir: &Path, what: impl Display, packages: &[String]) -> Result<PathBuf> {
        let order = CondaOrder {
            host: self.host,
            staging: &self.staging,
            packages,
            what: what.to_string(),
            dir,
        };
        order.install()
    }

    fn providers_from_conda(&self, _: &Engine, pins: &[ProviderPin<'_>]) -> Result<()> {
        // conda-forge lacks most providers that are not HashiCorp's, and one missing package stops all.
        let (others, official): (Vec<_>, Vec<_>) =
            pins.iter().partition(|it| it.name.contains('/'));
        let groups = std::iter::once(&official[..]).chain(others.chunks(1));
        let mut outcome = Ok(());
        for group in groups.filter(|group| !group.is_empty()) {
            outcome = outcome.and(self.provider_packages(group));
        }
        outcome
    }

    fn provider_packages(&self, pins: &[ProviderPin<'_>]) -> Result<()> {
        let package = |pin: &ProviderPin<'_>| {
            let (_, name) = namespace_and_name(pin.name);
            format!("terraform-provider-{name}={}", pin.version)
        };
        let prefix = self.conda(describe(pins), &Vec::from_iter(pins.iter().map(package)))?;
        for pin in pins {
            self.staging.add_provider(*pin, &prefix.join("plugins"))?;
        }
        Ok(())
    }

    fn providers_from_mirror(&self, engine: &Engine, pins: &[ProviderPin<'_>]) -> Result<()> {
        let Some(mirror) = &self.host.settings.provider_mirror else {
            return Ok(());
        };
        let attempt = format_args!("open the provider mirror {}", mirror.display());
        let mirror = mirror.canonicalize().could_not(attempt)?;
        let source = mirror.display();
        self.host
            .announce_install(tr!("{what} from {source}", what = describe(pins), source));
        // The engine reads both packed and unpacked mirrors, and either registry if it is spelled out.
        let init = isolated(self.init(engine)).args(["-plugin-dir"]);
        self.fetch_each(pins, &Flavour::ALL, &init.args([&mirror]))
    }

    fn providers_from_own_engine(&self, engine: &Engine, pins: &[ProviderPin<'_>]) -> Result<()> {
        self.host.announce_install(tr!(
            "{what} with {engine} and your CLI configuration",
            what = describe(pins),
            engine = engine.release
        ));
        let downloads = self.staging.workspace()?;
        let init = self.init(engine).env("TF_PLUGIN_CACHE_DIR", downloads);
        self.fetch_each(pins, &[engine.release.flavour], &init)
    }

    /// Each fetch gives it a folder to run in.
    fn init(&self, engine: &Engine) -> Command {
        let command = Command::installer(&engine.path, Path::new(""), self.host.settings);
        command.args(["init", "-input=false"])
    }

    /// Fetches each provider from the registry of one of these engines: the pinned version if the
    /// source has it, or else its newest. One that fails does not stop the others.
    fn fetch_each(
        &self,
        pins: &[ProviderPin<'_>],
        registries: &[Flavour],
        init: &Command,
    ) -> Result<()> {
        let mut outcome = Ok(());
        for pin in pins {
            let mut fetched = Err(Fault::grader("No registry was tried."));
            for version in [pin.version, ">= 0"] {
                for registry in registries {
                    fetched = fetched.or_else(|_| self.fetch(*pin, *registry, version, init));
                }
            }
            outcome = outcome.and(fetched);
        }
        outcome
    }

    fn fetch(
        &self,
        pin: ProviderPin<'_>,
        registry: Flavour,
        version: &str,
        init: &Command,
    ) -> Result<()> {
        let dir = self.staging.workspace()?;
        let source = registry.provider_address(pin.name);
        let required = json!({ "wanted": { "source": source, "version": version } });
        let config = json!({ "terraform": { "required_providers": required } });
        fs::write(dir.join("main.tf.json"), config.to_string()).could_not("write to the cache")?;
        let data = dir.join(".terraform");
        let mut init = init.clone().env("TF_DATA_DIR", &data);
        init.dir = dir;
        run_installer(&init)?;
        self.staging.add_provider(pin, &data.join("providers"))
    }
}

fn describe(pins: &[ProviderPin<'_>]) -> String {
    let names = join(pins.iter().map(|pin| pin.name), ", ");
    tr!("the providers {names}", names)
}
