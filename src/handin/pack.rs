//! Gathers what is to be handed in: everything that grading can read, and nothing that it never does.

use crate::scenario::{Context, packed_services};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::marker::{MARKER, Marker};
use super::needs::{Need, Needs};
use crate::base::{Fault, Limits, Result, interrupt};
use crate::files::clutter::{SERVICE_FILES, is_litter, is_provider};
use crate::files::{Entry, FileKind, Folder, RelPath, Tree, archive};
use crate::git::{Checkout, IgnoreRules};
use crate::lab::{Lab, Reads};
use crate::settings::LearnerId;
use crate::terraform::names;

pub(super) enum PackedItem {
    /// These two have their modes.
    Dir(u32),
    File(Vec<u8>, u32),
    Link(String),
}

pub struct PackedWork {
    /// Parents come first. The marker is not among them.
    pub(super) items: BTreeMap<RelPath, PackedItem>,
    /// Of their contents.
    size: u64,
    pub(super) marker: Marker,
    /// The work's repository, or else only its `.gitignore` files.
    pub(super) checkout: Option<Checkout>,
    pub has_history: bool,
    /// What is too large to grade, and is read by no check.
    pub too_large: Vec<RelPath>,
    /// What Git ignores and the lab does not need.
    pub ignored: Vec<RelPath>,
    pub(super) ignored_but_needed: BTreeMap<RelPath, Need>,
}

impl PackedWork {
    /// Fails if the work would be refused for its size.
    pub fn gather(folder: &Folder, lab: &Lab, learner: Option<&LearnerId>) -> Result<Self> {
        let reads = Reads::of(lab);
        let has_history = reads.include_history();
        let is_wanted = |path: &RelPath| match path.name() {
            ".git" => has_history,
            "hooks" if path.parent().name() == ".git" => false,
            MARKER | SERVICE_FILES => path.depth() > 1,
            name => !is_provider(path) && !is_litter(name),
        };
        let mut entries = folder.walk(&RelPath::default(), &is_wanted)?;
        entries.retain(|entry| is_wanted(&entry.path) || is_provider(&entry.path));
        let checkout =
            Checkout::around(folder, Path::new("/")).or_else(|| Checkout::exported(folder));
        let IgnoredFiles {
            unneeded: ignored,
            needed,
        } = match &checkout {
            Some(checkout) => {
                IgnoredFiles::among(&entries, checkout, Needs::of(lab, reads, folder))
            }
            None => IgnoredFiles::default(),
        };
        entries.retain(|entry| !ignored.contains(&entry.path.parent()));
        let mut packed = Self {
            items: BTreeMap::new(),
            size: 0,
            marker: Marker::renewed(folder, &lab.id, learner),
            checkout,
            has_history,
            too_large: Vec::new(),
            ignored: Vec::new(),
            ignored_but_needed: needed,
        };
        packed.marker.ticket = None;

        for Entry {
            path, kind, mode, ..
        } in entries
        {
            interrupt::check()?;
            if ignored.contains(&path) || is_provider(&path) {
                packed.leave_out(path, kind);
            } else if kind == FileKind::File && is_earlier_archive(folder, &path, lab) {
                continue;
            } else if let Err(fault @ Fault::OverLimit(_)) = require_gradable(folder, &path, kind) {
                if reads.include(&path) || names::is_learner_s_input(&path) {
                    return Err(fault);
                }
                packed.too_large.push(path);
            } else if let Some(item) = item_at(folder, &path, kind, mode)? {
                packed.add(path, item, folder.limits())?;
            }
        }
        Ok(packed)
    }

    /// Adds what the learner's servers have kept.
    pub fn add_services(&mut self, context: &Context<'_>) -> Result<()> {
        for service in context.lab.packed_services() {
            let place = packed_services::place_in_work(service)?;
            for folder in [place.parent(), place.clone()] {
                self.items.insert(folder, PackedItem::Dir(0o700));
            }
            let Some(kept) = packed_services::kept_by(service, context)? else {
                continue;
            };
            for Entry {
                path, kind, mode, ..
            } in kept.walk(&RelPath::default(), &|_| true)?
            {
                if let Some(item) = item_at(&kept, &path, kind, mode)? {
                    self.add(place.join(path)?, item, kept.limits())?;
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, path: RelPath, item: PackedItem, limits: &Limits) -> Result<()> {
        if let PackedItem::File(bytes, _) = &item {
            self.size += bytes.len() as u64;
        }
        self.items.insert(path, item);
        limits.check_total_size(self.size)
    }

    fn leave_out(&mut self, path: RelPath, kind: FileKind) {
        let slash = if kind == FileKind::Dir { "/" } else { "" };
        self.marker.left_out.push(format!("{path}{slash}"));
        // Nobody misses what `init` makes.
        if !is_provider(&path) && !path.has_part(names::DATA_DIR) {
            self.ignored.push(path);
        }
    }

    pub fn files(&self) -> impl Iterator<Item = (&RelPath, &[u8])> {
        self.items.iter().filter_map(|(path, item)| match item {
            PackedItem::File(bytes, _) => Some((path, &bytes[..])),
            _ => None,
        })
    }
}

#[derive(Default)]
struct IgnoredFiles {
    /// With each ignored folder that holds nothing else.
    unneeded: BTreeSet<RelPath>,
    needed: BTreeMap<RelPath, Need>,
}

impl IgnoredFiles {
    /// `entries` have parents first.
    fn among(entries: &[Entry], checkout: &Checkout, mut needs: Needs<'_>) -> Self {
        let rules = IgnoreRules::of_own(checkout);
        let mut ignored = BTreeSet::new();
        for Entry { path, kind, .. } in entries {
            let is_history = path.has_part(".git");
            if !is_history && (ignored.contains(&path.parent()) || rules.ignore(path, *kind)) {
                ignored.insert(path.clone());
            }
        }
        for Entry { path, .. } in entries.iter().filter(|it| it.kind == FileKind::Link) {
            if !ignored.contains(path) || needs.of_file(path) != Need::None {
                needs.follow_link(path);
            }
        }
        let mut needed = BTreeMap::new();
        let mut filled = BTreeSet::new();
        for Entry { path, kind, .. } in entries.iter().rev() {
            // An empty folder gives nothing away, and an unused workspace is no more than that.
            let is_kept = match kind {
                FileKind::Dir => !filled.contains(path) && !is_provider(path),
                _ if !ignored.contains(path) || checkout.tracks(path) => true,
                _ => match needs.of_file(path) {
                    Need::None => false,
                    need => {
                        needed.insert(path.clone(), need);
                        true
                    }
                },
            };
            filled.insert(path.parent());
            let mut kept = path.clone();
            while is_kept && !kept.is_root() {
                ignored.remove(&kept);
                kept = kept.parent();
            }
        }
        Self {
            unneeded: ignored,
            needed,
        }
    }
}

fn is_earlier_archive(folder: &Folder, path: &RelPath, lab: &Lab) -> bool {
    let most_bytes = folder.limits().total_size.bytes();
    let names = archive::names(&folder.root().join(path), most_bytes);
    names.is_some_and(|(names, _)| names.contains(&format!("{}/{MARKER}", lab.id)))
}

fn item_at(
    folder: &Folder,
    path: &RelPath,
    kind: FileKind,
    mode: u32,
) -> Result<Option<PackedItem>> {
    Ok(Some(match kind {
        FileKind::Special => return Ok(None),
        FileKind::Dir => PackedItem::Dir(folder.mode(path)),
        FileKind::Link => PackedItem::Link(folder.link_target(path)?.display().to_string()),
        FileKind::File => PackedItem::File(folder.read(path)?, mode),
    }))
}

fn require_gradable(folder: &Folder, path: &RelPath, kind: FileKind) -> Result<()> {
    match kind {
        FileKind::Dir if folder.left_out().contains(path) => folder.list(path).map(drop),
        FileKind::File => folder.open_file(path).map(drop),
        _ => Ok(()),
    }
}
