//! Finds and installs engines, providers, tools and a sandbox.

mod cache;
mod conda;
mod damage;
pub mod engine;
mod finder;
mod host;
mod installer;
mod micromamba;
mod modules;
mod public_copies;
mod sandbox_choice;
mod staging;
mod tools;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;

pub use conda::run_installer;
use damage::damaged_folders;
use engine::Engine;
pub use finder::EngineFinder;
use finder::EngineRequest;
pub use host::Host;
use installer::Installer;
pub use modules::remote_module;
use sandbox_choice::SandboxChoice;
use staging::Staging;
use tools::find_tool;
pub use tools::{Tool, ToolRelease, machine_s_tool};

use crate::base::{Fault, Listener, Result, interrupt, lock};
use crate::settings::{SandboxMode, Settings};
use crate::terraform::{Flavour, Release, Writer};

static ANY_WRITER: Writer = Writer {
    flavour: None,
    version: None,
};

/// Hands out programs when they are first needed, and has missing ones installed.
pub struct Toolchain<'a> {
    pub host: Host<'a>,
    pub sandbox: SandboxChoice<'a>,
    /// The first release of an engine that will do.
    oldest_engine: &'a [u64],
    tools: Mutex<BTreeMap<(String, ToolRelease), Result<Tool>>>,
}

impl<'a> Toolchain<'a> {
    pub fn new(
        settings: &'a Settings,
        listener: &'a dyn Listener,
        oldest_engine: &'a [u64],
    ) -> Self {
        let host = Host { settings, listener };
        Self {
            host,
            sandbox: SandboxChoice::new(host),
            oldest_engine,
            tools: Mutex::default(),
        }
    }

    /// For work that `writer` made.
    pub fn finder(&'a self, writer: &'a Writer) -> EngineFinder<'a> {
        EngineFinder {
            host: self.host,
            sandbox: &self.sandbox,
            writer,
            oldest: self.oldest_engine,
        }
    }

    /// The usual engine, with these providers at hand. Installs what is missing.
    pub fn ready_engine(&self, writer: &Writer, providers: &[String]) -> Result<Engine> {
        // The sandbox goes first, because installing it needs the cache that `install` locks.
        self.sandbox.isolation()?;
        let finder = self.finder(writer);
        if !self.host.settings.offline {
            self.install_writer(&finder)?;
        }
        let missing = match (finder.usual(), finder.configured()) {
            (Err(fault), EngineRequest::Program(_)) => return Err(fault),
            (Err(fault), _) => fault,
            (Ok(engine), _) => match self.host.require_providers(providers) {
                Ok(()) => return Ok(engine),
                Err(fault) => fault,
            },
        };
        self.install_unless_offline(providers, &missing)?;
        finder.usual()
    }

    /// No engine judges the work as well as the one that made it. If that cannot be had, another does.
    fn install_writer(&self, finder: &EngineFinder<'_>) -> Result<()> {
        let Ok(cache) = self.host.cache() else {
            return Ok(());
        };
        for release in finder.missing_writers() {
            if cache.was_unavailable(&release) {
                continue;
            }
            // A cache that is read-only stays as it is.
            let Ok(mut installer) = Installer::new(self.host) else {
                break;
            };
            // Another worker may have tried while this one waited.
            if !cache.was_unavailable(&release) {
                installer.try_engine(&release)?;
            }
            if cache.engine_dir(&release).exists() {
                break;
            }
            cache.note_unavailable(&release);
        }
        interrupt::check()
    }

    /// Installs a provider that a submission turned out to use, unless it is there by now.
    pub fn install_provider(&self, name: &str) -> Result<()> {
        let names = [name.to_owned()];
        let installed = self.host.require_providers(&names);
        installed.or_else(|missing| self.install_unless_offline(&names, &missing))
    }

    /// Whether the real provider is the one to use. An optional one is installed now, if it can be.
    pub fn has_real(&self, name: &str) -> Result<bool> {
        let settings = self.host.settings;
        let Some(version) = settings
            .optional_providers
            .get(name)
            .filter(|_| !settings.providers.contains_key(name))
        else {
            return Ok(settings.providers.contains_key(name));
        };
        let (cache, release) = (self.host.cache()?, format!("{name} {version}"));
        if !settings.offline
            && !cache.was_unavailable(&release)
            && self.install_provider(name).is_err()
        {
            interrupt::check()?;
            cache.note_unavailable(&release);
        }
        Ok(self.host.providers()?.contains_key(name))
    }

    pub fn tool(&self, name: &str, release: ToolRelease) -> Result<Tool> {
        let mut known = lock(&self.tools);
        let tool = known.entry((name.to_owned(), release));
        let find = || {
            let Tool { path, needs } = find_tool(self.host, name, release)?;
            let needs = needs.into_iter().map(|it| self.sandbox.within_reach(it));
            Ok(Tool {
                needs: needs.collect::<Result<_>>()?,
                path: self.sandbox.within_reach(path)?,
            })
        };
        tool.or_insert_with(find).clone()
    }

    /// The installed providers, each with the folder where a confined `init` finds it.
    pub fn providers(&self) -> Result<BTreeMap<&'a str, PathBuf>> {
        let installed = self.host.providers()?.into_iter();
        installed
            .map(|(name, dir)| Ok((name, self.sandbox.within_reach(dir)?)))
            .collect()
    }

    /// Installs the sandbox, the engine and these providers, or all that are pinned.
    pub fn set_up(&self, providers: Option<&[String]>) -> Result<Engine> {
        let settings = self.host.settings;
        self.discard_damaged()?;
        // A site with an engine and a mirror of its own may have no network.
        let has_mirror = settings.provider_mirror.is_some();
        let wants_bubblewrap = match settings.sandbox {
            // An image is built with the sandbox off, and later graded in with one.
            SandboxMode::Off => !has_mirror || self.engine_to_install().is_some(),
            SandboxMode::Auto => !has_mirror,
            SandboxMode::Bubblewrap | SandboxMode::Landlock | SandboxMode::User => false,
        };
        let bubblewrap = wants_bubblewrap.then(|| self.sandbox.stock_bubblewrap());
        self.sandbox.isolation()?;
        let finder = self.finder(&ANY_WRITER);
        if let EngineRequest::Program(_) = finder.configured() {
            finder.usual()?;
        }
        let all = Vec::from_iter(settings.providers.keys().cloned());
        let engine = self.install(providers.unwrap_or(&all))?;
        // Only now, because a failure above has the same cause and says so itself.
        if let Some(Err(fault)) = bubblewrap {
            let warning = tr!("bubblewrap was not installed. {fault}", fault);
            self.host.listener.warn(&warning);
        }
        Ok(engine)
    }

    fn discard_damaged(&self) -> Result<()> {
        let Host { listener, .. } = self.host;
        for folder in damaged_folders(self.host, &self.host.cache()?) {
            // After a signal nothing starts, and so everything looks damaged.
            interrupt::check()?;
            listener.note(&tr!(
                "Removing {folder}, which is damaged.",
                folder = folder.display()
            ));
            Staging::begin(self.host.cache()?, listener)?.discard(&folder)?;
        }
        Ok(())
    }

    fn install_unless_offline(&self, providers: &[String], what: &Fault) -> Result<()> {
        if self.host.settings.offline {
            return Err(Fault::grader(tr!(
                "{what} Nothing is installed while offline, so run `iac-grader setup` first.",
                what
            )));
        }
        self.install(providers).map(drop)
    }

    fn install(&self, providers: &[String]) -> Result<Engine> {
        let mut installer = Installer::new(self.host)?;
        if let Some(release) = self.engine_to_install() {
            installer.try_engine(&release)?;
        }
        let no_engine = |fault: Fault| installer.give_up(&fault, &tr!("OpenTofu or Terraform"));
        let engine = self.finder(&ANY_WRITER).usual().map_err(no_engine)?;
        installer.providers(&engine, providers)?;
        Ok(engine)
    }

    fn engine_to_install(&self) -> Option<Release> {
        let settings = self.host.settings;
        let pinned = |flavour: Flavour| Some(flavour.at(settings.engines.get(flavour.name())?));
        let finder = self.finder(&ANY_WRITER);
        match finder.configured() {
            EngineRequest::Program(_) => None,
            EngineRequest::Any if settings.provider_mirror.is_none() => pinned(Flavour::Tofu),
            // A site with an engine and a mirror of its own needs nothing from elsewhere.
            _ if finder.usual().is_ok() => None,
            EngineRequest::Any => pinned(Flavour::Tofu),
            EngineRequest::Flavour(flavour) => pinned(flavour),
            EngineRequest::Release(release) => Some(release),
        }
    }
}
