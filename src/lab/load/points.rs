//! How a step's points are shared among its checks.

use crate::document::{Item, Table};

const MOST: u32 = 1_000_000;

/// The `points` of a step or a check.
pub fn given(table: &Item) -> Option<u32> {
    table.peek("points")?.whole(0..=MOST)
}

/// What a step is worth. What its checks do not earn by themselves is earned when all of them pass.
pub fn of_step(step: Table<'_>) -> u32 {
    let checks = step.item.peek_entries("check");
    let shares = checks.iter().filter_map(|(_, check)| given(check));
    let Some(shared) = shares.reduce(u32::saturating_add) else {
        return given(step.item).unwrap_or(1);
    };
    let total = given(step.item).unwrap_or(shared);
    if shared > MOST {
        step.item
            .reject(format!("a step can have at most {MOST} points"));
    }
    if total < shared
        && let Some(item) = step.get("points")
    {
        item.reject(format!(
            "this is less than the sum of its checks' points, {shared}"
        ));
    }
    for (name, check) in checks {
        // The step could fail with full marks, which the author may not mean.
        if total == shared && check.peek("points").is_none() {
            name.reject(
                "the other checks earn all of the step's points\n\
                 Give this one `points`, which may be 0, or give the step more.",
            );
        }
    }
    total
}
