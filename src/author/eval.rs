//! Tries out one expression on a submission, with a lab's facts.

use crate::base::text::printable;
use crate::base::{CommandError, Fault};
use crate::document::{Diagnostics, Item};
use crate::expr::Expression;
use crate::scenario::{Context, Scenario};

/// Both texts have their secrets masked.
pub struct Evaluation {
    /// As JSON. `None` if there is no value.
    pub value: Option<String>,
    /// Why there is no value, or why it is false.
    pub failure: Option<String>,
}

pub fn evaluate<'a>(source: &str, context: &'a Context<'a>) -> Result<Evaluation, CommandError> {
    let diagnostics = Diagnostics::default();
    let text = Item::plain_text("EXPR", source.to_owned(), &diagnostics);
    let parsed = Expression::parse(source, &context.lab.names());
    for error in parsed.as_ref().err().into_iter().flatten() {
        text.reject_at(error.span.clone(), &error.message);
    }
    let expression = diagnostics.verdict(parsed.ok())?;

    let scenario = Scenario::new(context);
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
