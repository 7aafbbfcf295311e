//! What `verify` prints: a line for each lab and case, and a total.

use std::path::Path;

use super::case::{Case, Verdict};
use crate::base::{count, printable};
use crate::grade::Status;
use crate::render::page::{colour, mark, paint};

/// Details go on further, indented lines.
pub fn case_lines(lab: &str, cases: &[Case]) -> String {
    let mut text = String::new();
    for Case { name, verdict } in cases {
        let (mark, said) = match verdict {
            Verdict::Holds(said) => (mark(Status::Passed), said.clone()),
            Verdict::Accepted(reason) => (mark(Status::Blocked), format!("accepted. {reason}")),
            Verdict::Unnoticed(said) => (paint(colour(Status::Error), "?"), said.clone()),
            Verdict::Broken(said) => (mark(Status::Failed), said.clone()),
            Verdict::Unknown(said) => (mark(Status::Error), format!("could not tell\n{said}")),
        };
        let line = printable(&format!("{name}: {said}")).replace('\n', "\n      ");
        text += &format!("{mark} {lab}  {line}\n");
    }
    text
}

pub fn total_lines(cases: &[Case], seed: u32, keep: Option<&Path>) -> String {
    let mut parts = Vec::new();
    for word in ["good", "accepted", "unnoticed", "broken", "unknown"] {
        match cases.iter().filter(|it| it.verdict.word() == word).count() {
            0 => {}
            number => parts.push(format!("{number} {word}")),
        }
    }
    let total = count(cases.len(), "case");
    let headline = match parts[..] {
        [] => format!("{total}."),
        _ => format!("{total}: {}.", parts.join(", ")),
    };
    let status = Status::worst(cases.iter().map(Case::status));
    let mut text = paint(colour(status).bold(), &headline);
    let has_failed = cases.iter().any(|case| case.status() == Status::Failed);
    if has_failed {
        text += &match keep {
            Some(folder) => format!(
                " Their work, and what the checks did, is in {}.",
                folder.display()
            ),
            None => format!(
                " To look at their work and at what the checks did, add `--seed {seed} --keep DIR`."
            ),
        };
    }
    if has_failed
        || cases
            .iter()
            .any(|it| matches!(it.verdict, Verdict::Unnoticed(_)))
    {
        text += "\nAn automatic case that no check could or should catch can be accepted in solution.toml:\n\n\
             \x20 [[accept]]\n  case = \"swapped plan.txt\"\n  reason = \"...\"";
    }
    format!("\n{text}\n")
}
