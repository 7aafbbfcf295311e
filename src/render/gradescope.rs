//! The report as Gradescope's `results.json`.

use serde_json::{Value as Json, json};

use super::json::to_json;
use super::phrases::{cautions, graded_with, particulars, story, total};
use crate::grade::{Report, Status, StepReport};

pub fn render(report: &Report) -> String {
    let mut output = vec![total(report), graded_with(report)];
    output.extend(particulars(report));
    output.extend(cautions(report));
    if report.score().is_none() {
        output.push(tr!(
            "Gradescope needs a number, so it shows 0 for what was not graded. That is not final."
        ));
    }
    let mut results = json!({
        "output": output.join("\n"),
        // The default is HTML, in which `server <hex>` would be a tag.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "extra_data": { "status": report.status() },
        "tests": report.steps.iter().zip(1..).map(test).collect::<Json>(),
    });
    if let Some(score) = report.score() {
        results["score"] = score.into();
    }
    to_json(&results)
}

/// Gradescope knows only passed and failed, so the other two outcomes are in the name and the output.
fn test((step, number): (&StepReport, usize)) -> Json {
    let status = step.status();
    let name = match status {
        Status::Passed | Status::Failed => format!("{}: {}", step.id, step.title),
        other => format!("{}: {} ({})", step.id, step.title, other.word()),
    };
    json!({
        "number": number.to_string(),
        "name": name,
        "status": if status == Status::Passed { "passed" } else { "failed" },
        // Without a score here or at the top, the file is refused and the learner reads none of it.
        "score": step.score().unwrap_or(0),
        "max_score": step.points,
        "output": step.cause().map(story).unwrap_or_default(),
        "output_format": "text",
        "visibility": "visible",
        "extra_data": { "status": status },
    })
}
