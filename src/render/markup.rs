//! The reports that are XML or HTML. Their templates escape every value.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde_json::{Value as Json, json};

use super::page::symbol;
use super::phrases::{cautions, graded_with, particulars, points, story, total};
use crate::base::text::join;
use crate::base::{OrGraderFault, Result, i18n};
use crate::grade::{CheckReport, Report, Status, StepReport};

const TEMPLATES: [(&str, &str); 4] = [
    ("junit.xml", include_str!("templates/junit.xml")),
    ("page.html", include_str!("templates/page.html")),
    ("report.html", include_str!("templates/report.html")),
    ("class.html", include_str!("templates/class.html")),
];

pub fn junit(report: &Report) -> Result<String> {
    fill_template("junit.xml", &view(report))
}

/// `whose` names the submission, where there are several.
pub fn html(report: &Report, whose: Option<&str>) -> Result<String> {
    let mut view = view(report);
    if let Some(name) = whose {
        view["title"] = format!("{name}: {}", report.title).into();
    }
    fill_template("report.html", &view)
}

fn view(report: &Report) -> Json {
    json!({
        "language": i18n::code(),
        "lab": report.lab,
        "title": report.title,
        "status": status_view(report.status()),
        "total": total(report),
        "graded_with": graded_with(report),
        "particulars": particulars(report),
    "cautions": cautions(report),
        "hint": tr!("Hint"),
        "steps": report.steps.iter().map(step_view).collect::<Json>(),
    })
}

fn step_view(step: &StepReport) -> Json {
    json!({
        "id": step.id,
        "title": step.title,
        "status": status_view(step.status()),
        "points": points(step),
        "cause": step.cause().map(check_view),
        "checks": step.checks.iter().map(check_view).collect::<Json>(),
    })
}

fn check_view(check: &CheckReport) -> Json {
    let failure = check.outcome.failure();
    let message = check.outcome.message();
    json!({
        "title": check.title,
        "status": status_view(check.outcome.status()),
        "message": message,
        // For an attribute, where a line break would turn into a space.
        "headline": join(message.split_whitespace(), " "),
        "story": story(check),
        "file": failure.map(|it| &it.file),
        "hint": failure.map(|it| &it.hint),
        "excerpt": failure.map(|it| &it.excerpt),
    })
}

fn status_view(status: Status) -> Json {
    json!({ "name": status, "word": status.word(), "mark": symbol(status) })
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
    for (name, source) in TEMPLATES {
        templates.add_template(name, source)?;
    }
    Ok(templates)
}
