//! Opens an untrusted repository.
//!
//! Its settings, hooks, alternates and links can all lead out of it. So libgit2 gets a copy that
//! holds only its objects, made through the confined folder.

use git2::{Config, ObjectType, Odb, Oid, Repository};
use regex::regex;

use super::refs::Refs;
use crate::base::{Fault, Finding, OrGraderFault, Result};
use crate::files::{Copier, FileKind, Folder, RelPath, TempFolder, Tree};

/// `git` is the path of `.git`. The copy lasts as long as the returned folder.
pub fn open(folder: &Folder, git: &RelPath) -> Result<(Repository, TempFolder)> {
    if folder.is_file(git)? {
        return Err(Fault::grader(kept_elsewhere()));
    }
    if !folder.is_dir(git)? {
        let cause = tr!("is missing, so this is no Git repository.");
        return Err(Fault::bad_file(git, cause));
    }
    if let Some(reason) = why_unreadable(folder, git)? {
        return Err(Fault::grader(reason));
    }
    open_objects(folder, git)
}

/// The commit that the repository at the top of `folder` has checked out.
pub fn head(folder: &Folder) -> Option<Oid> {
    Refs::read(folder, &RelPath::new(".git").ok()?)
        .ok()?
        .find("HEAD")
}

/// Gives `to` the history of the repository at the top of `from`.
pub fn copy_repository(from: &Folder, to: &Folder) -> Result<()> {
    let git = RelPath::new(".git")?;
    copy_parts(from, &git, &["refs", "objects"], to)?;
    // The last two say whether that history can be relied on.
    for name in ["HEAD", "packed-refs", "shallow", "config"] {
        if let Ok(bytes) = from.read(&git.join(name)?) {
            to.write(&git.join(name)?, &bytes)?;
        }
    }
    Ok(())
}

/// Whether or not its history is whole. The repository has no refs, and none of the machine's settings.
pub fn open_objects(folder: &Folder, git: &RelPath) -> Result<(Repository, TempFolder)> {
    let copy = TempFolder::new(*folder.limits())?;
    copy_parts(folder, git, &["objects"], &copy.folder)?;
    let attempt = "open the repository";
    let objects = Odb::new().could_not(attempt)?;
    let path = copy.folder.root().join(git).join("objects");
    let added = objects.add_disk_alternate(&path.to_string_lossy());
    added.map_err(|_| Fault::bad_file(git, tr!("is damaged: Git cannot open it.")))?;
    let limit = folder.limits().file_size;
    if has_huge_record(&objects, limit.bytes()) {
        let cause = tr!(
            "holds a commit, a tag or a folder of more than {limit} (limits.file_size).",
            limit
        );
        return Err(Fault::over_limit(Finding::about(git, cause)));
    }
    let repository = Repository::from_odb(objects).could_not(attempt)?;
    let settings = Config::new().could_not(attempt)?;
    repository.set_config(&settings).could_not(attempt)?;
    Ok((repository, copy))
}

/// libgit2 inflates a commit, a tree or a tag whole wherever it meets one, so their sizes are read first.
fn has_huge_record(objects: &Odb<'_>, limit: u64) -> bool {
    let is_huge = |(size, kind): (usize, _)| kind != ObjectType::Blob && size as u64 > limit;
    let mut has_one = false;
    // Damage is reported where an object is needed.
    let _ = objects.foreach(|id| {
        has_one = objects.read_header(*id).is_ok_and(is_huge);
        !has_one
    });
    has_one
}

/// Right work can come in these forms, so they must not cost a point.
fn why_unreadable(folder: &Folder, git: &RelPath) -> Result<Option<String>> {
    if folder.is_file(&git.join("shallow")?)? {
        return Ok(Some(tr!(
            "The repository is a shallow clone, so its history is unknown. Fetch all of it."
        )));
    }
    let settings = folder.read(&git.join("config")?).unwrap_or_default();
    let new_format = regex!(r"(?i)objectformat\s*=\s*sha256|refstorage\s*=\s*reftable");
    let is_new = new_format.is_match(&String::from_utf8_lossy(&settings));
    Ok(is_new
        .then(|| tr!("The repository uses SHA-256 or reftable, which the grader cannot read.")))
}

/// Whether Git itself expects to find some of the objects outside this folder.
pub fn borrows_objects(folder: &Folder, git: &RelPath) -> Result<bool> {
    let packs = folder.list(&git.join("objects/pack")?)?;
    let is_partial = packs.iter().any(|it| it.path.name().ends_with(".promisor"));
    Ok(is_partial || folder.is_file(&git.join("objects/info/alternates")?)?)
}

pub fn kept_elsewhere() -> String {
    tr!(
        "Part of the repository is kept elsewhere, as with a worktree, a submodule, or a partial or shared clone. Grade a plain `git clone` of it."
    )
}

fn copy_parts(from: &Folder, git: &RelPath, parts: &[&str], to: &Folder) -> Result<()> {
    let mut copier = Copier::new(from, to);
    for &part in parts {
        // objects/info/ names other repositories to borrow from.
        let enter = |dir: &RelPath| part == "refs" || dir.name() != "info";
        let mut entries = from.walk(&git.join(part)?, &enter)?;
        entries.retain(|entry| entry.kind != FileKind::Link);
        to.make_folder(&git.join(part)?)?;
        copier.copy(&entries)?;
    }
    Ok(())
}
