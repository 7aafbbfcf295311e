//! Notes in a journal which files of a copy a command reads.

use std::sync::Arc;

use crate::base::{OrGraderFault, Result};
use crate::files::{FileKind, FileUse, Journal, RelPath, Tree};
use crate::sandbox::platform::ReadEvents;
use crate::scenario::copy::scratch::Scratch;
use crate::terraform::names;

/// It does so when it is dropped.
pub struct ReadWatch<'a> {
    events: ReadEvents,
    scratch: Arc<Scratch>,
    journal: &'a Journal,
}

impl<'a> ReadWatch<'a> {
    /// `None` if the journal has been told that it cannot know. Any program but an engine may also go by a
    /// file's size or time.
    pub fn new(
        scratch: &Arc<Scratch>,
        journal: &'a Journal,
        is_engine: bool,
    ) -> Result<Option<Self>> {
        let copy = scratch.folder();
        let events = || {
            let mut below = copy.work()?;
            below.retain(|entry| entry.kind == FileKind::Dir);
            let below = below.iter().map(|entry| copy.root().join(&entry.path));
            ReadEvents::in_folders(below.chain([copy.root().to_owned()]))
                .could_not("watch which files a command reads")
        };
        let events = match journal.is_exhaustive {
            true => is_engine.then(events).and_then(Result::ok),
            false => Some(events()?),
        };
        if events.is_none() {
            journal.note_gap();
        }
        Ok(events.map(|events| Self {
            events,
            scratch: Arc::clone(scratch),
            journal,
        }))
    }
}

impl Drop for ReadWatch<'_> {
    fn drop(&mut self) {
        let Some(files) = self.events.files_read() else {
            return self.journal.note_gap();
        };
        for file in files {
            if let Ok(Ok(path)) = file.strip_prefix(self.scratch.folder().root()).map(RelPath::new)
                // `init` made these in the copy, so they are not the learner's.
                && !names::is_machine_bound(path.name())
            {
                self.journal.note(&path, FileUse::Command);
            }
        }
    }
}
