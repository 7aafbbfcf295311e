//! The import files for one lab: an export filled in, or else the least that the platform takes.

use crate::base::join;
use jiff::Timestamp;
use regex::regex;

use super::imports::ImportLines;
use super::table::{CsvRows, cells};
use crate::class::platforms::Platform;
use crate::class::sheets::{Export, GradeColumn};
use crate::class::spelling::{decimal, inert, letters};

/// Moodle's rows stay whole. Canvas's lose the other assignments, whose grades may have moved on
/// since the export.
pub fn filled(export: &Export, lines: &ImportLines<'_>) -> CsvRows {
    let is_canvas = export.platform == Platform::Canvas;
    let mut columns = Vec::from_iter(0..export.header.len());
    if is_canvas {
        columns = [&export.identity_at[..], &[export.grade_at]].concat();
    }
    let picked = |row: &[String]| Vec::from_iter(columns.iter().map(|column| inert(&row[*column])));
    let mut header = export.header.clone();
    if is_canvas {
        header[export.grade_at] = for_canvas(&header[export.grade_at]);
    }
    let mut table = vec![picked(&header)];
    if is_canvas && !export.points_row.is_empty() {
        let mut row = export.points_row.clone();
        // Canvas would read `1,000` as 1.
        if row[export.grade_at].parse() != Ok(export.column.points) {
            row[export.grade_at] = decimal(export.column.points);
        }
        table.push(picked(&row));
    }
    for (person, row) in &export.rows {
        let Some((id, line)) = person
            .id_on(export.platform)
            .and_then(|id| lines.get_key_value(id))
        else {
            continue;
        };
        let mut row = row.clone();
        row[export.grade_at].clone_from(&line.grade);
        if is_canvas {
            // A spreadsheet may have made `3143.0` of it.
            row[export.id_at] = (*id).to_owned();
        }
        let mut filled = picked(&row);
        if let Some(at) = export.feedback_at {
            let is_ours = |comment: &String| wording(comment) == wording(&row[at]);
            filled[at] = if row[at].is_empty() || line.own_comments.iter().any(is_ours) {
                inert(&line.comment)
            } else if row[at].contains('<') {
                row[at].clone()
            } else {
                // The instructor's own goes back as it came. Moodle takes it for HTML.
                join(row[at].lines(), "<br>")
            };
        }
        table.push(filled);
    }
    table
}

/// A comment without the markup, which Moodle may have changed.
fn wording(comment: &str) -> String {
    letters(&regex!(r"<[^>]*>|&#?\w+;").replace_all(comment, ""))
}

/// Canvas drops a column with the words of its own totals. It knows the assignment by the id all the same.
fn for_canvas(title: &str) -> String {
    let totals = regex!("(Current|Final|Override) (Score|Points|Grade|Status)");
    totals.replace_all(title, "$1-$2").into_owned()
}

/// With the time in its title, the column is no assignment's that Canvas has.
pub fn canvas(column: &GradeColumn, lines: &ImportLines<'_>) -> CsvRows {
    let title = regex!(r" *\([0-9]+\)$").replace(&column.title, "");
    let title = format!(
        "{title}, graded {}",
        Timestamp::now().strftime("%Y-%m-%d %H:%M:%S UTC")
    );
    let mut table = canvas_heading([&GradeColumn { title, ..*column }]);
    for (id, line) in lines {
        let (name, section) = (inert(&line.person.name), inert(&line.person.section));
        table.push(cells([&name, *id, &section, &line.grade]));
    }
    table
}

pub fn canvas_heading<'c>(columns: impl IntoIterator<Item = &'c GradeColumn>) -> CsvRows {
    let mut header = cells(["Student", "ID", "Section"]);
    let mut maximums = cells(["Points Possible", "", ""]);
    for column in columns {
        header.push(inert(&for_canvas(&column.title)));
        maximums.push(decimal(column.points));
    }
    vec![header, maximums]
}

/// With "-" as the time, Moodle keeps a grade that is there already, unless the import is told
/// otherwise.
pub fn moodle(lines: &ImportLines<'_>) -> CsvRows {
    let header = "Identifier,Grade,Last modified (grade),Feedback comments";
    let mut table = vec![cells(header.split(','))];
    for (id, line) in lines {
        table.push(cells([
            &format!("Participant {id}"),
            &line.grade,
            "-",
            &inert(&line.comment),
        ]));
    }
    table
}
