//! Follows each learner through the results of several labs.

use std::collections::BTreeSet;

use super::register::{Register, Results};
use super::standing::Standing;
use crate::base::{Notices, folded};
use crate::class::people::matching::shared_prefixes;
use crate::class::people::person::Person;
use crate::class::people::roster::Roster;
use crate::class::platforms::Platform;
use crate::class::spelling::words;

pub struct TermLab {
    /// From the joined output to the lab's folder.
    pub relative_path: String,
    pub register: Register,
    pub results: Results,
}

pub struct Term<'a> {
    /// Sorted by name.
    pub learners: Vec<TermLearner<'a>>,
    pub notices: Notices,
}

pub struct TermLearner<'a> {
    pub person: Person,
    /// For each lab, their standings, and who they are in each. More than one is a clash.
    pub entries: Vec<Vec<(&'a Standing, &'a Person)>>,
}

/// Work that came from no platform and is on no roster is known by its folder's name. That leaves out
/// the lab's id, or else a beginning that differs from lab to lab, as in `week1-ada` and `week2-ada`.
pub fn name_the_unlisted(labs: &mut [TermLab]) {
    let longest_prefix = |lab: &TermLab| {
        let unlisted = lab
            .results
            .standings
            .iter()
            .filter(|it| it.people.is_empty());
        shared_prefixes(&Vec::from_iter(unlisted.map(Standing::name))).pop()
    };
    let prefixes = Vec::from_iter(labs.iter().map(longest_prefix));
    let do_differ = BTreeSet::from_iter(prefixes.iter().flatten()).len() > 1;
    for (lab, prefix) in labs.iter_mut().zip(prefixes) {
        let own = [Some(format!("{}-", lab.id())), prefix.filter(|_| do_differ)];
        let standings = lab
            .results
            .standings
            .iter_mut()
            .filter(|it| !it.is_superseded);
        for standing in standings.filter(|it| it.people.is_empty()) {
            let name = standing.name();
            let short = own.iter().flatten().find_map(|it| name.strip_prefix(it));
            let name = short.unwrap_or(name).to_owned();
            standing.people.push(Person {
                name,
                ..Person::default()
            });
        }
    }
}

impl TermLab {
    pub fn id(&self) -> &str {
        &self.results.manifest.lab
    }
}

impl<'a> Term<'a> {
    pub fn of(labs: &'a [TermLab]) -> Self {
        let mut everybody = Roster::default();
        let mut entries: Vec<Vec<Vec<_>>> = Vec::new();
        let mut notices = Notices::default();
        for (index, lab) in labs.iter().enumerate() {
            notices.warn_under(lab.id(), lab.results.all_warnings());
            let standings = &lab.results.standings;
            let own = standings
                .iter()
                .flat_map(|it| it.people.iter().map(move |person| (it, person)));
            // All are looked up before any is added, since two of one lab are two people.
            let found = Vec::from_iter(own.map(|entry| (place_of(entry.1, &everybody), entry)));
            for (place, entry) in found {
                let place = everybody.put(place, across_labs(entry.1));
                entries.resize(everybody.people().len(), vec![Vec::new(); labs.len()]);
                entries[place][index].push(entry);
            }
        }
        let people = everybody.people().iter().cloned().zip(entries);
        let mut learners =
            Vec::from_iter(people.map(|(person, entries)| TermLearner { person, entries }));
        learners.sort_by_cached_key(|learner| folded(learner.person.label()));
        let mut names = BTreeSet::new();
        for TermLearner { person, entries } in &learners {
            let has_no_id = person.account.is_none() && person.keys.is_empty();
            if (has_no_id && !names.insert(words(&person.name)))
                || entries.iter().any(|it| it.len() > 1)
            {
                notices.warn_about(person.label(), "Several people or submissions have this name, so their labs could not be joined. Give `--roster`.");
            }
        }
        Self { learners, notices }
    }
}

/// Moodle numbers the participants of each assignment anew.
fn across_labs(person: &Person) -> Person {
    let mut person = person.clone();
    person.account.take_if(|it| it.platform == Platform::Moodle);
    person
}

fn place_of(person: &Person, everybody: &Roster) -> Option<usize> {
    let person = across_labs(person);
    let by_account = person
        .account
        .clone()
        .and_then(|it| everybody.with_account(it));
    by_account.or_else(|| everybody.find(&person))
}

impl<'a> TermLearner<'a> {
    pub fn only_entry(&self, lab: usize) -> Option<(&'a Standing, &'a Person)> {
        let entries = &self.entries[lab];
        entries.first().copied().filter(|_| entries.len() == 1)
    }

    pub fn score(&self, lab: usize) -> Option<f64> {
        self.only_entry(lab)?.0.final_score()
    }

    pub fn is_missing(&self, lab: usize) -> bool {
        self.entries[lab]
            .iter()
            .all(|(standing, _)| standing.row.is_none())
    }

    pub fn is_late(&self, lab: usize) -> bool {
        self.entries[lab]
            .iter()
            .any(|(standing, _)| standing.lateness.is_some())
    }

    /// Whether something that they handed in has no score.
    pub fn is_incomplete(&self) -> bool {
        (0..self.entries.len()).any(|lab| !self.is_missing(lab) && self.score(lab).is_none())
    }

    /// A lab for which they handed in nothing adds nothing.
    pub fn total(&self) -> Option<f64> {
        let scores = (0..self.entries.len()).filter_map(|lab| self.score(lab));
        Some(scores.sum()).filter(|_| !self.is_incomplete())
    }
}
