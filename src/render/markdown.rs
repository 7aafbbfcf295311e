//! The report as Markdown, for a comment or a job's summary. No text in it can become markup.

use super::page::symbol;
use super::phrases::{graded_with, particulars, points, total, warnings};
use super::terminal::{Tone, badge};
use crate::base::defuse;
use crate::grade::{Report, Status, StepReport};

pub fn render(report: &Report) -> String {
    let mut page = overview(report);
    if report.refusal.is_none() {
        page.extend(report.steps.iter().filter_map(explanation));
    }
    defuse(&page)
}

/// The score and the table of steps, without the explanations.
pub fn overview(report: &Report) -> String {
    let mut page = format!("## {}\n\n", escape(&report.title));
    page += &format!("**{}** {}\n\n", total(report), escape(&graded_with(report)));
    for line in particulars(report) {
        page += &format!("{}\n\n", escape(&line));
    }
    for warning in warnings(report) {
        page += &format!("> ⚠ {}\n\n", escape(&warning));
    }
    page += &format!("| | {} | | {} |\n", tr!("Step"), tr!("Points"));
    page += "|---|---|---|--:|\n";
    for step in &report.steps {
        let (mark, word) = match badge(step, Tone::Final) {
            (_, mark, word) if step.status() == Status::Passed => (mark, word),
            _ => (symbol(step.status()), step.status().word()),
        };
        let status = format!("{mark} {word}");
        let cells = [status, escape(&step.id), escape(&step.title), points(step)];
        page += &format!("| {} |\n", cells.join(" | "));
    }
    page
}

fn explanation(step: &StepReport) -> Option<String> {
    let check = step.cause()?;
    let heading = format!("{}: {}", escape(&step.id), escape(&step.title));
    let message = escape(check.outcome.message());
    let mut text = format!("\n### {} {heading}\n\n{message}\n", symbol(step.status()));
    let failure = check.outcome.failure();
    if let Some(excerpt) = failure.and_then(|it| it.excerpt.as_ref()) {
        // The fence must be longer than any run of backticks inside it.
        let longest = excerpt
            .split(|c| c != '`')
            .map(str::len)
            .fold(2, usize::max);
        let fence = "`".repeat(longest + 1);
        text += &format!("\n{fence}text\n{excerpt}\n{fence}\n");
    }
    text += &format!("\n**{}** {}\n", tr!("Goal"), escape(&check.title));
    if let Some(hint) = failure.map(|it| &it.hint).filter(|it| !it.is_empty()) {
        text += &format!("\n**{}** {}\n", tr!("Hint"), escape(hint));
    }
    Some(text)
}

/// One line of plain text, also inside a table, that starts no list and no link.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    // Punctuation here would start a list, as in "- a" and "1. a".
    let list_marker = text.trim().find(|c: char| !c.is_ascii_digit());
    for (at, c) in text.trim().char_indices() {
        let starts_list = Some(at) == list_marker && c.is_ascii_punctuation();
        if starts_list || r"\`*_[]<>|#&~$@".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    let unlinked = escaped.replace("://", r"\://").replace("www.", r"www\.");
    unlinked.replace('\n', "<br>")
}
