//! Makes the absolute paths in a copy lead into that copy.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex::bytes::{Captures, Regex};

use crate::base::{Fault, OrGraderFault, Result};
use crate::files::{Entry, FileKind, Folder, RelPath, Tree};
use crate::terraform::names;
use crate::terraform::stored::state;

/// Replaces the absolute paths that meant the work with the path of its copy.
pub struct Relocation {
    old: Regex,
    /// For each spelling of an old path, the new one spelled alike.
    new: BTreeMap<Vec<u8>, Vec<u8>>,
}

/// A path as it is, as a state spells it, and as a state spells JSON that holds it.
pub fn spellings(path: &Path) -> [String; 3] {
    let plain = path.to_string_lossy().trim_end_matches('/').to_owned();
    let escaped = |backslash: &str| {
        let escape = |text: String, it: char| {
            text.replace(it, &format!("{backslash}u{:04x}", u32::from(it)))
        };
        ['&', '<', '>'].into_iter().fold(plain.clone(), escape)
    };
    [plain.clone(), escaped(r"\"), escaped(r"\\")]
}

/// Whether a path can be put into an HCL or JSON string as it is.
pub fn is_quotable(path: &Path) -> bool {
    let text = path.to_str();
    text.is_some_and(|text| !text.contains(|it: char| it.is_control() || "\"\\{".contains(it)))
}

impl Relocation {
    pub fn new(old_roots: &[PathBuf], to: &Path) -> Result<Self> {
        if !is_quotable(to) {
            let path = to.display();
            let reason = format!("{path} has a character that cannot stand in an HCL string.");
            return Err(Fault::grader(reason));
        }
        let mut new = BTreeMap::new();
        for root in old_roots.iter().filter(|root| root.parent().is_some()) {
            for (old, spelled) in spellings(root).into_iter().zip(spellings(to)) {
                new.entry(old.into_bytes()).or_insert(spelled.into_bytes());
            }
        }
        // In reverse order, a path comes before any that it starts with.
        let choices = new.keys().rev().map(|old| String::from_utf8_lossy(old));
        let mut choices = Vec::from_iter(choices.map(|old| regex::escape(&old)));
        // The last choice matches nothing, for when there are no others.
        choices.push(r"[^\s\S]".to_owned());
        let old = Regex::new(&choices.join("|")).could_not("relocate the submission")?;
        Ok(Self { old, new })
    }

    /// Edits configuration, variables, states and shell scripts. Returns the files that changed.
    pub fn apply_in(&self, copy: &Folder) -> Result<Vec<RelPath>> {
        // A provider knows such a file by its hash, and would take an edit for drift.
        let managed = state::managed_files(copy);
        let managed = BTreeSet::from_iter(managed.iter().filter_map(|it| it.rsplit('/').next()));
        let mut changed = Vec::new();
        for Entry { path, kind, .. } in
            copy.walk(&RelPath::default(), &|dir| dir.name() != ".git")?
        {
            let name = path.name();
            let may_hold_paths = names::is_engine_input(name) || name.ends_with(".sh");
            if kind == FileKind::File
                && may_hold_paths
                && !managed.contains(name)
                && let Ok(bytes) = copy.read(&path)
                && let edited = self.apply(&bytes)
                && *edited != *bytes
            {
                copy.write(&path, &edited)?;
                changed.push(path);
            }
        }
        Ok(changed)
    }

    fn apply<'b>(&self, bytes: &'b [u8]) -> Cow<'b, [u8]> {
        let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
        self.old.replace_all(bytes, |found: &Captures| {
            let root = found.get_match();
            // `\n/home` starts a path. `${path.module}/home` and `../home` continue one.
            let starts_path = match &bytes[..root.start()] {
                [] | [.., b'\\', b'n'] => true,
                [.., last] => *last != b'}' && !is_in_name(last),
            };
            let is_whole = starts_path && !bytes.get(root.end()).is_some_and(is_in_name);
            match self.new.get(root.as_bytes()) {
                Some(new) if is_whole => new.clone(),
                _ => root.as_bytes().to_vec(),
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_paths_are_relocated() {
        let roots = ["/root/lab".into(), "/app".into()];
        let relocation = Relocation::new(&roots, Path::new("/copy")).unwrap();
        let whole = br#""/root/lab/a" "/root/lab" "cd /app;x\n/app/y""#;
        let moved = br#""/copy/a" "/copy" "cd /copy;x\n/copy/y""#;
        assert_eq!(*relocation.apply(whole), *moved);
        let others = br#""/root/lab2" "/home/root/lab" "../app/x" "${path.root}/app/x""#;
        assert_eq!(*relocation.apply(others), *others);
    }

    #[test]
    fn a_path_keeps_the_spelling_that_it_had() {
        let relocation = Relocation::new(&["/R&D".into()], Path::new("/copy/R&D")).unwrap();
        let moved = relocation.apply(br"/R&D /R\u0026D /R\\u0026D");
        assert_eq!(*moved, *br"/copy/R&D /copy/R\u0026D /copy/R\\u0026D");
    }
}
