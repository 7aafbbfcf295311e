//! `grades.csv`, and `changes.csv`, which says how it differs from the one before.

use std::collections::BTreeMap;
use std::path::Path;

use super::table::{CsvRows, cells, inert, score_cell};
use crate::base::text::join;
use crate::class::register::Results;
use crate::class::sheets::{Sheet, SheetRow, read_file};
use crate::class::spelling::{decimal, readings};
use crate::class::standing::{RulingTarget, Standing};

/// A heading, whether a learner needs the column, and their cell.
type ExtraColumn = (&'static str, fn(&Standing) -> bool, fn(&Standing) -> String);

/// These follow the steps, each only if somebody needs it.
const EXTRA_COLUMNS: [ExtraColumn; 8] = [
    ("name", is_listed, Standing::names),
    ("section", is_listed, |it| it.sections().join("; ")),
    ("late", |it| it.lateness.is_some(), Standing::late_words),
    (
        "submitted",
        |it| it.time.is_some(),
        |it| it.time.clone().unwrap_or_default(),
    ),
    (
        "after_penalty",
        |it| it.penalty() > 0.0,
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
    standing.is_on_roster
}

fn adjustments(standing: &Standing) -> String {
    let rulings = standing.rulings.iter();
    join(
        rulings.map(|it| format!("{}: {}", it.step, it.reason)),
        "; ",
    )
}

pub fn table(
    Results {
        manifest,
        standings,
        ..
    }: &Results,
) -> CsvRows {
    let is_needed = |(_, needs, _): &&ExtraColumn| standings.iter().any(needs);
    let extras = Vec::from_iter(EXTRA_COLUMNS.iter().filter(is_needed));
    let mut header = cells(["submission", "status", "score", "max_score"]);
    header.extend(manifest.steps.clone());
    for (heading, ..) in &extras {
        let is_a_step_s = manifest.steps.iter().any(|step| step == heading);
        header.push(format!("{heading}{}", if is_a_step_s { "_" } else { "" }));
    }
    let line = |standing: &Standing| {
        let mut line = vec![inert(standing.name()), standing.status().to_owned()];
        line.extend([score_cell(standing.score()), manifest.max_score.to_string()]);
        line.extend((0..manifest.steps.len()).map(|step| score_cell(standing.step_score(step))));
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

/// A row for each step that has moved, and for a late penalty that has. The step is empty if the total
/// has moved alone, or if the submission is new or gone. Totals are after penalties.
pub fn changes(earlier: &Sheet, results: &Results) -> CsvRows {
    let steps = &results.manifest.steps;
    let [name_at, score_at] = [["submission"], ["score"]].map(|heading| earlier.column(&heading));
    let column_of = |name: &str| earlier.header.iter().rposition(|heading| heading == name);
    let final_at = column_of("after_penalty").or(score_at);
    let steps_at = Vec::from_iter(steps.iter().map(|step| column_of(step)));
    let number = |row: &SheetRow, column| readings(row.get(column)).first().copied();
    let mut left = BTreeMap::from_iter(earlier.rows.iter().map(|row| (row.get(name_at), row)));

    let header = "submission,step,before,after,score_before,score_after";
    let mut table = vec![cells(header.split(','))];
    for standing in &results.standings {
        let name = inert(standing.name());
        let row = left.remove(name.as_str());
        let before = |column| number(row?, column);
        let totals = [before(final_at), standing.final_score()].map(score_cell);
        let mut moves = Vec::new();
        if row.is_some() {
            for (place, step) in steps.iter().enumerate() {
                let scores = [before(steps_at[place]), standing.step_score(place)];
                moves.push((step.as_str(), scores.map(score_cell)));
            }
            let penalties = [
                before(score_at).zip(before(final_at)),
                standing.score().zip(standing.final_score()),
            ];
            let taken = penalties.map(|it| it.map_or(0.0, |(score, rest)| score - rest));
            moves.push(("late", taken.map(decimal)));
        }
        moves.retain(|(_, [before, after])| before != after);
        if moves.is_empty() && totals[0] != totals[1] {
            moves.push(("", totals.clone()));
        }
        for (step, [before, after]) in moves {
            table.push(cells([
                &*name, step, &before, &after, &totals[0], &totals[1],
            ]));
        }
    }
    for (name, row) in left {
        if let Some(before) = number(row, final_at).map(decimal) {
            table.push(cells([&*inert(name), "", &before, "", &before, ""]));
        }
    }
    table
}
