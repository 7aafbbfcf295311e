//! Reads a repository's refs from its files.
//!
//! libgit2 reads refs only in a repository that it has opened, and to open one it loads the machine's
//! Git settings, which may be broken.

use std::collections::BTreeMap;

use git2::{Oid, Reference};

use crate::base::{Fault, Result};
use crate::files::{FileKind, Folder, RelPath, Tree};

/// As many symbolic refs as Git follows.
const MOST_HOPS: usize = 5;

/// The object of each ref that has one, `HEAD` among them.
pub struct Refs(pub BTreeMap<String, Oid>);

impl Refs {
    /// `git` is the path of `.git`.
    pub fn read(folder: &Folder, git: &RelPath) -> Result<Self> {
        let damaged = || Fault::bad_file(git, tr!("is damaged: Git cannot open it."));
        let text = |path: &RelPath| {
            Ok::<_, Fault>(String::from_utf8_lossy(&folder.read(path)?).into_owned())
        };
        let (head, packed) = (git.join("HEAD")?, git.join("packed-refs")?);
        if !folder.is_file(&head)? {
            return Err(damaged());
        }
        let mut contents = BTreeMap::new();
        if folder.is_file(&packed)? {
            let list = text(&packed)?;
            for line in list.lines().filter(|it| !it.starts_with(['#', '^'])) {
                let entry = line.split_once(' ').filter(|(id, _)| object(id).is_some());
                let (id, name) = entry.ok_or_else(damaged)?;
                contents.insert(name.to_owned(), id.to_owned());
            }
        }
        let loose = folder.walk(&git.join("refs")?, &|_| true)?.into_iter();
        let loose = loose
            .filter(|it| it.kind == FileKind::File)
            .map(|it| it.path);
        let mut bytes = 0;
        for path in loose.chain([head]) {
            let content = text(&path)?;
            bytes += content.len() as u64;
            folder.limits().check_total_size(bytes)?;
            if object(&content).is_some() || content.starts_with("ref:") {
                contents.insert(path.seen_from(git), content);
            }
        }
        // A symbolic ref may name a branch that has no commit yet.
        let resolve = |name: &String| {
            let follow = |content: &&String| contents.get(content.strip_prefix("ref:")?.trim());
            let end = std::iter::successors(contents.get(name), follow)
                .take(MOST_HOPS + 1)
                .last()?;
            Some((name.clone(), object(end)?))
        };
        let is_valid = |name: &&String| !name.contains('\0') && Reference::is_valid_name(name);
        let names = contents.keys().filter(is_valid);
        Ok(Self(names.filter_map(resolve).collect()))
    }

    /// By a full name, or by a short one such as `main` or `origin/main`.
    pub fn find(&self, name: &str) -> Option<Oid> {
        let places = ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"];
        let names = places.map(|place| format!("{place}{name}")).into_iter();
        let mut names = names.chain([format!("refs/remotes/{name}/HEAD")]);
        names.find_map(|name| self.0.get(&name).copied())
    }
}

fn object(content: &str) -> Option<Oid> {
    let id = content.split_whitespace().next()?;
    (id.len() == 40).then(|| id.parse().ok())?
}
