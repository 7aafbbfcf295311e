//! Finds the library check that a lab uses.

use crate::document::{Diagnostics, Item};
use crate::lab::dir::DefinitionDir;
use crate::lab::texts::locale;

pub struct Library<'a> {
    /// Nearest first.
    pub dirs: &'a [DefinitionDir],
    pub language: &'a str,
    pub diagnostics: &'a Diagnostics,
}

impl Library<'_> {
    /// The file of the library check that `item` names.
    pub fn find(&self, item: &Item) -> Option<Item> {
        let wanted = item.str()?;
        let has_it = |dir: &&DefinitionDir| dir.stems(".").iter().any(|name| name == wanted);
        let Some(dir) = self.dirs.iter().find(has_it) else {
            item.reject_unknown(
                "library check",
                self.dirs.iter().flat_map(|dir| dir.stems(".")),
            );
            return None;
        };
        let Ok(mut file) = dir.parse(&format!("{wanted}.toml"), self.diagnostics) else {
            item.reject(format!("cannot read {}/{wanted}.toml", dir.location));
            return None;
        };
        locale::translate(&mut file, wanted, dir, self.language, self.diagnostics);
        Some(file)
    }
}
