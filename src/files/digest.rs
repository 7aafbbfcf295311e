//! The digests of a whole folder.

use super::clutter::is_tool_folder;
use super::listing::{Entry, FileKind};
use super::path::RelPath;
use super::tree::Tree;
use crate::base::{Result, digest, interrupt, join};

pub struct Digests {
    /// Stays the same, on any machine, for as long as all that grading can read does. Classes have it
    /// stored, so its formula cannot change.
    pub content: String,
    /// Kept apart from the content, since two clones of one repository may differ in it.
    pub modes: String,
    /// False if a file of the work could not be read, and so may change unseen.
    pub is_whole: bool,
}

impl Digests {
    /// Fails if the folder cannot be listed.
    pub fn of(tree: &dyn Tree) -> Result<Self> {
        let (mut contents, mut modes, mut is_whole) = (String::new(), String::new(), true);
        for Entry {
            path, kind, mode, ..
        } in tree.walk(&RelPath::default(), &|_| true)?
        {
            interrupt::check()?;
            let (word, content) = match kind {
                FileKind::Dir => ("Dir", String::new()),
                FileKind::Special => ("Special", String::new()),
                // What it leads to is listed too, or cannot be read.
                FileKind::Link => ("Link", join(tree.resolve(&path), "")),
                FileKind::File => {
                    let content = tree.read(&path).map(digest);
                    let mut folders = path.as_ref().iter().flat_map(|it| it.to_str());
                    is_whole &= content.is_ok() || folders.any(is_tool_folder);
                    modes += &format!("{mode:o} ");
                    ("File", content.unwrap_or_default())
                }
            };
            let is_executable = tree.is_executable(&path);
            contents += &format!("{path} {word} {is_executable} {content}\n");
        }
        Ok(Self {
            content: digest(contents),
            modes: digest(modes),
            is_whole,
        })
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;
    use crate::testing::Fixture;

    #[test]
    fn a_link_counts_by_where_it_leads() {
        let leading_to = |target: &str| {
            let fixture = Fixture::new(&[("a", "1"), ("b", "2")]);
            symlink(target, fixture.path().join("link")).unwrap();
            Digests::of(&fixture.folder()).unwrap().content
        };
        assert_eq!(leading_to("a"), leading_to("./a"));
        assert_ne!(leading_to("a"), leading_to("b"));
    }
}
