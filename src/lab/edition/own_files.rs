//! Picks those of a lab's files that its visible checks, its texts and its starter are known to read.

use std::collections::{BTreeMap, BTreeSet};
use std::ptr;

use regex::{Regex, regex};

use super::visible::VisibleLab;
use crate::base::{CommandError, composed, join};
use crate::expr::LabUse;
use crate::files::clutter::is_litter;
use crate::files::{FileKind, RelPath};
use crate::lab::dir::LAB_FILE;
use crate::lab::model::solution::{self, STARTER_FOLDER};
use crate::stand_in::PACKS_FOLDER;

/// Where authors keep what their solutions copy.
const SOLUTION_FOLDER: &str = "solution";

/// The lab's definitions, which hold what must stay hidden.
const DEFINITIONS: [&str; 5] = [LAB_FILE, solution::FILE, "locales", "checks", PACKS_FOLDER];

#[derive(Default)]
pub struct ChosenFiles {
    pub published: Vec<RelPath>,
    /// Those that are published, which may be empty.
    pub folders: Vec<RelPath>,
    /// By neither side.
    pub unused: Vec<RelPath>,
    pub warnings: Vec<String>,
}

/// One way in which a lab gets at some of its files.
struct Reach {
    /// For messages.
    written: String,
    way: Way,
    /// With the folders among them.
    files: BTreeSet<RelPath>,
}

/// From the least to the most sure that each file is meant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Way {
    Computed,
    Search,
    WholeFolder,
    ByName,
}

/// Those that lead to each file.
type Reaches<'r> = BTreeMap<&'r RelPath, Vec<&'r Reach>>;

pub fn choose(visible: &VisibleLab) -> Result<ChosenFiles, CommandError> {
    let lab = &visible.full;
    let entries = lab.dir.files.work()?;
    let all = BTreeSet::from_iter(entries.iter().map(|it| as_named(&it.path)));
    let links = entries.iter().filter(|it| it.kind == FileKind::Link);
    let links = BTreeSet::from_iter(links.map(|it| as_named(&it.path)));
    let attached = LabUse {
        taken: lab.attachments.iter().map(as_named).collect(),
        ..LabUse::default()
    };
    let open = visible.open.iter().chain([&attached]);
    let open = Vec::from_iter(open.flat_map(|it| reaches(it, &all, &links)));
    let secret = reaches(&visible.secret, &all, &links);
    let (open, secret) = (by_file(&open), by_file(&secret));

    let mut chosen = ChosenFiles::default();
    let place = &lab.dir.location;
    let mut compared = BTreeMap::new();
    for entry in entries {
        let (file, kind) = (entry.path, entry.kind);
        let lies_in = |name: &str| file.as_ref().starts_with(name);
        let is_definition = DEFINITIONS.into_iter().any(lies_in);
        let secret = secret.get(&as_named(&file)).map_or(&[][..], Vec::as_slice);
        let is_secret = lies_in(SOLUTION_FOLDER) || !secret.is_empty();
        let open = open.get(&as_named(&file)).into_iter().flatten();
        let surest = open.max_by_key(|it| (it.way, usize::MAX - it.files.len()));
        let Some(reach) = surest.filter(|it| it.way == Way::ByName || !is_leftover(file.name()))
        else {
            let is_unused = kind != FileKind::Dir && !is_secret && !is_definition;
            chosen.unused.extend(is_unused.then_some(file));
            continue;
        };
        // A folder or a glob may take in a file that its author meant to keep back.
        let is_within = |other| {
            let pair = compared.entry((ptr::from_ref(*reach), ptr::from_ref(other)));
            *pair.or_insert_with(|| reach.is_within(other))
        };
        let is_shared = !lies_in(SOLUTION_FOLDER) && secret.iter().copied().all(is_within);
        let is_meant = reach.way == Way::ByName || lies_in(STARTER_FOLDER) || is_shared;
        let written = &reach.written;
        let refusal = match kind {
            FileKind::Dir => {
                let is_kept = is_meant || reach.way == Way::Search;
                if is_kept && reach.way != Way::Computed && !is_definition {
                    chosen.folders.push(file);
                }
                continue;
            }
            FileKind::Link | FileKind::Special => {
                format!("{place}/{file} is no plain file; put a copy in its place")
            }
            _ if is_definition || !is_meant => format!(
                "in {place}, {written} takes in {file}, which learners must not get; move it out of there, or name it in `attachments` if they may"
            ),
            _ if reach.way == Way::Computed => format!(
                "in {place}, the computed path {written} may lead to {file}; if learners may have all that it can lead to, name those files or their folder in `attachments`, and else move them out of there"
            ),
            _ => {
                if lies_in(SOLUTION_FOLDER) {
                    chosen.warnings.push(format!(
                        "{place}/{file} is published, since the rest of the lab needs it too."
                    ));
                }
                chosen.published.push(file);
                continue;
            }
        };
        return Err(CommandError::usage(refusal));
    }
    Ok(chosen)
}

impl Reach {
    /// Whether this singles out a part of what `secret` has, or both take the same folder whole. The
    /// same search is no such sign, since each side may go on to pick from what it finds.
    fn is_within(&self, secret: &Self) -> bool {
        let is_same_folder = self.way == Way::WholeFolder && self.written == secret.written;
        let is_part = self.files.len() < secret.files.len() && secret.way != Way::Computed;
        is_same_folder || (is_part && self.files.is_subset(&secret.files))
    }
}

/// `all` are the lab's files and folders.
fn reaches(used: &LabUse, all: &BTreeSet<RelPath>, links: &BTreeSet<RelPath>) -> Vec<Reach> {
    let below = |top: &RelPath| {
        let from_there = all.range(top.clone()..);
        BTreeSet::from_iter(from_there.take_while(|it| it.below(top).is_some()).cloned())
    };
    let mut reaches = Vec::new();
    let mut add = |written, way, files| {
        reaches.push(Reach {
            written,
            way,
            files,
        })
    };
    for ((folder, glob), files) in &used.found {
        let written = format!("the search of `lab:{folder}` for {glob}");
        add(written, Way::Search, files.clone());
    }
    let found = BTreeSet::from_iter(used.found.values().flatten());
    for path in &used.computed {
        let pattern = join(path.to_string().split('*').map(regex::escape), ".*");
        let pattern = Regex::new(&format!("(?s)^{pattern}(/|$)"));
        let mut files = below(&path.before_glob());
        files.retain(|file| pattern.iter().all(|it| it.is_match(&file.to_string())));
        add(format!("`lab:{path}`"), Way::Computed, files);
    }
    let searched = used.found.keys().map(|(folder, _)| folder);
    let followed = BTreeSet::from_iter(searched.chain(&used.taken).chain(&used.computed));
    for path in used.taken.union(&used.written) {
        let mut files = below(path);
        let steps = Vec::from_iter(path.as_ref().ancestors().flat_map(RelPath::new));
        // What lies behind a link is not listed, so the link stands for it.
        files.extend(steps.iter().find(|it| links.contains(it)).cloned());
        let is_from_search =
            !used.written.contains(path) && steps.iter().any(|it| found.contains(it));
        let next = followed.range::<&RelPath, _>(path..).next();
        let way = match (used.taken.contains(path), files.len() > 1) {
            // A name that a search gave says no more than the search did.
            (true, false) if is_from_search && found.contains(path) => continue,
            (true, _) if is_from_search => Way::Search,
            (true, false) => Way::ByName,
            (true, true) => Way::WholeFolder,
            (false, _) if next.is_some_and(|it| it.below(path).is_some()) => continue,
            // These went where they could not be followed.
            (false, false) => Way::Search,
            (false, true) => Way::Computed,
        };
        add(format!("`lab:{path}`"), way, files);
    }
    reaches
}

fn by_file(reaches: &[Reach]) -> Reaches<'_> {
    let mut index = Reaches::new();
    for reach in reaches {
        for file in &reach.files {
            index.entry(file).or_default().push(reach);
        }
    }
    index
}

/// As an expression spells it.
fn as_named(path: &RelPath) -> RelPath {
    RelPath::new(&*composed(&path.to_string())).unwrap_or(path.clone())
}

/// What an editor or a file manager has left.
fn is_leftover(name: &str) -> bool {
    is_litter(name) || regex!(r"^\.?#|(\.(bak|orig|sw[a-p])|~)$").is_match(name)
}
