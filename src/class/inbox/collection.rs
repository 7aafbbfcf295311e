//! A folder of the class's Git repositories, which `--collect` fills from the roster.
//!
//! ```text
//! NAME/                  the latest clone
//! .earlier/NAME/N/       the clones that it has replaced
//! .collected.json        which commits each had, and when they were first seen
//! ```

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::entry::{InboxEntry, Upload};
use crate::base::{
    CommandError, Fault, Listener, OrGraderFault, Result, UsageError, atomic, in_parallel,
    interrupt, lock, require_empty, track,
};
use crate::class::people::roster::Roster;
use crate::class::platforms::{Arrival, Sender, repository};
use crate::class::spelling::harmless;
use crate::git::{refs_of_clone, tips_of_clone};
use crate::grade::to_json;
use crate::scenario::Grader;
use crate::toolchain::ToolRelease;

const RECORD: &str = ".collected.json";
const AT_ONCE: usize = 4;

pub struct Collection {
    folder: PathBuf,
    /// By the names of their clones.
    repositories: BTreeMap<String, Repository>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Repository {
    /// `None` once the roster no longer has it.
    address: Option<String>,
    /// When the latest look began that reached it.
    looked_at: Option<Timestamp>,
    /// The commits in the clone that may be graded.
    tips: Vec<String>,
    seen: BTreeMap<String, Arrival>,
    /// Why the latest look did not reach it.
    trouble: Option<String>,
}

impl Collection {
    /// `None` if nothing has been collected there.
    pub fn open(folder: &Path) -> Result<Option<Self>, UsageError> {
        let path = folder.join(RECORD);
        let Ok(bytes) = fs::read(&path) else {
            return Ok(None);
        };
        let repositories: BTreeMap<String, _> =
            serde_json::from_slice(&bytes).map_err(|error| {
                UsageError::new(format!("{} cannot be read: {error}", path.display()))
            })?;
        let repositories = repositories
            .into_iter()
            .filter(|(name, _)| harmless(name) == *name)
            .collect();
        let folder = std::path::absolute(folder).unwrap_or(folder.to_owned());
        Ok(Some(Self {
            folder,
            repositories,
        }))
    }

    /// Clones each repository of the roster anew.
    pub fn collect(
        folder: &Path,
        roster: &Roster,
        grader: &Grader<'_>,
    ) -> Result<(), CommandError> {
        let mut repositories = match Self::open(folder)? {
            Some(earlier) => earlier.repositories,
            None => require_empty(folder).map(|()| BTreeMap::new())?,
        };
        let wanted = addresses(roster, grader.listener)?;
        for (name, repository) in &mut repositories {
            repository
                .address
                .take_if(|_| !wanted.iter().any(|(it, _)| it == name));
        }
        let folder = &std::path::absolute(folder).could_not("find the folder to collect into")?;
        atomic::write(&folder.join(RECORD), to_json(&repositories))?;
        let git = grader.toolchain.tool("git", ToolRelease::Any)?.path;
        let repositories = Mutex::new(repositories);
        let looks = in_parallel(&wanted, AT_ONCE, |(name, address)| -> Result<()> {
            let mut own = lock(&repositories).get(name).cloned().unwrap_or_default();
            if own.address.replace(address.clone()).as_ref() != Some(address) {
                own.looked_at = None;
            }
            let clone = |to: &Path| repository::clone(&git, address, to, grader.settings);
            let looked = track(grader.listener, name, || own.look(folder, name, clone));
            interrupt::check()?;
            own.trouble = looked
                .err()
                .map(|fault| format!("Could not get {address}. {fault}"));
            let mut all = lock(&repositories);
            all.insert(name.clone(), own);
            atomic::write(&folder.join(RECORD), to_json(&*all))
        });
        Ok(looks.into_iter().collect::<Result<()>>()?)
    }

    /// Somebody whose repository has no commit has handed in nothing.
    pub fn entries(&self, listener: &dyn Listener) -> Vec<InboxEntry> {
        let mut entries = Vec::new();
        for (name, repository) in self
            .repositories
            .iter()
            .filter(|(_, it)| it.address.is_some())
        {
            let path = match (&repository.trouble, repository.tips.is_empty()) {
                (None, true) => continue,
                (Some(trouble), true) => Err(Fault::grader(trouble)),
                (trouble, false) => {
                    trouble.iter().for_each(|it| {
                        listener.warn(&format!(
                            "{name} is graded as it was collected earlier. {it}"
                        ))
                    });
                    Ok(self.folder.join(name))
                }
            };
            entries.push(InboxEntry {
                sender: Sender {
                    name: name.clone(),
                    ..Sender::default()
                },
                uploads: vec![Upload {
                    name: String::new(),
                    label: String::new(),
                    order: 0,
                    path,
                }],
            });
        }
        entries
    }

    pub fn arrival(&self, name: &str, commit: &str) -> Option<Arrival> {
        self.repositories.get(name)?.seen.get(commit).copied()
    }
}

impl Repository {
    /// A clone is never removed, since a learner can rewrite their history.
    fn look(
        &mut self,
        folder: &Path,
        name: &str,
        clone: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<()> {
        let attempt = format_args!("write to {}", folder.display());
        let fresh = tempfile::Builder::new()
            .prefix(".clone-")
            .tempdir_in(folder)
            .could_not(attempt)?;
        let began = Timestamp::now();
        clone(fresh.path())?;
        let (tips, place) = (tips_of_clone(fresh.path()), folder.join(name));
        let refs = refs_of_clone(fresh.path());
        if tips.is_empty() && !refs.is_empty() {
            return Err(Fault::grader(
                "It has commits, but its default branch does not exist. Make another branch the default.",
            ));
        }
        if tips != self.tips || !place.exists() || refs != refs_of_clone(&place) {
            if place.exists() {
                let earlier = folder.join(".earlier").join(name);
                fs::create_dir_all(&earlier).could_not(attempt)?;
                let number = earlier.read_dir().could_not(attempt)?.count() + 1;
                fs::rename(&place, earlier.join(number.to_string())).could_not(attempt)?;
            }
            fs::rename(fresh.path(), place).could_not(attempt)?;
        }
        let arrival = Arrival {
            after: self.looked_at.replace(began),
            by: Timestamp::now(),
        };
        for tip in &tips {
            self.seen.entry(tip.clone()).or_insert(arrival);
        }
        self.tips = tips;
        Ok(())
    }
}

/// Each once, after the name of its clone.
fn addresses(
    roster: &Roster,
    listener: &dyn Listener,
) -> Result<Vec<(String, String)>, UsageError> {
    let mut by_name = BTreeMap::<String, (String, String)>::new();
    let mut without = Vec::new();
    let people = roster.people().iter();
    for (person, (name, address)) in
        people.flat_map(|it| std::iter::repeat(it).zip(it.repositories()))
    {
        let name = harmless(name);
        if repository::folder_for(address).is_none() {
            without.push(person);
            continue;
        }
        let (_, first) = by_name
            .entry(name.to_lowercase())
            .or_insert((name.clone(), address.clone()));
        let plain = |address: &str| {
            address
                .trim_end_matches('/')
                .trim_end_matches(".git")
                .to_lowercase()
        };
        if plain(first) != plain(address) {
            return Err(UsageError::new(format!(
                "the roster has two repositories for the submission {name}: {first} and {address}. Give each a name of its own in the column `submission`"
            )));
        }
    }
    if by_name.is_empty() {
        return Err(UsageError::new(
            "`--collect` needs a `--roster` with the address of each repository in its column `url`",
        ));
    }
    for person in without {
        listener.warn(&format!(
            "The roster has no address of a repository for {}.",
            person.label()
        ));
    }
    Ok(by_name.into_values().collect())
}
