//! `grades.csv`, and `changes.csv`, which says how it differs from the one before.

use std::collections::BTreeMap;
use std::path::Path;

use super::table::{CsvRows, cells, score_cell};
use crate::base::join;
use crate::class::marks::register::Results;
use crate::class::marks::standing::{RulingTarget, Standing};
use crate::class::sheets::{Sheet, SheetRow, read_file};
use crate::class::spelling::{decimal, inert, readings};

/// A heading, whether a learner needs the column, and their cell.
type ExtraColumn = (&'static str, fn(&Standing) -> bool, fn(&Standing) -> String);

/// These follow the steps, each only if somebody needs it.
const EXTRA_COLUMNS: [ExtraColumn; 10] = [
    ("name", is_listed, Standing::names),
    ("section", is_listed, |it| it.sections().join("; ")),
    ("late", |it| it.lateness.is_some(), Standing::late_words),
    (
        "submitted",
        |it| it.time.is_some(),
        |it| it.time.clone().unwrap_or_default(),
    ),
    ("commit", is_collected, |it| {
        join(it.row.iter().flat_map(|row| &row.commit), "")
    }),
    ("first_seen", is_collected, |it| join(it.first_seen(), "")),
    (
        "after_penalty",
        |it| it.final_score() != it.score(),
        |it| score_cell(it.final_score()),
    ),
    ("graded_score", Standing::is_adjusted, |it| {
        score_cell(it.graded(RulingTarget::Total))
    }),
    ("adjustments", Standing::is_adjusted, adjustments),
    (
        "made_for",
        |it| it.made_for().is_some(),
        |it| join(it.made_for(), ""),
    ),
];

fn is_listed(standing: &Standing) -> bool {
    standing.is_on_roster()
}

fn is_collected(standing: &Standing) -> bool {
    standing.first_seen().is_some()
}

fn adjustments(standing: &Standing) -> String {
    let rulings = standing.rulings.iter();
    join(
        rulings.map(|it| format!("{}: {}", it.step, it.reason)),
        "; ",
    )
}

pub fn table(results: &Results) -> CsvRows {
    let (manifest, standings) = (&results.manifest, &results.standings);
    let is_needed = |(_, needs, _): &&ExtraColumn| standings.iter().any(needs);
    let extras = Vec::from_iter(EXTRA_COLUMNS.iter().filter(is_needed));
    let mut header = cells(["submission", "status", "score", "max_score"]);
    header.extend(manifest.steps.clone());
    header.extend(manifest.rubric.iter().map(|it| it.id.clone()));
    for (heading, ..) in &extras {
        let is_a_step_s = header.iter().any(|it| it == heading);
        header.push(format!("{heading}{}", if is_a_step_s { "_" } else { "" }));
    }
    let line = |standing: &Standing| {
        let mut line = vec![inert(standing.name()), standing.status().to_owned()];
        line.extend([score_cell(standing.score()), manifest.max_score.to_string()]);
        line.extend((0..manifest.steps.len()).map(|step| score_cell(standing.step_score(step))));
        line.extend((0..manifest.rubric.len()).map(|item| score_cell(standing.mark(item))));
        line.extend(extras.iter().map(|(_, _, cell)| inert(&cell(standing))));
        line
    };
    [header]
        .into_iter()
        .chain(standings.iter().map(line))
        .collect()
}

/// `None` if there is none, or it has been saved as something else.
pub fn read_earlier(path: &Path) -> Option<Sheet> {
    let parse = |text: &str| Ok(Sheet::find(text, |row, _| row.has(&["maxscore"])));
    read_file(path, parse).ok()?
}

/// Where the earlier `grades.csv` has what.
struct EarlierColumns {
    name: Option<usize>,
    score: Option<usize>,
    /// After any penalty.
    final_score: Option<usize>,
    /// For each of the lab's steps as they are now.
    steps: Vec<Option<usize>>,
}

impl EarlierColumns {
    fn of(earlier: &Sheet, steps: &[String]) -> Self {
        // The last, since a step may have the id `score`.
        let last_named = |name: &str| earlier.header.iter().rposition(|heading| heading == name);
        let score = earlier.column(&["score"]);
        let is_a_step_s = steps.iter().any(|it| it == "after_penalty");
        let after_penalty = if is_a_step_s {
            "after_penalty_"
        } else {
            "after_penalty"
        };
        Self {
            name: earlier.column(&["submission"]),
            score,
            final_score: last_named(after_penalty).or(score),
            steps: steps.iter().map(|step| last_named(step)).collect(),
        }
    }
}

fn number_in(row: &SheetRow, column: Option<usize>) -> Option<f64> {
    readings(row.get(column)).first().copied()
}

/// Each step that has moved since `row`, and `late` if the penalty has, with its cells before and after.
fn moves<'s>(
    row: &SheetRow,
    columns: &EarlierColumns,
    standing: &Standing,
    steps: &'s [String],
) -> Vec<(&'s str, [String; 2])> {
    let mut moves = Vec::new();
    for (place, step) in steps.iter().enumerate() {
        let scores = [
            number_in(row, columns.steps[place]),
            standing.step_score(place),
        ];
        moves.push((step.as_str(), scores.map(score_cell)));
    }
    let penalty = |score: Option<f64>, final_score: Option<f64>| match (score, final_score) {
        (Some(score), Some(final_score)) => decimal(score - final_score),
        _ => decimal(0.0),
    };
    let before = penalty(
        number_in(row, columns.score),
        number_in(row, columns.final_score),
    );
    let after = penalty(standing.score(), standing.final_score());
    moves.push(("late", [before, after]));
    moves.retain(|(_, [before, after])| before != after);
    moves
}

/// A row for each step that has moved, and for a late penalty that has. The step is empty if the total
/// has moved alone, or if the submission is new or gone. Totals are after penalties.
pub fn changes(earlier: &Sheet, results: &Results) -> CsvRows {
    let steps = &results.manifest.steps;
    let columns = EarlierColumns::of(earlier, steps);
    let mut unmatched =
        BTreeMap::from_iter(earlier.rows.iter().map(|row| (row.get(columns.name), row)));

    let header = "submission,step,before,after,score_before,score_after";
    let mut table = vec![cells(header.split(','))];
    for standing in &results.standings {
        let name = inert(standing.name());
        let row = unmatched.remove(name.as_str());
        let total_before = score_cell(row.and_then(|row| number_in(row, columns.final_score)));
        let total_after = score_cell(standing.final_score());
        let mut moved = match row {
            Some(row) => moves(row, &columns, standing, steps),
            None => Vec::new(),
        };
        if moved.is_empty() && total_before != total_after {
            moved.push(("", [total_before.clone(), total_after.clone()]));
        }
        for (step, [before, after]) in moved {
            table.push(cells([
                &*name,
                step,
                &before,
                &after,
                &total_before,
                &total_after,
            ]));
        }
    }
    for (name, row) in unmatched {
        if let Some(before) = number_in(row, columns.final_score).map(decimal) {
            table.push(cells([&*inert(name), "", &before, "", &before, ""]));
        }
    }
    table
}
