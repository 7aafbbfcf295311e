//! Paths that cannot leave the folder they are relative to.

use std::ffi::OsStr;
use std::fmt;
use std::fmt::Display;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::{Fault, Result, shorten};

/// A relative path without `.` or `..`. The default is the folder itself.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RelPath(PathBuf);

impl RelPath {
    pub fn new(path: impl AsRef<Path>) -> Result<Self> {
        Self::default().join(path)
    }
    pub fn join(&self, path: impl AsRef<Path>) -> Result<Self> {
        let given = path.as_ref();
        let mut joined = self.0.clone();
        for component in given.components() {
            let bytes = component.as_os_str().as_encoded_bytes();
            let is_possible = bytes.len() <= 255 && !bytes.contains(&0);
            match component {
                Component::CurDir => {}
                Component::Normal(name) if is_possible => joined.push(name),
                Component::ParentDir if joined.pop() => {}
                _ => {
                    let path = shorten(&given.to_string_lossy(), 120);
                    return Err(Fault::wrong(if is_possible {
                        tr!("The path {path} leads out of the submission.", path)
                    } else {
                        tr!("The path {path} is not a possible file name.", path)
                    }));
                }
            }
        }
        Ok(Self(joined))
    }

    /// `name` must come from a directory listing, which never gives `..` or a slash.
    pub(super) fn child(&self, name: &OsStr) -> Self {
        Self(self.0.join(name))
    }

    pub fn parent(&self) -> Self {
        Self(self.0.parent().map(Path::to_owned).unwrap_or_default())
    }

    pub fn is_root(&self) -> bool {
        self.0.as_os_str().is_empty()
    }

    /// The last component. Empty for the root, and for a name that is not UTF-8.
    pub fn name(&self) -> &str {
        self.0.file_name().and_then(OsStr::to_str).unwrap_or("")
    }

    /// Whether it has this name, or lies in a folder that has.
    pub fn has_part(&self, name: &str) -> bool {
        self.0.iter().any(|part| part == name)
    }

    /// The way from `base` to this path, if it lies there.
    pub fn below(&self, base: &Self) -> Option<Self> {
        Some(Self(self.0.strip_prefix(&base.0).ok()?.to_owned()))
    }

    /// The way from `base` to this path, with `..` where it has to climb.
    pub fn seen_from(&self, base: &Self) -> String {
        match self.below(base) {
            Some(way) => way.to_string(),
            None => format!("../{}", self.seen_from(&base.parent())),
        }
    }

    pub fn depth(&self) -> usize {
        self.0.components().count()
    }

    /// This path up to its first part that holds a glob.
    pub fn before_glob(&self) -> Self {
        let is_plain = |part: &&OsStr| !part.to_string_lossy().contains(['*', '?', '[', '{']);
        Self(self.0.iter().take_while(is_plain).collect())
    }

    /// Words for this path as a folder.
    pub fn as_folder(&self) -> String {
        if self.is_root() {
            tr!("the top folder")
        } else {
            format!("{self}/")
        }
    }
}

impl AsRef<Path> for RelPath {
    fn as_ref(&self) -> &Path {
        if self.is_root() {
            Path::new(".")
        } else {
            &self.0
        }
    }
}

impl Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_ref().display().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_may_climb_but_not_leave() {
        let base = RelPath::new("a/b").unwrap();
        assert_eq!(base.join("./../../c/").unwrap().to_string(), "c");
        for outside in ["../../..", "/etc/passwd", "x/../../../../y", "nul\0"] {
            assert!(base.join(outside).is_err(), "{outside}");
        }
    }
}
