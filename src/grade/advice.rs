//! Chooses the words that go with a failure.

use super::report::Failure;
use crate::base::{Fault, Finding, Problem};
use crate::expr::Expression;
use crate::lab::{Check, Expectation};
use crate::scenario::{AdviceScope, Redactor, Scenario};

/// `at` is the expectation that failed, if it was one.
pub fn explained(
    check: &Check,
    scenario: &Scenario<'_>,
    redactor: &Redactor,
    fault: &Fault,
    at: Option<&Expectation>,
) -> Failure {
    let say = |template: &Expression| {
        let text = template.prose(&AdviceScope(scenario))?;
        Some(redactor.filled_in(text.trim_start(), template.source()))
    };
    let finding = fault.finding();
    let mut failure = Failure {
        advice: None,
        problem: redactor.problem(&finding.problem),
        file: finding.file.as_ref().map(|file| redactor.text(file)),
        excerpt: redactor.excerpt(finding),
        hint: check.hint.as_ref().and_then(say),
        expectation: at.map(|at| (at.that.source().to_owned(), at.location.clone())),
        is_unfinished: false,
    };
    if let Problem::Mismatch(mismatch) = &mut failure.problem
        && at.is_some_and(|at| at.hides_expected)
    {
        mismatch.expected = tr!("something else");
    }
    if !matches!(fault, Fault::Wrong(_)) {
        return failure;
    }
    if let Some(error) = scenario.syntax_error_behind(finding) {
        let error = error.problem.to_string();
        if error != finding.problem.to_string() {
            let error = redactor.text(&error);
            let cure = tr!("Mend that first: until then, the engine can do nothing there.");
            failure.advice = Some(format!("{error}\n{cure}"));
        }
        failure.hint = None;
        return failure;
    }
    let (words, is_unfinished) = author_s_view(check, scenario, finding, at);
    failure.advice = words.and_then(say);
    failure.is_unfinished = is_unfinished;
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
