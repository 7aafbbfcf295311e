//! What the files on disk and the files in the binary have in common.

use super::clutter::is_tool_folder;
use super::listing::{Entry, FileKind, PLAIN_MODE};
use super::path::RelPath;
use crate::base::{Fault, Finding, Result, nearest};

/// Files to read, on disk or embedded in the binary.
pub trait Tree: Sync + Send {
    /// What `path` leads to, after links.
    fn kind(&self, path: &RelPath) -> Result<Option<FileKind>>;

    fn read(&self, path: &RelPath) -> Result<Vec<u8>>;

    /// The entries directly in `dir`, sorted. None if there is no such folder.
    fn list(&self, dir: &RelPath) -> Result<Vec<Entry>>;

    /// The entries at any depth below `dir`, parents first. Links are listed and not followed.
    fn walk(&self, dir: &RelPath, enter: &dyn Fn(&RelPath) -> bool) -> Result<Vec<Entry>>;

    /// The same place as `path`, without links. It need not exist.
    fn resolve(&self, path: &RelPath) -> Result<RelPath> {
        Ok(path.clone())
    }

    /// The permission bits of a file or a folder.
    fn mode(&self, _: &RelPath) -> u32 {
        PLAIN_MODE
    }

    /// False for a file that came through Git or from Windows.
    fn knows_mode(&self, _: &RelPath) -> bool {
        true
    }

    fn is_executable(&self, path: &RelPath) -> bool {
        self.mode(path) & 0o100 != 0
    }

    /// Whether `path` leads to something of this kind. A link that leads out or nowhere does not.
    fn is(&self, kind: FileKind, path: &RelPath) -> Result<bool> {
        match self.kind(path) {
            Err(Fault::Wrong(_)) => Ok(false),
            found => Ok(found? == Some(kind)),
        }
    }

    fn is_file(&self, path: &RelPath) -> Result<bool> {
        self.is(FileKind::File, path)
    }

    fn is_dir(&self, path: &RelPath) -> Result<bool> {
        self.is(FileKind::Dir, path)
    }

    /// Everything that a person wrote or saved: all but what `init` and Git keep for themselves.
    fn work(&self) -> Result<Vec<Entry>> {
        self.walk(&RelPath::default(), &|dir| !is_tool_folder(dir.name()))
    }

    /// The plain files among `work`.
    fn work_files(&self) -> Result<Vec<RelPath>> {
        let mut entries = self.work()?;
        entries.retain(|entry| entry.kind == FileKind::File);
        Ok(entries.into_iter().map(|entry| entry.path).collect())
    }

    /// Says that `path` is missing, and names what may have been meant.
    fn missing(&self, path: &RelPath, kind: FileKind) -> Fault {
        let mut existing = self.work().unwrap_or_default();
        existing.retain(|entry| entry.kind == kind);
        let cause = match near_miss(path, &existing) {
            Some(near) => tr!("does not exist. The nearest is {near}.", near),
            None => tr!("does not exist."),
        };
        let mut finding = match kind {
            FileKind::Dir => Finding::about(path.as_folder(), cause),
            _ => Finding::about(path, cause),
        };
        finding.is_absence = true;
        finding.into()
    }
}

/// A slip in the name, an extension too many or too few, or else the only namesake in another folder.
fn near_miss(wanted: &RelPath, existing: &[Entry]) -> Option<String> {
    let paths = || existing.iter().map(|entry| &entry.path);
    if let Some(slip) = nearest(&wanted.to_string(), paths().map(RelPath::to_string)) {
        return Some(slip);
    }
    let extends = |a: &RelPath, b: &RelPath| a.name().starts_with(&format!("{}.", b.name()));
    let mut siblings = paths().filter(|path| path.parent() == wanted.parent());
    if let Some(path) = siblings.find(|path| extends(path, wanted) || extends(wanted, path)) {
        return Some(path.to_string());
    }
    let namesakes = Vec::from_iter(paths().filter(|path| path.name() == wanted.name()));
    (namesakes.len() == 1).then(|| namesakes[0].to_string())
}
