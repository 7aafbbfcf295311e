//! The people of a class, and how to find one by whatever is known of them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::lms::{Identity, Platform, Receipt};
use super::spelling::{letters, names_agree, words};
use crate::base::text::folded;

/// Texts are empty where nothing is known.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Person {
    pub name: String,
    pub section: String,
    pub group: String,
    pub email: String,
    /// The submission that the instructor says is theirs.
    pub submission: String,
    /// The id that they are to start a lab with variants with.
    pub learner_id: String,
    pub account: Option<Account>,
    /// Their other ids, logins and addresses, folded.
    pub keys: BTreeSet<String>,
    pub receipt: Receipt,
    /// The grade that the platform had for them, as it spelled it.
    pub held_grade: String,
    /// Whether the platform would refuse another grade.
    pub is_locked: bool,
}

/// What an import file knows a person by.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Account {
    pub platform: Platform,
    pub id: String,
}

/// Something that may tell who is meant.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Clue {
    Account(Account),
    Key(String),
    Submission(String),
    Group(String),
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

impl Account {
    /// `None` for a platform that has no import file.
    pub fn of(identity: &Identity) -> Option<Self> {
        let Identity { platform, id, .. } = identity;
        matches!(platform, Platform::Canvas | Platform::Moodle).then(|| Self {
            platform: *platform,
            id: id.clone(),
        })
    }
}

impl Person {
    /// The best that there is to call them.
    pub fn label(&self) -> &str {
        let id = self.account.as_ref().map(|account| &account.id);
        let own = [&self.name, &self.submission, &self.email].into_iter();
        let mut labels = own.chain(&self.keys).chain(id);
        labels.find(|it| !it.is_empty()).map_or("", String::as_str)
    }

    pub fn id_on(&self, platform: Platform) -> Option<&str> {
        let account = self.account.as_ref().filter(|it| it.platform == platform);
        account.map(|it| it.id.as_str())
    }

    fn clues(&self) -> Vec<Clue> {
        let mut clues = Vec::from_iter(self.keys.iter().cloned().map(Clue::Key));
        clues.extend(self.account.clone().map(Clue::Account));
        let given = |text: String| Some(text).filter(|it| !it.is_empty());
        clues.extend(given(folded(&self.submission)).map(Clue::Submission));
        clues.extend(given(letters(&self.group)).map(Clue::Group));
        if let Some(letters) = given(letters(&self.name)) {
            clues.extend([Clue::Letters(letters), Clue::Words(words(&self.name))]);
        }
        clues
    }

    /// Two Canvas users or two addresses are two people, whatever their names.
    fn is_other_than(&self, other: &Self) -> bool {
        let accounts = self.account.as_ref().zip(other.account.as_ref());
        let emails = [&self.email, &other.email].map(|it| folded(it));
        accounts.is_some_and(|(a, b)| a.platform == b.platform && a.id != b.id)
            || (emails.iter().all(|it| !it.is_empty()) && emails[0] != emails[1])
    }

    /// Takes from `other` whatever is not known of this one.
    fn learn(&mut self, other: Self) {
        for (own, theirs) in [
            (&mut self.name, other.name),
            (&mut self.section, other.section),
            (&mut self.group, other.group),
            (&mut self.email, other.email),
            (&mut self.submission, other.submission),
            (&mut self.learner_id, other.learner_id),
        ] {
            if own.is_empty() {
                *own = theirs;
            }
        }
        self.account = self.account.take().or(other.account);
        self.keys.extend(other.keys);
        self.receipt.time = self.receipt.time.take().or(other.receipt.time);
    }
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
        let mut listed = listed.to_vec();
        for person in &mut listed {
            roster.doubt_id(person);
        }
        let places = Vec::from_iter(listed.iter().map(|person| roster.find(person)));
        let mut taken = BTreeSet::new();
        for (place, person) in places.into_iter().zip(listed) {
            roster.put(place.filter(|it| taken.insert(*it)), person);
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
            if self.only_with(&Clue::Account(account)).is_some() {
                self.with_another_s_id.push(person.label().to_owned());
            }
        }
    }

    /// Whoever has this person's account, unless the name says that they are somebody else.
    fn holder_of_account(&self, other: &Person) -> Option<usize> {
        let place = self.only_with(&Clue::Account(other.account.clone()?))?;
        let is_another_s_name = self.named(&other.name).is_some_and(|it| it != place);
        (names_agree(&self.people[place].name, &other.name) && !is_another_s_name).then_some(place)
    }

    pub fn people(&self) -> &[Person] {
        &self.people
    }

    /// Adds to what is known of the one at `place`, or else adds a new one. Returns their place.
    pub fn put(&mut self, place: Option<usize>, person: Person) -> usize {
        let clues = person.clues();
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
    pub fn all_with(&self, clue: &Clue) -> Vec<usize> {
        Vec::from_iter(self.index.get(clue).into_iter().flatten().copied())
    }

    pub fn only_with(&self, clue: &Clue) -> Option<usize> {
        let places = self.index.get(clue).filter(|places| places.len() == 1);
        places?.first().copied()
    }

    /// The one person with this name.
    pub fn named(&self, name: &str) -> Option<usize> {
        let by_words = self.only_with(&Clue::Words(words(name)));
        by_words.or_else(|| self.only_with(&Clue::Letters(letters(name))))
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

    /// The place of somebody who is described in another list.
    pub fn find(&self, other: &Person) -> Option<usize> {
        let mut keys = Vec::from_iter(other.keys.iter().cloned().map(Clue::Key));
        // An instructor's `id` may be the school's own.
        keys.extend(other.account.iter().map(|it| Clue::Key(it.id.clone())));
        let is_possible = |place: &usize| !self.people[*place].is_other_than(other);
        self.holder_of_account(other)
            .or_else(|| keys.iter().find_map(|key| self.only_with(key)))
            .or_else(|| self.named(&other.name).filter(is_possible))
    }

    pub fn with_account_of(&self, identity: &Identity) -> Option<usize> {
        self.only_with(&Clue::Account(Account::of(identity)?))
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
