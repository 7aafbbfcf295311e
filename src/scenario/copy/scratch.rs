//! Throwaway copies of a submission.
//!
//! ```text
//! work/NAME/   the copy, under the name of the learner's folder
//! home/        HOME, where `~/NAME` is a link to the copy
//! tmp/         TMPDIR, and saved plans
//! services/    what its servers keep
//! hold-1/ ...  the grader's own files
//! ```
//!
//! Commands can write inside these first three only, so the grader can use the other paths by name.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use super::large_folders::Loans;
use super::surroundings::Surroundings;
use crate::base::{OrGraderFault, Result, TempDir};
use crate::files::{Folder, Lack, RelPath};
use crate::sandbox::SpareUser;
use crate::scenario::context::Context;
use crate::scenario::secrets::redact::Redactor;
use crate::terraform::is_quotable;

pub struct Scratch {
    folder: Folder,
    /// Copies of this copy share them. `None` until a command is to run.
    pub surroundings: Option<Arc<Surroundings>>,
    /// Whom its commands run as, in the `user` sandbox.
    pub user: Arc<SpareUser>,
    /// For when it no longer changes.
    pub final_redactor: OnceLock<Redactor>,
    pub loans: Mutex<Loans>,
    side_paths: AtomicUsize,
    dir: TempDir,
}

impl Scratch {
    pub fn empty(context: &Context<'_>) -> Result<Self> {
        let done_at = context.provenance().root_for(&RelPath::default());
        let paths = done_at.into_iter().chain(context.lab.workdir.as_deref());
        let mut names = Vec::from_iter(paths.filter_map(Path::file_name));
        names.retain(|name| is_quotable(name.as_ref()) && RelPath::new(name).is_ok());
        names.dedup();

        let attempt = "make a scratch folder";
        let dir = TempDir::new()?;
        let name = names.first().copied().unwrap_or("work".as_ref());
        let root = dir.path().join("work").join(name);
        for folder in [&root, &dir.path().join("home"), &dir.path().join("tmp")] {
            fs::create_dir_all(folder).could_not(attempt)?;
        }
        for name in names {
            symlink(&root, dir.path().join("home").join(name)).could_not(attempt)?;
        }
        Ok(Self {
            surroundings: None,
            final_redactor: OnceLock::new(),
            user: Arc::default(),
            folder: Folder::open(&root, context.settings().limits)
                .could_not(attempt)?
                .without_details(),
            loans: Mutex::default(),
            side_paths: AtomicUsize::new(1),
            dir,
        })
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    /// What is sealed in `source` stays so. Its other blanks are not needed, and so are simply absent.
    pub fn leave_out(&mut self, paths: BTreeSet<RelPath>, source: &Folder) {
        self.folder.leave_out(paths);
        self.folder.blanks = source.blanks.only(Lack::Sealed);
    }

    pub fn surround(&mut self, surroundings: Arc<Surroundings>) {
        self.folder
            .add_roots(surroundings.mounted.iter().map(PathBuf::as_path));
        self.surroundings = Some(surroundings);
    }

    pub fn surroundings(&self) -> &Surroundings {
        static NONE: LazyLock<Surroundings> = LazyLock::new(Surroundings::default);
        self.surroundings.as_deref().unwrap_or(&NONE)
    }

    /// A copy that is mounted by name must stay in its place, so its parent is then read-only.
    pub fn writable_around_copy(&self) -> PathBuf {
        if self.surroundings().mounted.is_empty() {
            self.dir.path().join("work")
        } else {
            self.folder.root().to_owned()
        }
    }

    /// The folder that holds all the others.
    pub fn outer_dir(&self) -> &Path {
        self.dir.path()
    }

    pub fn home(&self) -> PathBuf {
        self.dir.path().join("home")
    }

    pub fn tmp(&self) -> PathBuf {
        self.dir.path().join("tmp")
    }

    pub fn services(&self) -> PathBuf {
        self.dir.path().join("services")
    }

    /// An unused path for a command to write, where no reader will come across it.
    pub fn new_shared_path(&self, purpose: &str) -> PathBuf {
        self.tmp().join(self.new_name(purpose))
    }

    /// An unused path that no command can write.
    pub fn new_private_path(&self, purpose: &str) -> PathBuf {
        self.dir.path().join(self.new_name(purpose))
    }

    fn new_name(&self, purpose: &str) -> String {
        let number = self.side_paths.fetch_add(1, Ordering::Relaxed);
        format!("{purpose}-{number}")
    }
}
