//! The list of submissions to mark, and the page of one.

use std::path::Path;

use serde_json::{Value as Json, json};

use super::entry::MarkFields;
use crate::base::{CommandError, Result, Severity};
use crate::class::grading::join::whole_batch;
use crate::class::grading::merge;
use crate::class::marks::register::{Instructions, Register, Results};
use crate::class::marks::rulings::targets;
use crate::class::marks::standing::{RulingTarget, Standing};
use crate::class::publish::{link_to, notes};
use crate::class::sheets::adjustments::{Adjustment, COMMENT};
use crate::class::spelling::decimal;
use crate::class::store::output::{code_in, record_in, report_in};
use crate::grade::{Report, StepReport};
use crate::render::markup::{fill_template, with_script};
use crate::terraform::{TokenKind, tokens};

const SCRIPT: &str = include_str!("marking.js");

/// The class as its folder has it at this moment.
pub struct MarkedClass<'f> {
    folder: &'f Path,
    results: Results,
    marks: Vec<Adjustment>,
}

impl<'f> MarkedClass<'f> {
    pub fn read(folder: &'f Path) -> Result<Self, CommandError> {
        let (manifest, rows) = merge::combine(&[(folder, whole_batch(folder)?)])?;
        let register = Register::open(
            Instructions::default(),
            &manifest.title,
            record_in(folder)?,
            folder,
        )?;
        let mut results = register.results_of_rows(manifest, rows)?;
        results.standings.retain(|it| it.row.is_some());
        Ok(Self {
            folder,
            results,
            marks: register.marks,
        })
    }

    fn place_of(&self, name: &str) -> Option<usize> {
        self.results
            .standings
            .iter()
            .position(|it| it.name() == name)
    }

    pub fn total_of(&self, name: &str) -> Option<String> {
        Some(self.total(&self.results.standings[self.place_of(name)?]))
    }

    fn total(&self, standing: &Standing) -> String {
        let most = self.results.manifest.max_score;
        match (standing.final_score(), standing.score_so_far()) {
            (Some(score), _) => format!("{} of {most}", decimal(score)),
            (None, Some(score)) if standing.is_unmarked() => {
                format!("{} of {most} so far", decimal(score))
            }
            _ => "No grade yet".to_owned(),
        }
    }

    fn link(&self, place: usize) -> Option<Json> {
        let standing = self.results.standings.get(place)?;
        Some(json!({
            "name": standing.label(),
            "address": format!("work?{}", link_to(standing.name())),
            "total": self.total(standing),
            "is_unmarked": standing.is_unmarked(),
        }))
    }

    pub fn list(&self) -> Result<String> {
        let rows = (0..self.results.standings.len()).flat_map(|place| self.link(place));
        let view = json!({
            "language": "en",
            "title": format!("Marking: {}", self.results.manifest.title),
            "rows": Json::from_iter(rows),
            "warnings": self.results.notices.lines(Severity::Warning),
        });
        fill_template("marking_list.html", &view)
    }

    /// `None` if the class has no such submission.
    pub fn page_of(&self, name: &str) -> Option<Result<String>> {
        let (place, manifest) = (self.place_of(name)?, &self.results.manifest);
        let standing = &self.results.standings[place];
        let report = report_in(self.folder, name)?.report;
        let code = code_in(self.folder, name).unwrap_or_default();
        let saved = |step: &str| {
            let fields = MarkFields::of(self.marks.iter().find(|it| it.is_about(name, step)));
            json!({ "points": fields.points, "reason": fields.reason, "json": json!(fields).to_string() })
        };
        let lines = targets(manifest).into_iter().map(|(target, id, most)| {
            let (kind, title, step) = match target {
                RulingTarget::Step(step) => {
                    ("step", &*report.steps[step].title, report.steps.get(step))
                }
                RulingTarget::Rubric(item) => ("rubric", &*manifest.rubric[item].title, None),
                RulingTarget::Total => ("whole", "The total, in place of the sum", None),
                RulingTarget::LatePenalty => ("whole", "The late penalty", None),
            };
            json!({
                "kind": kind, "id": id, "title": title, "most": most, "saved": saved(id),
                "graded": standing.graded(target).map(decimal).unwrap_or_default(),
                "verdict": step.map(verdict),
            })
        });
        let files = code
            .files
            .iter()
            .map(|(path, text)| json!({ "path": path, "lines": coloured(path, text, &report) }));
        let view = json!({
            "language": "en",
            "title": standing.label(),
            "submission": name,
            "total": self.total(standing),
            "notes": notes(standing, manifest),
            "previous": place.checked_sub(1).and_then(|it| self.link(it)),
            "next": self.link(place + 1),
            "lines": Json::from_iter(lines),
            "comment": saved(COMMENT),
            "files": Json::from_iter(files),
            "left_out": code.left_out,
        });
        Some(fill_template("marking.html", &with_script(view, SCRIPT)))
    }
}

fn verdict(step: &StepReport) -> Json {
    json!({ "status": step.status(), "message": step.cause().map(|it| it.outcome.message()) })
}

/// Each line as its tokens, with the failures that name it.
fn coloured(path: &str, text: &str, report: &Report) -> Vec<Json> {
    let mut lines = vec![Vec::<(TokenKind, String)>::new()];
    for (kind, token) in tokens(text.trim_end()) {
        for (index, part) in token.split('\n').enumerate() {
            lines.extend((index > 0).then(Vec::new));
            let last = lines.len() - 1;
            match lines[last].last_mut() {
                Some((earlier, text)) if *earlier == kind => *text += part,
                _ => lines[last].push((kind, part.to_owned())),
            }
        }
    }
    let failures = Vec::from_iter(report.steps.iter().flat_map(|it| &it.checks).filter_map(
        |check| {
            let failure = check
                .outcome
                .failure()
                .filter(|it| it.file.as_deref() == Some(path))?;
            Some((failure.line?, check.outcome.message()))
        },
    ));
    let line = |(tokens, number)| {
        let own = failures
            .iter()
            .filter(|(line, _)| *line == number)
            .map(|(_, message)| message);
        json!({ "tokens": tokens, "failures": Vec::from_iter(own) })
    };
    lines.iter().zip(1..).map(line).collect()
}
