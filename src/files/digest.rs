//! The digest of a whole folder.

use super::path::RelPath;
use super::tree::{Entry, FileKind, Tree};
use crate::base::text::join;
use crate::base::{Result, digest, interrupt};

/// Stays the same, on any machine, for as long as all that grading can read does. Fails if the
/// folder cannot be listed.
pub fn content_digest(tree: &dyn Tree) -> Result<String> {
    let mut listing = String::new();
    for Entry { path, kind } in tree.walk(&RelPath::default(), &|_| true)? {
        interrupt::check()?;
        let content = match kind {
            FileKind::Dir => String::new(),
            // What it leads to is listed too, or cannot be read.
            FileKind::Link => tree
                .resolve(&path)
                .map(|it| it.to_string())
                .unwrap_or_default(),
            _ => tree.read(&path).map(digest).unwrap_or_default(),
        };
        let is_executable = tree.is_executable(&path);
        listing += &format!("{path} {kind:?} {is_executable} {content}\n");
    }
    Ok(digest(listing))
}

/// Kept apart from the content, since two clones of one repository may differ in it.
pub fn modes_digest(tree: &dyn Tree) -> String {
    let files = tree.work_files().unwrap_or_default();
    digest(join(files.iter().map(|path| tree.mode(path)), " "))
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
            content_digest(&fixture.folder()).unwrap()
        };
        assert_eq!(leading_to("a"), leading_to("./a"));
        assert_ne!(leading_to("a"), leading_to("b"));
    }
}
