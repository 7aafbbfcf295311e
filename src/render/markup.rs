//! The reports that are XML or HTML. Their templates escape every value but a task, which is HTML
//! already.

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use super::drawing;
use super::headline::LaidOutFailure;
use super::page::symbol;
use super::passage::{Links, line_to_html, to_html};
use super::phrases::{fraction, graded_with, particulars, points, story, total, warnings};
use super::terminal::{Tone, badge};
use crate::base::{Notices, OrGraderFault, Result, i18n, join, shell_word};
use crate::grade::{CheckReport, Report, Status, StepReport};

const TEMPLATES: [(&str, &str); 7] = [
    ("junit.xml", include_str!("templates/junit.xml")),
    ("page.html", include_str!("templates/page.html")),
    ("report.html", include_str!("templates/report.html")),
    ("handout.html", include_str!("templates/handout.html")),
    ("class.html", include_str!("templates/class.html")),
    ("marking.html", include_str!("templates/marking.html")),
    (
        "marking_list.html",
        include_str!("templates/marking_list.html"),
    ),
];

/// What a page tells beside the report.
#[derive(Default)]
pub struct PageExtras {
    /// The submission's name in its class.
    pub whose: Option<String>,
    pub graded_at: Option<Timestamp>,
    /// One whose subject is a step's id stands at that step.
    pub notices: Notices,
    /// The score that counts and its maximum, if that is not the grader's.
    pub counting: Option<(String, u64)>,
    /// Whether it lies in a class's folder, below the page of that class.
    pub is_for_staff: bool,
}

pub fn junit(report: &Report) -> Result<String> {
    fill_template("junit.xml", &view(report, &PageExtras::default()))
}

pub fn html(report: &Report, extras: &PageExtras) -> Result<String> {
    let mut view = view(report, extras);
    view["drawing"] = drawing::view(report).into();
    fill_template("report.html", &view)
}

fn view(report: &Report, extras: &PageExtras) -> Json {
    let title = match &extras.whose {
        Some(name) => format!("{name}: {}", report.title),
        None => report.title.clone(),
    };
    let mut particulars = particulars(report);
    if let Some(time) = extras.graded_at {
        let time = time.strftime("%Y-%m-%d %H:%M:%S UTC");
        particulars.insert(0, tr!("Graded on {time}", time));
    }
    let notices = &extras.notices;
    let steps = report.steps.iter().map(|step| step_view(step, notices));
    json!({
        "language": i18n::code(),
        "lab": report.lab,
        "title": title,
        "status": status_view(report.status()),
        "total": total(report),
        "counting": extras.counting.as_ref().map(|(score, total)| tr!("{score} of {total} points.", score, total)),
        "is_for_staff": extras.is_for_staff,
        "again": again(report),
        "graded_with": graded_with(report),
        "particulars": particulars,
        "warnings": warnings(report),
        "notes": notices.about(None),
        "words": { "goal": tr!("Goal"), "hint": tr!("Hint"), "task": tr!("Task"), "commands": tr!("Commands"), "grader": tr!("The grader's own result:"), "again": tr!("To grade the same work again, with the same random values, run this in its folder:") },
        "steps": steps.collect::<Json>(),
    })
}

fn again(report: &Report) -> String {
    let learner = report
        .learner
        .iter()
        .map(|it| format!(" --learner {}", shell_word(&it.to_string())));
    format!(
        "iac-grader check . --lab {} --seed {}{}",
        shell_word(&report.lab),
        report.seed,
        join(learner, "")
    )
}

fn step_view(step: &StepReport, notices: &Notices) -> Json {
    let (_, mark, word) = badge(step, Tone::Final);
    let is_to_do = step.status() == Status::Failed && !step.started;
    json!({
        "id": step.id,
        "title": step.title,
        "task": step.task.as_ref().map(|task| to_html(task, Links::AsText)),
        "status": status_view(step.status()),
        "badge": { "name": if is_to_do { "todo" } else { step.status().name() }, "mark": mark, "word": word },
        "points": points(step),
        "note": notices.about(Some(&step.id)).first(),
        "cause": step.cause().map(|it| check_view(it, step)),
        "checks": step.checks.iter().map(|it| check_view(it, step)).collect::<Json>(),
    })
}

fn check_view(check: &CheckReport, step: &StepReport) -> Json {
    // A check's points stand beside the first of its rows.
    let id = check.check_id();
    let first_row = step.checks.iter().find(|it| it.check_id() == id);
    let is_first = first_row.is_some_and(|it| it.id == check.id);
    let share = step.shares.iter().find(|it| is_first && it.check == id);
    let failure = check.outcome.failure();
    let message = check.outcome.message();
    json!({
        "title": check.title,
        "points": share.map(|it| fraction(step.score_of(it), it.points)),
        "status": status_view(check.outcome.status()),
        "message": message,
        // For an attribute, where a line break would turn into a space.
        "headline": join(message.split_whitespace(), " "),
        "story": story(check),
        "file": failure.map(|it| &it.file),
        "laid_out": failure.map(LaidOutFailure::of),
        "commands": check.commands,
        "hint": failure.map(|it| &it.hint),
        "excerpt": failure.map(|it| &it.excerpt),
    })
}

fn status_view(status: Status) -> Json {
    json!({ "name": status, "word": status.word(), "mark": symbol(status) })
}

/// The page's policy lets this script run, and no other.
pub fn with_script(mut view: Json, script: &str) -> Json {
    view["script"] = script.into();
    view["script_digest"] = BASE64_STANDARD.encode(Sha256::digest(script)).into();
    view
}

pub fn fill_template(name: &str, view: &Json) -> Result<String> {
    let filled = templates().and_then(|all| all.get_template(name)?.render(Serde(view)));
    let text = filled
        .could_not("fill in a template")?
        .replace("&#x2f;", "/");
    // GitHub's runner would take these two for a command, if this goes to a log.
    Ok(text.replace("##[", "#&#35;[").replace("::", ":&#58;") + "\n")
}

fn templates() -> Result<Environment<'static>, minijinja::Error> {
    let mut syntax = SyntaxConfig::builder();
    let mut templates = Environment::new();
    templates.set_syntax(syntax.trim_blocks(true).lstrip_blocks(true).build()?);
    templates.set_auto_escape_callback(|_| AutoEscape::Html);
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    templates.add_filter("with_code", |text: &str| {
        minijinja::Value::from_safe_string(line_to_html(text))
    });
    for (name, source) in TEMPLATES {
        templates.add_template(name, source)?;
    }
    Ok(templates)
}
