//! The steps that somebody names on the command line.

use crate::base::{UsageError, narrow, suggest};
use crate::grade::Portion;
use crate::lab::Lab;

/// The index of the step with this id, or else this number.
pub fn step_named(lab: &Lab, id: &str) -> Result<usize, UsageError> {
    let ids = lab.step_ids();
    let typed: String = id.chars().map(narrow).collect();
    match (ids.iter().position(|id| *id == typed), typed.parse()) {
        (Some(index), _) => Ok(index),
        (None, Ok(number)) if (1..=ids.len()).contains(&number) => Ok(number - 1),
        _ => Err(UsageError::new(tr!(
            "the lab {lab} has no step `{id}`{choices}",
            lab = lab.id,
            id,
            choices = suggest(id, ids)
        ))),
    }
}

/// All of them if none is named.
pub fn steps_named(lab: &Lab, ids: &[String]) -> Result<Portion, UsageError> {
    let named: Result<_, UsageError> = ids.iter().map(|id| step_named(lab, id)).collect();
    Ok(Portion::Steps(if ids.is_empty() {
        lab.all_steps()
    } else {
        named?
    }))
}
