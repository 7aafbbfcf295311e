//! The report as JSON, which is also how it is stored. It is a contract: fields may be added, and
//! never renamed.

use serde::{Deserialize, Serialize};

use crate::base::{Mismatch, Problem};
use crate::grade::{CheckReport, Failure, Outcome, Report, Share, Source, Status, StepReport};
use crate::settings::{LearnerId, SandboxMode};
use crate::terraform::Release;

pub const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct JsonReport {
    pub format: u32,
    lab: String,
    title: String,
    source: Option<Source>,
    grader_version: Option<String>,
    status: Status,
    score: Option<u64>,
    max_score: u64,
    engine: Option<Release>,
    sandbox: Option<SandboxMode>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    sandbox_gaps: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    learner: Option<LearnerId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    made_for: Option<LearnerId>,
    warnings: Vec<String>,
    #[serde(default)]
    adaptations: Vec<String>,
    refusal: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    withheld: bool,
    seed: u32,
    steps: Vec<JsonStep>,
}

#[derive(Serialize, Deserialize)]
struct JsonStep {
    id: String,
    title: String,
    status: Status,
    score: Option<u64>,
    max_score: u32,
    started: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    task: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    task_is_markdown: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    check_points: Vec<JsonShare>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    hidden_checks: Option<u32>,
    checks: Vec<JsonCheck>,
}

#[derive(Serialize, Deserialize)]
struct JsonShare {
    check: String,
    score: Option<u64>,
    max_score: u32,
}

#[derive(Serialize, Deserialize)]
struct JsonCheck {
    id: String,
    title: String,
    status: Status,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    hidden: bool,
    message: String,
    hint: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    commands: Vec<String>,
    #[serde(flatten)]
    failure: Option<JsonFailure>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct JsonFailure {
    advice: Option<String>,
    file: Option<String>,
    #[serde(rename = "where", skip_serializing_if = "Option::is_none")]
    subject: Option<String>,
    found: Option<String>,
    expected: Option<String>,
    excerpt: Option<String>,
}

/// GitHub's runner takes `##[` for a command anywhere in a log. JSON can spell it another way.
pub fn to_json(value: &impl Serialize) -> String {
    // Only a map with keys that are no strings fails to serialise.
    let json = serde_json::to_string_pretty(value).unwrap_or_default();
    json.replace("##[", r"#\u0023[") + "\n"
}

impl JsonReport {
    pub fn of(report: &Report) -> Self {
        let step = |step: &StepReport| JsonStep {
            id: step.id.clone(),
            title: step.title.clone(),
            status: step.status(),
            score: step.score(),
            max_score: step.points,
            started: step.started,
            task: step.task.clone(),
            task_is_markdown: step.task.is_some(),
            check_points: Vec::from_iter(step.shares.iter().map(|share| JsonShare {
                check: share.check.clone(),
                score: step.score_of(share),
                max_score: share.points,
            })),
            hidden_checks: Some(step.unpublished).filter(|count| *count > 0),
            checks: step.checks.iter().map(JsonCheck::of).collect(),
        };
        Self {
            format: FORMAT,
            lab: report.lab.clone(),
            title: report.title.clone(),
            source: report.source.clone(),
            grader_version: report.grader_version.clone(),
            status: report.status(),
            score: report.score(),
            max_score: report.max_score(),
            engine: report.engine.clone(),
            sandbox: report.sandbox,
            learner: report.learner.clone(),
            made_for: report.made_for.clone(),
            warnings: report.warnings.clone(),
            adaptations: report.adaptations.clone(),
            refusal: report.refusal.clone(),
            sandbox_gaps: report.sandbox_gaps.clone(),
            notes: report.notes.clone(),
            withheld: report.is_withheld,
            seed: report.seed,
            steps: report.steps.iter().map(step).collect(),
        }
    }

    /// The report again, without its time and the expressions that failed.
    pub fn to_report(&self) -> Report {
        let step = |step: &JsonStep| StepReport {
            id: step.id.clone(),
            title: step.title.clone(),
            task: step.task.clone(),
            started: step.started,
            points: step.max_score,
            unpublished: step.hidden_checks.unwrap_or(0),
            shares: Vec::from_iter(step.check_points.iter().map(|share| Share {
                check: share.check.clone(),
                points: share.max_score,
            })),
            checks: step.checks.iter().map(JsonCheck::to_report).collect(),
        };
        Report {
            lab: self.lab.clone(),
            title: self.title.clone(),
            source: self.source.clone(),
            grader_version: self.grader_version.clone(),
            graded_at: None,
            engine: self.engine.clone(),
            sandbox: self.sandbox,
            learner: self.learner.clone(),
            made_for: self.made_for.clone(),
            warnings: self.warnings.clone(),
            adaptations: self.adaptations.clone(),
            refusal: self.refusal.clone(),
            sandbox_gaps: self.sandbox_gaps.clone(),
            notes: self.notes.clone(),
            is_withheld: self.withheld,
            seed: self.seed,
            steps: self.steps.iter().map(step).collect(),
        }
    }
}

impl JsonCheck {
    fn of(check: &CheckReport) -> Self {
        let failure = check.outcome.failure();
        Self {
            id: check.id.clone(),
            title: check.title.clone(),
            status: check.outcome.status(),
            hidden: check.is_hidden,
            message: check.outcome.message(),
            hint: failure.and_then(|it| it.hint.clone()).unwrap_or_default(),
            commands: check.commands.clone(),
            failure: failure.cloned().map(JsonFailure::of),
        }
    }

    fn to_report(&self) -> CheckReport {
        let message = self.message.clone();
        let outcome = match self.status {
            Status::Passed => Outcome::Passed,
            Status::Blocked => Outcome::Blocked { by: None, message },
            Status::Error => Outcome::Errored(message),
            Status::Failed => {
                let failure = self.failure.clone().unwrap_or_default();
                // The message is the advice, a line break, and the problem.
                let start = failure.advice.as_ref().map_or(0, |advice| advice.len() + 1);
                Outcome::Failed(Box::new(Failure {
                    problem: failure.problem(message.get(start..).unwrap_or_default()),
                    advice: failure.advice,
                    file: failure.file,
                    excerpt: failure.excerpt,
                    hint: Some(self.hint.clone()).filter(|hint| !hint.is_empty()),
                    expectation: None,
                    is_unfinished: false,
                }))
            }
        };
        CheckReport {
            id: self.id.clone(),
            title: self.title.clone(),
            is_hidden: self.hidden,
            outcome,
            commands: self.commands.clone(),
        }
    }
}

impl JsonFailure {
    fn of(failure: Failure) -> Self {
        let (subject, found, expected) = match failure.problem {
            Problem::Mismatch(it) => (it.subject, Some(it.found), Some(it.expected)),
            Problem::Stated(_) => (None, None, None),
        };
        Self {
            advice: failure.advice,
            file: failure.file,
            subject,
            found,
            expected,
            excerpt: failure.excerpt,
        }
    }

    /// The parts, if they make up the whole sentence. A stored report may lack the subject.
    fn problem(&self, sentence: &str) -> Problem {
        let compared = self.found.clone().zip(self.expected.clone());
        let mismatch = compared.map(|(found, expected)| {
            Problem::Mismatch(Mismatch {
                subject: self.subject.clone(),
                found,
                expected,
            })
        });
        let whole = mismatch.filter(|it| it.to_string() == sentence);
        whole.unwrap_or_else(|| Problem::Stated(sentence.to_owned()))
    }
}
