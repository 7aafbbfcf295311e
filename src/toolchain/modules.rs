//! Fills the mirror of modules, with the user's own engine and CLI configuration.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::json;

use super::conda::run_installer;
use super::engine::Engine;
use super::host::Host;
use super::staging::Staging;
use crate::base::{Fault, OrGraderFault, Result};
use crate::sandbox::Command;
use crate::settings::ListedModule;
use crate::terraform::{DEFAULT_BRANCH, ModuleMirror, RemoteModule};

/// What `get` notes of the modules that it has fetched.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct FetchedModules {
    modules: Vec<FetchedModule>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct FetchedModule {
    /// Also the name of its package's folder.
    key: String,
    source: String,
    version: Option<String>,
}

pub fn remote_module(ListedModule { source, version }: &ListedModule) -> Result<RemoteModule> {
    let unfit = || Fault::grader(format!("`{source}` is not the source of a remote module."));
    RemoteModule::new(source, Some(version.clone())).ok_or_else(unfit)
}

impl Host<'_> {
    /// The course's own, and the cache's.
    pub fn module_mirror(self) -> ModuleMirror {
        let cache = self.cache().ok().map(|it| it.root);
        ModuleMirror::inside(
            self.settings
                .course
                .as_deref()
                .into_iter()
                .chain(cache.as_deref()),
        )
    }

    /// Also those that it calls.
    pub fn install_module(self, engine: &Engine, listed: &ListedModule) -> Result<()> {
        let module = remote_module(listed)?;
        if self.module_mirror().find(&module).is_some() {
            return Ok(());
        }
        let staging = Staging::begin(self.cache()?, self.listener)?;
        self.announce_install(tr!("the module {module}", module));
        let ListedModule { source, version } = listed;
        let call = match module.is_in_registry {
            true => json!({ "source": source, "version": version }),
            false if version == DEFAULT_BRANCH => json!({ "source": source }),
            false => json!({ "source": format!("{source}?ref={version}") }),
        };
        let dir = staging.workspace()?;
        let config = json!({ "module": { "wanted": call } }).to_string();
        fs::write(dir.join("main.tf.json"), config).could_not("write to the cache")?;
        let data = dir.join(".terraform");
        run_installer(
            &Command::installer(&engine.path, &dir, self.settings)
                .args(["get"])
                .env("TF_DATA_DIR", &data),
        )?;
        keep_fetched(&staging, &data.join("modules"))
    }
}

fn keep_fetched(staging: &Staging, folder: &Path) -> Result<()> {
    let attempt = "read which modules the engine has fetched";
    let notes = fs::read(folder.join("modules.json")).could_not(attempt)?;
    let mut fetched = serde_json::from_slice::<FetchedModules>(&notes)
        .could_not(attempt)?
        .modules;
    // The one that was asked for arrives last, so that it is never there without those that it calls.
    fetched.sort_by_key(|it| std::cmp::Reverse(it.key.len()));
    for FetchedModule {
        key,
        source,
        version,
    } in fetched
    {
        if let Some(module) = RemoteModule::new(&source, version) {
            staging.add_module(&module, &folder.join(key))?;
        }
    }
    Ok(())
}
