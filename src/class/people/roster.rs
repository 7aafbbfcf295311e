//! The one index of people. It says who is meant by a row of another list, by a name, an id or a folder.

use std::collections::{BTreeMap, BTreeSet};

use super::person::{Account, Person};
use crate::base::folded;
use crate::class::platforms::{Identity, Platform};
use crate::class::spelling::{letters, names_agree, words};

/// Something that may tell who is meant.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Clue {
    Account(Account),
    Key(String),
    /// The words of a key, whatever stands between them.
    KeyWords(Vec<String>),
    Submission(String),
    Group(String),
    /// A name with its accents, which can be all that tells two people apart.
    Name(String),
    /// A name's words in any order.
    Words(Vec<String>),
    /// A name's letters in their order, as Canvas runs them together.
    Letters(String),
}

#[derive(Default)]
pub struct Roster {
    people: Vec<Person>,
    index: BTreeMap<Clue, BTreeSet<usize>>,
    /// Whether the ids are from the platform's own export.
    pub is_exported: bool,
    /// Those on the instructor's list whose id the export gives to somebody else.
    pub with_another_s_id: Vec<String>,
}

impl Roster {
    /// Everybody on either list, once. `exported` is from the platform, and has the last word.
    pub fn of(exported: &[Person], listed: &[Person]) -> Self {
        let mut roster = Self {
            is_exported: !exported.is_empty(),
            ..Self::default()
        };
        for person in exported {
            roster.put(None, person.clone());
        }
        let mut listed = each_once(listed);
        for person in &mut listed {
            roster.doubt_id(person);
        }
        let places = Vec::from_iter(listed.iter().map(|person| roster.find(person)));
        let mut taken = BTreeSet::new();
        for (place, person) in places.into_iter().zip(listed) {
            // Two rows with ids of their own are namesakes. One without is a further row.
            roster.put(
                place.filter(|it| taken.insert(*it) || !person.has_id()),
                person,
            );
        }
        roster
    }

    /// An id that the export does not confirm is the school's own, or a slip. It gets no grade.
    fn doubt_id(&mut self, person: &mut Person) {
        if !self.is_exported || self.holder_of_account(person).is_some() {
            return;
        }
        if let Some(account) = person.account.take() {
            person.keys.insert(account.id.clone());
            if self.with_account(account).is_some() {
                self.with_another_s_id.push(person.label().to_owned());
            }
        }
    }

    /// Whoever has this person's account, unless the name says that they are somebody else.
    fn holder_of_account(&self, other: &Person) -> Option<usize> {
        let place = self.with_account(other.account.clone()?)?;
        let is_another_s_name = self.named(&other.name).is_some_and(|it| it != place);
        (names_agree(&self.people[place].name, &other.name) && !is_another_s_name).then_some(place)
    }

    pub fn people(&self) -> &[Person] {
        &self.people
    }

    /// Adds to what is known of the one at `place`, or else adds a new one. Returns their place.
    pub fn put(&mut self, place: Option<usize>, person: Person) -> usize {
        let clues = clues_to(&person);
        match place {
            Some(place) => self.people[place].learn(person),
            None => self.people.push(person),
        }
        let place = place.unwrap_or(self.people.len() - 1);
        for clue in clues {
            self.index.entry(clue).or_default().insert(place);
        }
        place
    }

    /// The places of all whom a clue fits.
    fn all_with(&self, clue: &Clue) -> Vec<usize> {
        Vec::from_iter(self.index.get(clue).into_iter().flatten().copied())
    }

    fn only_with(&self, clue: &Clue) -> Option<usize> {
        let places = self.index.get(clue).filter(|places| places.len() == 1);
        places?.first().copied()
    }

    /// The one person with this name.
    fn named(&self, name: &str) -> Option<usize> {
        let clues = [
            Clue::Name(folded(name)),
            Clue::Words(words(name)),
            Clue::Letters(letters(name)),
        ];
        clues.iter().find_map(|clue| self.only_with(clue))
    }

    /// A file's name may lack a group's punctuation, which can be all that tells two groups apart.
    pub fn members(&self, group: &str) -> Vec<usize> {
        let mut members = self.all_with(&Clue::Group(letters(group)));
        let spelling = |place: &usize| folded(&self.people[*place].group);
        if BTreeSet::from_iter(members.iter().map(spelling)).len() > 1 {
            members.retain(|place| spelling(place) == folded(group));
        }
        members
    }

    /// Those for whom the instructor has named this submission.
    pub fn assigned_to(&self, submission: &str) -> Vec<usize> {
        self.all_with(&Clue::Submission(folded(submission)))
    }

    /// Each way to read what somebody has typed, the surest first: whom it fits, and whether
    /// that may be a team.
    fn readings(&self, text: &str) -> [(Vec<usize>, bool); 8] {
        let (platform, id) = (Platform::Canvas, text.to_owned());
        let one = |clue| (self.all_with(&clue), false);
        [
            (self.assigned_to(text), true),
            one(Clue::Key(folded(text))),
            one(Clue::Name(folded(text))),
            one(Clue::Words(words(text))),
            one(Clue::Letters(letters(text))),
            one(Clue::Account(Account { platform, id })),
            (self.members(text), true),
            one(Clue::KeyWords(words(text))),
        ]
    }

    /// Whoever a folder of this name is from. Empty if no reading leaves one person or one team.
    pub fn owners_of(&self, folder: &str) -> Vec<usize> {
        let is_clear = |(places, is_team): &(Vec<usize>, bool)| {
            places.len() == 1 || (*is_team && places.len() > 1)
        };
        self.readings(folder)
            .into_iter()
            .find(is_clear)
            .unwrap_or_default()
            .0
    }

    /// Everybody whom it could mean.
    pub fn all_called(&self, text: &str) -> BTreeSet<usize> {
        self.readings(text)
            .into_iter()
            .flat_map(|(places, _)| places)
            .collect()
    }

    /// The place of somebody who is described in another list.
    pub fn find(&self, other: &Person) -> Option<usize> {
        let mut keys = Vec::from_iter(other.keys.iter().cloned().map(Clue::Key));
        // An instructor's `id` may be the school's own.
        keys.extend(other.account.iter().map(|it| Clue::Key(it.id.clone())));
        let is_possible = |place: &usize| !self.people[*place].is_other_than(other);
        self.holder_of_account(other)
            .or_else(|| keys.iter().find_map(|key| self.only_with(key)))
            .or_else(|| self.named(&other.name).filter(is_possible))
            .or_else(|| {
                self.only_with(&Clue::Submission(folded(&other.submission)))
                    .filter(|_| other.name.is_empty())
            })
    }

    pub fn with_account(&self, account: Account) -> Option<usize> {
        self.only_with(&Clue::Account(account))
    }

    pub fn with_account_of(&self, identity: &Identity) -> Option<usize> {
        self.with_account(Account::of(identity)?)
    }

    pub fn knows_id(&self, identity: &Identity) -> bool {
        self.with_account_of(identity).is_some()
    }

    /// Whether the name beside an id is that person's, or their group's.
    pub fn knows_name(&self, identity: &Identity) -> bool {
        self.with_account_of(identity).is_some_and(|place| {
            let Person { name, group, .. } = &self.people[place];
            [letters(name), letters(group)].contains(&letters(&identity.name))
        })
    }
}

/// Somebody in two sections, or with an extension, has two rows. Rows are one person's if they have an id in
/// common, and nothing tells them apart.
fn each_once(rows: &[Person]) -> Vec<Person> {
    let (mut people, mut places) = (Vec::<Person>::new(), BTreeMap::new());
    for row in rows {
        let accounts = row.account.iter().cloned().map(Clue::Account);
        let ids = Vec::from_iter(accounts.chain(row.keys.iter().cloned().map(Clue::Key)));
        let is_same = |place: &usize| {
            let known: &Person = &people[*place];
            let has_other_name = !known.name.is_empty()
                && !row.name.is_empty()
                && words(&known.name) != words(&row.name);
            let has_other_ids =
                !known.keys.is_subset(&row.keys) && !row.keys.is_subset(&known.keys);
            !known.is_other_than(row) && !has_other_name && !has_other_ids
        };
        let known = ids
            .iter()
            .flat_map(|id| places.get(id).copied())
            .find(is_same);
        match known {
            Some(place) => people[place].learn(row.clone()),
            None => people.push(row.clone()),
        }
        places.extend(
            ids.into_iter()
                .map(|id| (id, known.unwrap_or(people.len() - 1))),
        );
    }
    people
}

fn clues_to(person: &Person) -> Vec<Clue> {
    let mut clues = Vec::from_iter(person.keys.iter().cloned().map(Clue::Key));
    clues.extend(person.keys.iter().map(|key| Clue::KeyWords(words(key))));
    clues.retain(|clue| *clue != Clue::KeyWords(Vec::new()));
    clues.extend(person.account.clone().map(Clue::Account));
    let given = |text: String| Some(text).filter(|it| !it.is_empty());
    clues.extend(
        person
            .repositories()
            .filter_map(|(name, _)| given(folded(name)))
            .map(Clue::Submission),
    );
    clues.extend(given(letters(&person.group)).map(Clue::Group));
    if let Some(letters) = given(letters(&person.name)) {
        clues.extend([
            Clue::Name(folded(&person.name)),
            Clue::Letters(letters),
            Clue::Words(words(&person.name)),
        ]);
    }
    clues
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_one_person_s_or_one_team_s_or_else_nobody_s() {
        let person = |name: &str, key: &str, group: &str| Person {
            name: name.into(),
            keys: [key.into()].into(),
            group: group.into(),
            ..Person::default()
        };
        let listed = [
            person("Sato, Hana", "h.sato", "Team 1"),
            person("Ann Lee", "ann1", "Team 1"),
            person("Ann Lee", "ann2", ""),
        ];
        let roster = Roster::of(&[], &listed);
        for (folder, owners) in [
            ("hana-sato", &[0][..]),
            ("satohana", &[0]),
            ("H_Sato", &[0]),
            ("ＡＮＮ2", &[2]),
            ("team-1", &[0, 1]),
            ("ann-lee", &[]),
            ("-", &[]),
        ] {
            assert_eq!(roster.owners_of(folder), owners, "{folder}");
        }
        assert_eq!(roster.all_called("ann-lee"), [1, 2].into());
    }
}
