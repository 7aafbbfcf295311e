//! Holds the learner id that a piece of work gives against who handed it in.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::base::{Fault, Result, join};
use crate::settings::LearnerId;

/// The ids that those who handed in one submission may have started the lab with.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct OwnIds {
    pub ids: Vec<LearnerId>,
    pub source: IdSource,
    /// Those of the whole class, where that is known.
    pub class: BTreeSet<LearnerId>,
}

/// Where the ids are from, which says what to make of work that has none of them.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum IdSource {
    /// Only the name of the upload.
    #[default]
    Upload,
    /// Whatever a roster knows them by.
    Roster,
    /// A roster's column for exactly these, or somebody else who knows.
    Assigned,
    /// The accounts that handed it in on a platform.
    Platform,
}

impl OwnIds {
    /// For work that is graded as this learner's, whatever it says.
    pub fn only(learner: LearnerId) -> Self {
        Self {
            ids: vec![learner],
            source: IdSource::Assigned,
            class: BTreeSet::new(),
        }
    }

    /// A spreadsheet drops the zeros that a number starts with.
    pub fn include(&self, id: &LearnerId) -> bool {
        let number = |id: &LearnerId| id.to_string().parse::<u64>().ok();
        let is_same = |own| own == id || number(own).is_some_and(|it| Some(it) == number(id));
        self.ids.iter().any(is_same)
    }

    /// Whose variant to grade work as that says it is `claimed`'s. An unknown id may be a classmate's
    /// or a slip, and only a person can tell which.
    pub fn settle(&self, claimed: Option<LearnerId>) -> Result<LearnerId> {
        let is_another_s = claimed.as_ref().is_some_and(|id| self.class.contains(id));
        let is_overruled = is_another_s || self.source == IdSource::Assigned;
        Err(Fault::wrong(match (claimed, self.source) {
            (Some(id), _) if self.include(&id) => return Ok(id),
            _ if is_overruled && let Some(own) = self.ids.first() => return Ok(own.clone()),
            (Some(id), IdSource::Upload) => return Ok(id),
            (Some(id), IdSource::Platform) => tr!(
                "The work was started for {id}, and whoever handed it in is known as {own}. Start the lab with one of those ids, or ask your instructor.",
                id,
                own = join(&self.ids, ", ")
            ),
            (Some(id), _) => tr!(
                "The work was started for {id}, and the roster knows nobody by that id. The instructor can settle it in the roster's `learner_id` column.",
                id
            ),
            (None, IdSource::Platform) => tr!(
                "The work does not say whose variant it is. Hand in what `iac-grader pack` makes."
            ),
            (None, _) => tr!(
                "The work does not say whose variant it is. Hand in what `iac-grader pack` makes, or have the instructor fill in the roster's `learner_id` column."
            ),
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_is_graded_as_its_sender_s_variant_or_not_at_all() {
        use IdSource::{Assigned, Platform, Roster, Upload};
        for (source, claimed, graded_as) in [
            (Roster, "ada", "ada"),
            (Roster, "007", "007"),
            (Roster, "bob", "ada"),
            (Roster, "eve", ""),
            (Roster, "", ""),
            (Assigned, "eve", "ada"),
            (Assigned, "", "ada"),
            (Upload, "eve", "eve"),
            (Platform, "eve", ""),
        ] {
            let own = OwnIds {
                ids: Vec::from_iter(["ada", "7"].into_iter().flat_map(str::parse)),
                source,
                class: BTreeSet::from_iter("bob".parse()),
            };
            assert_eq!(join(own.settle(claimed.parse().ok()), ""), graded_as);
        }
    }
}
