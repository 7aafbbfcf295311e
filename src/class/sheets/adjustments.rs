//! The scores that an instructor has set by hand.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::sheet::{Sheet, SheetRow, read_file};
use crate::base::UsageError;
use crate::class::spelling::readings;

const COLUMNS: [&str; 4] = ["submission", "step", "points", "reason"];

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Adjustment {
    /// Its place, as in "appeals.csv, line 2".
    pub place: String,
    pub submission: String,
    /// As it was typed. Empty for the total.
    pub step: String,
    pub points: f64,
    pub reason: String,
}

pub fn read(path: &Path) -> Result<Vec<Adjustment>, UsageError> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    read_file(path, |text| parse(text, &name))
}

fn parse(text: &str, file: &str) -> Result<Vec<Adjustment>, String> {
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
        let points =
            number(row.get(points)).map_err(|cause| format!("has in line {line} {cause}"))?;
        Ok(Adjustment {
            place: format!("{file}, line {line}"),
            submission: row.get(submission).to_owned(),
            step: row.get(step).to_owned(),
            points,
            reason: row.get(reason).to_owned(),
        })
    };
    sheet.rows.iter().map(adjustment).collect()
}

/// People type commas in a reason. One that starts with a bare number may be the 5 of `0,5` points.
fn rejoin_reason(row: &mut SheetRow, reason: usize) {
    if row.cells.len() > reason && readings(row.get(reason)).is_empty() {
        let whole = row.cells.split_off(reason).join(", ");
        row.cells.push(whole);
    }
}

fn number(cell: &str) -> Result<f64, String> {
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
