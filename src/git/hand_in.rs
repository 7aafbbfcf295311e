//! The branch on which work is handed in whole, with the files that `.gitignore` keeps out.

use std::path::Path;

use git2::{
    Commit, FileMode, Index, IndexEntry, IndexTime, Oid, Repository, Signature, TreeWalkMode,
    TreeWalkResult,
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
    let mut tips = Vec::new();
    for reference in repository.references().ok()?.flatten() {
        let name = String::from_utf8_lossy(reference.name_bytes());
        if name.ends_with(BRANCH) {
            tips.extend(
                reference
                    .peel_to_commit()
                    .ok()
                    .filter(|it| is_hand_in(&name, it)),
            );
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

/// Commits the files of the work in `folder`, which is the user's own. Only objects and the one
/// branch are written. Returns the commit.
pub fn commit(folder: &Path, lab: &str, files: &[HandedFile<'_>]) -> Result<Oid> {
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
    write_commit(&repository, &name, &way, lab, files).could_not("write to the Git repository")
}

/// The branch must be the grader's own, and not the one that the work tree shows.
fn require_free(repository: &Repository, name: &str) -> Result<()> {
    let head = repository.find_reference("HEAD");
    let is_current = head.is_ok_and(|it| it.symbolic_target_bytes() == Some(name.as_bytes()));
    let tip = repository
        .find_reference(name)
        .and_then(|it| it.peel_to_commit());
    if is_current || tip.is_ok_and(|tip| !is_hand_in(name, &tip)) {
        return Err(Fault::wrong(tr!(
            "The branch {branch} is checked out or has commits of your own, so it was left alone. Switch to another branch, or rename that one.",
            branch = BRANCH
        )));
    }
    Ok(())
}

fn write_commit(
    repository: &Repository,
    name: &str,
    way: &str,
    lab: &str,
    files: &[HandedFile<'_>],
) -> Result<Oid, git2::Error> {
    let head = repository.head().and_then(|it| it.peel_to_commit()).ok();
    // As its parent, the last one makes a push a fast-forward. It may also hold other labs' folders.
    let previous = latest(repository);
    let mut index = Index::new()?;
    if !way.is_empty() {
        if let Some(previous) = &previous {
            index.read_tree(&previous.tree()?)?;
            index.remove_dir(Path::new(way), 0)?;
        }
        if let Some(head) = &head {
            add_ci_files(&mut index, head)?;
        }
    }
    for file in files {
        let path = Path::new(way).join(&file.path);
        let blob = repository.blob(file.bytes)?;
        index.add(&entry(&path.to_string_lossy(), blob, file.mode.into()))?;
    }
    let tree = repository.find_tree(index.write_tree_to(repository)?)?;

    let mut message = format!("{SUBJECT}{lab}\n");
    if let Some(head) = head {
        message += &format!("\n{BASE_TRAILER}{}\n", head.id());
    }
    let nobody = |_| Signature::now("iac-grader", "iac-grader@example.invalid");
    let author = repository.signature().or_else(nobody)?;
    let parents = Vec::from_iter(&previous);
    let id = repository.commit(None, &author, &author, &message, &tree, &parents)?;
    repository.reference(name, id, true, "iac-grader pack")?;
    Ok(id)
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
