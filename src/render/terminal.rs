//! The report for people: every step at a glance, one cause explained, and the score.

use super::coaching::name_next_lab;
use super::headline::LaidOutFailure;
use super::options::RenderOptions;
use super::page::{BOLD, DIM, Page, colour, mark, pad, paint, symbol, widest};
use super::passage;
use super::phrases::{costs_no_points, graded_with, particulars, points, total};
use crate::base::join;
use crate::grade::{CheckReport, Failure, Outcome, Report, Status, StepReport};

/// How many further failures of a step are named below the one that is explained.
const MOST_OTHERS: usize = 5;
const UNFINISHED: anstyle::Style = anstyle::AnsiColor::Blue.on_default();

/// How a step is shown that fails only because it is unfinished.
#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    /// As failed, since that is its verdict.
    Final,
    /// As begun, for a learner who is in the middle of it.
    Patient,
}

pub fn render(report: &Report, options: RenderOptions<'_>) -> String {
    let mut page = Page::new(options.width);
    page.styled(BOLD, &report.title);
    page.styled(DIM, &graded_with(report));
    for line in particulars(report) {
        page.styled(DIM, &line);
    }
    page.gap();
    list_steps(&mut page, report, Tone::Final, None);
    for takeaway in options.coaching.iter().flat_map(|it| &it.takeaways) {
        takeaway.write(&mut page);
    }

    let mut failed = Vec::from_iter(&report.steps);
    failed.retain(|step| step.status() == Status::Failed);
    if options.verbose {
        for step in &failed {
            explain_every_failure(&mut page, step);
        }
    }
    // A wrong step matters more than one that is yet to be begun.
    failed.sort_by_key(|step| !step.started);
    if !options.verbose
        && let Some(step) = failed.first()
    {
        explain(&mut page, step, Tone::Final);
    }
    errors(&mut page, &report.steps);

    let next = what_next(report, &failed, options);
    let total = paint(colour(report.status()).bold(), &total(report));
    page.gap();
    page.line(&format!("{total} {next}"));
    for note in &report.notes {
        page.line(note);
    }
    let next_lab = options.coaching.and_then(|it| it.next_lab.as_deref());
    name_next_lab(&mut page, next_lab);
    page.finish()
}

/// The sentence after the score. `failed` starts with the step that has been explained.
fn what_next(report: &Report, failed: &[&StepReport], options: RenderOptions<'_>) -> String {
    if report.score().is_none() {
        return costs_no_points();
    }
    match failed {
        [_, other, ..] if other.started && !options.verbose => {
            let step = &other.id;
            tr!("To have another step explained, add `--step {step}`.", step)
        }
        _ if options.coaching.is_none() => String::new(),
        [first, ..] if !first.started && first.task.is_some() => {
            let step = &first.id;
            tr!("For its lesson, run `iac-grader task {step}`.", step)
        }
        [first, ..] => tr!("For help, run `iac-grader hint {step}`.", step = first.id),
        [] if report.status() == Status::Passed => tr!("To hand it in, run `iac-grader pack`."),
        [] => String::new(),
    }
}

/// The colour, symbol and word for a step, with "not started" told from "wrong".
pub fn badge(step: &StepReport, tone: Tone) -> (anstyle::Style, &'static str, String) {
    let first_failure = step.failures().next();
    let is_unfinished = first_failure.is_some_and(|(_, failure)| failure.is_unfinished);
    match step.status() {
        Status::Failed if !step.started => (DIM, "·", tr!("to do")),
        Status::Failed if is_unfinished && tone == Tone::Patient => (UNFINISHED, "…", tr!("begun")),
        Status::Passed if step.checks.is_empty() => (DIM, "·", tr!("hidden")),
        Status::Passed if step.unpublished > 0 => (UNFINISHED, "✓", tr!("so far")),
        status => (colour(status), symbol(status), status.word()),
    }
}

/// `current` is the index of one to point at.
pub fn list_steps(page: &mut Page, report: &Report, tone: Tone, current: Option<usize>) {
    let id_width = widest(report.steps.iter().map(|step| &step.id));
    let word_width = widest(report.steps.iter().map(|step| badge(step, tone).2)).max(7);
    for (index, step) in report.steps.iter().enumerate() {
        let pointer = if current == Some(index) { ">" } else { " " };
        let (style, symbol, word) = badge(step, tone);
        let status = paint(style, &format!("{symbol} {}", pad(&word, word_width)));
        let mut title = step.title.clone();
        if let Some(Outcome::Blocked { by, .. }) = step.cause().map(|it| &it.outcome) {
            title += &paint(DIM, &tr!(" (needs {by})", by));
        }
        if !step.shares.is_empty() && step.unpublished == 0 {
            title += &paint(DIM, &format!(" ({})", points(step)));
        }
        let id = pad(&step.id, id_width);
        page.hang(&format!("{pointer} {status}  {id}  "), &title);
    }
}

/// The heading of a step's lesson or task.
pub fn name_step(page: &mut Page, step: &StepReport) {
    page.banner("·", &format!("{}: {}", step.id, step.title));
}

/// The step's first failure and its task, or only the task if the learner has not begun.
pub fn explain(page: &mut Page, step: &StepReport, tone: Tone) {
    let task_says_more = !step.started && step.task.is_some();
    let (Some((check, failure)), false) = (step.failures().next(), task_says_more) else {
        name_step(page, step);
        if let Some(task) = &step.task {
            passage::paragraphs(page, task);
        }
        return;
    };
    let (style, symbol, word) = badge(step, tone);
    let is_begun = tone == Tone::Patient && failure.is_unfinished;
    let lead = if is_begun {
        paint(style, &format!("{symbol} {word} "))
    } else {
        mark(Status::Failed)
    };
    explain_failure(page, &lead, step, check, failure);
    // Checks that fail for the very same reason have nothing to add.

    let others = step
        .failures()
        .filter(|(_, it)| it.problem() != failure.problem());
    let titles = join(others.take(MOST_OTHERS).map(|(it, _)| &it.title), "\n");
    if !titles.is_empty() {
        field(page, &tr!("Not yet"), &titles);
    }
    if let Some(task) = &step.task {
        passage::write(page, &label(&tr!("Task")), task);
    }
}

fn explain_every_failure(page: &mut Page, step: &StepReport) {
    for (check, failure) in step.failures() {
        explain_failure(page, &mark(Status::Failed), step, check, failure);
        if let Some((expression, location)) = &failure.expectation {
            let location = paint(DIM, location);
            field(page, &tr!("Check"), &format!("{expression}\n{location}"));
        }
    }
}

fn explain_failure(
    page: &mut Page,
    mark: &str,
    step: &StepReport,
    check: &CheckReport,
    failure: &Failure,
) {
    let words = LaidOutFailure::of(failure);
    page.banner(mark, &format!("{}: {}", step.id, words.headline));
    if let Some(rest) = &words.rest {
        page.paragraph(rest);
    }
    page.gap();
    for (name, text) in &words.parts {
        field(page, name, text);
    }
    if let Some(excerpt) = &failure.excerpt {
        let lead = |name: &str| format!("{}{} ", label(name), paint(DIM, "│"));
        page.wrap(&lead(&tr!("Excerpt")), &lead(""), excerpt);
    }
    field(page, &tr!("Goal"), &check.title);
    if !failure.hint.is_empty() {
        field(page, &tr!("Hint"), &failure.hint);
    }
}

pub fn field(page: &mut Page, name: &str, text: &str) {
    page.hang(&label(name), text);
}

/// As wide as the longest label, so that all fields line up.
pub fn label(name: &str) -> String {
    let of_failure = widest([tr!("Where"), tr!("Found"), tr!("Expected"), tr!("Hint")]);
    let of_step = widest([tr!("Not yet"), tr!("Task"), tr!("Check"), tr!("Goal")]);
    format!("  {}  ", paint(DIM, &pad(name, of_failure.max(of_step))))
}

/// Each distinct reason once, since one missing engine stops many checks.
pub fn errors(page: &mut Page, steps: &[StepReport]) {
    let mut reasons: Vec<(&str, Vec<&str>)> = Vec::new();
    for step in steps {
        for check in &step.checks {
            let Outcome::Errored { message: reason } = &check.outcome else {
                continue;
            };
            match reasons.iter_mut().find(|(known, _)| known == reason) {
                Some((_, steps)) => steps.push(&step.id),
                None => reasons.push((reason, vec![&step.id])),
            }
        }
    }
    for (reason, mut steps) in reasons {
        steps.dedup();
        let title = tr!("Could not grade {steps}", steps = steps.join(", "));
        page.banner(&mark(Status::Error), &title);
        page.paragraph(reason);
    }
}
