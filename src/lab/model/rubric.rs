//! What a person marks in a lab, beside its checks.

use crate::base::folded;
use crate::document::{Item, Table};
use crate::expr::{Expression, Names};
use crate::lab::load::syntax::{id, text};
use crate::lab::load::{keys, points};

/// In a file of marks, these stand where an id does.
const RESERVED: [&str; 3] = ["total", "late", "comment"];

pub struct RubricItem {
    pub id: String,
    pub title: Expression,
    pub points: u32,
}

pub fn read(lab: Table<'_>, names: &Names) -> Vec<RubricItem> {
    let steps = lab.item.peek_keys("step");
    let item = |(name, item): &(Item, Item)| {
        if steps
            .iter()
            .chain(&RESERVED)
            .any(|it| folded(it) == folded(name.name()))
        {
            name.reject(
                "a rubric item needs an id other than a step's, `total`, `late` and `comment`",
            );
        }
        let table = item.record(keys::RUBRIC_ITEM)?;
        Some(RubricItem {
            id: id(name),
            points: points::given(item).unwrap_or(1),
            title: text(table.require("title")?, names)?,
        })
    };
    lab.entries("rubric").iter().filter_map(item).collect()
}
