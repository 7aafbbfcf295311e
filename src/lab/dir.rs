//! A folder of definitions, on disk or built in: a lab's, or one of library checks.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::Dir;

use crate::base::{Limits, UsageError};
use crate::document::{Diagnostics, Item};
use crate::files::{Embedded, Entry, FileKind, Folder, RelPath, Tree};

pub const LAB_FILE: &str = "lab.toml";

#[derive(Clone)]
pub struct DefinitionDir {
    pub files: Arc<dyn Tree>,
    /// Its name in messages.
    pub location: String,
    /// `None` if it is built in.
    pub path: Option<PathBuf>,
}

impl DefinitionDir {
    pub fn built_in(dir: &'static Dir<'static>, location: String) -> Self {
        Self {
            files: Arc::new(Embedded(dir)),
            location,
            path: None,
        }
    }

    pub fn open(path: &Path, limits: Limits) -> io::Result<Self> {
        let folder = Folder::open(path, limits)?;
        Ok(Self {
            location: shown(path),
            path: Some(folder.root().to_owned()),
            files: Arc::new(folder),
        })
    }

    /// Its path, or `id` if it is built in.
    pub fn address(&self, id: &str) -> String {
        match &self.path {
            Some(path) => path.display().to_string(),
            None => id.to_owned(),
        }
    }

    pub fn has(&self, kind: FileKind, name: &str) -> bool {
        let found = RelPath::new(name).and_then(|path| self.files.is(kind, &path));
        found.unwrap_or(false)
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>, UsageError> {
        let bytes = RelPath::new(name).and_then(|path| self.files.read(&path));
        bytes.map_err(|fault| UsageError::new(format!("in {}, {fault}", self.location)))
    }

    pub fn parse(&self, name: &str, diagnostics: &Diagnostics) -> Result<Item, UsageError> {
        let shown = format!("{}/{name}", self.location);
        Ok(Item::parse(shown, &self.read(name)?, diagnostics))
    }

    /// The names of the `.toml` files in `dir`, without that ending.
    pub fn stems(&self, dir: &str) -> Vec<String> {
        let stem = |name: &String| Some(name.strip_suffix(".toml")?.to_owned());
        let names = self.names(dir, FileKind::File);
        names.iter().filter_map(stem).collect()
    }

    pub fn markdown_files(&self) -> Vec<String> {
        let mut names = self.names(".", FileKind::File);
        names.retain(|name| name.ends_with(".md"));
        names
    }

    /// Without hidden ones.
    pub fn names(&self, dir: &str, kind: FileKind) -> Vec<String> {
        let entries = RelPath::new(dir).and_then(|dir| self.files.list(&dir));
        let mut names = Vec::new();
        for Entry { path, .. } in entries.unwrap_or_default() {
            if !path.name().starts_with('.') && self.files.is(kind, &path).unwrap_or(false) {
                names.push(path.name().to_owned());
            }
        }
        names
    }
}

/// The path as its user would type it.
fn shown(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let typed = match path.strip_prefix(here) {
        Ok(rest) if rest != "" => rest,
        _ => path,
    };
    typed.to_string_lossy().trim_end_matches('/').to_owned()
}
