//! Runs the checks side by side, blocks those whose needs failed, and makes the report.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::Ordering;

use jiff::Timestamp;

use super::check;
use super::check::{GradedCheck, Opened};
use super::hidden::hidden_notes;
use super::prose::{prose, unfilled};
use super::report::{CheckReport, Outcome, Report, Share, Source, Status, StepReport};
use crate::base::text::printable;
use crate::base::{Fault, Listener, Silent, cores, in_parallel, track};
use crate::files::Lack;
use crate::git::{BRANCH, Checkout};
use crate::lab::{Action, Check, CommandMode, Lab, Step};
use crate::sandbox::gaps;
use crate::scenario::{Context, Scenario};
use crate::settings::Ownership;
use crate::terraform::locked_states;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Checks mostly wait for engines, so even a small machine runs this many at once.
const FEWEST_WORKERS: usize = 6;

/// Grades the given steps, which are indices into the lab's. What they need is graded too, unreported.
pub fn grade<'a>(context: &'a Context<'a>, steps: &[usize], listener: &'a dyn Listener) -> Report {
    let lab = context.lab;
    let asked = steps;
    if let Err(fault) = context.variant() {
        return refused(lab, asked, context.submission.root(), &fault);
    }
    let steps = steps.iter().map(|step| &lab.steps[*step]);
    let checks = Vec::from_iter(steps.clone().flat_map(|step| step.checks.clone()));
    let mut warnings = Vec::new();
    for state in locked_states(context.submission) {
        let warning = printable(&tr!(
            "An engine is working on {state} right now. Grade again when it has finished.",
            state
        ));
        listener.warn(&warning);
        warnings.push(warning);
    }
    let scheduler = Scheduler::run(context, &checks, listener);

    if context.lacks_ignored_file.load(Ordering::Relaxed) {
        let reason = tr!(
            "The work came through Git, and lacks files that the lab needs because its .gitignore keeps them out. In the folder where the work was done, run `iac-grader pack --git` and then `git push origin {branch}`.",
            branch = BRANCH
        );
        return refused(
            lab,
            asked,
            context.submission.root(),
            &Fault::grader(reason),
        );
    }

    if let Some(folder) = context.checkout.and_then(Checkout::lost_folder)
        && scheduler
            .rows(checks.clone())
            .any(|row| row.outcome.status() != Status::Passed)
    {
        return refused(
            lab,
            asked,
            context.submission.root(),
            &Lack::Gitlink.fault(folder),
        );
    }
    let mut actions = checks.iter().flat_map(|check| &lab.checks[*check].actions);
    let uses_engine = actions.any(Action::needs_engine);
    let engine = uses_engine.then(|| context.installed_engine());
    let sandbox = context.toolchain.sandbox.mode_in_force();
    let is_somebody_else_s = context.settings().ownership == Ownership::Foreign;
    Report {
        lab: lab.id.clone(),
        title: prose(&lab.title, context),
        source: Source::at(context.submission.root()),
        grader_version: VERSION.to_owned(),
        engine: engine.and_then(Result::ok).map(|engine| engine.release),
        sandbox,
        sandbox_gaps: sandbox
            .filter(|_| is_somebody_else_s)
            .map_or(Vec::new(), gaps),
        warnings,
        adaptations: context.adaptations(),
        learner: context.learner.clone(),
        made_for: None,
        refusal: None,
        notes: hidden_notes(lab),
        is_withheld: false,
        seed: context.seed,
        steps: steps.map(|step| scheduler.step_report(step)).collect(),
    }
}

/// Grades the given checks, which are indices into the lab's. Returns each row with its check.
pub fn grade_checks<'a>(context: &'a Context<'a>, checks: &[usize]) -> Vec<(usize, CheckReport)> {
    let scheduler = Scheduler::run(context, checks, &Silent);
    let rows = |&check: &usize| scheduler.rows([check]).map(move |row| (check, row.clone()));
    checks.iter().flat_map(rows).collect()
}

/// Grades one check, and keeps the files and names that each of its rows ended with.
pub fn inspect<'a>(context: &'a Context<'a>, check: usize) -> Option<GradedCheck<'a>> {
    let mut scheduler = Scheduler::new(context);
    scheduler.inspected = Some(check);
    scheduler.result(check);
    scheduler.results[check].take()
}

/// Whether the learner has begun a step. In doubt they have, so that they get a failure explained.
pub fn is_started(step: &Step, context: &Context<'_>) -> bool {
    let started = step.started.as_ref().and_then(|it| it.truth(context));
    started.unwrap_or(true)
}

struct Scheduler<'a> {
    context: &'a Context<'a>,
    /// By index into the lab's checks. Whoever first needs a result computes it, and others wait.
    /// Loading has ruled out cycles, so nobody waits for ever.
    results: Vec<OnceLock<GradedCheck<'a>>>,
    /// By key, those that more than one check has.
    openings: BTreeMap<&'a str, OnceLock<Opened<'a>>>,
    inspected: Option<usize>,
}

impl<'a> Scheduler<'a> {
    fn new(context: &'a Context<'a>) -> Self {
        let lab = context.lab;
        let results = lab.checks.iter().map(|_| OnceLock::new()).collect();
        let mut seen = BTreeSet::new();
        let keys = lab
            .checks
            .iter()
            .flat_map(|check| &check.opening)
            .map(|it| it.key.as_str());
        let openings = keys
            .filter(|key| !seen.insert(*key))
            .map(|key| (key, OnceLock::new()))
            .collect();
        Self {
            context,
            results,
            openings,
            inspected: None,
        }
    }

    fn run(context: &'a Context<'a>, checks: &[usize], listener: &dyn Listener) -> Self {
        let lab = context.lab;
        let scheduler = Self::new(context);
        let mut queue = checks.to_vec();
        queue.sort_by_key(|check| Reverse(slowness(&lab.checks[*check])));
        listener.expect_tasks(queue.len());
        in_parallel(&queue, cores().max(FEWEST_WORKERS), |check| {
            track(listener, &lab.name_of(*check), || scheduler.result(*check));
        });
        scheduler
    }

    fn result(&self, index: usize) -> &GradedCheck<'a> {
        self.results[index].get_or_init(|| {
            let lab = self.context.lab;
            let check = &lab.checks[index];
            let fresh = || Scenario::new(self.context);
            if let Some(outcome) = self.obstacle(check) {
                return GradedCheck::single(check, &fresh(), outcome);
            }
            let is_continued = lab.checks.iter().any(|other| other.from == Some(index));
            let keeps_endings = is_continued || self.inspected == Some(index);
            // A bug of ours must not take the other checks' verdicts with it, or cost a point.
            let graded = catch_unwind(AssertUnwindSafe(|| self.grade(check, keeps_endings)));
            let bug = Outcome::error("The grader hit a bug in this check.");
            graded.unwrap_or_else(|_| GradedCheck::single(check, &fresh(), bug))
        })
    }

    fn grade(&self, check: &Check, keeps_endings: bool) -> GradedCheck<'a> {
        let fresh = || Scenario::new(self.context);
        if let Some(opening) = &check.opening
            && let Some(shared) = self.openings.get(opening.key.as_str())
        {
            let opened = shared.get_or_init(|| Opened::by(check, opening.actions, fresh()));
            return opened.carry_on(check, keeps_endings);
        }
        let earlier = check.from.and_then(|it| self.result(it).endings.first());
        check::run(
            check,
            earlier.map_or_else(fresh, Scenario::branch),
            keeps_endings,
        )
    }

    fn rows(&self, checks: impl IntoIterator<Item = usize>) -> impl Iterator<Item = &CheckReport> {
        checks.into_iter().flat_map(|it| &self.result(it).rows)
    }

    /// The outcome of a check that cannot run because of something that it needs.
    fn obstacle(&self, check: &Check) -> Option<Outcome> {
        let lab = self.context.lab;
        let steps = lab.steps[check.step].needs.iter().map(|it| &lab.steps[*it]);
        let mut needs = Vec::from_iter(steps.map(|step| (step.id.clone(), step.checks.clone())));
        needs.extend(check.from.map(|from| (lab.name_of(from), from..from + 1)));

        let mut worst = Status::Passed;
        let mut obstacle = None;
        for (need, checks) in needs {
            // A visible check must come out the same in the learner's edition.
            let checks = checks.filter(|it| check.is_hidden || !lab.checks[*it].is_hidden);
            for CheckReport { outcome, .. } in self.rows(checks) {
                if outcome.status() > worst {
                    worst = outcome.status();
                    // A need that could not be graded may have been met. So its error is passed on,
                    // since being blocked would cost points.
                    obstacle = Some(match worst {
                        Status::Error => outcome.clone(),
                        _ => Outcome::blocked_by(need.clone()),
                    });
                }
            }
        }
        obstacle
    }

    fn step_report(&self, step: &Step) -> StepReport {
        let mut report = StepReport {
            id: step.id.clone(),
            title: prose(&step.title, self.context),
            task: step.task.as_ref().map(|it| prose(it, self.context)),
            started: true,
            points: step.points,
            unpublished: step.unpublished,
            shares: shares(self.context.lab, step),
            checks: self.rows(step.checks.clone()).cloned().collect(),
        };
        // A failure that can be explained says more than one that cannot.
        report.checks.sort_by_key(|check| check.is_hidden);
        report.started = report.status() == Status::Passed || is_started(step, self.context);
        report
    }
}

fn shares(lab: &Lab, step: &Step) -> Vec<Share> {
    let share = |check: &Check| {
        Some(Share {
            check: check.id.clone(),
            points: check.points?,
        })
    };
    lab.checks[step.checks.clone()]
        .iter()
        .filter_map(share)
        .collect()
}

/// The slowest checks go first: those that wait on a background command, then others that run any.
fn slowness(check: &Check) -> u8 {
    let of_action = |action: &Action| match action.command_mode() {
        Some(CommandMode::Start { .. }) => 2,
        Some(_) => 1,
        None => 0,
    };
    check.actions.iter().map(of_action).max().unwrap_or(0)
}

/// The report for a submission that could not even be opened.
pub fn refused(lab: &Lab, steps: &[usize], name: &Path, fault: &Fault) -> Report {
    let reason = printable(&fault.to_string());
    let check = |check: &Check| CheckReport {
        id: check.id.clone(),
        title: unfilled(&check.title),
        is_hidden: check.is_hidden,
        outcome: Outcome::error(reason.clone()),
        commands: Vec::new(),
    };
    let step = |step: &Step| StepReport {
        id: step.id.clone(),
        title: unfilled(&step.title),
        task: None,
        started: true,
        points: step.points,
        unpublished: step.unpublished,
        shares: shares(lab, step),
        checks: lab.checks[step.checks.clone()].iter().map(check).collect(),
    };
    Report {
        lab: lab.id.clone(),
        title: unfilled(&lab.title),
        source: Source::at(name),
        grader_version: VERSION.to_owned(),
        engine: None,
        sandbox: None,
        sandbox_gaps: Vec::new(),
        warnings: Vec::new(),
        adaptations: Vec::new(),
        notes: Vec::new(),
        is_withheld: false,
        learner: None,
        made_for: None,
        seed: 0,
        steps: steps.iter().map(|index| step(&lab.steps[*index])).collect(),
        refusal: Some(reason),
    }
}
