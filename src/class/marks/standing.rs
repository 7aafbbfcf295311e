//! Where one submission, or one person who handed in nothing, stands: the grader's verdict with all
//! that the instructor and the platform add to it.

use serde::Serialize;

use super::lateness::Lateness;
use crate::base::{folded, join};
use crate::class::people::person::Person;
use crate::class::platforms::Sender;
use crate::class::store::row::ClassRow;
use crate::settings::LearnerId;

#[derive(Default)]
pub struct Standing {
    /// `None` for somebody who handed in nothing.
    pub sender: Option<Sender>,
    /// Who gets the grade.
    pub people: Vec<Person>,
    /// The places in the roster of the first of them. No list has the others.
    pub listed: Vec<usize>,
    /// Set once the submission has been graded.
    pub row: Option<ClassRow>,
    /// When it was handed in, as the platform spelled that.
    pub time: Option<String>,
    pub lateness: Option<Lateness>,
    pub rulings: Vec<Ruling>,
    pub comment: Option<String>,
    /// How many items the lab has for a person to mark.
    pub rubric_size: usize,
    /// Why the late penalty cannot be worked out.
    pub open_penalty: Option<String>,
    pub is_draft: bool,
    /// The names of all the submissions of one of its people, if none is sure to count.
    pub rivals: Option<String>,
    /// Whether another submission counts in its place.
    pub is_superseded: bool,
}

/// An adjustment that has found its submission.
#[derive(Serialize)]
pub struct Ruling {
    #[serde(skip)]
    pub target: RulingTarget,
    /// The id of a step or a rubric item, `total` or `late`.
    pub step: String,
    pub points: f64,
    pub reason: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RulingTarget {
    /// By its place in the lab.
    Step(usize),
    Rubric(usize),
    Total,
    LatePenalty,
}

impl Standing {
    pub fn name(&self) -> &str {
        match &self.sender {
            Some(sender) => &sender.name,
            None => self.people.first().map_or("", Person::label),
        }
    }

    /// As people know them.
    pub fn label(&self) -> String {
        let on_platform = self
            .sender
            .iter()
            .flat_map(|it| &it.lms)
            .map(|it| it.name.clone());
        let mut labels = [self.names()].into_iter().chain(on_platform);
        labels
            .find(|it| !it.is_empty())
            .unwrap_or_else(|| self.name().to_owned())
    }

    /// For a message that staff may have to find the upload by.
    pub fn name_with_people(&self) -> String {
        match self.names() {
            names
                if self.is_on_roster()
                    && !names.is_empty()
                    && folded(&names) != folded(self.name()) =>
            {
                format!("{names} ({})", self.name())
            }
            _ => self.name().to_owned(),
        }
    }

    pub fn is_on_roster(&self) -> bool {
        !self.listed.is_empty()
    }

    /// Makes it no longer the work of the person at this place in the roster. Gives their name.
    pub fn give_up(&mut self, person: usize) -> String {
        let Some(at) = self.listed.iter().position(|it| *it == person) else {
            return String::new();
        };
        self.listed.remove(at);
        self.is_superseded = self.people.len() == 1;
        self.people.remove(at).label().to_owned()
    }

    /// As in `grades.csv`.
    pub fn status(&self) -> &'static str {
        self.row.as_ref().map_or("missing", |row| row.status.name())
    }

    /// By the score that counts, where the instructor has had a say in that.
    pub fn shown_status(&self, max_score: u64) -> &'static str {
        match (self.score_so_far(), self.hold()) {
            (None, _) => self.status(),
            (Some(_), Some(_)) => "held",
            (Some(_), None) if self.rulings.is_empty() => self.status(),
            (Some(score), None) if score >= max_score as f64 => "passed",
            (Some(_), None) => "failed",
        }
    }

    /// Whose variant the work was made as, if that is somebody else's.
    pub fn made_for(&self) -> Option<&LearnerId> {
        self.row.as_ref()?.made_for.as_ref()
    }

    /// When `--collect` first saw the commit that was graded.
    pub fn first_seen(&self) -> Option<String> {
        let arrival = self.sender.as_ref()?.receipt.arrival?;
        Some(arrival.by.strftime("%Y-%m-%d %H:%M:%S UTC").to_string())
    }

    pub fn names(&self) -> String {
        self.listing(|person| &person.name).join("; ")
    }

    pub fn sections(&self) -> Vec<&str> {
        self.listing(|person| &person.section)
    }

    fn listing(&self, field: impl Fn(&Person) -> &String) -> Vec<&str> {
        let mut texts = Vec::from_iter(self.people.iter().map(|person| field(person).as_str()));
        texts.retain(|text| !text.is_empty());
        texts.sort_unstable();
        texts.dedup();
        texts
    }

    pub fn is_adjusted(&self) -> bool {
        self.rulings
            .iter()
            .any(|it| !matches!(it.target, RulingTarget::Rubric(_)))
    }

    pub fn ruling(&self, target: RulingTarget) -> Option<&Ruling> {
        self.rulings.iter().find(|ruling| ruling.target == target)
    }

    /// What the grader gave.
    pub fn graded(&self, target: RulingTarget) -> Option<f64> {
        let row = self.row.as_ref()?;
        match target {
            RulingTarget::Step(step) => Some(row.cells.get(step)?.score? as f64),
            RulingTarget::Rubric(_) => None,
            RulingTarget::Total => Some(row.score? as f64),
            RulingTarget::LatePenalty => self.lateness.as_ref().map(|late| late.penalty),
        }
    }

    /// What the instructor set, or else what the grader gave.
    fn counted(&self, target: RulingTarget) -> Option<f64> {
        let ruled = self.ruling(target).map(|ruling| ruling.points);
        ruled.or_else(|| self.graded(target))
    }

    pub fn step_score(&self, step: usize) -> Option<f64> {
        self.counted(RulingTarget::Step(step))
    }

    pub fn mark(&self, item: usize) -> Option<f64> {
        self.counted(RulingTarget::Rubric(item))
    }

    /// Whether its score waits for a person.
    pub fn is_unmarked(&self) -> bool {
        self.row.is_some()
            && self.ruling(RulingTarget::Total).is_none()
            && (0..self.rubric_size).any(|item| self.mark(item).is_none())
    }

    /// With marks and adjustments, and before any penalty.
    pub fn score(&self) -> Option<f64> {
        self.score_so_far().filter(|_| !self.is_unmarked())
    }

    pub fn score_so_far(&self) -> Option<f64> {
        if let Some(total) = self.ruling(RulingTarget::Total) {
            return Some(total.points);
        }
        match &self.row {
            Some(row) => {
                let marks = (0..self.rubric_size).flat_map(|item| self.mark(item));
                (0..row.cells.len())
                    .map(|step| self.step_score(step))
                    .chain(marks.map(Some))
                    .sum()
            }
            None => {
                let steps = self
                    .rulings
                    .iter()
                    .filter(|it| it.target != RulingTarget::LatePenalty);
                steps.map(|ruling| ruling.points).reduce(|a, b| a + b)
            }
        }
    }

    pub fn penalty(&self) -> f64 {
        self.counted(RulingTarget::LatePenalty).unwrap_or(0.0)
    }

    /// Why no grade can go to a gradebook yet, though there may be a score.
    pub fn hold(&self) -> Option<String> {
        if let Some(names) = &self.rivals {
            return Some(format!(
                "Several submissions are theirs: {names}. Name the one that counts in the roster's `submission` column."
            ));
        }
        if self.is_draft && self.ruling(RulingTarget::Total).is_none() {
            return Some("The work is a draft, which was never submitted. `--drafts grade` counts all drafts, and an adjustment of the total counts one.".to_owned());
        }
        if self.is_unmarked() {
            return Some(
                "The rubric is not marked yet. Enter the marks with `iac-grader mark`.".to_owned(),
            );
        }
        self.open_penalty
            .clone()
            .filter(|_| self.ruling(RulingTarget::LatePenalty).is_none())
    }

    /// What goes into an import file, in the lab's points.
    pub fn final_score(&self) -> Option<f64> {
        let score = self.score().filter(|_| self.hold().is_none())?;
        Some((score - self.penalty()).max(0.0))
    }

    /// Empty for work that is on time.
    pub fn late_words(&self) -> String {
        join(&self.lateness, "")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_instructor_s_word_wins_and_no_penalty_goes_below_zero() {
        use RulingTarget::{LatePenalty, Step, Total};
        for (rulings, final_score) in [
            (&[][..], None),
            (&[(Step(0), 3.0), (Step(1), 1.5)], Some(2.5)),
            (&[(Step(0), 3.0), (Total, 7.0)], Some(5.0)),
            (&[(Total, 1.0)], Some(0.0)),
            (&[(Total, 7.0), (LatePenalty, 0.0)], Some(7.0)),
        ] {
            let ruling = |&(target, points): &(RulingTarget, f64)| Ruling {
                target,
                step: String::new(),
                points,
                reason: String::new(),
            };
            let mut rulings = Vec::from_iter(rulings.iter().map(ruling));
            rulings.push(ruling(&(LatePenalty, 2.0)));
            let standing = Standing {
                rulings,
                ..Standing::default()
            };
            assert_eq!(standing.final_score(), final_score);
        }
    }
}
