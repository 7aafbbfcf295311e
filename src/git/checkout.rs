//! The Git checkout that a piece of work is in: what it tracks, and what it keeps out.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use git2::{Index, ObjectType, Oid};

use super::gitignore::Gitignore;
use super::safe_copy;
use crate::base::TempDir;
use crate::files::{Folder, RelPath, Tree};

pub struct Checkout {
    /// The folder that holds `.git`.
    pub top: Folder,
    /// The way from there to the work.
    pub way: RelPath,
    /// `None` before the first commit, and if the repository cannot be read.
    pub head: Option<Oid>,
    /// The blob of each file of the work that is in the index, counted from the work's top.
    tracked: BTreeMap<RelPath, Oid>,
}

impl Checkout {
    /// The nearest repository from `work` up to `boundary`, unless it tracks nothing of the work.
    pub fn around(work: &Folder, boundary: &Path) -> Option<Self> {
        let mut above = work
            .root()
            .ancestors()
            .take_while(|it| it.starts_with(boundary));
        let top = above.find(|folder| folder.join(".git").is_dir())?;
        let way = RelPath::new(work.root().strip_prefix(top).ok()?).ok()?;
        let top = Folder::open(top, *work.limits()).ok()?;
        let tracked = tracked_below(&top, &way).unwrap_or_default();
        (way.is_root() || !tracked.is_empty()).then(|| Self {
            head: safe_copy::head(&top),
            top,
            way,
            tracked,
        })
    }

    /// For files that came out of Git without their repository, as `git archive` gives them.
    pub fn exported(work: &Folder) -> Option<Self> {
        Some(Self {
            top: Folder::open(work.root(), *work.limits()).ok()?,
            way: RelPath::default(),
            head: None,
            tracked: BTreeMap::new(),
        })
    }

    pub fn has_remote(&self) -> bool {
        let settings = RelPath::new(".git/config").and_then(|path| self.top.read(&path));
        regex::bytes::regex!(r"(?m)^\s*\[remote\s").is_match(&settings.unwrap_or_default())
    }

    pub fn tracks(&self, path: &RelPath) -> bool {
        self.tracked.contains_key(path)
    }

    /// Whether a tracked file differs from the index in more than its line ends.
    pub fn is_edited(&self, work: &Folder) -> bool {
        let is_blob = |bytes: &[u8], blob: &Oid| {
            Oid::hash_object(ObjectType::Blob, bytes).is_ok_and(|id| id == *blob)
        };
        self.tracked.iter().any(|(path, blob)| {
            let is_link = work.link_target(path).is_ok();
            let Some(bytes) = work.read(path).ok().filter(|_| !is_link) else {
                return false;
            };
            let with_lf = regex::bytes::regex!(r"\r\n").replace_all(&bytes, b"\n");
            !is_blob(&bytes, blob) && !is_blob(&with_lf, blob)
        })
    }

    /// Whether a `.gitignore` on the way to a path of the work keeps it out of Git.
    pub fn keeps_out(&self, path: &RelPath) -> bool {
        let Ok(whole) = self.way.join(path) else {
            return false;
        };
        let mut dir = whole.clone();
        while !dir.is_root() {
            dir = dir.parent();
            let rest = whole.seen_from(&dir);
            // The nearest file that has a rule for it decides.
            if let Ok(rules) = Gitignore::in_folder(&self.top, &dir)
                && let Ok(Some(is_ignored)) = rules.ruling(&rest)
            {
                return is_ignored;
            }
        }
        false
    }
}

fn tracked_below(top: &Folder, way: &RelPath) -> Option<BTreeMap<RelPath, Oid>> {
    // libgit2 gets a copy, since it would follow a link out of the folder.
    let dir = TempDir::new().ok()?;
    let copy = dir.path().join("index");
    std::fs::write(&copy, top.read(&RelPath::new(".git/index").ok()?).ok()?).ok()?;
    let index = Index::open(&copy).ok()?;
    let in_work = |entry: git2::IndexEntry| {
        let path = RelPath::new(OsStr::from_bytes(&entry.path)).ok()?;
        Some((path.below(way)?, entry.id))
    };
    Some(index.iter().filter_map(in_work).collect())
}
