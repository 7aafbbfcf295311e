//! Tries out one expression on a submission, with a lab's facts.

use std::path::Path;

use crate::base::{CommandError, Fault, UsageError, printable, suggest, without_links};
use crate::document::{Diagnostics, Item};
use crate::expr::{Expression, Shape};
use crate::grade::{Outcome, inspect};
use crate::lab::{Catalog, Lab, PARAM};
use crate::scenario::{Context, Scenario};
use crate::settings::{Overrides, Ownership, Settings, Trust};

/// Both texts have their secrets masked.
pub struct Evaluation {
    /// As JSON. `None` if there is no value.
    pub value: Option<String>,
    /// Why there is no value, or why it is false.
    pub failure: Option<String>,
}

/// The lab that is asked for, if it belongs to the course that the author is in. As for `lint`, that may
/// be the current folder, unless it was named as the `work`.
pub fn lab_of_course(
    overrides: &Overrides,
    work: Option<&Path>,
) -> Result<Option<(Settings, Lab)>, UsageError> {
    let is_missing = work.is_some_and(|it| !it.exists());
    if overrides.lab.is_none() || overrides.exclusive || is_missing {
        return Ok(None);
    }
    let here = std::env::current_dir().unwrap_or_default();
    let trust = Trust::all_but(work);
    let Ok(mut settings) = overrides.settings_of_author(&here) else {
        return Ok(None);
    };
    let course = settings.course.as_deref().filter(|it| trust.allows(it));
    let Some(course) = course.map(without_links) else {
        return Ok(None);
    };
    settings.ownership = settings.ownership.max(Ownership::Unproven);
    settings.trust = trust;
    let source = Catalog::new(&settings).chosen_lab(None).ok();
    let own = source.filter(|it| it.dir.path.iter().any(|it| it.starts_with(&course)));
    let lab = own.map(|it| it.load_translated(&settings)).transpose()?;
    Ok(lab.map(|lab| (settings, lab)))
}

/// `row` is `step.check` or `step.check[key]`. That check then runs first, and the expression sees the
/// names and files that it ended with.
pub fn evaluate<'a>(
    source: &str,
    row: Option<&str>,
    context: &'a Context<'a>,
) -> Result<Evaluation, CommandError> {
    let lab = context.lab;
    let check = row.map(|row| check_named(lab, row)).transpose()?;
    let mut names = check.map_or_else(
        || lab.names.clone(),
        |check| lab.checks[check].names.clone(),
    );
    if check.is_some() {
        names.bind(PARAM, Shape::Any);
    }
    let diagnostics = Diagnostics::default();
    let text = Item::plain_text("EXPR", source.to_owned(), &diagnostics);
    let parsed = Expression::parse(source, &names);
    for error in parsed.as_ref().err().into_iter().flatten() {
        text.reject_at(error.span.clone(), &error.message);
    }
    let expression = diagnostics.verdict(parsed.ok())?;

    let scenario = match row.zip(check) {
        Some((row, check)) => ending_of(row, check, context)?,
        None => Scenario::new(context),
    };
    let value = expression.eval(&scenario);
    let fault = match &value {
        Ok(value) if *value == false.into() => expression.expect(&scenario).err(),
        value => value.clone().err(),
    };
    let redactor = scenario.redactor();
    match fault {
        Some(fault @ Fault::Grader(_)) => Err(Fault::grader(redactor.fault(&fault)).into()),
        _ => Ok(Evaluation {
            value: value
                .ok()
                .map(|it| printable(&redactor.mask(&it.to_masked_json()))),
            failure: fault.map(|fault| redactor.fault(&fault)),
        }),
    }
}

fn check_named(lab: &Lab, row: &str) -> Result<usize, UsageError> {
    let wanted = row.split('[').next().unwrap_or_default();
    let names = lab.check_names();
    names.iter().position(|name| name == wanted).ok_or_else(|| {
        let choices = suggest(wanted, &names);
        UsageError::new(format!(
            "the lab {} has no check `{wanted}`{choices}",
            lab.id
        ))
    })
}

fn ending_of<'a>(
    row: &str,
    check: usize,
    context: &'a Context<'a>,
) -> Result<Scenario<'a>, CommandError> {
    let lab = context.lab;
    let step = &lab.steps[lab.checks[check].step].id;
    let mut graded = inspect(context, check).ok_or(Fault::grader("The check did not run."))?;
    let names = Vec::from_iter(graded.rows.iter().map(|it| format!("{step}.{}", it.id)));
    let only = (names.len() == 1).then_some(0);
    let Some(place) = names.iter().position(|name| name == row).or(only) else {
        return Err(CommandError::usage(format!(
            "name one of the rows {}",
            names.join(", ")
        )));
    };
    match &graded.rows[place].outcome {
        Outcome::Errored { message } => Err(Fault::grader(message).into()),
        Outcome::Blocked { message, .. } => Err(CommandError::usage(format!(
            "{row} does not run. {message}"
        ))),
        _ => Ok(graded.endings.swap_remove(place)),
    }
}
