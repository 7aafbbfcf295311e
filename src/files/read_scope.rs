//! Where the paths in an expression lead: into the submission, or into the lab's own files.

use globset::{GlobBuilder, GlobMatcher};

use super::clutter::{GRADER_S_OVERRIDE, is_litter, is_tool_folder};
use super::folder::Folder;
use super::journal::{FileUse, Journal};
use super::listing::{Entry, FileKind};
use super::parsed::ParsedFiles;
use super::path::RelPath;
use super::spellings::as_stored;
use super::tree::Tree;
use crate::base::{Fault, Result, composed, decode};
use crate::value::{Origin, Value};

/// What starts a path into the lab's own files.
pub const LAB_PREFIX: &str = "lab:";

/// Where the paths in an expression lead.
#[derive(Clone, Copy)]
pub struct ReadScope<'a> {
    pub folder: &'a Folder,
    /// The same files, without what the grader has changed in them for the engine's sake.
    pub view: &'a dyn Tree,
    pub base: &'a RelPath,
    pub lab: &'a dyn Tree,
    pub journal: Option<&'a Journal>,
    pub parsed: &'a ParsedFiles,
}

/// A path in the tree that it belongs to.
pub struct Located<'a> {
    pub tree: &'a dyn Tree,
    pub path: RelPath,
    pub in_lab: bool,
    journal: Option<&'a Journal>,
}

impl<'a> ReadScope<'a> {
    pub fn locate(&self, path: &Value) -> Result<Located<'a>> {
        let text = path.str()?;
        match text.strip_prefix(LAB_PREFIX) {
            Some(rest) if path.is_lab_path() => Ok(Located {
                tree: self.lab,
                path: as_stored(self.lab, RelPath::new(rest)?),
                in_lab: true,
                journal: None,
            }),
            _ => Ok(self.at(as_stored(self.view, self.base.join(text)?))),
        }
    }

    /// A path in the submission, counted from its top.
    pub fn at(&self, path: RelPath) -> Located<'a> {
        Located {
            tree: self.view,
            path,
            in_lab: false,
            journal: self.journal,
        }
    }

    pub fn note(&self, path: &RelPath, how: FileUse) {
        self.at(path.clone()).note(how);
    }
}

impl<'a> Located<'a> {
    /// For the grader's own reading, which no journal records.
    pub fn new(tree: &'a dyn Tree, path: RelPath) -> Self {
        Self {
            tree,
            path,
            in_lab: false,
            journal: None,
        }
    }

    pub fn note(&self, how: FileUse) {
        if let Some(journal) = self.journal {
            journal.note(&self.path, how);
            if journal.is_exhaustive
                && let Ok(target) = self.tree.resolve(&self.path)
            {
                journal.note(&target, how);
            }
        }
    }

    /// Another path in the same tree.
    pub fn sibling(&self, path: RelPath) -> Self {
        Self { path, ..*self }
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        self.read_as(FileUse::Data)
    }

    pub fn read_as(&self, how: FileUse) -> Result<Vec<u8>> {
        self.note(how);
        self.tree
            .read(&self.path)
            .map_err(|fault| self.blame(fault))
    }

    /// No learner can mend the lab, so what is wrong with its own files costs no point.
    pub fn blame(&self, fault: Fault) -> Fault {
        match fault {
            Fault::Wrong(_) | Fault::OverLimit(_) if self.in_lab => {
                Fault::grader(format!("Among the lab's own files, {fault}"))
            }
            _ => fault,
        }
    }

    pub fn text(&self) -> Result<Value> {
        let text = decode(&self.read_as(FileUse::Text)?);
        Ok(Value::from(text).at(Origin::file(&self.path)))
    }

    /// The entries below this folder whose relative path matches `pattern`.
    pub fn glob(&self, pattern: &str) -> Result<Vec<Entry>> {
        let matcher = compile_glob(pattern).map_err(Fault::wrong)?;
        let deepest = self.path.depth() + pattern.split('/').count();
        let enter = |dir: &RelPath| {
            let is_in_reach = pattern.contains("**") || dir.depth() < deepest;
            let is_hidden = is_tool_folder(dir.name()) && !pattern.contains(dir.name());
            is_in_reach && !is_hidden
        };
        // A walk passes over what is too large or was not handed in, which must not look empty to a glob that names it.
        if let Ok(named) = self.path.join(pattern)
            && named.before_glob() != self.path
            && let Err(fault @ (Fault::OverLimit(_) | Fault::Grader(_))) =
                self.tree.list(&named.before_glob())
        {
            return Err(fault);
        }
        let mut entries = self.tree.walk(&self.path, &enter)?;
        entries.retain(|entry| matcher.is_match(&*composed(&self.way_to(entry).to_string())));
        Ok(entries)
    }

    /// The path of an entry below this folder, counted from here.
    pub fn way_to(&self, entry: &Entry) -> RelPath {
        entry.path.below(&self.path).unwrap_or_default()
    }

    /// The sorted names, relative to this folder, of the entries that lead to a `kind`.
    pub fn names(&self, kind: FileKind, pattern: &str) -> Result<Value> {
        let mut names = Vec::new();
        // An archive loses its litter, and a folder must get the same verdict.
        let wants_litter = pattern.split(['/', '{', ',', '}']).any(is_litter);
        for entry in self.glob(pattern)? {
            let name = composed(&self.way_to(&entry).to_string()).into_owned();
            let is_unwanted = !wants_litter && name.split('/').any(is_litter);
            if is_unwanted || entry.path.name() == GRADER_S_OVERRIDE {
                continue;
            }
            let links_to_one = entry.kind == FileKind::Link && self.tree.is(kind, &entry.path)?;
            if entry.kind == kind || links_to_one {
                names.push(name);
            }
        }
        names.sort();
        Ok(Value::from_iter(names).at(Origin::described(self.path.as_folder())))
    }
}

pub fn compile_glob(pattern: &str) -> Result<GlobMatcher, String> {
    let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
    let glob = GlobBuilder::new(pattern).literal_separator(true).build();
    Ok(glob.map_err(|error| error.to_string())?.compile_matcher())
}
