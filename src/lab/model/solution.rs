//! Loads `starter.toml` and `solution.toml`: the actions that lay a lab out, do it right, and do it wrong.
//!
//! Grading reads neither.

use super::at_start;
use std::collections::BTreeMap;

use regex::Regex;

use super::action::{Action, Edit};
use super::lab::Lab;
use crate::base::UsageError;
use crate::document::schema::Keys;
use crate::document::{Diagnostics, Item, Table};
use crate::expr::{Expression, Names};
use crate::files::{FileKind, LAB_PREFIX};
use crate::lab::dir::DefinitionDir;
use crate::lab::load::actions::ActionReader;
use crate::lab::load::keys;
use crate::lab::load::syntax::{global_names, id, refer, wildcard};
use crate::value::Value;

pub const FILE: &str = "solution.toml";
pub const STARTER_FILE: &str = "starter.toml";
pub const STARTER_FOLDER: &str = "starter";

#[derive(Default)]
pub struct Solution {
    pub starter: Vec<Action>,
    /// For each step of the lab, in order.
    pub steps: Vec<Vec<Action>>,
    pub alternatives: Vec<Alternative>,
    pub mistakes: Vec<RecordedMistake>,
    /// Index into `mistakes` of the one that `demo` makes.
    pub demo: Option<usize>,
    pub accepted: Vec<Acceptance>,
}

/// Another way to do the lab right.
pub struct Alternative {
    pub id: String,
    pub title: String,
    /// The steps that differ from the solution's, by index.
    pub steps: BTreeMap<usize, Vec<Action>>,
}

#[derive(Default)]
pub struct RecordedMistake {
    pub id: String,
    pub title: String,
    /// Index into `Lab::checks`.
    pub fails: usize,
    pub says: Option<String>,
    /// How many steps of the solution come before it.
    pub after: usize,
    pub actions: Vec<Action>,
    pub mend: Option<Vec<Action>>,
}

/// Cases of `verify` that may come out wrong.
pub struct Acceptance {
    pub written: String,
    pub cases: Regex,
    pub reason: String,
}

/// The actions that lay out the lab in an empty folder.
pub fn starter(lab: &Lab) -> Result<Vec<Action>, UsageError> {
    let diagnostics = Diagnostics::default();
    let mut actions = read_starter(&lab.dir, &lab.first_names, &diagnostics)?;
    actions.extend(at_start::noting(&lab.at_start));
    diagnostics.verdict(Some(actions))
}

pub fn read_starter(
    dir: &DefinitionDir,
    names: &Names,
    diagnostics: &Diagnostics,
) -> Result<Vec<Action>, UsageError> {
    let mut all = Vec::new();
    if dir.has(FileKind::Dir, STARTER_FOLDER) {
        let folder = Value::from(format!("{LAB_PREFIX}{STARTER_FOLDER}"));
        let from = Expression::literal(folder.lab_path_if(true));
        let to = Expression::literal(".");
        all.push(Action::Edit(Edit::Copy { from, to }, None));
    }
    if dir.has(FileKind::File, STARTER_FILE) {
        let file = dir.parse(STARTER_FILE, diagnostics)?;
        all.extend(actions_in(&file, keys::STARTER, names).unwrap_or_default());
    }
    Ok(all)
}

/// The `do` list of a table.
fn actions_in(table: &Item, keys: Keys, names: &Names) -> Option<Vec<Action>> {
    Some(actions(table.record(keys)?.require("do")?, names))
}

/// Facts describe a finished submission, so actions that are still making one see none.
fn actions(list: &Item, names: &Names) -> Vec<Action> {
    ActionReader::new(names.clone()).actions(list.one_or_many())
}

impl Solution {
    /// A course may hand its labs out without them.
    pub fn exists_for(lab: &Lab) -> bool {
        lab.dir.has(FileKind::File, FILE)
    }

    pub fn load(lab: &Lab) -> Result<Self, UsageError> {
        let diagnostics = Diagnostics::default();
        let starter = starter(lab)?;
        let checks = lab.check_names();
        let file = lab.dir.parse(FILE, &diagnostics)?;
        let solution = Self::read(&file, &lab.step_ids(), &checks, &lab.first_names);
        diagnostics.verdict(solution.map(|it| Self { starter, ..it }))
    }

    /// All of them, without the starter's.
    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        let others = self.alternatives.iter().flat_map(|it| it.steps.values());
        let mistakes = self
            .mistakes
            .iter()
            .flat_map(|it| it.mend.iter().chain([&it.actions]));
        self.steps.iter().chain(others).chain(mistakes).flatten()
    }

    /// Without the starter, which is in other files.
    pub fn read(
        file: &Item,
        step_ids: &[String],
        check_ids: &[String],
        names: &Names,
    ) -> Option<Self> {
        let table = file.record(keys::SOLUTION)?;
        let mut solution = Self::default();

        for (name, item) in table.entries("mistake") {
            let mistake = read_mistake(name, item, step_ids, check_ids, names);
            solution.mistakes.extend(mistake);
        }
        for (name, item) in table.entries("alternative") {
            solution
                .alternatives
                .extend(read_alternative(name, item, step_ids, names));
        }
        if let Some(demo) = table.get("demo") {
            solution.demo = refer(demo, "mistake", &file.peek_keys("mistake"));
        }
        let accepted = table.list("accept").iter().filter_map(acceptances);
        solution.accepted = accepted.flatten().collect();

        let step_ids: Vec<&str> = step_ids.iter().map(String::as_str).collect();
        let steps = table.require("step")?.table(&step_ids)?;
        let step = |id: &str| actions_in(steps.require(id)?, keys::SOLVED_STEP, names);
        solution.steps = step_ids.into_iter().filter_map(step).collect();
        Some(solution)
    }

    /// For the lab that a library check's example makes, which has one step and one check.
    pub fn of_example(example: Table<'_>) -> Option<Self> {
        let names = &global_names();
        let right = example.require("right");
        let mistake = |id: String, list: &Item| RecordedMistake {
            id,
            after: 1,
            actions: actions(list, names),
            ..RecordedMistake::default()
        };
        let mut mistakes = vec![mistake("wrong".to_owned(), example.require("wrong")?)];
        let others = example.entries("also_wrong").iter();
        mistakes.extend(others.map(|(name, list)| mistake(format!("wrong {}", id(name)), list)));
        let right = right?;
        let alternative = |(name, list): &(Item, Item)| Alternative {
            id: id(name),
            title: id(name),
            steps: BTreeMap::from([(
                0,
                [right, list]
                    .iter()
                    .flat_map(|it| actions(it, names))
                    .collect(),
            )]),
        };
        Some(Self {
            steps: vec![actions(right, names)],
            alternatives: example
                .entries("also_right")
                .iter()
                .map(alternative)
                .collect(),
            mistakes,
            ..Self::default()
        })
    }
}

fn read_alternative(
    name: &Item,
    item: &Item,
    step_ids: &[String],
    names: &Names,
) -> Option<Alternative> {
    let table = item.record(keys::ALTERNATIVE)?;
    let title = table.require("title").and_then(Item::string);
    let given = table.require("step")?;
    if given.entries().is_empty() {
        given.reject("an alternative needs at least one step of its own");
    }
    let step = |(step, item): &(Item, Item)| {
        refer(step, "step", step_ids).zip(actions_in(item, keys::SOLVED_STEP, names))
    };
    Some(Alternative {
        id: id(name),
        steps: given.entries().iter().filter_map(step).collect(),
        title: title?,
    })
}

fn read_mistake(
    name: &Item,
    item: &Item,
    step_ids: &[String],
    check_ids: &[String],
    names: &Names,
) -> Option<RecordedMistake> {
    let table = item.record(keys::MISTAKE)?;
    let title = table.require("title").and_then(Item::string);
    let fails = table.require("fails");
    let fails = fails.and_then(|check| refer(check, "check", check_ids));
    let instead_of = table.get("instead_of");
    let instead_of = instead_of.and_then(|step| refer(step, "step", step_ids));
    Some(RecordedMistake {
        id: id(name),
        says: table.get("says").and_then(Item::string),
        after: instead_of.unwrap_or(step_ids.len()),
        mend: table.get("mend").map(|it| actions(it, names)),
        actions: actions(table.require("do")?, names),
        title: title?,
        fails: fails?,
    })
}

fn acceptances(item: &Item) -> Option<Vec<Acceptance>> {
    let table = item.record(keys::ACCEPTANCE)?;
    let (cases, reason) = table.require("case").zip(table.require("reason"))?;
    if reason.str()?.trim().is_empty() {
        return reason.expected("a reason");
    }
    let acceptance = |case: &Item| {
        Some(Acceptance {
            written: case.name().to_owned(),
            cases: wildcard(case)?,
            reason: reason.name().trim().to_owned(),
        })
    };
    Some(cases.one_or_many().iter().filter_map(acceptance).collect())
}
