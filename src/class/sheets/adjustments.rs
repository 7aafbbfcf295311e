//! The scores that an instructor has set by hand.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::sheet::{Sheet, SheetRow, read_file};
use crate::base::{UsageError, folded};
use crate::class::spelling::{as_typed, decimal, inert, readings};

const COLUMNS: [&str; 4] = ["submission", "step", "points", "reason"];

/// In place of a step, for a row that has only words.
pub const COMMENT: &str = "comment";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Adjustment {
    /// Its place, as in "appeals.csv, line 2".
    pub place: String,
    pub submission: String,
    /// As it was typed. Empty for the total.
    pub step: String,
    /// `None` for a comment.
    pub points: Option<f64>,
    pub reason: String,
}

/// A file of adjustments, with any other columns that it has.
pub struct AdjustmentTable {
    sheet: Sheet,
    /// Where it has each of `COLUMNS`.
    places: [usize; 4],
    /// One for each of its rows.
    pub adjustments: Vec<Adjustment>,
}

impl Default for AdjustmentTable {
    fn default() -> Self {
        let sheet = Sheet {
            header: COLUMNS.map(str::to_owned).into(),
            rows: Vec::new(),
        };
        Self {
            sheet,
            places: [0, 1, 2, 3],
            adjustments: Vec::new(),
        }
    }
}

impl Adjustment {
    pub fn is_about(&self, submission: &str, step: &str) -> bool {
        let own_step = Some(self.step.as_str())
            .filter(|it| !it.is_empty())
            .unwrap_or("total");
        folded(&self.submission) == folded(submission) && folded(own_step) == folded(step)
    }
}

impl AdjustmentTable {
    pub fn read(path: &Path) -> Result<Self, UsageError> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        read_file(path, |text| Self::parse(text, &name))
    }

    fn parse(text: &str, file: &str) -> Result<Self, String> {
        let columns = || format!("the columns {}", COLUMNS.join(", "));
        let mut sheet = Sheet::find(text, |row, _| row.has(&COLUMNS[..1]) && row.cells.len() > 1)
            .ok_or_else(|| format!("has no header. It needs {}.", columns()))?;
        let mut places = [0; 4];
        for (place, name) in places.iter_mut().zip(COLUMNS) {
            let missing = || format!("has no column `{name}`. It needs {}.", columns());
            *place = sheet.column(&[name]).ok_or_else(missing)?;
        }
        let [submission, step, points, reason] = places;
        if reason + 1 == sheet.header.len() {
            sheet
                .rows
                .iter_mut()
                .for_each(|row| rejoin_reason(row, reason));
        }
        sheet.require_even_rows()?;
        let adjustment = |row: &SheetRow| {
            let line = row.line;
            let points = match row.get(points) {
                "" if folded(row.get(step)) == COMMENT => None,
                cell => {
                    Some(points_in(cell).map_err(|cause| format!("has in line {line} {cause}"))?)
                }
            };
            Ok(Adjustment {
                place: format!("{file}, line {line}"),
                submission: as_typed(row.get(submission)).to_owned(),
                step: as_typed(row.get(step)).to_owned(),
                points,
                reason: as_typed(row.get(reason)).to_owned(),
            })
        };
        let adjustments = sheet
            .rows
            .iter()
            .map(adjustment)
            .collect::<Result<_, String>>()?;
        Ok(Self {
            sheet,
            places,
            adjustments,
        })
    }

    /// The whole file, with one row in place of those about that step. Without points or a reason, there is none.
    pub fn rows_with(self, new: &Adjustment) -> Vec<Vec<String>> {
        let mut rows = vec![self.sheet.header.clone()];
        let mut own = Vec::new();
        for (row, old) in self.sheet.rows.into_iter().zip(&self.adjustments) {
            match old.is_about(&new.submission, &new.step) {
                true => own = row.cells,
                false => rows.push(row.cells),
            }
        }
        if new.points.is_some() || !new.reason.is_empty() {
            own.resize(self.sheet.header.len(), String::new());
            let points = new.points.map(decimal).unwrap_or_default();
            for (place, text) in
                self.places
                    .into_iter()
                    .zip([&new.submission, &new.step, &points, &new.reason])
            {
                own[place] = inert(text);
            }
            rows.push(own);
        }
        rows.iter_mut()
            .for_each(|row| row.resize(self.sheet.header.len(), String::new()));
        rows
    }
}

/// People type commas in a reason. One that starts with a bare number may be the 5 of `0,5` points.
fn rejoin_reason(row: &mut SheetRow, reason: usize) {
    if row.cells.len() > reason && readings(row.get(reason)).is_empty() {
        let whole = row.cells.split_off(reason).join(", ");
        row.cells.push(whole);
    }
}

pub fn points_in(cell: &str) -> Result<f64, String> {
    match readings(cell)[..] {
        [points] => Ok(points),
        [] if cell.is_empty() => Err("no points.".into()),
        // A spreadsheet drops a plus sign, so a change could not be told from a score.
        [] if cell.starts_with(['+', '-']) => Err(format!(
            "the change `{cell}`. Write the points that the step, or the total, is to have."
        )),
        [] => Err(format!("`{cell}` as points, which is no number.")),
        _ => Err(format!(
            "`{cell}` as points, which can be read in two ways. Write it with at most two decimals, and no separator of thousands."
        )),
    }
}
