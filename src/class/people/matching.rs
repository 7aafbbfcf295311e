//! Says which people of the roster a submission is from. In doubt it is nobody's.

use std::collections::BTreeSet;

use regex::regex;

use super::person::{Account, Person};
use super::roster::Roster;
use crate::base::folded;
use crate::class::platforms::{Identity, Platform, Sender, Submitter};
use crate::class::spelling::{letters, names_agree};

#[derive(Default)]
pub struct Owners {
    /// Their places in the roster.
    pub listed: Vec<usize>,
    /// Those whom the submission names, and the roster does not.
    pub strangers: Vec<Person>,
    pub warning: Option<String>,
}

pub struct Matcher<'a> {
    roster: &'a Roster,
    /// What may stand before a login in a folder's name, as in the clones of GitHub Classroom.
    prefixes: Vec<String>,
    /// Those whose ids the roster has.
    platforms: BTreeSet<Platform>,
    has_groups: bool,
    /// Those for whom the instructor has named one of these submissions. No other is theirs.
    settled: BTreeSet<usize>,
}

impl Owners {
    fn of(listed: impl IntoIterator<Item = usize>) -> Self {
        Self {
            listed: listed.into_iter().collect(),
            ..Self::default()
        }
    }
}

/// The beginnings, up to a dash or an underscore, that two or more names all have. The longest is last.
pub fn shared_prefixes(names: &[&str]) -> Vec<String> {
    let [first, _, ..] = names else {
        return Vec::new();
    };
    let cuts = first.match_indices(['-', '_']).map(|(at, _)| &first[..=at]);
    let shared = cuts.filter(|prefix| names.iter().all(|name| name.starts_with(prefix)));
    shared.map(str::to_owned).collect()
}

impl<'a> Matcher<'a> {
    pub fn new(roster: &'a Roster, class: &[&Sender], lab: &str) -> Self {
        let plain = class.iter().filter(|sender| sender.lms.is_none());
        let names = Vec::from_iter(plain.map(|sender| sender.name.as_str()));
        let mut prefixes = vec![String::new(), format!("{lab}-")];
        prefixes.extend(shared_prefixes(&names));

        // A roster's ids that fit no upload are the school's own.
        let identities = class.iter().flat_map(|sender| &sender.lms);
        let known = identities.filter(|it| roster.knows_id(it));
        let mut platforms = BTreeSet::from_iter(known.map(|it| it.platform));
        if roster.is_exported {
            let accounts = roster.people().iter().flat_map(|it| &it.account);
            platforms.extend(accounts.map(|it| it.platform));
        }
        Self {
            roster,
            prefixes,
            platforms,
            settled: class
                .iter()
                .flat_map(|it| roster.assigned_to(&it.name))
                .collect(),
            has_groups: roster.people().iter().any(|it| !it.group.is_empty()),
        }
    }

    pub fn owners(&self, sender: &Sender) -> Owners {
        let assigned = self.roster.assigned_to(&sender.name);
        if !assigned.is_empty() {
            return Owners::of(assigned);
        }
        let Some(identity) = &sender.lms else {
            return self.of_folder(&sender.name);
        };
        let has_ids = self.platforms.contains(&identity.platform);
        let mut owners = match identity.platform {
            Platform::Gradescope => return self.of_gradescope(&sender.receipt.submitters),
            Platform::Anonymous => return Owners::default(),
            Platform::Blackboard => Owners::of(self.roster.find(&Person {
                name: identity.name.clone(),
                keys: [folded(&identity.id)].into(),
                ..Person::default()
            })),
            Platform::Canvas if has_ids => self.of_canvas(identity),
            Platform::Moodle if has_ids => self.of_moodle(identity),
            Platform::Canvas | Platform::Moodle => {
                Owners::of(self.roster.owners_of(&identity.name))
            }
        };
        if owners.listed.is_empty() && owners.warning.is_none() {
            owners.strangers.push(Person {
                name: identity.name.clone(),
                account: Account::of(identity),
                keys: (identity.platform == Platform::Blackboard)
                    .then(|| folded(&identity.id))
                    .into_iter()
                    .collect(),
                ..Person::default()
            });
        }
        owners
    }

    fn of_folder(&self, folder: &str) -> Owners {
        let owners_of = |folder: &str| {
            let names = self.prefixes.iter().flat_map(|it| folder.strip_prefix(it));
            let mut owners = names
                .map(|name| self.roster.owners_of(name))
                .find(|it| !it.is_empty())?;
            owners.retain(|it| !self.settled.contains(it));
            Some(owners)
        };
        // GitHub numbers a second repository of the same name.
        let first = || {
            regex!("^(.+)-[1-9]$")
                .captures(folder)
                .and_then(|it| owners_of(&it[1]))
        };
        match owners_of(folder) {
            Some(owners) => Owners::of(owners),
            None if let Some(owners @ [owner, ..]) = first().as_deref() => Owners {
                warning: Some(format!(
                    "is taken for a further repository of {}.",
                    self.roster.people()[*owner].label()
                )),
                ..Owners::of(owners.to_vec())
            },
            None => Owners::default(),
        }
    }

    /// A group's file has the group's name, and the id of one member.
    fn of_canvas(&self, identity: &Identity) -> Owners {
        let Some(place) = self.roster.with_account_of(identity) else {
            return Owners::default();
        };
        let Person { name, group, .. } = &self.roster.people()[place];
        if !group.is_empty() && letters(group) == letters(&identity.name) {
            return Owners::of(self.roster.members(group));
        }
        let warning = format!(
            "has the id of {name}, and another name. If it is a group's, give `--roster` a `group` column, so that every member gets the grade."
        );
        Owners {
            warning: (!names_agree(name, &identity.name)).then_some(warning),
            ..Owners::of([place])
        }
    }

    /// A team's folder has the group's name and the group's number, which is no participant's.
    fn of_moodle(&self, identity: &Identity) -> Owners {
        let members = self.roster.members(&identity.name);
        let Some(place) = self
            .roster
            .with_account_of(identity)
            .filter(|_| members.is_empty())
        else {
            return Owners::of(members);
        };
        let name = &self.roster.people()[place].name;
        let is_theirs = if self.has_groups {
            !name.is_empty() && letters(&identity.name).contains(&letters(name))
        } else {
            names_agree(name, &identity.name)
        };
        if is_theirs {
            return Owners::of([place]);
        }
        Owners {
            warning: Some(format!(
                "has the name of no group, and the number of another participant ({name}), so it gives nobody a grade. Download the worksheet and the submissions again."
            )),
            ..Owners::default()
        }
    }

    fn of_gradescope(&self, submitters: &[Submitter]) -> Owners {
        let mut owners = Owners::default();
        for Submitter { name, sid, email } in submitters {
            let keys = sid.iter().chain(email).map(|key| folded(key));
            let person = Person {
                name: name.clone().unwrap_or_default(),
                email: email.clone().unwrap_or_default(),
                keys: keys.filter(|key| !key.is_empty()).collect(),
                ..Person::default()
            };
            match self.roster.find(&person) {
                Some(place) => owners.listed.push(place),
                None => owners.strangers.push(person),
            }
        }
        owners
    }
}
