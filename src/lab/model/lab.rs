//! A lab, its steps and its checks.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

use regex::Regex;

use super::action::{Action, CopyOptions};
use super::build::Build;
use super::intro::Intro;
use super::reads::Reads;
use super::rubric::RubricItem;
use super::service::Service;
use super::variant::Variant;
use crate::base::{Limits, Result, digest};
use crate::expr::{Expression, Names};
use crate::files::{Entry, RelPath};
use crate::lab::dir::{DefinitionDir, LAB_FILE};
use crate::settings::ListedModule;
use crate::value::{Type, Value};

pub struct Lab {
    pub id: String,
    pub title: Expression,
    pub intro: Intro,
    /// Where learners do the lab.
    pub workdir: Option<PathBuf>,
    /// Those of its providers that the settings pin, and those that the stand-in may play.
    pub providers: Vec<String>,
    pub played: Vec<String>,
    pub modules: Vec<ListedModule>,
    /// Set if its checks look at what the work builds.
    pub build: Option<Build>,
    /// The first release of either engine that can do the lab.
    pub oldest_engine: Option<Vec<u64>>,
    /// The programs that `exec` commands may call.
    pub tools: Vec<String>,
    pub services: Vec<Service>,
    /// Those of the settings, with what the lab asks for its commands.
    pub limits: Limits,
    /// Set if learners get values of their own.
    pub variant: Option<Variant>,
    /// The names that exist before there is any work.
    pub first_names: Names,
    /// Those that a free-standing expression about this lab may use.
    pub names: Names,
    pub facts: BTreeMap<String, Expression>,
    pub at_start: Vec<(String, Expression)>,
    /// Named values that no two learners share.
    pub unique: Vec<(String, Expression)>,
    pub steps: Vec<Step>,
    pub rubric: Vec<RubricItem>,
    /// The checks of all steps, in declared order.
    pub checks: Vec<Check>,
    /// The paths by which its work is recognised. Empty if the author declares none.
    pub files: Vec<RelPath>,
    /// For the addresses that its task prescribes.
    pub fixed_names: Vec<Regex>,
    /// Those of its own files that learners get, though nothing reads them.
    pub attachments: Vec<RelPath>,
    /// Set in a learner's edition if the checks that it lacks read the Git history.
    pub reads_history: bool,
    /// The same for the permissions of files.
    pub reads_modes: bool,
    /// In an edition, digests for the files that its hidden checks read.
    pub reads_hidden: BTreeSet<String>,
    /// All that its file says outside the steps.
    pub definition: String,
    /// The folders of the library checks that it could use.
    pub libraries: Vec<DefinitionDir>,
    /// The lab's own files.
    pub dir: DefinitionDir,
    /// Kept by `Reads::of`, since a grading asks several times.
    pub reads: OnceLock<Reads>,
}

pub struct Step {
    pub id: String,
    pub title: Expression,
    pub lesson: Option<Expression>,
    pub task: Option<Expression>,
    pub hints: Vec<Expression>,
    pub takeaway: Option<Expression>,
    /// Whether the learner has begun.
    pub started: Option<Expression>,
    pub points: u32,
    /// Indices into `Lab::steps`.
    pub needs: Vec<usize>,
    /// Indices into `Lab::checks`.
    pub checks: Range<usize>,
    /// In a learner's edition, how many hidden checks it lacks.
    pub unpublished: u32,
}

/// A check, with any library check that it uses merged in.
pub struct Check {
    pub id: String,
    /// All that its table says.
    pub definition: String,
    /// Index into `Lab::steps`.
    pub step: usize,
    pub title: Expression,
    /// The part of its step's points that it earns by itself.
    pub points: Option<u32>,
    pub is_hidden: bool,
    pub hint: Option<Expression>,
    /// Indices into `actions`: the caller's own, if the hint is a library check's.
    pub beyond_hint: Vec<usize>,
    pub dir: Option<Expression>,
    pub revision: Option<Expression>,
    pub engine: Option<Expression>,
    pub copy: CopyOptions,
    /// Indices into `Lab::services`.
    pub services: Vec<usize>,
    /// Index into `Lab::checks`.
    pub from: Option<usize>,
    pub for_each: Option<ForEach>,
    pub report_each: Option<ReportEach>,
    pub arguments: Vec<Argument>,
    /// The `do` list, and then the expectations.
    pub actions: Vec<Action>,
    pub explain: Vec<Explanation>,
    pub opening: Option<Opening>,
    /// Those that it ends with.
    pub names: Names,
}

/// The first actions of a check, if any other check with the same `key` does just the same.
pub struct Opening {
    pub key: String,
    /// How many they are.
    pub actions: usize,
}

pub struct ForEach {
    pub collection: Expression,
    /// A library check's collection can use the arguments. With the lab's own, it is the arguments
    /// that can use `each`.
    pub is_of_library: bool,
}

impl ForEach {
    /// What `each` is in turn. As in the engines, a string in a list is its own key.
    pub fn items(collection: &Value) -> Result<Vec<Value>> {
        let each = |(key, value): (Value, Value)| {
            let is_own_key = key.kind() == Type::Number && value.kind() == Type::String;
            let key = if is_own_key { value.clone() } else { key };
            Value::map([("key", key), ("value", value)])
        };
        Ok(collection.pairs()?.into_iter().map(each).collect())
    }
}

/// Has a check's expectations judged once for each item, after one run of its `do` list.
pub struct ReportEach {
    pub collection: Expression,
    /// Index into `Check::actions`.
    pub first_expectation: usize,
}

pub struct Argument {
    pub name: String,
    pub kind: Type,
    pub value: Expression,
}

pub struct Explanation {
    pub when: Expression,
    pub say: Expression,
    pub means_unfinished: bool,
}

impl Check {
    pub fn hint_for(&self, failed: Option<&Action>) -> Option<&Expression> {
        let has_failed =
            |index: &usize| failed.is_some_and(|it| std::ptr::eq(it, &self.actions[*index]));
        match self.beyond_hint.iter().any(has_failed) {
            true => None,
            false => self.hint.as_ref(),
        }
    }

    /// The actions that run once, and those that run for each item of `report_each`.
    pub fn split_actions(&self) -> (&[Action], &[Action]) {
        let first = self.report_each.as_ref().map(|it| it.first_expectation);
        self.actions.split_at(first.unwrap_or(self.actions.len()))
    }
}

impl Lab {
    /// Changes with all that can bear on a check, but for its own table.
    pub fn digest_around_checks(&self) -> String {
        let mut all = self.definition.clone();
        for (place, dir) in [&self.dir].into_iter().chain(&self.libraries).enumerate() {
            let entries = dir
                .files
                .walk(&RelPath::default(), &|_| true)
                .unwrap_or_default();
            for Entry { path, mode, .. } in entries
                .iter()
                .filter(|it| place > 0 || it.path.to_string() != LAB_FILE)
            {
                all += &format!(
                    "\n{path} {mode} {}",
                    digest(dir.files.read(path).unwrap_or_default())
                );
            }
        }
        digest(all)
    }

    /// Whether a learner can do it only in `shell`.
    pub fn needs_shell(&self) -> bool {
        !self.services.is_empty() || !self.played.is_empty()
    }

    pub fn packed_services(&self) -> impl Iterator<Item = &Service> {
        self.services.iter().filter(|it| it.is_packed)
    }

    /// Whether this check, or one that it continues, may start any program.
    pub fn runs_commands(&self, check: usize) -> bool {
        self.build.is_some() || self.has_own_commands(check)
    }

    /// The same, apart from the build that all checks share.
    pub fn has_own_commands(&self, check: usize) -> bool {
        let Check { actions, from, .. } = &self.checks[check];
        let runs_one = actions.iter().any(|it| it.command_mode().is_some());
        runs_one || from.is_some_and(|from| self.has_own_commands(from))
    }

    /// The same for all checks that share a copy: by continuing one another, or by beginning alike.
    pub fn family_of(&self, check: usize) -> String {
        match (self.checks[check].from, &self.checks[check].opening) {
            (Some(earlier), _) => self.family_of(earlier),
            (None, Some(opening)) => opening.key.clone(),
            (None, None) => format!("#{check}"),
        }
    }

    /// Whether this check works on the files of a Git revision, and not on those of the work.
    pub fn reads_a_revision(&self, check: usize) -> bool {
        let Check { revision, from, .. } = &self.checks[check];
        revision.is_some() || from.is_some_and(|from| self.reads_a_revision(from))
    }

    /// The points of a step that are earned only when all its checks pass, or by hidden ones that it lacks.
    pub fn unshared_points(&self, step: &Step) -> u32 {
        let shares = self.checks[step.checks.clone()]
            .iter()
            .filter_map(|it| it.points);
        step.points - shares.sum::<u32>()
    }

    /// Whether work that fails this check is short of full marks.
    pub fn costs_points(&self, check: usize) -> bool {
        let check = &self.checks[check];
        check.points > Some(0) || self.unshared_points(&self.steps[check.step]) > 0
    }

    /// Whether this is a learner's edition that lacks hidden checks.
    pub fn is_partial(&self) -> bool {
        self.steps.iter().any(|step| step.unpublished > 0)
    }

    /// Its tools, and the programs of its services.
    pub fn programs(&self) -> BTreeSet<&String> {
        let of_services = self.services.iter().flat_map(Service::programs);
        self.tools.iter().chain(of_services).collect()
    }

    pub fn all_steps(&self) -> Vec<usize> {
        Vec::from_iter(0..self.steps.len())
    }

    pub fn all_checks(&self) -> Vec<usize> {
        Vec::from_iter(0..self.checks.len())
    }

    pub fn checks_where(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        Vec::from_iter((0..self.checks.len()).filter(|check| is_wanted(*check)))
    }

    pub fn hidden_checks(&self) -> Vec<usize> {
        self.checks_where(|check| self.checks[check].is_hidden)
    }

    pub fn step_ids(&self) -> Vec<String> {
        self.steps.iter().map(|step| step.id.clone()).collect()
    }

    /// What finds it again from anywhere: its id if it is built in, or else its folder.
    pub fn address(&self) -> String {
        self.dir.address(&self.id)
    }

    pub fn check_names(&self) -> Vec<String> {
        (0..self.checks.len())
            .map(|check| self.name_of(check))
            .collect()
    }

    /// `step.check`.
    pub fn name_of(&self, check: usize) -> String {
        let check = &self.checks[check];
        format!("{}.{}", self.steps[check.step].id, check.id)
    }
}
