//! The memory and time that a lab asks for its commands.

use super::keys;
use crate::base::Limits;
use crate::document::Table;
use crate::settings::{Settings, seconds, size};

/// The settings' limits, raised to what the lab asks for. A lab that got less than that would fail
/// right work, so one that asks too much does not load.
pub fn read(lab: Table<'_>, settings: &Settings) -> Limits {
    let mut limits = settings.limits;
    let Some(asked) = lab.get("limits").and_then(|it| it.record(keys::LAB_LIMITS)) else {
        return limits;
    };
    let too_much = |ceiling: String, key: &str| {
        format!(
            "the settings allow a lab at most {ceiling}\nRaise `{key}` under [limits] in grader.toml."
        )
    };
    if let Some(item) = asked.get("memory")
        && let Some(memory) = size(item).filter(|it| *it > limits.memory)
    {
        if memory > limits.lab_memory {
            item.reject(too_much(limits.lab_memory.to_string(), "lab_memory"));
        }
        limits.memory = memory;
    }
    if let Some(item) = asked.get("seconds")
        && let Some(time) = seconds(item).filter(|it| *it > limits.time)
    {
        if time > limits.lab_time {
            let ceiling = format!("{} seconds", limits.lab_time.as_secs());
            item.reject(too_much(ceiling, "lab_seconds"));
        }
        limits.time = time;
    }
    limits
}
