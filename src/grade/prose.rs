//! Fills in the author's titles, tasks and hints.

use regex::regex;

use crate::base::{join, printable};
use crate::expr::{Expression, Scope};
use crate::lab::Lab;
use crate::scenario::{Context, ProseScope, Redactor};

/// Any text of a lab or a step.
pub fn prose(template: &Expression, context: &Context<'_>) -> String {
    fill_in(template, &ProseScope(context), || {
        context.redactor().clone()
    })
}

/// `redactor` is asked only for a text that inserts something.
pub fn fill_in(
    template: &Expression,
    scope: &dyn Scope,
    redactor: impl FnOnce() -> Redactor,
) -> String {
    match template.prose(scope) {
        Some(text) if template.constant().is_some() => printable(text.trim()),
        Some(text) => redactor().filled_in(text.trim(), template.source()),
        None => unfilled(template),
    }
}

/// A text with an ellipsis for each value that it would insert.
pub fn unfilled(template: &Expression) -> String {
    let insertion = regex!(r"[$%]\{[^}]*\}");
    printable(insertion.replace_all(template.source(), "…").trim())
}

/// Tells a learner what the grader's score leaves out. `None` for a lab without a rubric.
pub fn rubric_note(lab: &Lab) -> Option<String> {
    let items = lab
        .rubric
        .iter()
        .map(|it| format!("{} ({})", unfilled(&it.title), it.points));
    (!lab.rubric.is_empty()).then(|| {
        tr!(
            "A person marks these, for further points: {items}",
            items = join(items, "; ")
        )
    })
}
