//! Which learner ids belong to whom in a class, for a lab with variants.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::Value as Json;

use super::person::Person;
use crate::base::{Notices, Result, UsageError, decode, join, read_given, shorten};
use crate::class::marks::standing::Standing;
use crate::handin::{IdSource, OwnIds};
use crate::settings::LearnerId;

fn own_ids(standing: &Standing) -> OwnIds {
    let people = &standing.people;
    let mut ids = parsed(people.iter().map(|person| &*person.learner_id));
    let source = match ids.len() {
        given @ 1.. if given == people.len() => IdSource::Assigned,
        _ if standing.is_on_roster() => IdSource::Roster,
        _ => IdSource::Upload,
    };
    if source != IdSource::Assigned {
        let others = people.iter().filter(|person| person.learner_id.is_empty());
        let folder = standing.sender.iter().map(|sender| &*sender.name);
        ids.extend(parsed(others.flat_map(Person::likely_ids).chain(folder)));
    }
    let class = BTreeSet::new();
    OwnIds { ids, source, class }
}

/// Of those who handed an upload in, as Gradescope's `submission_metadata.json` says. Their names do not
/// count, since anybody can change theirs.
pub fn ids_of_submitters(path: &Path) -> Result<OwnIds, UsageError> {
    let metadata: Json = serde_json::from_str(&decode(&read_given(path)?)).unwrap_or_default();
    let mut own = OwnIds {
        source: IdSource::Platform,
        ..OwnIds::default()
    };
    for user in metadata["users"].as_array().into_iter().flatten() {
        let text = |it: &Json| {
            it.as_str()
                .map(str::to_owned)
                .or(it.as_u64().map(|it| it.to_string()))
        };
        let person = Person {
            keys: [&user["email"], &user["sid"]]
                .into_iter()
                .flat_map(text)
                .collect(),
            ..Person::default()
        };
        own.ids.extend(parsed(person.likely_ids()));
    }
    if own.ids.is_empty() {
        return Err(UsageError::new(format!(
            "{} is no submission_metadata.json: it has no `users` with an `email` or a `sid`",
            path.display()
        )));
    }
    Ok(own)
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
            let own = own_ids(standing);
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
    let mut own = own_ids(standing);
    // Work that is somebody else's fails under any of its sender's ids.
    if own.include(graded_as) {
        return false;
    }
    let claimed = standing.made_for().unwrap_or(graded_as);
    own.class.clone_from(class);
    let due = own.settle(Some(claimed.clone())).ok();
    due.as_ref() != Some(graded_as)
}

/// Flags the graded work whose id nothing confirms.
pub fn warn_of_unconfirmed(standings: &[Standing], notices: &mut Notices) {
    let mut users: BTreeMap<&LearnerId, Vec<&str>> = BTreeMap::new();
    for standing in standings {
        let Some(id) = standing.row.as_ref().and_then(|row| row.learner.as_ref()) else {
            continue;
        };
        users.entry(id).or_default().push(standing.name());
        if !own_ids(standing).include(id) {
            let warning = "Graded as the variant that the work itself names, which nothing confirms. Give `batch` a `--roster`.";
            notices.warn_about(standing.name(), warning);
        }
    }
    for (id, names) in users.iter().filter(|(_, names)| names.len() > 1) {
        for name in names {
            notices.warn_about(name, format!("Each of these is the variant for {id}."));
        }
    }
}
