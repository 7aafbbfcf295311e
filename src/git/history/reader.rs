//! Reads a submission's Git history, through libgit2.

use std::cell::RefCell;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashSet};

use git2::{Commit, ErrorClass, ErrorCode, FileMode, ObjectType, Oid, Repository};

use crate::base::{Fault, Finding, Limits, Result, composed, decode, interrupt, shorten};
use crate::files::clutter::is_provider;
use crate::files::{FileUse, Folder, ReadScope, RelPath, TempFolder, zipped};
use crate::git::refs::Refs;
use crate::git::{hand_in, safe_copy};
use crate::value::{Origin, Value};

/// Git stores a folder once however often it occurs, so a tiny repository can hold billions of paths.
const ENTRIES_PER_FILE: usize = 50;

/// The paths of a history may take this part of `limits.total_size`, since each is held several times.
const PATHS_PART: u64 = 8;

pub struct History {
    pub(super) repository: Repository,
    pub(super) refs: Refs,
    /// The submission's `.git`.
    pub(super) path: RelPath,
    limits: Limits,
    /// If it does, a missing object is no damage.
    pub(super) borrows_objects: bool,
    /// The files of each revision that `text` has been asked about, sorted.
    listings: RefCell<BTreeMap<String, Vec<CommittedFile>>>,
    _copy: TempFolder,
}

/// A walk over trees that visits nothing twice, and stays within the limits.
#[derive(Default)]
pub(super) struct TreeWalk {
    seen: HashSet<(String, Oid)>,
    visited: usize,
    path_bytes: u64,
    bytes: u64,
}

pub(super) struct CommittedFile {
    pub(super) path: String,
    pub(super) blob: Oid,
    pub(super) mode: i32,
}

impl CommittedFile {
    pub(super) fn is_link(&self) -> bool {
        self.mode == i32::from(FileMode::Link)
    }
}

impl History {
    /// Opens the repository in the base directory.
    pub fn open(scope: &ReadScope<'_>) -> Result<Self> {
        let path = scope.base.join(".git")?;
        scope.note(&path, FileUse::Data);
        let (repository, copy) = safe_copy::open(scope.folder, &path)?;
        Self::of_copy(repository, copy, scope.folder, path)
    }

    /// `repository` lies in `copy`, which was made from `path` in `folder`.
    pub(super) fn of_copy(
        repository: Repository,
        copy: TempFolder,
        folder: &Folder,
        path: RelPath,
    ) -> Result<Self> {
        Ok(Self {
            repository,
            refs: Refs::read(folder, &path)?,
            borrows_objects: safe_copy::borrows_objects(folder, &path)?,
            path,
            limits: *folder.limits(),
            listings: RefCell::default(),
            _copy: copy,
        })
    }

    pub fn ref_names(&self) -> Result<Value> {
        let names = self.refs()?.into_iter().map(|(name, _)| name);
        let names: Value = names.filter(|name| name != "HEAD").collect();
        Ok(names.at(Origin::described(tr!("the repository's refs"))))
    }

    pub fn paths(&self, revision: &str) -> Result<Value> {
        let mut paths = Vec::from_iter(self.files(revision)?.into_iter().map(|file| file.path));
        paths.sort();
        let source = tr!("the files of {revision}", revision);
        Ok(Value::from_iter(paths).at(Origin::described(source)))
    }

    pub fn text(&self, revision: &str, path: &str) -> Result<Value> {
        let name = format!("{revision}:{path}");
        let mut listings = self.listings.borrow_mut();
        let files = match listings.entry(revision.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let mut files = self.files(revision)?;
                files.sort_by_cached_key(|file| composed(&file.path).into_owned());
                new.insert(files)
            }
        };
        let Ok(at) = files.binary_search_by(|file| (*composed(&file.path)).cmp(path)) else {
            return Err(Fault::bad_file(name, tr!("does not exist.")));
        };
        let text = decode(&self.read(&files[at], &mut TreeWalk::default())?);
        Ok(Value::from(text).at(Origin::described(name)))
    }

    /// Writes a revision's files, without its links, into an empty folder.
    pub fn check_out(&self, revision: &str, to: &Folder) -> Result<()> {
        self.write_files(&self.files(revision)?, to)
    }

    pub(super) fn write_files(&self, files: &[CommittedFile], to: &Folder) -> Result<()> {
        let mut walk = TreeWalk::default();
        for file in files.iter().filter(|file| !file.is_link()) {
            let path = RelPath::new(&file.path)?;
            to.write(&path, &self.read(file, &mut walk)?)?;
            let is_executable = file.mode == i32::from(FileMode::BlobExecutable);
            to.set_mode(&path, if is_executable { 0o755 } else { 0o644 })?;
        }
        Ok(())
    }

    /// Every version of every file that a ref or `HEAD` reaches.
    pub fn every_file(&self) -> Result<Value> {
        let mut walk = TreeWalk::default();
        let mut contents = BTreeMap::new();
        let mut versions = Vec::new();
        self.each_commit(|name, commit| {
            for file in self.new_files(commit, &mut walk)? {
                let (text, members) = match contents.entry(file.blob) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(self.content(&file, &mut walk)?),
                };
                versions.push(Value::map([
                    ("path", file.path.into()),
                    ("ref", name.into()),
                    ("commit", commit.id().to_string().into()),
                    ("text", text.clone()),
                    ("members", members.clone()),
                ]));
            }
            Ok(())
        })?;
        Ok(Value::from_iter(versions).at(Origin::described(tr!("the repository's history"))))
    }

    /// The message of every commit that a ref or `HEAD` reaches, and of every annotated tag.
    pub fn every_message(&self) -> Result<Value> {
        let mut messages = Vec::new();
        let mut bytes = 0;
        let mut add = |name: &str, id: Oid, message: &[u8]| {
            bytes += message.len() as u64;
            let text = Value::from(decode(message)).secret_if(true);
            let fields = [
                ("ref", name.into()),
                ("commit", id.to_string().into()),
                ("text", text),
            ];
            messages.push(Value::map(fields));
            self.limits.check_total_size(bytes)
        };
        self.each_commit(|name, commit| add(name, commit.id(), commit.message_raw_bytes()))?;
        for (name, commit) in self.refs()? {
            if let Ok(tag) = self.repository.find_tag(self.refs.0[&name]) {
                add(&name, commit, tag.message_bytes().unwrap_or_default())?;
            }
        }
        Ok(Value::from_iter(messages).at(Origin::described(tr!("the repository's history"))))
    }

    /// Visits each commit once, with the first ref that reaches it.
    pub(super) fn each_commit(
        &self,
        mut visit: impl FnMut(&str, &Commit<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut seen = HashSet::new();
        for (name, tip) in self.refs()? {
            let mut pending = vec![tip];
            while let Some(id) = pending.pop() {
                interrupt::check()?;
                if seen.insert(id) {
                    let commit = self.intact(self.repository.find_commit(id))?;
                    pending.extend(commit.parent_ids());
                    visit(&name, &commit)?;
                }
            }
        }
        Ok(())
    }

    /// A file's text and, if it is a zip file, the texts in it. Any of them may be a secret.
    fn content(&self, file: &CommittedFile, walk: &mut TreeWalk) -> Result<(Value, Value)> {
        let secret = |bytes: &[u8]| Value::from(decode(bytes)).secret_if(true);
        let bytes = self.read(file, walk)?;
        let mut members = Vec::new();
        for (name, bytes) in zipped::members(&file.path, &bytes, &self.limits)? {
            walk.bytes += bytes.len() as u64;
            members.push((name, secret(&bytes)));
        }
        Ok((secret(&bytes), Value::map(members)))
    }

    /// The refs that lead to a commit, in the order in which a learner would look at them.
    pub(super) fn refs(&self) -> Result<Vec<(String, Oid)>> {
        let mut refs = Vec::new();
        for (name, id) in &self.refs.0 {
            let object = self.intact(self.repository.find_object(*id, None))?;
            let object = match object.as_tag() {
                Some(tag) => self.intact(tag.peel())?,
                None => object,
            };
            // The hand-in holds states on purpose, and is no part of the work's history.
            let tip = object.as_commit();
            if tip.is_some_and(|it| !hand_in::is_hand_in(name, it)) {
                refs.push((name.clone(), object.id()));
            }
        }
        let rank = |name: &str| match name {
            _ if name.starts_with("refs/heads/") => 0,
            _ if name.starts_with("refs/tags/") => 1,
            _ if name.starts_with("refs/original/") => 4,
            "HEAD" => 3,
            _ => 2,
        };
        refs.sort_by_key(|(name, _)| (rank(name), name.clone()));
        Ok(refs)
    }

    /// libgit2 has no refs, so it is given the id that the revision starts from.
    pub(super) fn commit(&self, revision: &str) -> Result<Commit<'_>, git2::Error> {
        let (name, steps) = revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()));
        let start = match self.refs.find(if name == "@" { "HEAD" } else { name }) {
            _ if steps.contains("@{") => None,
            Some(id) => Some(self.repository.find_object(id, None)?),
            None => self.repository.find_object_by_prefix(name, None).ok(),
        };
        let missing = || git2::Error::new(ErrorCode::NotFound, ErrorClass::Reference, "");
        let revision = format!("{}{steps}", start.ok_or_else(missing)?.id());
        self.repository.revparse_single(&revision)?.peel_to_commit()
    }

    fn files(&self, revision: &str) -> Result<Vec<CommittedFile>> {
        use ErrorCode::{InvalidSpec, NotFound};
        match self.commit(revision) {
            Err(error) if [NotFound, InvalidSpec].contains(&error.code()) => {
                // libgit2 says the same of a ref whose commit is missing.
                if self.borrows_objects {
                    self.refs()?;
                }
                let revision = shorten(revision, 80);
                let said = tr!("The repository has no commit `{revision}`.", revision);
                Err(Fault::wrong(said))
            }
            commit => self.new_files(&self.intact(commit)?, &mut TreeWalk::default()),
        }
    }

    /// The files of a commit that this walk has not met at the same path before.
    pub(super) fn new_files(
        &self,
        commit: &Commit<'_>,
        walk: &mut TreeWalk,
    ) -> Result<Vec<CommittedFile>> {
        interrupt::check()?;
        let mut files = Vec::new();
        let mut pending = vec![(String::new(), commit.tree_id(), 0)];
        while let Some((folder, tree, depth)) = pending.pop() {
            self.limits.check_depth(&folder, depth)?;
            let tree = self.intact(self.repository.find_tree(tree))?;
            walk.visited += 1 + tree.len();
            if files.len().max(walk.visited / ENTRIES_PER_FILE) > self.limits.file_count {
                return Err(self.too_large(tr!("holds too many files (limits.file_count).")));
            }
            for entry in &tree {
                let name = shorten(&String::from_utf8_lossy(entry.name_bytes()), 255);
                let path = format!("{folder}{name}");
                if !walk.seen.insert((path.clone(), entry.id())) {
                    continue;
                }
                walk.path_bytes += path.len() as u64;
                if walk.path_bytes > self.limits.total_size.bytes() / PATHS_PART {
                    return Err(
                        self.too_large(tr!("holds too many long paths (limits.total_size)."))
                    );
                }
                match entry.kind() {
                    Some(ObjectType::Tree) => pending.push((path + "/", entry.id(), depth + 1)),
                    Some(ObjectType::Blob) => files.push(CommittedFile {
                        path,
                        blob: entry.id(),
                        mode: entry.filemode(),
                    }),
                    _ => {}
                }
            }
        }
        Ok(files)
    }

    pub(super) fn read(&self, file: &CommittedFile, walk: &mut TreeWalk) -> Result<Vec<u8>> {
        let objects = self.intact(self.repository.odb())?;
        let size = self.intact(objects.read_header(file.blob))?.0 as u64;
        if let Err(too_large) = self.limits.check_file_size(&file.path, size) {
            // A committed provider is no reason to fail what a check asks of the other files.
            return match RelPath::new(&file.path) {
                Ok(path) if is_provider(&path) => Ok(Vec::new()),
                _ => Err(too_large),
            };
        }
        walk.bytes += size;
        let limit = self.limits.total_size;
        if walk.bytes > limit.bytes() {
            let cause = tr!("unpacks to more than {limit} (limits.total_size).", limit);
            return Err(self.too_large(cause));
        }
        Ok(self.intact(objects.read(file.blob))?.data().to_vec())
    }

    /// Puts any error of libgit2's down to a missing or damaged object.
    pub(super) fn intact<T>(&self, outcome: Result<T, git2::Error>) -> Result<T> {
        if outcome.is_err() && self.borrows_objects {
            return Err(Fault::grader(safe_copy::kept_elsewhere()));
        }
        let cause = || tr!("is damaged: an object is missing or unreadable. `git fsck` names it.");
        outcome.map_err(|_| Fault::bad_file(&self.path, cause()))
    }

    fn too_large(&self, cause: String) -> Fault {
        Fault::over_limit(Finding::about(&self.path, cause))
    }
}
