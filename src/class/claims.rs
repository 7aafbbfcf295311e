//! Holds the learner id that a piece of work gives against who handed it in.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::roster::Person;
use super::standing::Standing;
use super::warnings::Warnings;
use crate::base::text::{join, shorten};
use crate::base::{Fault, Result, UsageError};
use crate::settings::LearnerId;

/// The ids that those who handed in one submission may have started the lab with.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct OwnIds {
    ids: Vec<LearnerId>,
    /// Whether the roster has a column that gives exactly these.
    are_given: bool,
    is_on_roster: bool,
}

impl OwnIds {
    pub fn of(standing: &Standing) -> Self {
        let people = &standing.people;
        let mut ids = parsed(people.iter().map(|person| &*person.learner_id));
        let are_given = !ids.is_empty() && ids.len() == people.len();
        if !are_given {
            let others = people.iter().filter(|person| person.learner_id.is_empty());
            let folder = standing.sender.iter().map(|sender| &*sender.name);
            ids.extend(parsed(others.flat_map(names_of).chain(folder)));
        }
        Self {
            ids,
            are_given,
            is_on_roster: standing.is_on_roster,
        }
    }

    /// A spreadsheet drops the zeros that a number starts with.
    fn include(&self, id: &LearnerId) -> bool {
        let number = |id: &LearnerId| id.to_string().parse::<u64>().ok();
        self.ids
            .iter()
            .any(|own| own == id || number(own).is_some_and(|it| Some(it) == number(id)))
    }

    /// Whose variant to grade work as that says it is `claimed`'s. `class` has everybody's ids.
    pub fn settle(
        &self,
        claimed: Option<LearnerId>,
        class: &BTreeSet<LearnerId>,
    ) -> Result<LearnerId> {
        let is_another_s = claimed.as_ref().is_some_and(|id| class.contains(id));
        match (claimed, self.ids.first()) {
            (Some(id), _) if self.include(&id) => Ok(id),
            (_, Some(own)) if self.are_given || is_another_s => Ok(own.clone()),
            (Some(id), _) if !self.is_on_roster => Ok(id),
            (Some(id), _) => Err(Fault::wrong(tr!(
                "The work was started for {id}, and the roster knows nobody by that id. The instructor can settle it in the roster's `learner_id` column.",
                id
            ))),
            (None, _) => Err(Fault::wrong(tr!(
                "The work does not say whose variant it is. Hand in what `iac-grader pack` makes, or have the instructor fill in the roster's `learner_id` column."
            ))),
        }
    }
}

fn names_of(person: &Person) -> impl Iterator<Item = &str> {
    let before_at = person
        .keys
        .iter()
        .filter_map(|key| Some(key.split_once('@')?.0));
    let account = person.account.iter().map(|account| &account.id);
    let others = account.chain([&person.submission, &person.name]);
    person
        .keys
        .iter()
        .chain(others)
        .map(String::as_str)
        .chain(before_at)
}

fn parsed<'t>(texts: impl Iterator<Item = &'t str>) -> Vec<LearnerId> {
    texts.flat_map(str::parse).collect()
}

/// For a lab with variants.
#[derive(Default)]
pub struct ClassIds {
    pub by_submission: BTreeMap<String, OwnIds>,
    pub all: BTreeSet<LearnerId>,
}

impl ClassIds {
    pub fn of(standings: &[Standing]) -> Self {
        let mut class = Self::default();
        for standing in standings {
            let own = OwnIds::of(standing);
            class.all.extend(own.ids.clone());
            if let Some(sender) = &standing.sender {
                class.by_submission.insert(sender.name.clone(), own);
            }
        }
        class
    }
}

/// For work that was graded earlier. Fails if today's roster would have had it graded as another variant.
pub fn require_same_variants(standings: &[Standing]) -> Result<(), UsageError> {
    let class = ClassIds::of(standings);
    let outdated = standings
        .iter()
        .filter(|it| was_graded_as_wrong_variant(it, &class.all));
    let names = join(outdated.map(Standing::name), ", ");
    if names.is_empty() {
        return Ok(());
    }
    Err(UsageError::new(format!(
        "by this roster or export, some work was graded as the wrong variant: {}; give the same file to `batch`, and run that again",
        shorten(&names, 300)
    )))
}

fn was_graded_as_wrong_variant(standing: &Standing, class: &BTreeSet<LearnerId>) -> bool {
    let Some(graded_as) = standing.row.as_ref().and_then(|row| row.learner.as_ref()) else {
        return false;
    };
    let own = OwnIds::of(standing);
    // Work that is somebody else's fails under any of its sender's ids.
    if own.include(graded_as) {
        return false;
    }
    let claimed = standing.made_for().unwrap_or(graded_as);
    let due = own.settle(Some(claimed.clone()), class).ok();
    due.as_ref() != Some(graded_as)
}

/// Flags the graded work whose id nothing confirms.
pub fn warn_of_doubts(standings: &[Standing], warnings: &mut Warnings) {
    let mut users: BTreeMap<&LearnerId, Vec<&str>> = BTreeMap::new();
    for standing in standings {
        let Some(id) = standing.row.as_ref().and_then(|row| row.learner.as_ref()) else {
            continue;
        };
        users.entry(id).or_default().push(standing.name());
        if !OwnIds::of(standing).include(id) {
            let warning = "Graded as the variant that the work itself names, which nothing confirms. Give `batch` a `--roster`.";
            warnings.add_about(standing.name(), warning);
        }
    }
    for (id, names) in users.iter().filter(|(_, names)| names.len() > 1) {
        for name in names {
            warnings.add_about(name, &format!("Each of these is the variant for {id}."));
        }
    }
}
