//! A lab that has been found, and is yet to be read.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::base::{UsageError, digest, i18n, join};
use crate::document::{Diagnostics, Item};
use crate::files::Digests;
use crate::lab::dir::{DefinitionDir, LAB_FILE};
use crate::lab::load::library::Library;
use crate::lab::load::{keys, lab};
use crate::lab::model::intro;
use crate::lab::model::lab::Lab;
use crate::lab::texts::{locale, texts_file};
use crate::settings::Settings;

/// A lab, before it is read.
pub struct LabSource {
    pub id: String,
    pub dir: DefinitionDir,
    /// Its own `checks/`, if it has one.
    pub own_checks: Option<DefinitionDir>,
    /// The other folders of library checks that it may use, nearest first.
    pub shared_checks: Vec<DefinitionDir>,
}

impl LabSource {
    /// Text that has no translation into `language` stays as it is.
    pub fn load(&self, settings: &Settings, language: &str) -> Result<Lab, UsageError> {
        let diagnostics = Diagnostics::default();
        let lab = self.read(self.file(&diagnostics)?, settings, language, &diagnostics);
        diagnostics.verdict(lab)
    }

    /// In the language that is in force.
    pub fn load_translated(&self, settings: &Settings) -> Result<Lab, UsageError> {
        locale::require_language([&self.dir])?;
        self.load(settings, &i18n::code())
    }

    /// Where learners do the lab, without the cost of loading all of it.
    pub fn workdir(&self) -> Result<Option<PathBuf>, UsageError> {
        let diagnostics = Diagnostics::default();
        let file = self.dir.parse(LAB_FILE, &diagnostics)?;
        diagnostics.verdict(Some(file.peek("workdir").and_then(lab::workdir)))
    }

    /// Its place in the teaching order, at as little cost.
    pub fn order(&self) -> Option<u32> {
        let file = self.dir.parse(LAB_FILE, &Diagnostics::default()).ok()?;
        file.peek("order").and_then(intro::order)
    }

    /// Changes with the lab's files, the library checks that it could use, and the grader's release.
    pub fn digest(&self) -> String {
        let dirs = std::iter::once(&self.dir).chain(&self.shared_checks);
        let digests = dirs.flat_map(|dir| Digests::of(&*dir.files));
        let parts = join(BTreeSet::from_iter(digests.map(|it| it.content)), " ");
        digest(format!("{} {parts}", env!("CARGO_PKG_VERSION")))
    }

    /// `lab.toml`, with the texts of its Markdown file.
    pub fn file(&self, diagnostics: &Diagnostics) -> Result<Item, UsageError> {
        Ok(self.with_texts(self.dir.parse(LAB_FILE, diagnostics)?, diagnostics))
    }

    pub fn with_texts(&self, mut file: Item, diagnostics: &Diagnostics) -> Item {
        texts_file::merge_into(&mut file, &self.dir, diagnostics);
        file
    }

    /// Its folders of library checks, nearest first.
    pub fn libraries(&self) -> impl Iterator<Item = &DefinitionDir> {
        self.own_checks.iter().chain(&self.shared_checks)
    }

    /// The Markdown file of its texts, if it has one.
    pub fn markdown(&self) -> Result<Option<Vec<u8>>, UsageError> {
        let file = self.dir.parse(LAB_FILE, &Diagnostics::default())?;
        let name = file.peek(texts_file::KEY);
        name.map(|name| self.dir.read(name.name())).transpose()
    }

    pub fn read(
        &self,
        mut file: Item,
        settings: &Settings,
        language: &str,
        diagnostics: &Diagnostics,
    ) -> Option<Lab> {
        file.record(keys::LAB)?.require("format");
        locale::translate(&mut file, "", &self.dir, language, diagnostics);
        let dirs = Vec::from_iter(self.libraries().cloned());
        let library = Library::new(&dirs, language, diagnostics);
        let lab = lab::load(&file, &self.id, &self.dir, &library, settings)?;
        Some(Lab {
            libraries: dirs.clone(),
            ..lab
        })
    }
}
