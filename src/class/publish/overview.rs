//! The page of one lab: the class at a glance, and what to teach again.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::grid::{
    Chart, ChartBar, CommonMistake, GridCell, GridPage, GridRow, SimilarGroup, link_to,
};
use super::table::score_cell;
use super::{similar, standing_notes};
use crate::base::{Severity, count, join};
use crate::class::marks::register::Results;
use crate::class::marks::standing::{RulingTarget, Standing};
use crate::class::store::manifest::{Manifest, Shard};
use crate::class::store::row::{Cause, ClassRow, StepCell};
use crate::grade::Status;
use crate::render::page::symbol;

const SHOWN_MISTAKES: usize = 15;
const SHOWN_SENTENCES: usize = 8;
const MOST_BARS: u64 = 12;

pub fn page(results: &Results, groups: Vec<similar::Group>) -> GridPage {
    let manifest = &results.manifest;
    let rows = Vec::from_iter(results.rows());
    let graded = Vec::from_iter(rows.iter().filter(|row| row.score.is_some()));
    let passes = manifest.steps.iter().enumerate().map(|(step, id)| {
        let passed = graded
            .iter()
            .filter(|row| row.cells[step].status == Status::Passed);
        bar(id.clone(), passed.count(), graded.len())
    });
    let (kinds, mistakes): (Vec<_>, Vec<_>) = common_mistakes(manifest, &rows).into_iter().unzip();
    let groups = groups.into_iter().map(|group| SimilarGroup {
        members: group.members,
        sentences: group.sentences.into_iter().take(SHOWN_SENTENCES).collect(),
    });

    GridPage {
        title: manifest.title.clone(),
        summary: [
            vec![headline(results)],
            results.notices.lines(Severity::Note),
        ]
        .concat(),
        warnings: [what_is_left_out(results), results.all_warnings()].concat(),
        charts: vec![
            Chart {
                id: "distribution",
                title: "Scores",
                bars: distribution(manifest.max_score, &scores(results)),
            },
            Chart {
                id: "passes",
                title: "Who passed each step",
                bars: passes.collect(),
            },
        ],
        mistakes: Some(mistakes),
        similar: groups.collect(),
        column_word: "Step",
        columns: manifest.steps.clone(),
        rows: results
            .standings
            .iter()
            .map(|it| grid_row(it, manifest, &kinds))
            .collect(),
    }
}

fn scores(results: &Results) -> Vec<f64> {
    let handed_in = results.standings.iter().filter(|it| it.row.is_some());
    handed_in.filter_map(Standing::score_so_far).collect()
}

pub fn headline(results: &Results) -> String {
    let scores = scores(results);
    let all = count(results.rows().count(), "submission");
    let graded = format!(
        "Graded {} of {all} of {}",
        scores.len(),
        results.manifest.lab
    );
    if scores.is_empty() {
        return format!("{graded}.");
    }
    let most = results.manifest.max_score;
    let full = scores.iter().filter(|score| **score >= most as f64).count();
    let mean = scores.iter().sum::<f64>() / scores.len() as f64;
    format!("{graded}: {full} with full marks, and a mean of {mean:.1} of {most}.")
}

fn what_is_left_out(results: &Results) -> Vec<String> {
    let mut warnings = Vec::new();
    let shard = results.manifest.shard;
    if shard != Shard::WHOLE {
        warnings.push(format!(
            "This is shard {shard} alone. `merge` makes the page for the class."
        ));
    }
    let ungraded = results.rows().count() - scores(results).len();
    if ungraded > 0 {
        let some = count(ungraded, "submission");
        warnings.push(format!(
            "Could not grade {some}, marked ! below. The figures and import files leave them out."
        ));
    }
    warnings
}

fn bar(label: String, count: usize, longest: usize) -> ChartBar {
    ChartBar {
        label,
        count,
        percent: count * 100 / longest.max(1),
    }
}

/// From the highest score down. Full marks always have a bar of their own.
fn distribution(max_score: u64, scores: &[f64]) -> Vec<ChartBar> {
    let width = max_score.div_ceil(MOST_BARS).max(1);
    let lows = (0..max_score).step_by(width as usize);
    let ranges = lows.map(|low| (low, (low + width).min(max_score) - 1));
    let mut bars = Vec::new();
    for (low, high) in ranges.chain([(max_score, max_score)]) {
        let label = match high - low {
            0 => count(low as usize, "point"),
            _ => format!("{low} to {high} points"),
        };
        let within = scores
            .iter()
            .filter(|it| (low..=high).contains(&(**it as u64)));
        bars.push((label, within.count()));
    }
    let longest = bars.iter().map(|(_, size)| *size).max().unwrap_or(0);
    bars.into_iter()
        .rev()
        .map(|(label, size)| bar(label, size, longest))
        .collect()
}

/// Only a step that was begun can have one.
fn mistake_in(cell: &StepCell) -> Option<&Cause> {
    cell.cause
        .as_ref()
        .filter(|_| cell.status == Status::Failed && cell.started)
}

/// Each with its kind, the most common first.
fn common_mistakes<'r>(
    manifest: &Manifest,
    rows: &[&'r ClassRow],
) -> Vec<(&'r str, CommonMistake)> {
    let mut alike: BTreeMap<&str, (&Cause, BTreeSet<usize>, BTreeSet<usize>)> = BTreeMap::new();
    for (learner, row) in rows.iter().enumerate() {
        for (step, cell) in row.cells.iter().enumerate() {
            if let Some(cause) = mistake_in(cell) {
                let first = (cause, BTreeSet::new(), BTreeSet::new());
                let (_, learners, steps) = alike.entry(&cause.kind).or_insert(first);
                learners.insert(learner);
                steps.insert(step);
            }
        }
    }
    let mut ranked = Vec::from_iter(alike.into_values());
    ranked.sort_by_key(|(_, learners, steps)| (Reverse(learners.len()), steps.first().copied()));
    let shown = ranked
        .into_iter()
        .take(SHOWN_MISTAKES)
        .map(|(cause, learners, steps)| {
            let mistake = CommonMistake {
                learners: learners.len(),
                steps: join(steps.iter().map(|step| &manifest.steps[*step]), ", "),
                headline: cause.advice.as_ref().unwrap_or(&cause.finding).clone(),
                detail: match cause.advice {
                    Some(_) => format!("For example: {}", cause.finding),
                    None => format!("That is from one learner's work. The goal: {}", cause.title),
                },
            };
            (cause.kind.as_str(), mistake)
        });
    shown.collect()
}

fn grid_row(standing: &Standing, manifest: &Manifest, mistakes: &[&str]) -> GridRow {
    let name = standing.label();
    let submission = standing
        .sender
        .iter()
        .map(|it| &it.name)
        .filter(|it| **it != name);
    GridRow {
        submission: join(submission, ""),
        name,
        link: standing.row.as_ref().map(|row| link_to(&row.full_page())),
        sections: standing.sections().into_iter().map(str::to_owned).collect(),
        statuses: vec![(standing.shown_status(manifest.max_score), 1)],
        score: score_cell(standing.final_score()),
        is_adjusted: standing.is_adjusted(),
        late: standing.late_words(),
        notes: notes(standing, manifest),
        cells: (0..manifest.steps.len())
            .map(|step| grid_cell(standing, step, mistakes))
            .collect(),
    }
}

/// All that bears on a learner's grade, beside the verdicts.
pub fn notes(standing: &Standing, manifest: &Manifest) -> Vec<String> {
    let mut notes = standing_notes::sentences(standing, manifest);
    notes.extend(standing.hold());
    notes.extend(standing.row.iter().flat_map(|row| row.warnings.clone()));
    for person in standing
        .people
        .iter()
        .filter(|it| !matches!(&*it.held_grade, "" | "-"))
    {
        notes.push(format!(
            "The export has {} for {}.",
            person.held_grade,
            person.label()
        ));
    }
    notes
}

fn grid_cell(standing: &Standing, step: usize, mistakes: &[&str]) -> GridCell {
    let ruling = standing.ruling(RulingTarget::Step(step));
    let mut shown = GridCell {
        state: "missing",
        score: score_cell(standing.step_score(step)),
        is_adjusted: ruling.is_some(),
        ..GridCell::default()
    };
    let Some(cell) = standing.row.as_ref().map(|row| &row.cells[step]) else {
        return shown;
    };
    let (state, mark) = if cell.is_to_do() {
        ("todo", "·")
    } else {
        (cell.status.name(), symbol(cell.status))
    };
    shown.state = state;
    shown.text = match cell.score {
        Some(partial @ 1..) if cell.status != Status::Passed => format!("{mark} {partial}"),
        _ => mark.to_owned(),
    };
    shown.reason = match &cell.cause {
        Some(_) if cell.is_to_do() => "Not started.".to_owned(),
        Some(cause) if cell.status == Status::Failed => {
            format!("{}\nThe goal: {}", cause.message, cause.title)
        }
        Some(cause) => cause.message.clone(),
        None => String::new(),
    };
    shown.mistake =
        mistake_in(cell).and_then(|cause| mistakes.iter().position(|it| *it == cause.kind));
    shown
}
