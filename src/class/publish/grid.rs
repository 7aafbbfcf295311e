//! `index.html`: a grid of learners to search, sort and filter, with whatever stands around it.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::json;

use crate::base::Result;
use crate::render::markup;

const SCRIPT: &str = include_str!("grid.js");
/// The characters that a link spells with `%`.
const IN_LINK: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'/');

#[derive(Default, Serialize)]
pub struct GridPage {
    pub title: String,
    pub summary: Vec<String>,
    pub warnings: Vec<String>,
    pub charts: Vec<Chart>,
    /// `None` on a page that has no such part.
    pub mistakes: Option<Vec<CommonMistake>>,
    pub similar: Vec<SimilarGroup>,
    /// What each of `columns` is: a step or a lab.
    pub column_word: &'static str,
    pub columns: Vec<String>,
    pub rows: Vec<GridRow>,
}

#[derive(Serialize)]
pub struct Chart {
    pub id: &'static str,
    pub title: &'static str,
    pub bars: Vec<ChartBar>,
}

#[derive(Serialize)]
pub struct ChartBar {
    pub label: String,
    pub count: usize,
    pub percent: usize,
}

#[derive(Serialize)]
pub struct CommonMistake {
    pub learners: usize,
    pub steps: String,
    pub headline: String,
    pub detail: String,
}

#[derive(Serialize)]
pub struct SimilarGroup {
    pub members: Vec<String>,
    pub sentences: Vec<String>,
}

#[derive(Serialize)]
pub struct GridRow {
    pub name: String,
    pub link: Option<String>,
    /// Empty if it is `name` too.
    pub submission: String,
    pub sections: Vec<String>,
    /// The worst first, each with the number of labs that have it.
    pub statuses: Vec<(&'static str, usize)>,
    /// The one that counts.
    pub score: String,
    pub is_adjusted: bool,
    /// Empty if all is on time.
    pub late: String,
    /// Shown with the reasons.
    pub notes: Vec<String>,
    pub cells: Vec<GridCell>,
}

#[derive(Default, Serialize)]
pub struct GridCell {
    /// A status, `todo`, `held` or `missing`.
    pub state: &'static str,
    pub text: String,
    pub score: String,
    pub is_adjusted: bool,
    pub reason: String,
    pub link: Option<String>,
    /// Its place among the common mistakes.
    pub mistake: Option<usize>,
}

pub fn link_to(path: &str) -> String {
    utf8_percent_encode(path, IN_LINK).to_string()
}

impl GridPage {
    pub fn render(&self) -> Result<String> {
        let mut view = json!(self);
        view["language"] = "en".into();
        view["sections"] = json!(BTreeSet::from_iter(
            self.rows.iter().flat_map(|row| &row.sections)
        ));
        view["has_late_work"] = self.rows.iter().any(|row| !row.late.is_empty()).into();
        markup::fill_template("class.html", &markup::with_script(view, SCRIPT))
    }
}
