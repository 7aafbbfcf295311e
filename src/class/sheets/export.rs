//! A gradebook from Canvas or a grading worksheet from Moodle, which the instructor exported to have it filled in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::regex;
use serde::{Deserialize, Serialize};

use super::headings::{
    EMAIL, FEEDBACK, FIRST_NAME, GRADE, IDENTITY, MAXIMUM, OTHER_IDS, PARTICIPANT, SCALE, STATUS,
};
use super::people::{PersonColumns, is_points_row, participant_number};
use super::sheet::{Sheet, SheetRow, read_file};
use crate::base::{UsageError, folded, suggest};
use crate::class::people::person::Person;
use crate::class::platforms::Platform;
use crate::class::spelling::{decimal, readings};

pub struct Export {
    pub platform: Platform,
    pub column: GradeColumn,
    pub header: Vec<String>,
    /// Canvas's row of maximums, which is empty if there is none.
    pub points_row: Vec<String>,
    /// Each person with their row, which is as long as the header.
    pub rows: Vec<(Person, Vec<String>)>,
    /// The columns that say who a row is about.
    pub identity_at: Vec<usize>,
    pub id_at: usize,
    pub grade_at: usize,
    pub feedback_at: Option<usize>,
    pub is_in_unknown_language: bool,
}

/// Where the grades of one lab go in a gradebook.
#[derive(Clone, Serialize, Deserialize)]
pub struct GradeColumn {
    pub title: String,
    /// What full marks are worth there.
    pub points: f64,
}

impl Export {
    /// `assignment` names the column, and `points` is what the instructor says that it is worth.
    pub fn read(path: &Path, assignment: &str, points: Option<u32>) -> Result<Self, UsageError> {
        read_file(path, |text| Self::parse(text, assignment, points))
    }

    pub fn people(&self) -> Vec<Person> {
        self.rows.iter().map(|(person, _)| person.clone()).collect()
    }

    fn parse(text: &str, assignment: &str, points: Option<u32>) -> Result<Self, String> {
        let (platform, sheet) = platform_and_sheet(text)?;
        sheet.require_even_rows()?;
        let is_canvas = platform == Platform::Canvas;
        let id_at = sheet
            .column(if is_canvas { &["id"] } else { PARTICIPANT })
            .unwrap_or(0);
        let mut columns = PersonColumns::of(&sheet, Some((platform, id_at)));
        // In another language, only their places tell that these are the names.
        if columns.name.is_empty() && is_canvas {
            columns.name.extend(0..id_at);
        }
        let mut identity_at = sheet.columns(&IDENTITY.concat());
        identity_at.extend(columns.name.iter().chain([&id_at]));
        identity_at.sort_unstable();
        identity_at.dedup();
        // Canvas wants the name first, and then the id.
        identity_at.sort_by_key(|at| (!columns.name.contains(at), *at != id_at));
        let grade_at = grade_column(&sheet, platform, assignment, &identity_at)?;

        // Headings differ between releases of a language pack, and their order does not.
        let is_answer = |at: usize| {
            let answers = BTreeSet::from_iter(sheet.rows.iter().map(|row| row.get(at)));
            answers.len() <= 2 && answers.iter().all(|it| regex!(r"^\pL{1,6}$").is_match(it))
        };
        if !is_canvas && is_answer(grade_at + 2) {
            columns.changeable.get_or_insert(grade_at + 2);
            let is_time =
                |row: &SheetRow| regex!("^-?$|[0-9]:[0-9]{2}").is_match(row.get(grade_at + 3));
            if sheet.header.len() > grade_at + 4 && sheet.rows.iter().all(is_time) {
                columns.submitted.get_or_insert(grade_at + 3);
            }
        }
        let has_no_id = |row: &&SheetRow| row.get(id_at).is_empty();
        let is_named = |row: &&SheetRow| !columns.person(row).name.is_empty();
        let points_row = sheet.rows.iter().find(|row| is_points_row(row));
        let points_row = points_row.or(sheet.rows.iter().take_while(has_no_id).find(is_named));
        let maximum = match platform {
            Platform::Canvas => points_row.map_or("", |row| row.get(grade_at)),
            _ => moodle_maximum(&sheet, grade_at)?,
        };
        let rows = people_with_rows(&sheet, &columns, platform, id_at, grade_at)?;
        Ok(Self {
            platform,
            column: GradeColumn {
                title: sheet.header[grade_at].clone(),
                points: full_marks(maximum, points)?,
            },
            points_row: points_row
                .map(|row| padded(row, &sheet))
                .unwrap_or_default(),
            rows,
            identity_at,
            id_at,
            grade_at,
            feedback_at: sheet.column(FEEDBACK).filter(|_| !is_canvas),
            is_in_unknown_language: !is_canvas
                && sheet.column(GRADE).or(sheet.column(MAXIMUM)).is_none(),
            header: sheet.header,
        })
    }
}

/// Each person once, with the grade that they hold. A row without an id is about nobody.
fn people_with_rows(
    sheet: &Sheet,
    columns: &PersonColumns,
    platform: Platform,
    id_at: usize,
    grade_at: usize,
) -> Result<Vec<(Person, Vec<String>)>, String> {
    let mut rows = Vec::new();
    let mut first_rows: BTreeMap<String, &SheetRow> = BTreeMap::new();
    for row in sheet.rows.iter().filter(|row| !row.get(id_at).is_empty()) {
        let mut person = columns.person(row);
        let Some(id) = person.id_on(platform) else {
            // A note below the table.
            if row.cells.len() == 1 {
                continue;
            }
            let (line, cell) = (row.line, row.get(id_at));
            return Err(format!(
                "has `{cell}` for an id in line {line}. Export it again."
            ));
        };
        match first_rows.insert(id.to_owned(), row) {
            Some(first) if first.cells == row.cells => continue,
            Some(first) => {
                let (first, second) = (first.line, row.line);
                return Err(format!(
                    "has the id {id} in both lines {first} and {second}. Export it again."
                ));
            }
            None => row.get(grade_at).clone_into(&mut person.held_grade),
        }
        rows.push((person, padded(row, sheet)));
    }
    Ok(rows)
}

/// The row's cells, as many as the header has.
fn padded(row: &SheetRow, sheet: &Sheet) -> Vec<String> {
    let columns = 0..sheet.header.len();
    columns.map(|column| row.get(column).to_owned()).collect()
}

fn platform_and_sheet(text: &str) -> Result<(Platform, Sheet), String> {
    if regex!(r"\[[^\]\n]*\] \|[0-9]+").is_match(text.lines().next().unwrap_or_default()) {
        return Err("is Blackboard's gradebook, for which there is no import file. Give it to `--roster`, and take the scores from grades.csv.".into());
    }
    let is_participant =
        |cell: &str| cell.starts_with(char::is_alphabetic) && participant_number(cell).is_some();
    // Moodle's first heading is `ID` too in Japanese, so its rows tell the two apart.
    let is_worksheet = |row: &SheetRow, below: &[SheetRow]| {
        let starts_with_participant = below.first().is_some_and(|it| is_participant(it.get(0)));
        let is_known = row.has(PARTICIPANT) && row.has(GRADE) && !row.has(&["student", "section"]);
        let is_not_canvas_s = folded(row.get(0)) == "id" || !row.has(&IDENTITY.concat());
        let is_other_language = row.cells.len() > 3 && is_not_canvas_s && starts_with_participant;
        is_known || is_other_language
    };
    if let Some(sheet) = Sheet::find(text, is_worksheet) {
        return Ok((Platform::Moodle, sheet));
    }
    if let Some(sheet) = Sheet::find(text, |row, _| row.cells.len() > 2 && row.has(&["id"])) {
        return Ok((Platform::Canvas, sheet));
    }
    if let Some(sheet) = Sheet::find(text, |row, _| row.has(&["identifier", "identifiant"])) {
        return Ok((Platform::Moodle, sheet));
    }
    let is_moodle_gradebook = |row: &SheetRow, _: &[SheetRow]| {
        row.has(FIRST_NAME) && (row.has(EMAIL) || row.has(OTHER_IDS))
    };
    Err(match Sheet::find(text, is_moodle_gradebook) {
        Some(_) => "is Moodle's export of the whole gradebook, which has no participant numbers. On the assignment's page, choose \"Download grading worksheet\".",
        None => "has no header of Canvas's gradebook, with an `ID` column, or of Moodle's grading worksheet, with an `Identifier` column. Export it again, or give a list of your own to `--roster`.",
    }.into())
}

fn grade_column(
    sheet: &Sheet,
    platform: Platform,
    assignment: &str,
    identity_at: &[usize],
) -> Result<usize, String> {
    let wanted = folded(assignment);
    let fits = |column: &usize| {
        let name = folded(&sheet.header[*column]);
        // Canvas puts the assignment's id after its title.
        name == wanted || regex!(r"\s*\([0-9]*\)$").replace(&name, "") == wanted
    };
    let is_for_grades =
        |column: &usize| !identity_at.contains(column) && Some(*column) != sheet.column(STATUS);
    let all = 0..sheet.header.len();
    let (named, others): (Vec<_>, Vec<_>) = all.clone().filter(fits).partition(is_for_grades);
    let titles =
        |columns: &[usize]| Vec::from_iter(columns.iter().map(|it| sheet.header[*it].as_str()));
    let choices = suggest(
        assignment,
        titles(&Vec::from_iter(all.filter(is_for_grades))),
    );
    // A worksheet is for one assignment, and does not name it.
    let before_maximum = sheet.column(MAXIMUM).and_then(|it| it.checked_sub(1));
    let own = sheet
        .column(GRADE)
        .or(before_maximum)
        .filter(|_| platform == Platform::Moodle);
    match (own, &named[..]) {
        (_, []) if !others.is_empty() => Err(format!(
            "says in the column `{assignment}` who a row is about, so that cannot take grades. Give `--assignment` an assignment's title{choices}"
        )),
        (Some(column), _) | (None, &[column]) => Ok(column),
        (None, []) => Err(format!(
            "has no column `{assignment}`. Name the one for the grades with `--assignment`{choices}"
        )),
        (None, several) => Err(format!(
            "has several columns `{assignment}`. Give `--assignment` one of `{}`",
            titles(several).join("`, `")
        )),
    }
}

fn moodle_maximum(sheet: &Sheet, grade_at: usize) -> Result<&str, String> {
    if sheet.column(SCALE).is_some() {
        return Err("is for an assignment that is graded on a scale, and Moodle would skip numbers. Set the assignment's grade type to \"Point\", and download the worksheet again.".into());
    }
    // Under a heading that we do not know, it is found by its place.
    let next = sheet.rows.first().map_or("", |row| row.get(grade_at + 1));
    let column = sheet
        .column(MAXIMUM)
        .or((!readings(next).is_empty()).then_some(grade_at + 1));
    let mut cells = sheet.rows.iter().map(|row| row.get(column));
    Ok(cells.find(|cell| !cell.is_empty()).unwrap_or_default())
}

/// `cell` is the export's maximum, and `given` is the instructor's.
fn full_marks(cell: &str, given: Option<u32>) -> Result<f64, String> {
    let mut numbers = readings(cell);
    if numbers.is_empty() && !cell.is_empty() {
        return Err(format!(
            "has `{cell}` as the column's maximum, so that column takes no points. Name one that does with `--assignment`."
        ));
    }
    numbers.retain(|number| *number > 0.0);
    match (given.map(f64::from), &numbers[..]) {
        (Some(given), _) if numbers.is_empty() || numbers.contains(&given) => Ok(given),
        (Some(given), _) => Err(format!(
            "has a maximum of {cell}, and `--points` says {given}. Leave out `--points`, or change the assignment's points and export again."
        )),
        (None, &[only]) => Ok(only),
        (None, &[one, other]) => Err(format!(
            "has a maximum of `{cell}`, which can mean {} or {}. Say which with `--points`.",
            decimal(one),
            decimal(other)
        )),
        (None, _) => Err("has no maximum for the assignment. Export it again, or say with `--points` what full marks are worth.".into()),
    }
}
