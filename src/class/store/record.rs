//! `record.json`: what an output folder remembers from one run to the next.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::class::marks::clock::Deadline;
use crate::class::marks::lateness::Penalty;
use crate::class::people::person::Person;
use crate::class::sheets::GradeColumn;
use crate::class::sheets::adjustments::Adjustment;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub format: u32,
    /// Empty in the folder of `gradebook`, which is for several.
    pub lab: String,
    /// The people of the latest export, and of the latest roster.
    pub exported: Option<Given<Vec<Person>>>,
    pub listed: Option<Given<Vec<Person>>>,
    pub adjustments: Option<Given<Vec<Adjustment>>>,
    pub deadline: Option<Given<Option<Deadline>>>,
    pub penalty: Option<Given<Penalty>>,
    pub grades_drafts: Option<Given<bool>>,
    pub assignment: Option<Given<String>>,
    /// In the folder of `gradebook`, the one that was given for each lab.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub assignments: BTreeMap<String, String>,
    pub points: Option<Given<u32>>,
    pub engine: Option<Given<String>>,
    /// That of the latest import file.
    pub column: Option<GradeColumn>,
    pub written: Ledger,
}

/// With the time when the instructor gave it, so that the latest of several folders counts.
#[derive(Clone, Serialize, Deserialize)]
pub struct Given<T> {
    pub at: Timestamp,
    pub value: T,
}

/// What import files have held, by lab and account. Any other grade in a gradebook is somebody else's.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ledger(BTreeMap<String, Written>);

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Written {
    /// The latest last.
    pub grades: Vec<String>,
    pub comments: BTreeSet<String>,
}

impl<T> Given<T> {
    pub fn now(value: T) -> Self {
        let at = Timestamp::now();
        Self { at, value }
    }
}

/// Has the record take what is `given` now. Returns that, or else what it had.
pub fn remember<T: Clone>(known: &mut Option<Given<T>>, given: Option<T>) -> Option<T> {
    *known = given.map(Given::now).or(known.take());
    known.as_ref().map(|it| it.value.clone())
}

fn keep_later<T>(own: &mut Option<Given<T>>, other: Option<Given<T>>) {
    *own = own.take().into_iter().chain(other).max_by_key(|it| it.at);
}

impl Record {
    pub fn absorb(&mut self, other: Self) {
        keep_later(&mut self.exported, other.exported);
        keep_later(&mut self.listed, other.listed);
        keep_later(&mut self.adjustments, other.adjustments);
        keep_later(&mut self.deadline, other.deadline);
        keep_later(&mut self.penalty, other.penalty);
        keep_later(&mut self.grades_drafts, other.grades_drafts);
        keep_later(&mut self.assignment, other.assignment);
        keep_later(&mut self.points, other.points);
        keep_later(&mut self.engine, other.engine);
        self.column = self.column.take().or(other.column);
        self.written.absorb(other.written);
    }

    pub fn adjustments(&self) -> &[Adjustment] {
        self.adjustments.as_ref().map_or(&[], |given| &given.value)
    }
}

impl Ledger {
    pub fn entry(&mut self, lab: &str, account: &str) -> &mut Written {
        self.0.entry(format!("{lab} {account}")).or_default()
    }

    pub fn absorb(&mut self, other: Self) {
        for (key, theirs) in other.0 {
            let own = self.0.entry(key).or_default();
            own.comments.extend(theirs.comments);
            theirs.grades.into_iter().for_each(|grade| own.add(grade));
        }
    }
}

impl Written {
    pub fn add(&mut self, grade: String) {
        self.grades.retain(|earlier| *earlier != grade);
        self.grades.push(grade);
    }
}
