//! Finds the library checks and the libraries of functions that a lab uses.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::functions::{define, libraries_named_in};
use super::keys;
use crate::document::{Diagnostics, Item};
use crate::expr::Names;
use crate::files::FileKind;
use crate::lab::dir::DefinitionDir;
use crate::lab::texts::locale;

/// In a folder of library checks.
pub const FUNCTIONS_FOLDER: &str = "functions";

pub struct Library<'a> {
    /// Nearest first.
    dirs: &'a [DefinitionDir],
    language: &'a str,
    diagnostics: &'a Diagnostics,
    /// The libraries of functions that have been looked for, and all that they define.
    opened: RefCell<BTreeSet<String>>,
    defined: RefCell<Names>,
}

impl<'a> Library<'a> {
    pub fn new(dirs: &'a [DefinitionDir], language: &'a str, diagnostics: &'a Diagnostics) -> Self {
        let defined = RefCell::new(Names {
            has_build: true,
            ..Names::default()
        });
        Self {
            dirs,
            language,
            diagnostics,
            opened: RefCell::default(),
            defined,
        }
    }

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

    /// Adds to `names` the functions of each library that this definition, or an earlier one, names.
    pub fn offer_functions(&self, definition: &Item, names: &mut Names) {
        libraries_named_in(definition)
            .iter()
            .for_each(|name| _ = self.open(name));
        for function in self.defined.borrow().functions.values() {
            names.define(Arc::clone(function));
        }
    }

    fn open(&self, name: &str) -> Option<()> {
        self.opened
            .borrow_mut()
            .insert(name.to_owned())
            .then_some(())?;
        let path = functions_file(name);
        let dir = self
            .dirs
            .iter()
            .find(|dir| dir.has(FileKind::File, &path))?;
        let file = dir.parse(&path, self.diagnostics).ok()?;
        libraries_named_in(&file)
            .iter()
            .for_each(|name| _ = self.open(name));
        let table = file.record(keys::FUNCTIONS)?;
        table.check_format()?;
        define(table, &format!("{name}::"), &mut self.defined.borrow_mut());
        Some(())
    }
}

/// Counted from a folder of library checks.
pub fn functions_file(library: &str) -> String {
    format!("{FUNCTIONS_FOLDER}/{library}.toml")
}
