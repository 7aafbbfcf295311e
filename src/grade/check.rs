//! Runs one check, and turns how it ended into rows of the report.

use std::sync::atomic::Ordering;

use super::advice::explained;
use super::prose::fill_in;
use super::report::{CheckReport, Outcome, Status};
use crate::base::{Fault, Result, shorten};
use crate::expr::Expression;
use crate::lab::{Action, Check, EACH, ForEach, PARAM};
use crate::scenario::{ActionFailure, Scenario};
use crate::value::Value;

/// A submission decides how long some collections are, and each item may run an engine.
const MAX_REPEATS: usize = 200;

pub struct GradedCheck<'a> {
    /// One, or one for each item of a `for_each` or a `report_each`.
    pub rows: Vec<CheckReport>,
    /// Where each row ended, if it ran and somebody goes on from there.
    pub endings: Vec<Scenario<'a>>,
}

impl<'a> GradedCheck<'a> {
    fn stopped(check: &Check, scenario: Scenario<'a>, fault: Fault, keeps_endings: bool) -> Self {
        let outcome = outcome(check, &scenario, fault.into());
        Self::ended(check, scenario, outcome, keeps_endings)
    }

    fn ended(check: &Check, scenario: Scenario<'a>, outcome: Outcome, keeps_endings: bool) -> Self {
        let mut graded = Self::single(check, &scenario, outcome);
        graded.endings.extend(keeps_endings.then_some(scenario));
        graded
    }

    /// With one row, and nothing to continue from.
    pub fn single(check: &Check, scenario: &Scenario<'_>, outcome: Outcome) -> Self {
        Self {
            rows: vec![row(check.id.clone(), check, scenario, outcome)],
            endings: Vec::new(),
        }
    }
}

/// Where the opening that several checks share has left them.
pub struct Opened<'a> {
    scenario: Scenario<'a>,
    /// How many of each one's actions are done.
    done: Result<usize>,
}

impl<'a> Opened<'a> {
    /// Runs the first `count` actions of one of those checks.
    pub fn by(check: &Check, count: usize, mut scenario: Scenario<'a>) -> Self {
        let acted = act(check, &mut scenario, &check.actions[..count]);
        let done = scenario
            .finish()
            .and_then(|()| scenario.retire())
            .and(acted.map_err(|failure| failure.fault));
        Self {
            scenario,
            done: done.map(|()| count),
        }
    }

    pub fn carry_on(&self, check: &Check, keeps_endings: bool) -> GradedCheck<'a> {
        let scenario = self.scenario.twin();
        match &self.done {
            Ok(done) => conclude(check, scenario, *done, keeps_endings),
            Err(fault) => GradedCheck::stopped(check, scenario, fault.clone(), keeps_endings),
        }
    }
}

pub fn run<'a>(check: &Check, mut scenario: Scenario<'a>, keeps_endings: bool) -> GradedCheck<'a> {
    match prepare(check, &mut scenario) {
        Err(fault) => GradedCheck::stopped(check, scenario, fault, keeps_endings),
        Ok(Some(items)) => repeat(check, &scenario, &check.actions, items, keeps_endings),
        Ok(None) => conclude(check, scenario, 0, keeps_endings),
    }
}

/// Runs a check that has no `for_each`, of whose actions the first few are `done`.
fn conclude<'a>(
    check: &Check,
    mut scenario: Scenario<'a>,
    done: usize,
    keeps_endings: bool,
) -> GradedCheck<'a> {
    let (actions, expectations) = check.split_actions();
    let outcome = once(check, &mut scenario, &actions[done..]);
    if outcome.status() == Status::Passed
        && let Some(report_each) = &check.report_each
    {
        return match items(&report_each.collection, &scenario) {
            Ok(items) => repeat(check, &scenario, expectations, items, keeps_endings),
            Err(fault) => GradedCheck::stopped(check, scenario, fault, keeps_endings),
        };
    }
    GradedCheck::ended(check, scenario, outcome, keeps_endings)
}

/// Settles the services, the files and the engine. Returns the items to repeat for, if there is a `for_each`.
fn prepare(check: &Check, scenario: &mut Scenario<'_>) -> Result<Option<Vec<Value>>> {
    let lab = scenario.context.lab;
    scenario.use_services(check.services.iter().map(|index| &lab.services[*index]));
    if check.from.is_none() {
        scenario.copy_options = check.copy;
    }
    if let Some(revision) = &check.revision {
        scenario.check_out(revision)?;
    }
    if let Some(engine) = &check.engine {
        scenario.choose_engine(engine)?;
    }
    let Some(for_each) = &check.for_each else {
        return Ok(None);
    };
    if for_each.is_of_library {
        bind_arguments(check, scenario)?;
    }
    let mut inside = scenario.branch();
    if let Some(dir) = &check.dir {
        // This fails for a `dir` that depends on the item. Each repeat enters it for itself.
        let _ = inside.enter(dir);
    }
    items(&for_each.collection, &inside).map(Some)
}

fn items(collection: &Expression, scenario: &Scenario<'_>) -> Result<Vec<Value>> {
    let collection = collection.eval(scenario)?;
    let items = ForEach::items(&collection)?;
    let at_most = || tr!("at most {value}", value = MAX_REPEATS);
    match items.len() {
        0 => Err(collection.mismatch(tr!("at least one")).into()),
        1..=MAX_REPEATS => Ok(items),
        _ => Err(Fault::over_limit(collection.mismatch(at_most()))),
    }
}

/// Runs the actions for each item, and gives each its row.
fn repeat<'a>(
    check: &Check,
    start: &Scenario<'a>,
    actions: &[Action],
    items: Vec<Value>,
    keeps_endings: bool,
) -> GradedCheck<'a> {
    let redactor = start.redactor();
    let (mut rows, mut endings) = (Vec::new(), Vec::new());
    for each in items {
        let key = redactor.text(Value::from(each.find("key")).show().trim_matches('"'));
        let id = format!("{}[{}]", check.id, shorten(&key, 80));
        let mut scenario = start.twin();
        scenario.bind(EACH, each);
        let outcome = once(check, &mut scenario, actions);
        rows.push(row(id, check, &scenario, outcome));
        endings.extend(keeps_endings.then_some(scenario));
    }
    GradedCheck { rows, endings }
}

fn once(check: &Check, scenario: &mut Scenario<'_>, actions: &[Action]) -> Outcome {
    // A failure is explained before background commands are ended, since advice may ask about them.
    let verdict = match act(check, scenario, actions) {
        Ok(()) => Outcome::Passed,
        Err(failure) => outcome(check, scenario, failure),
    };
    match scenario.finish().and_then(|()| scenario.retire()) {
        // A background command that broke down or passed a limit caused whatever else went wrong.
        Err(fault) if verdict.status() != Status::Error => outcome(check, scenario, fault.into()),
        _ => verdict,
    }
}

fn act<'c>(
    check: &Check,
    scenario: &mut Scenario<'_>,
    actions: &'c [Action],
) -> Result<(), ActionFailure<'c>> {
    let are_bound = check.for_each.as_ref().is_some_and(|it| it.is_of_library);
    if !are_bound {
        bind_arguments(check, scenario)?;
    }
    if let Some(dir) = &check.dir {
        scenario.enter(dir)?;
    }
    scenario.run(actions)
}

fn bind_arguments(check: &Check, scenario: &mut Scenario<'_>) -> Result<()> {
    let mut arguments = Vec::new();
    for argument in &check.arguments {
        let value = argument.value.eval(scenario)?;
        value.require(argument.kind)?;
        arguments.push((&argument.name, value));
    }
    scenario.bind(PARAM, Value::map(arguments));
    Ok(())
}

fn outcome(check: &Check, scenario: &Scenario<'_>, failure: ActionFailure<'_>) -> Outcome {
    let ActionFailure { fault, at } = failure;
    let redactor = scenario.redactor();
    if matches!(&fault, Fault::Wrong(finding) if scenario.lacks_ignored_file(finding)) {
        scenario
            .context
            .lacks_ignored_file
            .store(true, Ordering::Relaxed);
    }
    if scenario.has_timed_out() {
        scenario
            .context
            .has_timed_out
            .store(true, Ordering::Relaxed);
    }
    if let Some(doubt) = scenario.doubt(&fault) {
        let said = format!("{}\n{}", redactor.text(&doubt), redactor.fault(&fault));
        return Outcome::error(said);
    }
    if matches!(fault, Fault::Grader(_)) {
        return Outcome::error(redactor.fault(&fault));
    }
    Outcome::Failed(Box::new(explained(check, scenario, &redactor, &fault, at)))
}

fn row(id: String, check: &Check, scenario: &Scenario<'_>, outcome: Outcome) -> CheckReport {
    let step = &scenario.context.lab.steps[check.step].id;
    scenario.write_trace(&format!("{step}.{id}"), || outcome.for_author());
    CheckReport {
        id,
        title: fill_in(&check.title, scenario, || scenario.redactor()),
        is_hidden: check.is_hidden,
        outcome,
        commands: scenario.command_lines(),
    }
}
