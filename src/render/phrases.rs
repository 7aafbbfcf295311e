//! The sentences that several formats have in common.

use crate::grade::{CheckReport, Report, StepReport};

/// As in "6 of 7 points."
pub fn total(report: &Report) -> String {
    match (report.score(), report.max_score()) {
        (None, _) => tr!("No score."),
        (Some(score), total) if report.steps.iter().any(|step| step.unpublished > 0) => {
            tr!("{score} of {total} points so far.", score, total)
        }
        (Some(score), 1) => tr!("{score} of 1 point.", score),
        (Some(score), total) => tr!("{score} of {total} points.", score, total),
    }
}

/// As in "Lab x, graded with tofu 1.9.1, sandbox off".
pub fn graded_with(report: &Report) -> String {
    let mut line = tr!("Lab {lab}", lab = report.lab);
    if let Some(learner) = &report.learner {
        line += &tr!(", variant for {learner}", learner);
    }
    if let Some(engine) = &report.engine {
        line += &tr!(", graded with {engine}", engine);
    }
    for provider in &report.providers {
        let (name, version) = (&provider.name, &provider.version);
        line += &match provider.stand_in {
            true => tr!(", a stand-in for {name} {version}", name, version),
            false => tr!(", the real {name} {version}", name, version),
        };
    }
    if let Some(mode) = report.sandbox {
        line += &tr!(", sandbox {mode}", mode);
    }
    line
}

/// What was graded and by which grader, and then what the sandbox left open and each adaptation.
pub fn particulars(report: &Report) -> Vec<String> {
    let (source, version) = (&report.source, &report.grader_version);
    let mut work = source.path.clone();
    if let Some(branch) = &source.branch {
        work += &tr!(", branch {branch}", branch);
    }
    if let Some(commit) = &source.commit {
        let commit = commit.get(..12).unwrap_or(commit);
        work += &tr!(", commit {commit}", commit);
    }
    let mut lines = vec![tr!("iac-grader {version} on {work}", version, work)];
    lines.extend(report.sandbox_gaps.iter().cloned());
    for what in &report.adaptations {
        lines.push(tr!("Adapted: {what}", what));
    }
    lines
}

pub fn costs_no_points() -> String {
    tr!("The fault is the grader's or its machine's, and costs no points.")
}

/// What a reader must know before they trust the rest.
pub fn warnings(report: &Report) -> Vec<String> {
    let no_score = report.score().is_none().then(costs_no_points);
    let reason = report.refusal.clone().or(no_score);
    let others = report.warnings.iter().chain(&report.notes).cloned();
    reason.into_iter().chain(others).collect()
}

/// As in "0/1", or "?/1" if the grader could not tell.
pub fn points(step: &StepReport) -> String {
    fraction(step.score(), step.points)
}

pub fn fraction(score: Option<u64>, total: u32) -> String {
    let score = score.map_or("?".into(), |score| score.to_string());
    format!("{score}/{total}")
}

/// All that there is to say about a check, as plain lines.
pub fn story(check: &CheckReport) -> String {
    let goal = tr!("Goal: {title}", title = check.title);
    let mut parts = vec![check.outcome.message().to_owned()];
    if let Some(failure) = check.outcome.failure() {
        parts.extend(failure.excerpt.iter().chain([&failure.hint]).cloned());
    }
    parts.push(goal);
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}
