//! Finds the big folders that would put a submission past its limits, such as a virtual environment.
//!
//! They go by weight and not by name. Leaving them out costs only the checks that read in them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::marker::MARKER;
use crate::base::{Limits, Result, interrupt};
use crate::files::archive::{ArchiveFormat, Member, MemberContent, has_ending};
use crate::files::clutter::{is_provider, is_tool_folder};
use crate::files::unpack::PASSED_OVER_FACTOR;
use crate::files::{Entry, FileKind, Folder, MOST_ENTRIES_FACTOR, RelPath};
use crate::terraform::names;

/// A folder is big if it takes more than this part of a limit.
const BIG_PART: u64 = 16;
/// However low the limits are set, a folder with less than this is never big.
const LEAST_BIG: Weight = Weight {
    bytes: 1 << 16,
    entries: 16,
    is_work: false,
};

#[derive(Default, Clone, Copy)]
struct Weight {
    bytes: u64,
    entries: u64,
    /// Whether configuration or a marker lies directly in it.
    is_work: bool,
}

struct Survey {
    limits: Limits,
    /// What lies directly in each folder.
    folders: BTreeMap<RelPath, Weight>,
    entries: usize,
}

/// What cannot be listed counts as small. The checks that need it will say what is wrong.
pub fn in_folder(folder: &Folder) -> BTreeSet<RelPath> {
    let mut survey = Survey::new(*folder.limits());
    let mut pending = vec![RelPath::default()];
    while let Some(dir) = pending.pop() {
        for Entry {
            path, kind, size, ..
        } in folder.on_disk(&dir).unwrap_or_default()
        {
            let Ok(path) = dir.join(path) else {
                continue;
            };
            if survey.add(&path, size).is_err() {
                return BTreeSet::new();
            }
            let is_in_reach = path.depth() <= survey.limits.depth;
            if kind == FileKind::Dir && is_in_reach && !is_tool_folder(path.name()) {
                pending.push(path);
            }
        }
    }
    survey.bulk()
}

/// By the sizes that the archive claims, which unpacking then holds it to.
pub fn in_archive(format: ArchiveFormat, path: &Path, limits: Limits) -> Result<BTreeSet<RelPath>> {
    let mut survey = Survey::new(limits);
    let mut claimed: u64 = 0;
    format.read(path, &mut |Member { name, content }| {
        claimed = claimed.saturating_add(content.size());
        limits.check_total_size(claimed / (PASSED_OVER_FACTOR + 1))?;
        let path = RelPath::new(name).unwrap_or_default();
        limits.check_depth(&path, path.depth())?;
        let takes_room = matches!(content, MemberContent::File(_)) && !is_provider(&path);
        survey.add(&path, if takes_room { content.size() } else { 0 })
    })?;
    Ok(survey.bulk())
}

impl Survey {
    fn new(limits: Limits) -> Self {
        Self {
            limits,
            folders: BTreeMap::new(),
            entries: 0,
        }
    }

    fn add(&mut self, path: &RelPath, size: u64) -> Result<()> {
        interrupt::check()?;
        self.entries += 1;
        let folders = self.folders.len();
        self.limits
            .check_file_count(self.entries.max(folders) / MOST_ENTRIES_FACTOR)?;
        let name = path.name();
        // A file past its own limit is never copied.
        let is_kept = size <= self.limits.file_size.bytes() || has_ending(name);
        let weight = self.folders.entry(path.parent()).or_default();
        weight.entries += 1;
        weight.bytes = weight.bytes.saturating_add(if is_kept { size } else { 0 });
        weight.is_work |= name == MARKER || names::is_sign_of_work(name);
        Ok(())
    }

    /// Empty if everything fits, and if the rest would not fit either.
    fn bulk(mut self) -> BTreeSet<RelPath> {
        let most_bytes = self.limits.total_size.bytes();
        let most_entries = self.limits.file_count as u64;
        let big_bytes = LEAST_BIG.bytes.max(most_bytes / BIG_PART);
        let big_entries = LEAST_BIG.entries.max(most_entries / BIG_PART);
        let mut whole = Weight::default();
        for weight in self.folders.values() {
            whole.take_in(*weight);
        }
        let mut bulk = BTreeSet::new();
        let mut rest = whole;
        // A folder sorts after its parent, so each has taken in its children by its turn.
        while let Some((dir, weight)) = self.folders.pop_last().filter(|(it, _)| !it.is_root()) {
            let has_many_bytes = whole.bytes > most_bytes && weight.bytes > big_bytes;
            let has_many_entries = whole.entries > most_entries && weight.entries > big_entries;
            let is_history = dir.has_part(".git");
            if !has_many_bytes && !has_many_entries {
                self.folders
                    .entry(dir.parent())
                    .or_default()
                    .take_in(weight);
            } else if !weight.is_work && !is_history {
                rest.bytes -= weight.bytes;
                rest.entries -= weight.entries;
                bulk.insert(dir);
            }
        }
        let has_room = rest.bytes <= most_bytes && rest.entries <= most_entries;
        if has_room { bulk } else { BTreeSet::new() }
    }
}

impl Weight {
    fn take_in(&mut self, other: Self) {
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.entries += other.entries;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::join;
    use crate::testing::default_settings;

    /// Each group is a path in which `#` is counted up, how many there are, and the size of each.
    fn bulk_of(groups: &[(&str, usize, u64)]) -> String {
        let mut survey = Survey::new(default_settings().limits);
        for (pattern, count, size) in groups {
            for number in 0..*count {
                let path = RelPath::new(pattern.replace('#', &number.to_string())).unwrap();
                survey.add(&path, *size).unwrap();
            }
        }
        join(survey.bulk(), " ")
    }

    #[test]
    fn only_what_breaks_a_limit_is_left_out_and_never_the_folders_around_it() {
        let work = ("lab/app/main.tf", 1, 100);
        let heavy = ("lab/.venv/lib/#.so", 40, 15 << 20);
        let many = ("lab/node_modules/#/index.js", 25_000, 10);
        assert_eq!(bulk_of(&[work, heavy]), "lab/.venv/lib");
        assert_eq!(bulk_of(&[many, heavy]), "lab/.venv/lib lab/node_modules");
        assert_eq!(bulk_of(&[work, ("lab/data/#", 10, 15 << 20)]), "");
        assert_eq!(bulk_of(&[work, ("lab/app/#.txt", 25_000, 1)]), "");
    }
}
