//! Writes all that an instructor gets for one lab.

use std::collections::BTreeSet;

use super::imports::{IMPORT_FILES, Importer};
use super::{feedback, grades, import_tables, overview, reports, similar};
use crate::base::{Notices, Result, Severity, count, join, shorten};
use crate::class::marks::register::{Register, Results};
use crate::class::marks::standing::Standing;
use crate::class::platforms::Platform;
use crate::class::sheets::GradeColumn;
use crate::class::spelling::decimal;
use crate::class::store::output::OutputDir;
use crate::grade::Status;

/// What has been written, in words for the terminal.
pub struct Published {
    pub headline: String,
    /// Each submission that has no score has an error that says why not.
    pub notices: Notices,
    pub files: Vec<&'static str>,
    pub status: Status,
}

pub fn publish_lab(
    mut results: Results,
    mut register: Register,
    output: OutputDir,
) -> Result<Published> {
    results
        .manifest
        .assignment
        .clone_from(&register.instructions.assignment);
    results.manifest.points = register.instructions.points;
    let mut files = vec!["grades.csv"];
    files.extend(write_imports(&mut results, &mut register, &output)?);
    reports::write_reports(&results, register.instructions.releases_hidden, &output)?;
    feedback::write(&mut results, register.instructions.releases_hidden, &output)?;

    let headline = overview::headline(&results);
    add_notes(&mut results, &register);
    let groups = similar_groups(&results, &output);
    output.write_csv("similar.csv", similar::table(&groups))?;
    let some_groups = (!groups.is_empty()).then(|| count(groups.len(), "group"));
    output.write("index.html", &overview::page(&results, groups).render()?)?;
    if let Some(some) = some_groups {
        results.notices.note(format!(
            "To review in index.html and similar.csv: {some} with like work."
        ));
    }
    if let Some(moved) = write_changes(&results, &output)? {
        results.notices.note(format!(
            "{} changed since the last run.",
            count(moved, "score")
        ));
        files.push("changes.csv");
    }
    output.write_csv("grades.csv", grades::table(&results))?;
    output.finish(&results.manifest)?;

    files.extend(["similar.csv", "feedback.zip", "index.html", "reports/"]);
    files.extend(has_hidden_checks(&results).then_some("staff/"));
    let mut notices = output.notices();
    for standing in &results.standings {
        if let Some(trouble) = standing.row.as_ref().and_then(|row| row.trouble.as_ref()) {
            notices.add(Severity::Error, Some(&standing.name_with_people()), trouble);
        }
    }
    let status = Status::worst(results.rows().map(|row| row.status));
    notices.extend(results.notices);
    Ok(Published {
        headline,
        notices,
        files,
        status,
    })
}

/// Returns the names of the files.
fn write_imports(
    results: &mut Results,
    register: &mut Register,
    output: &OutputDir,
) -> Result<Vec<&'static str>> {
    let mut files = Vec::new();
    for (platform, file) in IMPORT_FILES {
        let column = register.column(platform, &results.manifest);
        let importer = Importer {
            platform,
            manifest: &results.manifest,
            column: &column,
            overwrite: register.instructions.overwrite,
            penalty: register.policy().penalty,
            ledger: &mut register.record.written,
            notices: &mut results.notices,
        };
        let table = match (
            importer.lines(&results.standings),
            register.export_of(platform),
        ) {
            (Some(lines), Some(export)) => import_tables::filled(export, &lines),
            (Some(mut lines), None) => {
                // In a team's folder, Moodle's number is no participant's, and only a list can tell.
                lines.retain(|_, line| platform == Platform::Canvas || line.is_listed);
                results
                    .notices
                    .warn(without_export(platform, file, &column, lines.is_empty()));
                match platform {
                    Platform::Canvas => import_tables::canvas(&column, &lines),
                    _ if !lines.is_empty() => import_tables::moodle(&lines),
                    _ => {
                        output.remove(file);
                        continue;
                    }
                }
            }
            (None, export) => {
                if export.is_some() {
                    results.notices.warn(format!(
                        "The exported gradebook is {platform}'s, and no submission came from there or has the name of anybody in it."
                    ));
                }
                // One from an earlier run would be imported as if it were current.
                output.remove(file);
                continue;
            }
        };
        register.record.column = Some(column);
        // First, so that no file holds a grade that would later be taken for somebody else's.
        output.remember(&register.record)?;
        output.write_csv(file, table)?;
        files.push(file);
    }
    if files.is_empty() && register.export.is_none() && register.instructions.roster.is_some() {
        results.notices.warn("There is no import file, since nobody has a platform's id. Give `--gradebook` too, or give the roster an `id` column for Canvas or a `participant` column for Moodle.");
    }
    Ok(files)
}

fn without_export(platform: Platform, file: &str, column: &GradeColumn, is_empty: bool) -> String {
    let effect = match platform {
        _ if is_empty => {
            return format!(
                "There is no {file}. Give `--gradebook` the assignment's grading worksheet."
            );
        }
        Platform::Canvas => {
            "adds a new column, so that it replaces no grade that was set in Canvas"
        }
        _ => "fills in only those who have no grade in Moodle yet",
    };
    format!(
        "Without `--gradebook`, {file} {effect}. Full marks are {} in it.",
        decimal(column.points)
    )
}

/// Compares with `grades.csv`, so it comes before that is replaced. Returns how many submissions have
/// moved, or `None` if there is nothing to compare with.
fn write_changes(results: &Results, output: &OutputDir) -> Result<Option<usize>> {
    let Some(earlier) = grades::read_earlier(&output.path("grades.csv")) else {
        output.remove("changes.csv");
        return Ok(None);
    };
    let changes = grades::changes(&earlier, results);
    let moved = BTreeSet::from_iter(changes[1..].iter().map(|line| &line[0])).len();
    output.write_csv("changes.csv", changes)?;
    Ok(Some(moved))
}

fn similar_groups(results: &Results, output: &OutputDir) -> Vec<similar::Group> {
    let class = results
        .standings
        .iter()
        .filter(|it| !it.is_superseded)
        .filter_map(|standing| {
            let row = standing.row.as_ref()?;
            Some(similar::ComparedWork {
                standing,
                row,
                shapes: output.code(standing.name()).unwrap_or_default().shapes,
            })
        });
    similar::groups(&Vec::from_iter(class))
}

fn add_notes(results: &mut Results, register: &Register) {
    let listing = |what: &str, belongs: fn(&Standing) -> bool| {
        let names = Vec::from_iter(
            results
                .standings
                .iter()
                .filter(|it| belongs(it))
                .map(Standing::name_with_people),
        );
        let size = names.len();
        (size > 0).then(|| format!("{what} ({size}): {}", shorten(&join(names, "; "), 200)))
    };
    let adjusted = match register.instructions.adjustments {
        Some(_) => "Adjusted",
        None => "Adjusted, as `--adjustments` said in an earlier run",
    };
    let hidden = match register.instructions.releases_hidden {
        true => "The learners' reports say why each hidden check failed.",
        false => {
            "The learners' reports have only the titles and statuses of hidden checks. staff/ and index.html have all, so keep those."
        }
    };
    let notes = [
        listing("Handed in nothing", |it| it.sender.is_none()),
        listing("Late", |it| it.lateness.is_some()),
        listing("Made for somebody else", |it| it.made_for().is_some()),
        register.policy().sentence(),
        listing(adjusted, Standing::is_adjusted),
        has_hidden_checks(results).then(|| hidden.to_owned()),
    ];
    notes
        .iter()
        .flatten()
        .for_each(|it| results.notices.note(it));
}

fn has_hidden_checks(results: &Results) -> bool {
    results.rows().any(|row| row.has_hidden_checks)
}
