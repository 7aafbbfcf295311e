//! The branch on which work is handed in whole, with the files that `.gitignore` keeps out.

use std::collections::BTreeMap;
use std::path::Path;

use git2::{
    Commit, Delta, FileMode, Index, IndexEntry, IndexTime, Oid, Repository, Signature, Tree,
    TreeEntry, TreeWalkMode, TreeWalkResult,
};

use crate::base::{Fault, OrGraderFault, Result};

pub const BRANCH: &str = "hand-in";
/// Stands in an empty folder, which Git would drop. An unused workspace is no more than that.
pub const PLACEHOLDER: &str = ".iac-grader-empty";
/// Starts the message of each commit on it, which tells it from a branch of the same name.
const SUBJECT: &str = "Hand in ";
/// Comes before the id of the commit that the work was at.
const BASE_TRAILER: &str = "Based-on: ";
/// A service runs the pipeline that is in the pushed commit, so these come along from `HEAD`.
const CI_FILES: [&str; 2] = [".github/", ".gitlab-ci.yml"];

pub struct HandInCommit<'a> {
    pub lab: &'a str,
    pub files: Vec<HandedFile<'a>>,
    /// The paths that are sealed or left out, which its history must not give away either.
    pub private: Vec<String>,
}

/// A file or link to commit.
pub struct HandedFile<'a> {
    /// Counted from the top of the work.
    pub path: String,
    pub bytes: &'a [u8],
    pub mode: FileMode,
}

/// Whether a ref is that branch, here or on a remote.
pub fn is_hand_in(name: &str, tip: &Commit<'_>) -> bool {
    let on_remote = name.strip_prefix("refs/remotes/");
    let branch = match on_remote.and_then(|rest| rest.split_once('/')) {
        Some((_, branch)) => Some(branch),
        None => name.strip_prefix("refs/heads/"),
    };
    branch == Some(BRANCH) && tip.message_bytes().starts_with(SUBJECT.as_bytes())
}

/// The latest hand-in that a repository knows of.
pub fn latest(repository: &Repository) -> Option<Commit<'_>> {
    latest_below(repository, "refs/")
}

/// The commits that may be graded in a clone that the grader has made: the one checked out, and the latest hand-in.
pub fn tips_of_clone(folder: &Path) -> Vec<String> {
    let Ok(repository) = Repository::open(folder) else {
        return Vec::new();
    };
    let head = repository.head().and_then(|it| it.peel_to_commit()).ok();
    head.into_iter()
        .chain(latest(&repository))
        .map(|it| it.id().to_string())
        .collect()
}

/// The name and the target of each branch and tag, all of which a check can read.
pub fn refs_of_clone(folder: &Path) -> BTreeMap<Vec<u8>, Option<Oid>> {
    let Ok(repository) = Repository::open(folder) else {
        return BTreeMap::new();
    };
    let refs = repository.references().into_iter().flatten().flatten();
    refs.map(|it| (it.name_bytes().to_owned(), it.target()))
        .collect()
}

fn latest_below<'r>(repository: &'r Repository, prefix: &str) -> Option<Commit<'r>> {
    let mut tips = Vec::new();
    for reference in repository.references().ok()?.flatten() {
        let name = String::from_utf8_lossy(reference.name_bytes());
        if name.starts_with(prefix) && name.ends_with(BRANCH) {
            let tip = reference.peel_to_commit().ok();
            tips.extend(tip.filter(|it| is_hand_in(&name, it)));
        }
    }
    latest_of(repository, tips)
}

pub fn latest_of<'r>(repository: &Repository, tips: Vec<Commit<'r>>) -> Option<Commit<'r>> {
    // Times have whole seconds only, so ancestry decides where it can.
    tips.into_iter().reduce(|one, other| {
        let follows = |a: &Commit<'_>, b: &Commit<'_>| {
            repository.graph_descendant_of(a.id(), b.id()) == Ok(true)
        };
        let is_later = other.time() > one.time() && !follows(&one, &other);
        if is_later || follows(&other, &one) {
            other
        } else {
            one
        }
    })
}

/// The commit that the work was at when it was handed in.
pub fn base_of(hand_in: &Commit<'_>) -> Option<Oid> {
    let message = String::from_utf8_lossy(hand_in.message_bytes());
    let id = message.lines().find_map(|it| it.strip_prefix(BASE_TRAILER));
    id?.parse().ok()
}

/// Whether a file is in age's format.
pub fn is_sealed(bytes: &[u8]) -> bool {
    bytes.starts_with(b"age-encryption.org/")
}

impl HandInCommit<'_> {
    /// `folder` is the user's own. Only objects and the one branch are written. Returns whether the branch
    /// no longer follows from what may have been pushed.
    pub fn write(&self, folder: &Path) -> Result<bool> {
        let repository = Repository::discover(folder).ok();
        let top = repository
            .as_ref()
            .and_then(|it| it.workdir()?.canonicalize().ok());
        let way = top.and_then(|top| Some(folder.strip_prefix(top).ok()?.to_str()?.to_owned()));
        let (Some(repository), Some(way)) = (repository, way) else {
            return Err(Fault::wrong(tr!(
                "{path} is in no Git repository. Run `git init` there, or pack without --git.",
                path = folder.display()
            )));
        };
        let name = format!("refs/heads/{BRANCH}");
        require_free(&repository, &name)?;
        self.write_to(&repository, &name, Path::new(&way))
            .could_not("write to the Git repository")
    }

    fn write_to(
        &self,
        repository: &Repository,
        name: &str,
        way: &Path,
    ) -> Result<bool, git2::Error> {
        let head = repository.head().and_then(|it| it.peel_to_commit()).ok();
        let mut index = Index::new()?;
        if !way.as_os_str().is_empty() {
            // The last one may also hold other labs' folders.
            if let Some(previous) = latest(repository) {
                index.read_tree(&previous.tree()?)?;
                index.remove_dir(way, 0)?;
            }
            if let Some(head) = &head {
                add_ci_files(&mut index, head)?;
            }
        }
        for file in &self.files {
            let blob = repository.blob(file.bytes)?;
            let path = way.join(&file.path);
            index.add(&entry(&path.to_string_lossy(), blob, file.mode.into()))?;
        }
        let tree = repository.find_tree(index.write_tree_to(repository)?)?;

        // As its parent, the pushed one makes the next push a fast-forward. Any other would only take along
        // what the learner has since removed.
        let pushed = maybe_pushed(repository, &tree);
        let parent = pushed
            .as_ref()
            .filter(|it| !self.is_exposed_by(it, repository, way));
        let mut message = format!("{SUBJECT}{}\n", self.lab);
        if let Some(head) = head {
            message += &format!("\n{BASE_TRAILER}{}\n", head.id());
        }
        let nobody = |_| Signature::now("iac-grader", "iac-grader@example.invalid");
        let author = repository.signature().or_else(nobody)?;
        let parents = Vec::from_iter(parent);
        let id = repository.commit(None, &author, &author, &message, &tree, &parents)?;
        repository.reference(name, id, true, "iac-grader pack")?;
        Ok(pushed.is_some() && parent.is_none())
    }

    /// Whether this hand-in or an earlier one has a private file in the clear.
    fn is_exposed_by(&self, tip: &Commit<'_>, repository: &Repository, way: &Path) -> bool {
        let is_plain = |found: TreeEntry<'_>| {
            !repository
                .find_blob(found.id())
                .is_ok_and(|it| is_sealed(it.content()))
        };
        let history = std::iter::successors(Some(tip.clone()), |it| it.parent(0).ok());
        history.flat_map(|it| it.tree()).any(|tree| {
            self.private
                .iter()
                .any(|path| tree.get_path(&way.join(path)).is_ok_and(is_plain))
        })
    }
}

/// The latest hand-in that a remote is known to have. If the repository keeps no track of that, it is the
/// latest of all, unless that has a file which `next` lacks.
fn maybe_pushed<'r>(repository: &'r Repository, next: &Tree<'_>) -> Option<Commit<'r>> {
    let remotes = repository.remotes().ok()?;
    let find = |name| repository.find_remote(&String::from_utf8_lossy(name));
    let mut remotes = remotes.iter_bytes().flat_map(find);
    let branch = format!("refs/heads/{BRANCH}");
    let is_tracked = remotes.any(|it| it.refspecs().any(|spec| spec.src_matches(&branch)));
    if is_tracked {
        return latest_below(repository, "refs/remotes/");
    }
    let previous = latest(repository)?;
    let changes = repository
        .diff_tree_to_tree(previous.tree().ok().as_ref(), Some(next), None)
        .ok()?;
    let has_lost_a_file = changes.deltas().any(|it| it.status() == Delta::Deleted);
    (!has_lost_a_file).then_some(previous)
}

/// The branch must be the grader's own, and no work tree may show it.
fn require_free(repository: &Repository, name: &str) -> Result<()> {
    let main = repository.commondir();
    let linked = std::fs::read_dir(main.join("worktrees"));
    let linked = linked.into_iter().flatten().flatten();
    let folders = linked.map(|entry| entry.path()).chain([main.to_owned()]);
    let mut heads = folders.flat_map(|folder| std::fs::read_to_string(folder.join("HEAD")));
    let is_checked_out = heads.any(|head| head.trim().strip_prefix("ref: ") == Some(name));
    let tip = repository
        .find_reference(name)
        .and_then(|it| it.peel_to_commit());
    if is_checked_out || tip.is_ok_and(|tip| !is_hand_in(name, &tip)) {
        return Err(Fault::wrong(tr!(
            "The branch {branch} is checked out or has commits of your own, so it was left alone. Switch to another branch, or rename that one.",
            branch = BRANCH
        )));
    }
    Ok(())
}

fn add_ci_files(index: &mut Index, head: &Commit<'_>) -> Result<(), git2::Error> {
    let mut entries = Vec::new();
    head.tree()?.walk(TreeWalkMode::PreOrder, |folder, found| {
        let path = format!("{folder}{}", String::from_utf8_lossy(found.name_bytes()));
        let is_file = found.kind() == Some(git2::ObjectType::Blob);
        if is_file && CI_FILES.iter().any(|start| path.starts_with(start)) {
            entries.push(entry(&path, found.id(), found.filemode().cast_unsigned()));
        }
        TreeWalkResult::Ok
    })?;
    entries.iter().try_for_each(|entry| index.add(entry))
}

fn entry(path: &str, id: Oid, mode: u32) -> IndexEntry {
    IndexEntry {
        ctime: IndexTime::new(0, 0),
        mtime: IndexTime::new(0, 0),
        dev: 0,
        ino: 0,
        mode,
        uid: 0,
        gid: 0,
        file_size: 0,
        id,
        flags: 0,
        flags_extended: 0,
        path: path.into(),
    }
}
