//! Blackboard's download: `ASSIGNMENT_USER_attempt_TIME_FILE`, beside a note `ASSIGNMENT_USER_attempt_TIME.txt`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use regex::regex;

use super::identity::{DownloadPart, Identity, Platform, Receipt};
use crate::base::{decode, printable};

/// The learner's name stands in the first line of a note.
const NOTE_BYTES: u64 = 1024;

/// Until `settle`, the id is the assignment and the user together, since either may have a `_` in it.
pub fn part(name: &str) -> Option<DownloadPart> {
    let pattern = regex!(
        r"(?s)^(.+?_.+?)_attempt_([0-9]{4}-[0-9]{2}-[0-9]{2})-([0-9]{2}-[0-9]{2}-[0-9]{2})(?:\.txt|_(.*))$"
    );
    let found = pattern.captures(name)?;
    Some(DownloadPart {
        from: Identity {
            platform: Platform::Blackboard,
            id: printable(&found[1]),
            name: String::new(),
        },
        order: format!("{}{}", &found[2], &found[3])
            .replace('-', "")
            .parse()
            .ok()?,
        original: found.get(4).map_or("", |it| it.as_str()).to_owned(),
        receipt: Receipt {
            time: Some(format!("{} {}", &found[2], found[3].replace('-', ":"))),
            ..Receipt::default()
        },
    })
}

/// Gives each part its user and their name from the notes. Without one, the user is what follows the
/// start that all names share.
pub fn settle<'p>(parts: impl Iterator<Item = (&'p mut DownloadPart, Option<&'p Path>)>) {
    let parts = Vec::from_iter(parts.filter(|(it, _)| it.from.platform == Platform::Blackboard));
    let notes = parts.iter().filter(|(it, _)| it.original.is_empty());
    let noted = BTreeMap::from_iter(
        notes.filter_map(|(it, path)| Some((it.from.id.clone(), in_note((*path)?, &it.from.id)?))),
    );
    let starts = BTreeSet::from_iter(parts.iter().map(|(it, _)| it.from.id.clone()));
    for (part, _) in parts {
        let whole = &part.from.id;
        let is_shared = |at: &usize| starts.iter().all(|it| it.starts_with(&whole[..=*at]));
        let cut = whole.rmatch_indices('_').map(|(at, _)| at).find(is_shared);
        let user = whole[cut.map_or(0, |at| at + 1)..].to_owned();
        (part.from.name, part.from.id) = noted.get(whole).cloned().unwrap_or((String::new(), user));
    }
}

/// The name and the user in `Name: Ann Roy (aroy)`, if that user ends `start`.
fn in_note(path: &Path, start: &str) -> Option<(String, String)> {
    let mut bytes = Vec::new();
    File::open(path.is_file().then_some(path)?)
        .ok()?
        .take(NOTE_BYTES)
        .read_to_end(&mut bytes)
        .ok()?;
    let text = decode(&bytes);
    let found = regex!(r"^[^:：\n]*[:：] *(.*?) *\(([^()\n]+)\)").captures(&text)?;
    start
        .ends_with(&format!("_{}", &found[2]))
        .then(|| (printable(&found[1]), printable(&found[2])))
}
