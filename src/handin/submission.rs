//! Opens what was handed in: a folder or an archive.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::bulk;
use super::marker::{MARKER, Marker};
use crate::base::{Fault, Limits, OrGraderFault, Result, printable, shorten};
use crate::files::archive::{ArchiveFormat, is_document, is_meant_as_archive};
use crate::files::clutter::is_provider;
use crate::files::unpack::Unpacker;
use crate::files::{FileKind, Folder, Lack, RelPath, TempFolder, Tree, copy_all};
use crate::git::Checkout;
use crate::settings::LearnerId;

/// A learning platform zips an upload that may be an archive itself.
const MAX_NESTED_ARCHIVES: usize = 2;

pub struct Submission {
    pub folder: Folder,
    /// In an archive whose work is yet to be found, this is the one nearest the top.
    pub marker: Option<Marker>,
    /// Whose variant it is graded as, once that is settled.
    pub learner: Option<LearnerId>,
    /// Reasons to think that something else should have been graded.
    pub warnings: Vec<String>,
    /// The Git commit that the files are from, and its branch if that is not the one checked out.
    pub commit: Option<String>,
    pub branch: Option<&'static str>,
    /// Set if the files came through Git, and so lack all that `.gitignore` keeps out.
    pub checkout: Option<Checkout>,
    unpacked: Option<Arc<TempFolder>>,
}

impl Submission {
    /// `Fault::Wrong` says why an archive is refused.
    pub fn open(path: &Path, limits: Limits) -> Result<Self> {
        if path.is_dir() {
            let folder =
                Folder::open(path, limits).could_not(format_args!("open {}", path.display()))?;
            let mut folder = folder.listed_once();
            folder.leave_out(bulk::in_folder(&folder));
            return Ok(Self::of_folder(folder, None));
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Self::unpack(path, limits, 0).map_err(|fault| match fault {
            Fault::Grader(_) => fault,
            reason => Fault::wrong(tr!(
                "The archive {name} was not graded. {reason}",
                name,
                reason
            )),
        })
    }

    fn of_folder(folder: Folder, unpacked: Option<Arc<TempFolder>>) -> Self {
        Self {
            marker: Marker::of(&folder),
            folder,
            learner: None,
            warnings: Vec::new(),
            commit: None,
            branch: None,
            checkout: None,
            unpacked,
        }
    }

    pub(super) fn of_temporary(files: Arc<TempFolder>) -> Result<Self> {
        let folder = files.folder.below(&RelPath::default())?;
        Ok(Self::of_folder(folder.listed_once(), Some(files)))
    }

    fn unpack(path: &Path, limits: Limits, nesting: usize) -> Result<Self> {
        let Some(format) = ArchiveFormat::of(path).filter(|_| !is_document(path)) else {
            let reason = tr!("It is no .tar.gz, .tar or .zip file. `iac-grader pack` makes one.");
            return Err(Fault::wrong(reason));
        };
        let unpack_without = |left_out: BTreeSet<RelPath>| {
            let mut unpacked = TempFolder::new(limits)?;
            unpacked.folder.leave_out(left_out);
            let mut unpacker = Unpacker::default();
            format.read(path, &mut |member| unpacker.add(&unpacked.folder, member))?;
            unpacked.folder.has_modes = !unpacker.lacks_modes;
            unpacked.folder.blanks = unpacker.blanks;
            Ok(Arc::new(unpacked))
        };
        let unpacked = match unpack_without(BTreeSet::new()) {
            Err(Fault::OverLimit(_)) => unpack_without(bulk::in_archive(format, path, limits)?)?,
            unpacked => unpacked?,
        };
        let mut whole = Self::of_temporary(unpacked)?;
        let top = &whole.folder;

        let files = top.work_files()?;
        if let [only] = &files[..]
            && nesting < MAX_NESTED_ARCHIVES
            && is_meant_as_archive(&top.root().join(only))
        {
            return Self::unpack(&top.root().join(only), limits, nesting + 1);
        }

        let markers = files.iter().filter(|path| path.name() == MARKER);
        if let Some(nearest) = markers.min_by_key(|path| path.depth()) {
            whole.marker = whole.below(&nearest.parent())?.marker;
        }
        Ok(whole)
    }

    pub fn is_archive(&self) -> bool {
        self.unpacked.is_some()
    }

    /// The outermost folder that may have to do with it.
    pub(super) fn boundary(&self) -> &Path {
        self.unpacked
            .as_ref()
            .map_or(Path::new("/"), |it| it.folder.root())
    }

    pub fn marked_lab(&self) -> Option<&str> {
        Some(&self.marker.as_ref()?.lab)
    }

    pub fn marked_learner(&self) -> Option<LearnerId> {
        self.marker.as_ref()?.learner()
    }

    /// Whose it says it is, if it is graded as somebody else's variant.
    pub(super) fn made_for(&self) -> Option<LearnerId> {
        let learner = self.learner.as_ref()?;
        self.marked_learner().filter(|marked| marked != learner)
    }

    /// One of its folders, as a submission of its own.
    pub(super) fn below(&self, path: &RelPath) -> Result<Self> {
        Ok(Self::of_folder(
            self.folder.below(path)?,
            self.unpacked.clone(),
        ))
    }

    /// Has what `pack` left out count as there, so that no check takes it for missing.
    pub(super) fn note_left_out(&mut self) {
        for name in self.marker.iter().flat_map(|marker| &marker.left_out) {
            if let Ok(path) = RelPath::new(name)
                && matches!(self.folder.kind(&path), Ok(None))
            {
                let kind = if name.ends_with('/') {
                    FileKind::Dir
                } else {
                    FileKind::File
                };
                let lack = if is_provider(&path) {
                    Lack::Providers
                } else {
                    Lack::Ignored
                };
                self.folder.blanks.add(path, kind, lack);
            }
        }
    }

    /// Makes it one whose files may be changed, which a folder that was handed in is not.
    pub(super) fn move_to_temporary(&mut self) -> Result<()> {
        if self.unpacked.is_some() {
            return Ok(());
        }
        let files = TempFolder::new(*self.folder.limits())?;
        self.folder = self
            .folder
            .with_root(copy_all(&self.folder, files.folder.root(), None)?);
        self.unpacked = Some(Arc::new(files));
        Ok(())
    }

    /// Takes this folder to be the work, and learns where that may have been done.
    pub(super) fn taken_as_work(mut self, lab: &str, workdir: Option<&Path>) -> Self {
        let origins = self.marker.iter().flat_map(|marker| &marker.origins);
        let roots = Vec::from_iter(origins.map(PathBuf::as_path).chain(workdir));
        let done_at = match self.unpacked {
            Some(_) => roots.first().map(PathBuf::from),
            None => Some(self.folder.root().to_owned()),
        };
        self.folder.add_roots(roots);
        self.folder.set_done_at(done_at);
        if let Some(claimed) = self.marked_lab().filter(|claimed| *claimed != lab) {
            let claimed = printable(&shorten(claimed, 60));
            self.warnings.push(tr!(
                "This work was made for the lab {claimed}, and is graded as {lab}.",
                claimed,
                lab
            ));
        }
        self
    }
}
