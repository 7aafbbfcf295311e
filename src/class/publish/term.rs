//! Writes the table, the import file and the page of several labs together.

use super::grid::{GridCell, GridPage, GridRow, link_to};
use super::imports::IMPORT_FILES;
use super::lab::Published;
use super::table::{CsvRows, cells, score_cell};
use super::{overview, term_import};
use crate::base::{Result, Severity, count, join};
use crate::class::marks::standing::Standing;
use crate::class::marks::term::{Term, TermLab, TermLearner};
use crate::class::platforms::Platform;
use crate::class::spelling::inert;
use crate::class::store::output::OutputDir;
use crate::class::store::record::Record;
use crate::class::store::row::ClassRow;
use crate::grade::Status;

/// `record` has what the import files of every lab have held.
pub fn publish_term(labs: &[TermLab], mut record: Record, output: OutputDir) -> Result<Published> {
    let Term {
        learners,
        mut notices,
    } = Term::of(labs);
    let mut files = vec!["grades.csv"];
    // One from an earlier run would be imported as if it were current.
    IMPORT_FILES
        .iter()
        .for_each(|(_, file)| output.remove(file));
    if let Some(table) = term_import::table(labs, &learners, &mut record, &mut notices) {
        output.remember(&record)?;
        output.write_csv("canvas.csv", table)?;
        files.push("canvas.csv");
    }
    output.write_csv("grades.csv", grades(labs, &learners))?;
    let (some_labs, some_learners) = (count(labs.len(), "lab"), count(learners.len(), "learner"));
    let headline = format!(
        "Joined {some_labs} for {some_learners}, out of {} points.",
        max_score(labs)
    );
    notices.extend(output.notices());
    let page = GridPage {
        title: "Gradebook".to_owned(),
        summary: vec![
            headline.clone(),
            "Scores are after adjustments and penalties.".to_owned(),
        ],
        warnings: notices.lines(Severity::Warning),
        column_word: "Lab",
        columns: labs.iter().map(|lab| lab.id().to_owned()).collect(),
        rows: learners
            .iter()
            .map(|learner| grid_row(learner, labs))
            .collect(),
        ..GridPage::default()
    };
    output.write("index.html", &page.render()?)?;
    files.push("index.html");

    for lab in labs {
        let ungraded = lab
            .results
            .standings
            .iter()
            .filter(|it| it.row.is_some() && !it.is_superseded && it.final_score().is_none());
        for standing in ungraded {
            let text = format!(
                "{} has no score in {}.",
                standing.name_with_people(),
                lab.id()
            );
            notices.add(Severity::Error, None, text);
        }
    }
    Ok(Published {
        headline,
        notices,
        status: if learners.iter().any(TermLearner::is_incomplete) {
            Status::Error
        } else {
            Status::Passed
        },
        files,
    })
}

fn max_score(labs: &[TermLab]) -> u64 {
    labs.iter().map(|lab| lab.results.manifest.max_score).sum()
}

fn grades(labs: &[TermLab], learners: &[TermLearner<'_>]) -> CsvRows {
    let mut header = cells(["name", "id", "section", "score", "max_score"]);
    header.extend(labs.iter().map(|lab| inert(lab.id())));
    header.extend(cells(["late", "missing"]));
    let line = |learner: &TermLearner<'_>| {
        let person = &learner.person;
        let id = person.id_on(Platform::Canvas).unwrap_or(&person.email);
        let mut line = cells([person.label(), id, &person.section].map(inert));
        line.extend([score_cell(learner.total()), max_score(labs).to_string()]);
        line.extend((0..labs.len()).map(|lab| score_cell(learner.score(lab))));
        line.push(labs_where(labs, |lab| learner.is_late(lab)));
        line.push(labs_where(labs, |lab| learner.is_missing(lab)));
        line
    };
    [header]
        .into_iter()
        .chain(learners.iter().map(line))
        .collect()
}

fn labs_where(labs: &[TermLab], holds: impl Fn(usize) -> bool) -> String {
    inert(&join(
        (0..labs.len())
            .filter(|lab| holds(*lab))
            .map(|lab| labs[lab].id()),
        "; ",
    ))
}

fn grid_row(learner: &TermLearner<'_>, labs: &[TermLab]) -> GridRow {
    let cells = Vec::from_iter((0..labs.len()).map(|lab| grid_cell(learner, lab, &labs[lab])));
    let states = Vec::from_iter(cells.iter().map(|cell| cell.state));
    let late = labs_where(labs, |lab| learner.is_late(lab));
    let labs_with = |state| (state, states.iter().filter(|it| **it == state).count());
    let statuses = ["error", "held", "missing", "failed", "passed"].map(labs_with);
    GridRow {
        name: learner.person.label().to_owned(),
        link: None,
        submission: String::new(),
        sections: Vec::from_iter(Some(learner.person.section.clone()).filter(|it| !it.is_empty())),
        statuses: statuses.into_iter().filter(|(_, labs)| *labs > 0).collect(),
        score: score_cell(learner.total()),
        late: if late.is_empty() {
            late
        } else {
            format!("late in {late}")
        },
        is_adjusted: false,
        notes: Vec::new(),
        cells,
    }
}

fn grid_cell(learner: &TermLearner<'_>, place: usize, lab: &TermLab) -> GridCell {
    let standing = learner.only_entry(place).map(|(standing, _)| standing);
    let score = score_cell(learner.score(place));
    let manifest = &lab.results.manifest;
    let (state, mut reasons) = match standing.and_then(|it| it.row.as_ref()) {
        _ if learner.is_missing(place) => ("missing", vec!["Handed in nothing.".to_owned()]),
        None => (
            "error",
            vec!["Several submissions have this name.".to_owned()],
        ),
        Some(row) => (
            row.status.name(),
            vec![verdict_in_words(row, &manifest.steps)],
        ),
    };
    let state = standing.map_or(state, |it| it.shown_status(manifest.max_score));
    reasons.extend(standing.iter().flat_map(|it| overview::notes(it, manifest)));
    let report = |row: &ClassRow| link_to(&format!("{}/{}", lab.relative_path, row.full_page()));
    GridCell {
        state,
        text: match (score.as_str(), state) {
            ("", "error" | "held") => "!".to_owned(),
            ("", _) => "–".to_owned(),
            _ => score.clone(),
        },
        score,
        is_adjusted: standing.is_some_and(Standing::is_adjusted),
        reason: reasons.join("\n"),
        link: standing.and_then(|it| it.row.as_ref()).map(report),
        mistake: None,
    }
}

fn verdict_in_words(row: &ClassRow, steps: &[String]) -> String {
    if let Some(trouble) = &row.trouble {
        return trouble.clone();
    }
    let missed = join(row.missed_steps(steps).iter().map(|(id, _)| id), ", ");
    if missed.is_empty() {
        "Passed every step.".to_owned()
    } else {
        format!("Did not pass {missed}.")
    }
}
