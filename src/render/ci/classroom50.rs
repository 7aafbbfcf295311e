//! The report as Classroom 50's `result.json`.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::{Value as Json, json};

use crate::base::{Fault, Result, UsageError, join};
use crate::grade::{Report, Status, StepReport, to_json};
use crate::render::phrases::{story, warnings};

/// Each key that tells of the run, with the variables of the runner that may have its value.
const FROM_THE_RUNNER: [(&str, &[&str]); 8] = [
    ("classroom", &["CLASSROOM"]),
    ("assignment", &["ASSIGNMENT"]),
    ("assignment_type", &["ASSIGNMENT_TYPE"]),
    ("owner", &["OWNER"]),
    ("submission", &["SUBMISSION_TAG"]),
    ("commit", &["COMMIT_URL"]),
    ("release", &["RELEASE_URL"]),
    ("review", &["REVIEW_URL", "COMMIT_URL"]),
];

pub fn about_the_run() -> Result<BTreeMap<&'static str, String>, UsageError> {
    let entry = |(key, variables): (_, &[&str])| {
        let value = variables
            .iter()
            .flat_map(std::env::var)
            .find(|it| !it.is_empty());
        let unset = || {
            UsageError::new(format!(
                "the format classroom50 needs {}, which Classroom 50's runner sets",
                join(variables, " or ")
            ))
        };
        Ok((key, value.ok_or_else(unset)?))
    };
    FROM_THE_RUNNER.into_iter().map(entry).collect()
}

/// The format has no way to say that there is no score, so then there is no file.
pub fn render(report: &Report) -> Result<String> {
    let Some(score) = report.score() else {
        return Err(Fault::grader(format!(
            "There is no score, so there is no result for Classroom 50. {}",
            join(warnings(report), " ")
        )));
    };
    let mut result = json!({
        "schema": "classroom50/result/v1",
        "datetime": Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string(),
        "score": score,
        "max-score": report.max_score(),
        "tests": Json::from_iter(report.steps.iter().map(test)),
    });
    for (key, value) in about_the_run().map_err(|error| Fault::grader(error.to_string()))? {
        result[key] = value.into();
    }
    Ok(to_json(&result))
}

fn test(step: &StepReport) -> Json {
    json!({
        "test-name": format!("{}: {}", step.id, step.title),
        "passed": step.status() == Status::Passed,
        "score": step.score(),
        "max-score": step.points,
        "output": step.cause().map(story).unwrap_or_default(),
    })
}
