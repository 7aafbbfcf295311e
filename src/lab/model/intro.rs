//! What a learner is told about a lab before they choose it.

use crate::document::{Item, Table};
use crate::expr::{Expression, Names};
use crate::lab::load::syntax::text;

pub struct Intro {
    pub goal: Option<Expression>,
    pub why: Option<Expression>,
    pub assumes: Option<Expression>,
    pub level: Option<Level>,
    pub minutes: Option<u32>,
    /// Each exam, with those of its objectives that the lab covers.
    pub objectives: Vec<(String, Vec<String>)>,
    /// Lower numbers are taught first.
    pub order: Option<u32>,
}

#[derive(Clone, Copy)]
pub enum Level {
    Beginner,
    Intermediate,
    Advanced,
}

const LEVELS: [(&str, Level); 3] = [
    ("beginner", Level::Beginner),
    ("intermediate", Level::Intermediate),
    ("advanced", Level::Advanced),
];

impl Intro {
    pub fn read(lab: Table<'_>, names: &Names) -> Self {
        let prose = |key: &str| text(lab.get(key)?, names);
        let of_exam = |(exam, objectives): &(Item, Item)| {
            let objectives = objectives.one_or_many().iter().filter_map(Item::string);
            (exam.name().to_owned(), objectives.collect())
        };
        Self {
            goal: prose("goal"),
            why: prose("why"),
            assumes: prose("assumes"),
            level: lab.get("level").and_then(level),
            minutes: lab.get("minutes").and_then(|it| it.whole(1..=100_000)),
            objectives: lab.entries("objectives").iter().map(of_exam).collect(),
            order: lab.get("order").and_then(order),
        }
    }
}

pub fn order(item: &Item) -> Option<u32> {
    item.whole(0..=1_000_000)
}

fn level(item: &Item) -> Option<Level> {
    let name = item.str()?;
    let known = LEVELS.iter().find(|(it, _)| it.eq_ignore_ascii_case(name));
    if known.is_none() {
        item.reject_unknown("level", LEVELS.map(|(name, _)| name));
    }
    known.map(|(_, level)| *level)
}
