//! The Git checkout that a piece of work is in: what it tracks, and what it keeps out.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use git2::{Config, FileMode, Index, IndexEntry, ObjectType, Oid};

use super::gitignore::Gitignore;
use super::safe_copy;
use crate::base::TempDir;
use crate::base::user_dirs::user_config_dir;
use crate::files::{FileKind, Folder, RelPath, Tree};

pub struct Checkout {
    /// The folder that holds `.git`.
    pub top: Folder,
    /// The way from there to the work.
    pub way: RelPath,
    /// `None` before the first commit, and if the repository cannot be read.
    pub head: Option<Oid>,
    /// The blob of each file of the work that is in the index, counted from the work's top.
    tracked: BTreeMap<RelPath, Oid>,
    /// The repositories within it that are empty here.
    pub hollow: Vec<RelPath>,
}

impl Checkout {
    /// The nearest repository from `work` up to `boundary`, unless it tracks nothing of the work.
    pub fn around(work: &Folder, boundary: &Path) -> Option<Self> {
        let above = work.root().ancestors();
        let mut above = above.take_while(|it| it.starts_with(boundary));
        let top = above.find(|folder| folder.join(".git").is_dir())?;
        let way = RelPath::new(work.root().strip_prefix(top).ok()?).ok()?;
        let top = Folder::open(top, *work.limits()).ok()?;
        let mut tracked = BTreeMap::new();
        let mut hollow = Vec::new();
        for (path, entry) in entries_below(&top, &way).unwrap_or_default() {
            let is_repository = entry.mode == u32::from(FileMode::Commit);
            if is_repository && work.list(&path).is_ok_and(|it| it.is_empty()) {
                hollow.push(path.clone());
            }
            tracked.insert(path, entry.id);
        }
        (way.is_root() || !tracked.is_empty()).then(|| Self {
            head: safe_copy::head(&top),
            top,
            way,
            tracked,
            hollow,
        })
    }

    /// For files that came out of Git without their repository, as `git archive` gives them.
    pub fn exported(work: &Folder) -> Option<Self> {
        Some(Self {
            top: Folder::open(work.root(), *work.limits()).ok()?,
            way: RelPath::default(),
            head: None,
            tracked: BTreeMap::new(),
            hollow: Vec::new(),
        })
    }

    pub fn has_remote(&self) -> bool {
        let settings = RelPath::new(".git/config").and_then(|path| self.top.read(&path));
        regex::bytes::regex!(r"(?m)^\s*\[remote\s").is_match(&settings.unwrap_or_default())
    }

    pub fn tracks(&self, path: &RelPath) -> bool {
        self.tracked.contains_key(path)
    }

    /// One of the empty repositories that is no declared submodule, and so is likely to be the work itself.
    pub fn lost_folder(&self) -> Option<&RelPath> {
        let declared = RelPath::new(".gitmodules").and_then(|path| self.top.read(&path));
        let declared = String::from_utf8_lossy(&declared.unwrap_or_default()).into_owned();
        let is_declared = |path: &RelPath| {
            let entry = format!("path = {}", self.way.join(path).unwrap_or_default());
            declared.lines().any(|line| line.trim() == entry)
        };
        self.hollow.iter().find(|path| !is_declared(path))
    }

    /// Whether the index has this very content at this path.
    pub fn has_already(&self, path: &RelPath, bytes: &[u8]) -> bool {
        self.tracked
            .get(path)
            .is_some_and(|blob| is_blob(bytes, blob))
    }

    /// Whether a tracked file differs from the index in more than its line ends.
    pub fn is_edited(&self, work: &Folder) -> bool {
        self.tracked.iter().any(|(path, blob)| {
            let is_link = work.link_target(path).is_ok();
            let (Ok(bytes), false) = (work.read(path), is_link) else {
                return false;
            };
            let with_lf = regex::bytes::regex!(r"\r\n").replace_all(&bytes, b"\n");
            !is_blob(&bytes, blob) && !is_blob(&with_lf, blob)
        })
    }

    /// Whether a `.gitignore` on the way to a path of the work keeps it out of Git.
    pub fn keeps_out(&self, path: &RelPath) -> bool {
        IgnoreRules::of(self).ignore(path, FileKind::File)
    }
}

fn is_blob(bytes: &[u8], blob: &Oid) -> bool {
    Oid::hash_object(ObjectType::Blob, bytes).is_ok_and(|id| id == *blob)
}

/// The rules that apply to a checkout's work. Each file of them is read once.
pub struct IgnoreRules<'a> {
    checkout: &'a Checkout,
    by_folder: RefCell<BTreeMap<RelPath, Option<Gitignore>>>,
    /// They count from the top, and only where no `.gitignore` has a rule.
    personal: Vec<Gitignore>,
}

impl<'a> IgnoreRules<'a> {
    fn of(checkout: &'a Checkout) -> Self {
        Self {
            checkout,
            by_folder: RefCell::default(),
            personal: Vec::new(),
        }
    }

    /// For the user's own work, where their personal rules count too.
    pub fn of_own(checkout: &'a Checkout) -> Self {
        let configured = Config::open_default().and_then(|it| it.get_path("core.excludesFile"));
        let usual = || Some(user_config_dir()?.with_file_name("git/ignore"));
        let of_repository = checkout.top.root().join(".git/info/exclude");
        let files = [Some(of_repository), configured.ok().or_else(usual)];
        let texts = files.into_iter().flatten().flat_map(std::fs::read);
        Self {
            personal: texts.map(|text| Gitignore::parse(&text)).collect(),
            ..Self::of(checkout)
        }
    }

    pub fn ignore(&self, path: &RelPath, kind: FileKind) -> bool {
        let Checkout { top, way, .. } = self.checkout;
        let Ok(whole) = way.join(path) else {
            return false;
        };
        let slash = if kind == FileKind::Dir { "/" } else { "" };
        let ruling = |rules: &Gitignore, dir: &RelPath| {
            rules.ruling(&(whole.seen_from(dir) + slash)).ok()?
        };
        let mut by_folder = self.by_folder.borrow_mut();
        let mut dir = whole.clone();
        while !dir.is_root() {
            dir = dir.parent();
            let rules = by_folder
                .entry(dir.clone())
                .or_insert_with(|| Gitignore::in_folder(top, &dir).ok());
            // The nearest file that has a rule for it decides.
            if let Some(is_ignored) = rules.as_ref().and_then(|rules| ruling(rules, &dir)) {
                return is_ignored;
            }
        }
        self.personal
            .iter()
            .find_map(|rules| ruling(rules, &dir))
            .unwrap_or(false)
    }
}

fn entries_below(top: &Folder, way: &RelPath) -> Option<Vec<(RelPath, IndexEntry)>> {
    // libgit2 gets a copy, since it would follow a link out of the folder.
    let dir = TempDir::new().ok()?;
    let copy = dir.path().join("index");
    std::fs::write(&copy, top.read(&RelPath::new(".git/index").ok()?).ok()?).ok()?;
    let index = Index::open(&copy).ok()?;
    let in_work = |entry: IndexEntry| {
        let path = RelPath::new(OsStr::from_bytes(&entry.path)).ok()?;
        Some((path.below(way)?, entry))
    };
    Some(index.iter().filter_map(in_work).collect())
}
