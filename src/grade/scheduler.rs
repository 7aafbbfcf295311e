//! Runs the checks side by side, blocks those whose needs failed, and makes the report.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::Ordering;

use super::check;
use super::check::{GradedCheck, Opened};
use super::hidden::hidden_notes;
use super::memory::{Recollection, RememberedCheck};
use super::portion::{Portion, blank_report, blank_step};
use super::prose::{prose, rubric_note};
use super::report::{CheckReport, Outcome, Report, Status, StepReport};
use crate::base::{Fault, Listener, Result, cores, in_parallel, track};
use crate::files::Lack;
use crate::git::{BRANCH, Checkout};
use crate::lab::{Action, Check, CommandMode, Step};
use crate::sandbox::gaps;
use crate::scenario::{Context, Scenario};
use crate::settings::Ownership;

/// Checks mostly wait for engines, so even a small machine runs this many at once. Not so for large
/// work, of which each further one would need a further copy.
const FEWEST_WORKERS: usize = 6;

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

/// Grades each check of one submission at most once, however many reports are asked for.
pub struct Scheduler<'a> {
    context: &'a Context<'a>,
    /// By index into the lab's checks. Whoever first needs a result computes it, and others wait.
    /// Loading has ruled out cycles, so nobody waits for ever.
    results: Vec<OnceLock<GradedCheck<'a>>>,
    /// By key, those that more than one check has.
    openings: BTreeMap<&'a str, OnceLock<Opened<'a>>>,
    inspected: Option<usize>,
    /// By index into the lab's checks, the contexts of those that do not run in the usual one.
    parts: BTreeMap<usize, &'a Context<'a>>,
    memory: Option<&'a Recollection<'a>>,
    /// By the same index, how a check came out, if it need not run unless another continues it.
    recalled: Vec<OnceLock<Option<RememberedCheck>>>,
}

impl<'a> Scheduler<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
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
            parts: BTreeMap::new(),
            memory: None,
            recalled: lab.checks.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    /// One that runs only the checks which `memory` cannot answer for.
    pub(super) fn recalling(
        context: &'a Context<'a>,
        memory: &'a Recollection<'a>,
        parts: BTreeMap<usize, &'a Context<'a>>,
    ) -> Self {
        Self {
            parts,
            memory: Some(memory),
            ..Self::new(context)
        }
    }

    /// `None` unless it has run.
    pub(super) fn fresh_rows(&self, check: usize) -> Option<&[CheckReport]> {
        Some(&self.results[check].get()?.rows)
    }

    /// The fault is a reason to give the whole work no score.
    pub fn report(&self, portion: &Portion, listener: &dyn Listener) -> Result<Report> {
        let context = self.context;
        let lab = context.lab;
        context.variant()?;
        let mut steps = portion.of(lab);
        if let Portion::UpToUnfinished = portion {
            let mut statuses = steps.iter().map(|(_, checks)| self.run(checks, listener));
            let unfinished = statuses.position(|status| status != Status::Passed);
            steps.truncate(unfinished.map_or(usize::MAX, |index| index + 1));
        }
        let checks = Vec::from_iter(steps.iter().flat_map(|(_, checks)| checks.clone()));
        let status = self.run(&checks, listener);
        self.parts.values().for_each(|part| context.absorb(part));
        // What the report's own words read is not what a check has read.
        context.journal.inspect(|journal| journal.close());
        if context.lacks_ignored_file.load(Ordering::Relaxed) {
            return Err(Fault::grader(tr!(
                "The work came through Git, and lacks files that the lab needs because its .gitignore keeps them out. In the folder where the work was done, run `iac-grader pack --git` and then `git push origin {branch}`.",
                branch = BRANCH
            )));
        }
        if let Some(folder) = context.checkout.and_then(Checkout::lost_folder)
            && status != Status::Passed
        {
            return Err(Lack::Gitlink.fault(folder));
        }
        let mut actions = checks.iter().flat_map(|check| &lab.checks[*check].actions);
        let engine = (lab.build.is_some() || actions.any(Action::needs_engine))
            .then(|| context.installed_engine());
        let sandbox = context.toolchain.sandbox.mode_in_force();
        let notes = context.notes();
        Ok(Report {
            title: prose(&lab.title, context),
            engine: engine.and_then(Result::ok).map(|engine| engine.release),
            sandbox,
            sandbox_gaps: match (sandbox, context.settings().ownership) {
                (Some(mode), Ownership::Foreign) => gaps(mode),
                _ => Vec::new(),
            },
            providers: Vec::from_iter(notes.providers),
            adaptations: Vec::from_iter(notes.adaptations),
            learner: context.learner.clone(),
            notes: hidden_notes(lab)
                .into_iter()
                .chain(rubric_note(lab))
                .collect(),
            drawing: context.drawing(),
            seed: context.seed,
            steps: Vec::from_iter(
                steps
                    .iter()
                    .map(|(step, checks)| self.step_report(step, checks)),
            ),
            ..blank_report(lab)
        })
    }

    /// Returns the worst status.
    fn run(&self, checks: &[usize], listener: &dyn Listener) -> Status {
        let lab = self.context.lab;
        let mut queue = checks.to_vec();
        queue.retain(|check| self.results[*check].get().is_none());
        queue.sort_by_key(|check| Reverse(slowness(&lab.checks[*check])));
        listener.expect_tasks(queue.len());
        let runs_commands = queue.iter().any(|check| lab.runs_commands(*check));
        let workers = match runs_commands && self.context.has_large_folders() {
            true => cores(),
            false => cores().max(FEWEST_WORKERS),
        };
        in_parallel(&queue, workers, |check| {
            track(listener, &lab.name_of(*check), || self.rows_of(*check));
        });
        Status::worst(self.rows(checks.to_vec()).map(|row| row.outcome.status()))
    }

    fn result(&self, index: usize) -> &GradedCheck<'a> {
        self.results[index].get_or_init(|| {
            let lab = self.context.lab;
            let check = &lab.checks[index];
            let fresh = || self.fresh_scenario(index);
            if let Some(outcome) = self.obstacle(check) {
                return GradedCheck::single(check, &fresh(), outcome);
            }
            let is_continued = lab.checks.iter().any(|other| other.from == Some(index));
            let keeps_endings = is_continued || self.inspected == Some(index);
            // A bug of ours must not take the other checks' verdicts with it, or cost a point.
            let graded = catch_unwind(AssertUnwindSafe(|| self.grade(index, keeps_endings)));
            let bug = Outcome::error("The grader hit a bug in this check.");
            graded.unwrap_or_else(|_| GradedCheck::single(check, &fresh(), bug))
        })
    }

    fn fresh_scenario(&self, check: usize) -> Scenario<'a> {
        Scenario::new(self.parts.get(&check).unwrap_or(&self.context))
    }

    fn grade(&self, index: usize, keeps_endings: bool) -> GradedCheck<'a> {
        let check = &self.context.lab.checks[index];
        let fresh = || self.fresh_scenario(index);
        if let Some(opening) = &check.opening
            && let Some(shared) = self.openings.get(opening.key.as_str())
        {
            let opened = shared.get_or_init(|| Opened::by(check, opening.actions, fresh()));
            return opened.carry_on(check, keeps_endings);
        }
        let earlier = check.from.map(|it| self.result(it));
        // It has run again for this one's sake, and has not passed as it did before.
        if let Some(row) = earlier
            .iter()
            .flat_map(|it| &it.rows)
            .find(|it| it.outcome.status() != Status::Passed)
        {
            return GradedCheck::single(check, &fresh(), Outcome::error(row.outcome.message()));
        }
        let earlier = earlier.and_then(|it| it.endings.first());
        check::run(
            check,
            earlier.map_or_else(fresh, Scenario::branch),
            keeps_endings,
        )
    }

    fn rows(&self, checks: impl IntoIterator<Item = usize>) -> impl Iterator<Item = &CheckReport> {
        checks.into_iter().flat_map(|it| self.rows_of(it))
    }

    fn rows_of(&self, check: usize) -> &[CheckReport] {
        let recalled = self.recalled[check].get_or_init(|| {
            let (memory, lab) = (self.memory?, self.context.lab);
            let is_free = lab.runs_commands(check) && self.obstacle(&lab.checks[check]).is_none();
            is_free.then(|| memory.of(check))?
        });
        match recalled {
            Some(known) => known.replay(self.context),
            None => &self.result(check).rows,
        }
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

    fn step_report(&self, step: &Step, checks: &[usize]) -> StepReport {
        let mut report = StepReport {
            title: prose(&step.title, self.context),
            task: step.task.as_ref().map(|it| prose(it, self.context)),
            checks: self.rows(checks.to_vec()).cloned().collect(),
            ..blank_step(self.context.lab, step)
        };
        // A failure that can be explained says more than one that cannot.
        report.checks.sort_by_key(|check| check.is_hidden);
        report.started = report.status() == Status::Passed || is_started(step, self.context);
        report
    }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Silent, join};
    use crate::files::{FileKind, RelPath};
    use crate::scenario::Grader;
    use crate::testing::{Fixture, default_settings, lab_with};
    use serde_json::json;

    /// Each step's status and score, and then the whole score. `file` is the work, and `blank` is sealed.
    fn graded(steps: &str, portion: Portion) -> String {
        let (lab, settings) = (lab_with(steps), default_settings());
        let fixture = Fixture::with_files("file");
        let mut folder = fixture.folder();
        folder
            .blanks
            .add(RelPath::new("blank").unwrap(), FileKind::File, Lack::Sealed);
        let grader = Grader::new(&lab, &settings, &Silent);
        let context = grader.begin(&folder, None);
        let report = Scheduler::new(&context).report(&portion, &Silent).unwrap();
        let again: Report = serde_json::from_value(json!(report)).unwrap();
        assert_eq!(json!(again), json!(report));
        let step = |it: &StepReport| format!("{} {}", it.status().name(), json!(it.score()));
        format!(
            "{} = {}",
            join(report.steps.iter().map(step), ", "),
            json!(report.score())
        )
    }

    #[test]
    fn only_a_wrong_answer_costs_points_and_blocks_what_needs_it() {
        for (expectation, outcome) in [
            (r#"file("file") == "file""#, "passed 1, passed 1 = 2"),
            (r#"file("file") == "other""#, "failed 0, blocked 0 = 0"),
            (r#"file("missing") != "x""#, "failed 0, blocked 0 = 0"),
            (r#"file("blank") == "x""#, "error null, error null = null"),
            (r#"!can(file("blank"))"#, "error null, error null = null"),
        ] {
            let steps = format!(
                "step.s.check.c = {{ title = 'C', expect = '{expectation}' }}
             step.t = {{ title = 'T', needs = 's', check.c = {{ title = 'C', expect = 'true' }} }}"
            );
            assert_eq!(graded(&steps, Portion::Steps(vec![0, 1])), outcome);
        }
    }

    #[test]
    fn a_check_s_own_points_are_earned_alone_and_a_portion_has_only_its_steps() {
        let steps = "step.s.points = 5
        step.s.check.a = { title = 'A', points = 2, expect = 'true' }
        step.s.check.b = { title = 'B', expect = 'false' }
        step.t = { title = 'T', check.c = { title = 'C', expect = 'true' } }";
        assert_eq!(
            graded(steps, Portion::Steps(vec![0, 1])),
            "failed 2, passed 1 = 3"
        );
        assert_eq!(graded(steps, Portion::UpToUnfinished), "failed 2 = 2");
        assert_eq!(graded(steps, Portion::Checks(vec![2])), "passed 1 = 1");
    }
}
