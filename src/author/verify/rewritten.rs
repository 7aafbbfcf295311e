//! Changes the solution's code: for the worse, to find what no check notices, and harmlessly, to find the
//! checks that demand more than the task.

use std::collections::BTreeSet;

use super::case::{PendingCase, Verdict, holds};
use super::sabotage::LearnerFile;
use super::trial::Trial;
use super::walkthrough::{Walkthrough, continued};
use crate::base::{Fault, Result, count};
use crate::expr::Expression;
use crate::files::{RelPath, Tree};
use crate::lab::{Action, CommandAction, CommandMode, Edit, ExpectedExit, Lab};
use crate::scenario::Scenario;
use crate::terraform::rewrite::{self, Attack, Code, Rewrite};
use crate::terraform::{Configurations, ModuleTree, default_state, state};

const MOVES_FILE: &str = "iac-grader-moves.tf";

pub struct SolvedCode<'t, 'a> {
    solved: &'t Scenario<'a>,
    code: Code,
    starter: Code,
    /// Each root module, with the folders of all its modules.
    roots: Vec<(RelPath, BTreeSet<RelPath>)>,
}

impl<'t, 'a> SolvedCode<'t, 'a> {
    pub fn of(done: &'t Walkthrough<'a>) -> Self {
        let work = done.last().folder();
        let with_modules = |root: &RelPath| {
            let modules = ModuleTree::of(work, root).modules.into_iter();
            (root.clone(), modules.map(|it| it.dir).collect())
        };
        Self {
            solved: done.last(),
            code: Code::of(work),
            starter: Code::of(done.after(0).folder()),
            roots: Configurations::of(work)
                .roots()
                .into_iter()
                .map(with_modules)
                .collect(),
        }
    }

    /// Only code in `files` is attacked, since no check reads any other.
    pub fn attacks(&'t self, files: &'t [LearnerFile]) -> Vec<PendingCase<'t>> {
        let mut cases = Vec::new();
        for attack in rewrite::attacks(&self.code, &self.starter) {
            let is_hit = |file: &&LearnerFile| attack.forms[0].1.files.contains_key(&file.path);
            if let Some(file) = files.iter().find(is_hit) {
                let name = attack.name.clone();
                cases.push(PendingCase::new(name, move |trial| {
                    self.attack(trial, &attack, file)
                }));
            }
        }
        cases
    }

    fn attack(&self, trial: &Trial<'_>, attack: &Attack, file: &LearnerFile) -> Result<Verdict> {
        let mut checks = file.readers.clone();
        checks.extend(trial.lab().checks_where(|it| !file.readers.contains(&it)));
        for (words, rewrite) in &attack.forms {
            let work = trial.submit(&self.after(rewrite)?)?;
            // Work that gets no score does not get full marks.
            if let Ok(None) = trial.first_miss(&work, &checks, &[]) {
                return Ok(Verdict::Unnoticed(format!(
                    "no check notices {words}, on line {}",
                    attack.line
                )));
            }
        }
        holds("noticed")
    }

    pub fn harmless(&'t self, lab: &Lab) -> Vec<PendingCase<'t>> {
        let given = self.starter.names();
        let is_fixed = |name: &str| {
            let mut tasks = lab.steps.iter().filter_map(|step| step.task.as_ref());
            given.iter().any(|it| it == name)
                || lab.fixed_names.iter().any(|it| it.is_match(name))
                || tasks.any(|task| has_address(task.source(), name))
        };
        let fix = "If the task prescribes that, say so in `fixed_names`.";
        let rewrites = [
            (
                "renamed",
                rewrite::renamed(&self.code, &is_fixed),
                format!("This work names its resources otherwise. {fix}"),
            ),
            (
                "in-module",
                rewrite::in_module(&self.code, &self.roots, &is_fixed),
                format!("This work has its resources in a module. {fix}"),
            ),
            (
                "variables",
                rewrite::lifted(&self.code, &self.starter),
                "This work has its values in variables. Check what it builds, and not its text."
                    .to_owned(),
            ),
        ];
        let case = |(name, rewrite, advice): (&str, Rewrite, String)| {
            PendingCase::new(format!("harmless {name}"), move |trial| {
                let rewritten = self.after(&rewrite)?;
                match trial.require_passes(
                    &*trial.submit(&rewritten)?,
                    &trial.lab().all_checks(),
                    None,
                ) {
                    Ok(()) => holds(format!(
                        "costs nothing in {}",
                        count(rewrite.files.values().flatten().count(), "file")
                    )),
                    Err(_) if self.is_spoiled(&rewritten, &rewrite) => {
                        holds("not tried, since the engine refuses this code once it is rewritten")
                    }
                    Err(Fault::Wrong(finding)) => Err(Fault::wrong(format!("{finding}\n{advice}"))),
                    Err(fault) => Err(fault),
                }
            })
        };
        rewrites
            .into_iter()
            .filter(|(_, it, _)| !it.files.is_empty())
            .map(case)
            .collect()
    }

    /// The solution as a learner would leave it after this change, which is applied wherever something has been made.
    fn after(&self, rewrite: &Rewrite) -> Result<Scenario<'a>> {
        let edits = Vec::from_iter(
            rewrite
                .files
                .iter()
                .map(|(path, text)| edit(path, text.as_deref())),
        );
        let edited = continued(self.solved, "the change", &edits)?;
        let work = self.solved.folder();
        let has_state = |root: &&RelPath| {
            let read = |path: RelPath| state::read(&path, &work.read(&path)?, work.limits());
            let made = default_state(work, root)
                .and_then(read)
                .and_then(|it| it.get("resources"));
            made.is_ok_and(|it| !it.is_empty_collection())
        };
        let applies = self.roots_of(rewrite).filter(has_state);
        let applies = Vec::from_iter(
            applies.map(|root| run_in(root, &["apply", "-auto-approve"], ExpectedExit::Any)),
        );
        if applies.is_empty() {
            return Ok(edited);
        }
        let moves = Vec::from_iter(
            rewrite
                .moves
                .iter()
                .filter_map(|(dir, it)| Some((dir.join(MOVES_FILE).ok()?, it))),
        );
        let mut actions =
            Vec::from_iter(moves.iter().map(|(path, blocks)| edit(path, Some(blocks))));
        actions.extend(applies);
        actions.extend(moves.iter().map(|(path, _)| edit(path, None)));
        Ok(continued(&edited, "the change", &actions).unwrap_or(edited))
    }

    fn roots_of<'s>(&'s self, rewrite: &'s Rewrite) -> impl Iterator<Item = &'s RelPath> {
        let is_changed = |folders: &BTreeSet<RelPath>| {
            rewrite
                .files
                .keys()
                .any(|it| folders.contains(&it.parent()))
        };
        self.roots
            .iter()
            .filter(move |(_, folders)| is_changed(folders))
            .map(|(root, _)| root)
    }

    /// Whether the rewriting has made valid code invalid, which would be no fault of the lab's.
    fn is_spoiled(&self, rewritten: &Scenario<'_>, rewrite: &Rewrite) -> bool {
        self.roots_of(rewrite).any(|root| {
            let validate = [run_in(root, &["validate"], ExpectedExit::Code(0))];
            rewritten.branch().perform(&validate).is_err()
                && self.solved.branch().perform(&validate).is_ok()
        })
    }
}

fn has_address(text: &str, address: &str) -> bool {
    let goes_on = |at: usize| {
        text[at + address.len()..].starts_with(|it: char| it.is_alphanumeric() || it == '_')
    };
    text.match_indices(address).any(|(at, _)| !goes_on(at))
}

/// Without a text, it removes the file.
fn edit(path: &RelPath, text: Option<&str>) -> Action {
    let edit = match text {
        Some(text) => Edit::Write {
            path: Expression::literal(path.to_string()),
            text: Expression::literal(text),
        },
        None => Edit::Remove {
            globs: vec![Expression::literal(globset::escape(&path.to_string()))],
        },
    };
    Action::Edit(edit, None)
}

fn run_in(dir: &RelPath, args: &[&str], exit: ExpectedExit) -> Action {
    Action::Command(Box::new(CommandAction {
        dir: Some(Expression::literal(dir.to_string())),
        exit,
        ..CommandAction::of_engine(CommandMode::Run, args)
    }))
}
