//! Notes in a journal which files of a copy a command reads.

use crate::base::{OrGraderFault, Result};
use crate::files::{FileKind, FileUse, Folder, Journal, RelPath, Tree};
use crate::sandbox::platform::ReadEvents;
use crate::terraform::names;

/// It does so when it is dropped.
pub struct ReadWatch<'a> {
    events: ReadEvents,
    copy: &'a Folder,
    journal: &'a Journal,
}

impl<'a> ReadWatch<'a> {
    pub fn new(copy: &'a Folder, journal: &'a Journal) -> Result<Self> {
        let mut below = copy.work()?;
        below.retain(|entry| entry.kind == FileKind::Dir);
        let below = below.iter().map(|entry| copy.root().join(&entry.path));
        let events = ReadEvents::in_folders(below.chain([copy.root().to_owned()]));
        Ok(Self {
            events: events.could_not("watch which files a command reads")?,
            copy,
            journal,
        })
    }
}

impl Drop for ReadWatch<'_> {
    fn drop(&mut self) {
        for file in self.events.files_read() {
            if let Ok(Ok(path)) = file.strip_prefix(self.copy.root()).map(RelPath::new)
                // `init` made these in the copy, so they are not the learner's.
                && !names::is_machine_bound(path.name())
            {
                self.journal.note(&path, FileUse::Command);
            }
        }
    }
}
