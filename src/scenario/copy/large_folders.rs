//! Passes the large folders of a submission from one copy to the next, for as long as no check changes them.
//!
//! Writing and removing thousands of files costs more than a plan does. Seeing that they are untouched costs little.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::FileTimes;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, SystemTime};

use cap_std::fs::Dir;

use crate::base::{OrGraderFault, Result, lock};
use crate::files::{
    Copier, Entry, FileKind, Folder, OWNER_S_ACCESS, RelPath, Stamp, TempFolder, Tree, equal_times,
};
use crate::terraform::names;

/// Below these numbers of entries, in one folder and in all, copying is as quick.
const FEWEST_IN_A_FOLDER: usize = 20;
const FEWEST_IN_ALL: usize = 1000;

/// Those of one submission. They hold only plain files that no engine reads by their name.
#[derive(Default)]
pub struct LargeFolders {
    contents: BTreeMap<RelPath, Vec<Entry>>,
    spares: Mutex<Vec<SpareFolder>>,
    /// Where the spares lie.
    store: OnceLock<Result<TempFolder>>,
}

/// A copy of a large folder that no check has at present.
struct SpareFolder {
    path: RelPath,
    /// Of all that is in it.
    stamps: Vec<Stamp>,
    /// In the store.
    name: String,
}

/// The large folders of one copy.
#[derive(Default)]
pub struct Loans {
    /// Each with its own stamp, and those of all that is in it.
    held: BTreeMap<RelPath, (Stamp, Vec<Stamp>)>,
    /// In the copy these are now empty, and the submission has what they held.
    pub returned: BTreeSet<RelPath>,
}

impl LargeFolders {
    pub fn of(submission: &Folder) -> Self {
        let entries = submission.work().unwrap_or_default();
        let mut mixed = BTreeSet::from([RelPath::default()]);
        for entry in entries.iter().filter(|it| !is_plain(submission, it)) {
            let mut path = entry.path.clone();
            while mixed.insert(path.clone()) {
                path = path.parent();
            }
        }
        // A walk lists what is in a folder right after that folder.
        let mut contents: Vec<(RelPath, Vec<Entry>)> = Vec::new();
        for entry in entries {
            match contents.last_mut() {
                Some((top, inside)) if entry.path.below(top).is_some() => inside.push(entry),
                _ if !mixed.contains(&entry.path) => contents.push((entry.path, Vec::new())),
                _ => {}
            }
        }
        contents.retain(|(_, inside)| inside.len() >= FEWEST_IN_A_FOLDER);
        if contents.iter().map(|(_, it)| it.len()).sum::<usize>() < FEWEST_IN_ALL {
            return Self::default();
        }
        Self {
            contents: contents.into_iter().collect(),
            ..Self::default()
        }
    }

    pub fn paths(&self) -> BTreeSet<RelPath> {
        self.contents.keys().cloned().collect()
    }

    /// Fills these folders, which are empty in `copy`.
    pub fn lend(
        &self,
        paths: &BTreeSet<RelPath>,
        submission: &Folder,
        copy: &Folder,
    ) -> Result<Loans> {
        let mut loans = Loans::default();
        for (path, contents) in self.contents.iter().filter(|it| paths.contains(it.0)) {
            let spare = lock(&self.spares)
                .extract_if(.., |it| it.path == *path)
                .next();
            let stamps = match spare {
                Some(spare) => {
                    let moved = self.store(copy)?.rename(&spare.name, copy.handle(), path);
                    moved.could_not(format_args!("copy {path}"))?;
                    Some(spare.stamps)
                }
                None => {
                    copy.set_mode(path, submission.mode(path))?;
                    let mut copier = Copier::new(submission, copy);
                    copier.times = Some(read_tomorrow());
                    copier.copy(contents)?;
                    stamps_in(copy, path)
                }
            };
            let stamps = stamp_of(copy, path).zip(stamps);
            loans.held.extend(stamps.map(|it| (path.clone(), it)));
        }
        Ok(loans)
    }

    /// Takes those that are as they were lent. Nothing may run in `copy` any more.
    pub fn take_back(&self, loans: &mut Loans, copy: &Folder) -> Result<()> {
        for (path, (own, stamps)) in std::mem::take(&mut loans.held) {
            let is_untouched = copy.resolve(&path).is_ok_and(|it| it == path)
                && stamp_of(copy, &path) == Some(own)
                && stamps_in(copy, &path).is_some_and(|now| now == stamps);
            if !is_untouched {
                continue;
            }
            let name = fastrand::u64(..).to_string();
            // A command may have locked the folder around it.
            if copy
                .handle()
                .rename(&path, self.store(copy)?, &name)
                .is_ok()
            {
                copy.make_folder(&path)?;
                loans.returned.insert(path.clone());
                lock(&self.spares).push(SpareFolder { path, stamps, name });
            }
        }
        Ok(())
    }

    fn store(&self, copy: &Folder) -> Result<&Dir> {
        let store = self.store.get_or_init(|| TempFolder::new(*copy.limits()));
        Ok(store.as_ref().map_err(Clone::clone)?.folder.handle())
    }
}

/// Whether any copy has it just as it is, and the grader has no need of it there.
fn is_plain(submission: &Folder, entry: &Entry) -> bool {
    let (path, name) = (&entry.path, entry.path.name());
    matches!(entry.kind, FileKind::File | FileKind::Dir)
        && entry.mode & OWNER_S_ACCESS == OWNER_S_ACCESS
        && entry.size <= submission.limits().file_size.bytes()
        && !submission.blanks.has(path)
        && !submission.left_out().contains(path)
        && !names::is_machine_bound(name)
        && !names::is_read_unasked(name)
}

/// A read is noted only if the last one is older than the last change. With that time ahead, a check cannot
/// tell the next one anything by which files it reads.
fn read_tomorrow() -> FileTimes {
    equal_times().set_accessed(SystemTime::now() + Duration::from_hours(24))
}

/// `None` on a file system that keeps whole seconds, where a change can leave a stamp as it was.
fn stamp_of(copy: &Folder, path: &RelPath) -> Option<Stamp> {
    let stamp = Entry::of(path.clone(), &copy.handle().symlink_metadata(path).ok()?).stamp;
    (stamp.nanoseconds != 0).then_some(stamp)
}

fn stamps_in(copy: &Folder, path: &RelPath) -> Option<Vec<Stamp>> {
    let entries = copy.below(path).ok()?.walk(&RelPath::default(), &|_| true);
    Some(entries.ok()?.into_iter().map(|it| it.stamp).collect())
}
