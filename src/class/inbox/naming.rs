//! Gathers what was found by learner, and gives each learner's row a name of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::canvas_ids;
use super::entry::{InboxEntry, Upload};
use crate::base::{Listener, Result, join, printable};
use crate::class::people::roster::Roster;
use crate::class::platforms;
use crate::class::platforms::{DownloadPart, Identity, Receipt, Receipts, Sender};
use crate::class::spelling::harmless;
use crate::files::archive::{is_folder_or_archive, without_ending};
use crate::handin::WorkPattern;

/// A file or folder that is some learner's.
pub struct FoundPath {
    /// Its own name, with an archive's ending.
    pub name: String,
    /// The name of the path that it was found under. `None` if it is that path.
    pub under: Option<String>,
    /// What a platform's name for it says.
    part: Option<DownloadPart>,
    /// Or why it could not be unpacked.
    path: Result<PathBuf>,
}

impl FoundPath {
    pub fn new(name: String, path: Result<PathBuf>, receipts: Option<&Receipts>) -> Self {
        let is_dir = path.as_ref().map_or(!name.contains('.'), |it| it.is_dir());
        Self {
            part: platforms::recognise(&name, is_dir, receipts),
            name,
            under: None,
            path,
        }
    }
}

/// Picks one reading of each name that has several.
pub fn settle_ids(all: &mut [FoundPath], roster: &Roster, listener: &dyn Listener) {
    let parts = all
        .iter_mut()
        .filter_map(|it| Some((it.part.as_mut()?, it.path.as_deref().ok())));
    platforms::blackboard::settle(parts);
    for found in all {
        let Some(part) = &mut found.part else {
            continue;
        };
        if canvas_ids::settle(part, roster) == canvas_ids::Certainty::Guessed {
            listener.warn(&format!(
                "{} is taken to be from the Canvas user {}, though its name can be read in another way. `--gradebook` settles that.",
                printable(&found.name),
                part.from.id
            ));
        }
    }
}

/// Sorted by name.
pub fn entries(
    all: Vec<FoundPath>,
    pattern: &WorkPattern,
    has_several_paths: bool,
    listener: &dyn Listener,
) -> Vec<InboxEntry> {
    let false_ids = canvas_ids::false_ids(all.iter().flat_map(|found| &found.part));
    let mut learners: BTreeMap<Identity, Vec<(Upload, Receipt)>> = BTreeMap::new();
    let mut plain = Vec::new();
    for mut found in all {
        if let Some(part) = found.part.take_if(|it| !false_ids.contains(&it.from.id)) {
            let uploads = learners.entry(part.from).or_default();
            let upload = Upload {
                name: part.original,
                label: join(found.under.iter().chain([&found.name]), "/"),
                order: part.order,
                path: found.path,
            };
            uploads.push((upload, part.receipt));
        } else if found.path.as_deref().map_or(true, is_folder_or_archive) {
            plain.push(found);
        } else {
            let name = printable(&found.name);
            listener.warn(&format!(
                "{name} is no folder or archive, so it was passed over."
            ));
        }
    }

    let mut entries = Vec::from_iter(
        learners
            .into_iter()
            .map(|(learner, uploads)| platform_entry(learner, uploads, pattern)),
    );
    entries.extend(plain_entries(&plain, pattern, has_several_paths));
    make_names_distinct(&mut entries);
    entries.sort_by(|a, b| a.sender.name.cmp(&b.sender.name));
    entries
}

fn platform_entry(
    learner: Identity,
    mut uploads: Vec<(Upload, Receipt)>,
    pattern: &WorkPattern,
) -> InboxEntry {
    uploads.sort_by_key(|(upload, _)| upload.order);
    // A later attempt with nothing of the work does not make the work late.
    if learner.platform.has_all_attempts()
        && let Some((last, _)) = uploads.iter().rfind(|(it, _)| it.may_hold_work(pattern))
    {
        let last = last.order;
        uploads.retain(|(upload, _)| upload.order <= last);
    }
    let (mut uploads, mut receipts): (Vec<_>, Vec<_>) = uploads.into_iter().unzip();
    let names = BTreeSet::from_iter(uploads.iter().map(|upload| &upload.name));
    if names.len() == uploads.len() {
        for upload in &mut uploads {
            upload.label.clone_from(&upload.name);
        }
    }
    let sender = Sender {
        name: learner.label(),
        lms: Some(learner),
        receipt: receipts.pop().unwrap_or_default(),
    };
    InboxEntry { sender, uploads }
}

/// For what came from no platform. The name of the given path goes before a name that would not say
/// whose the work is: as in ada/work.zip and bob/lab.zip, or monday/ada and friday/ada.
fn plain_entries(
    all: &[FoundPath],
    pattern: &WorkPattern,
    has_several_paths: bool,
) -> Vec<InboxEntry> {
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    let mut places: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for FoundPath { name, under, .. } in all {
        *counts.entry(under).or_default() += 1;
        let places = places.entry(without_ending(name)).or_default();
        places.insert(under);
    }
    let entry = |found: &FoundPath| {
        let own = without_ending(&found.name);
        let is_alone = counts[&found.under] == 1;
        let is_unclear = has_several_paths && (is_alone || places[own].len() > 1);
        let name = match found.under.as_deref().map(without_ending) {
            Some(given) if is_alone && pattern.is_folder_name(own) => given.to_owned(),
            Some(given) if is_unclear => format!("{given}_{own}"),
            _ => own.to_owned(),
        };
        InboxEntry {
            sender: Sender {
                name,
                ..Sender::default()
            },
            uploads: vec![Upload {
                name: String::new(),
                label: String::new(),
                order: 0,
                path: found.path.clone(),
            }],
        }
    };
    all.iter().map(entry).collect()
}

/// Names that differ only in case are told apart too, since some file systems would not.
fn make_names_distinct(entries: &mut [InboxEntry]) {
    let mut taken = BTreeSet::new();
    for InboxEntry { sender, .. } in entries {
        let name = harmless(&sender.name);
        sender.name.clone_from(&name);
        let mut number = 1;
        while !taken.insert(sender.name.to_lowercase()) {
            number += 1;
            sender.name = format!("{name}-{number}");
        }
    }
}
