//! The values that a lab has noted once its starter is made: its `[at_start]` table.
//!
//! Each learner's starter is made on their own machine, so the note travels in their work.

use super::action::Action;
use crate::document::Item;
use crate::expr::{Expression, Names};
use crate::lab::load::syntax::named_values;

pub const AT_START: &str = "at_start";
/// At the top of the work, in JSON.
pub const START_FILE: &str = ".iac-grader-start";

/// `names` are those that exist before there is any work.
pub fn read(lab: &Item, names: &Names) -> Vec<(String, Expression)> {
    named_values(lab.peek(AT_START).map_or(&[], Item::entries), names)
}

/// The last action of the starter.
pub fn noting(values: &[(String, Expression)]) -> Option<Action> {
    let entries = Vec::from_iter(
        values
            .iter()
            .map(|(name, value)| (name.as_str(), value.clone())),
    );
    (!entries.is_empty()).then(|| Action::NoteStart(Expression::map(&entries)))
}
