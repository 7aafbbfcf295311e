//! The report as Gradescope's `results.json`.

use serde_json::{Value as Json, json};

use crate::base::join;
use crate::grade::{CheckReport, Report, Status, to_json};
use crate::render::phrases::{graded_with, particulars, story, total, warnings};

pub fn render(report: &Report) -> String {
    // Gradescope itself holds the total back while any test is not visible.
    let headline = match report.is_withheld && report.score().is_some() {
        true => tr!("The results of the hidden checks come with the grades."),
        false => total(report),
    };
    let mut output = vec![headline, graded_with(report)];
    output.extend(particulars(report));
    output.extend(warnings(report));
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
        "tests": tests(report),
    });
    if let Some(score) = report.score() {
        results["score"] = score.into();
    }
    to_json(&results)
}

/// One for each step, and one more for its hidden checks.
fn tests(report: &Report) -> Vec<Json> {
    let mut tests = Vec::new();
    for (step, number) in report.steps.iter().zip(1..) {
        let name = format!("{}: {}", step.id, step.title);
        let visible = step.visible_part();
        let hidden = Vec::from_iter(step.checks.iter().filter(|check| check.is_hidden));
        let points = match hidden[..] {
            [] => step.points,
            _ => visible.shares.iter().map(|share| share.points).sum(),
        };
        // Without a score here or at the top, the file is refused and the learner reads none of it.
        let score = visible.score().unwrap_or(0);
        if hidden.is_empty() || !visible.checks.is_empty() {
            let output = visible.cause().map(story).unwrap_or_default();
            let mut test = test(&name, visible.status(), (score, points), &output);
            test["number"] = number.to_string().into();
            tests.push(test);
        }
        if !hidden.is_empty() {
            let name = tr!("{name} (hidden checks)", name);
            let rest = (
                step.score().unwrap_or(0).saturating_sub(score),
                step.points - points,
            );
            let status = Status::worst(hidden.iter().map(|check| check.outcome.status()));
            let line = |check: &&CheckReport| match check.outcome.status() {
                Status::Failed | Status::Error if !report.is_withheld => story(check),
                status => format!("{}: {}", status.word(), check.title),
            };
            let mut test = test(&name, status, rest, &join(hidden.iter().map(line), "\n"));
            test["number"] = format!("{number}.1").into();
            if report.is_withheld {
                test["visibility"] = "after_published".into();
            }
            tests.push(test);
        }
    }
    tests
}

/// Gradescope knows only passed and failed, so the other two outcomes are in the name and the output.
fn test(name: &str, status: Status, (score, points): (u64, u32), output: &str) -> Json {
    let name = match status {
        Status::Passed | Status::Failed => name.to_owned(),
        other => format!("{name} ({})", other.word()),
    };
    json!({
        "name": name,
        "status": if status == Status::Passed { "passed" } else { "failed" },
        "score": score,
        "max_score": points,
        "output": output,
        "output_format": "text",
        "visibility": "visible",
        "extra_data": { "status": status },
    })
}
