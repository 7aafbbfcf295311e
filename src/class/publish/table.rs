//! Rows of a CSV file that we write.

use crate::class::spelling::decimal;

pub type CsvRows = Vec<Vec<String>>;

pub fn cells<S: ToString>(cells: impl IntoIterator<Item = S>) -> Vec<String> {
    cells.into_iter().map(|cell| cell.to_string()).collect()
}

/// No score is an empty cell.
pub fn score_cell(score: Option<f64>) -> String {
    score.map(decimal).unwrap_or_default()
}
