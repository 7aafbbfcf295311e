//! Chooses the words that go with a failure.

use super::report::Failure;
use crate::base::{Fault, Finding, Problem};
use crate::expr::Expression;
use crate::lab::{Action, Check, Expectation};
use crate::scenario::{AdviceScope, Redactor, Scenario};

/// `action` is the one that failed, if any did.
pub fn explained(
    check: &Check,
    scenario: &Scenario<'_>,
    redactor: &Redactor,
    fault: &Fault,
    action: Option<&Action>,
) -> Failure {
    let at = match action {
        Some(Action::Expect(expectation)) => Some(expectation),
        _ => None,
    };
    let say = |template: &Expression| {
        let text = template.prose(&AdviceScope(scenario))?;
        Some(redactor.filled_in(text.trim_start(), template.source()))
    };
    let finding = fault.finding();
    let mut problem = redactor.problem(&finding.problem);
    if let Problem::Mismatch(mismatch) = &mut problem
        && at.is_some_and(|at| at.hides_expected)
    {
        mismatch.expected = tr!("something else");
    }
    let mut hint = check.hint_for(action).and_then(say);
    let (advice, is_unfinished) = if !matches!(fault, Fault::Wrong(_)) {
        (None, false)
    } else if let Some(error) = scenario.syntax_error_behind(finding) {
        hint = None;
        let error = error.problem.to_string();
        let cure = tr!("Mend that first: until then, the engine can do nothing there.");
        let is_news = error != finding.problem.to_string();
        (
            is_news.then(|| format!("{}\n{cure}", redactor.text(&error))),
            false,
        )
    } else {
        let (words, is_unfinished) = author_s_view(check, scenario, finding, at);
        (words.and_then(say), is_unfinished)
    };
    let mut failure = Failure::new(advice, problem);
    failure.file = finding.file.as_ref().map(|file| redactor.text(file));
    failure.line = finding.line;
    failure.excerpt = redactor.excerpt(finding);
    failure.hint = hint.unwrap_or_default();
    failure.is_unfinished = is_unfinished;
    if scenario.context.shows_expressions {
        failure.expectation = at.map(|at| (at.that.source().to_owned(), at.location.clone()));
    }
    failure
}

/// The first known mistake that fits, or else the expectation's own words. With them, whether the
/// work is only unfinished.
fn author_s_view<'c>(
    check: &'c Check,
    scenario: &Scenario<'_>,
    finding: &Finding,
    at: Option<&'c Expectation>,
) -> (Option<&'c Expression>, bool) {
    let mut known = check.explain.iter();
    if let Some(explanation) = known.find(|it| it.when.truth(scenario) == Some(true)) {
        return (Some(&explanation.say), explanation.means_unfinished);
    }
    // Those words are for when it is false. They would mislead if it could not be evaluated.
    let has_words = |at: &&Expectation| at.otherwise.is_some() || at.means_unfinished;
    match at
        .filter(has_words)
        .filter(|at| at.that.truth(scenario) == Some(false))
    {
        Some(at) => (
            at.otherwise.as_ref(),
            at.means_unfinished || finding.is_absence,
        ),
        None => (None, finding.is_absence),
    }
}
