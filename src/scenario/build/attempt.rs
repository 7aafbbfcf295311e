//! One apply of the work in a copy of its own, with one choice of values.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;

use super::applied::take_stock;
use super::drawing::Drawing;
use super::known_applies::KnownApply;
use super::outcome::Built;
use super::reading::{CandidateValue, Picks, Reading};
use super::supplied_files::SuppliedFile;
use crate::base::{Fault, Finding, Result, digest, join, lock, short_list, shorten};
use crate::files::{RelPath, Tree};
use crate::lab::{Action, CommandAction, CommandMode};
use crate::scenario::blame::lacks;
use crate::scenario::context::Context;
use crate::scenario::scope::Scenario;
use crate::terraform::{Flow, Influence, MOST_MODULE_CALLS, ModuleTree, set_aside};
use crate::value::Value;

/// What gives another answer on the learner's machine.
const SURROUNDINGS: [&str; 2] = ["fileexists", "terraform.workspace"];

pub struct Attempt<'a> {
    scenario: Scenario<'a>,
    reading: &'a Reading,
    picks: &'a Picks,
    supplied: &'a [SuppliedFile],
    pub tree: ModuleTree,
    state: RelPath,
    /// A digest of what the grader chose for it.
    choices: String,
}

impl<'a> Attempt<'a> {
    pub fn prepare(
        context: &'a Context<'a>,
        reading: &'a Reading,
        picks: &'a Picks,
        supplied: &'a [SuppliedFile],
    ) -> Result<Self> {
        let mut scenario = Scenario::new(context);
        (
            scenario.runs_commands,
            scenario.uses_engine,
            scenario.needs_turn,
        ) = (true, true, false);
        scenario.base = reading.root.clone();
        let scratch = scenario.scratch()?;
        let (copy, root) = (scratch.folder(), &reading.root);
        supplied
            .iter()
            .try_for_each(|file| file.put_in(copy, root))?;
        let values = reading
            .picked(picks)
            .filter_map(|(name, candidate)| match candidate {
                CandidateValue::Own => None,
                CandidateValue::FromFile(value, _)
                | CandidateValue::Empty(value)
                | CandidateValue::Guessed(value) => Some((name, value.clone())),
            });
        let given = context.given()?.entries()?;
        let given = given
            .iter()
            .map(|(name, value)| (name.as_str(), value.clone()));
        let values = Value::map(values.chain(given));
        set_aside::give_values(copy, root, &values)?;
        let files = join(supplied.iter().map(SuppliedFile::adaptation), "\n");
        let state = set_aside::state(copy, root)?;
        let attempt = Self {
            scenario,
            reading,
            picks,
            supplied,
            tree: ModuleTree::of(copy, root),
            state,
            choices: digest(format!("{root}\n{}\n{files}", values.to_json())),
        };
        attempt.require_its_parts().map(|()| attempt)
    }

    /// No engine could fetch what is missing, and its failure would prove nothing.
    fn require_its_parts(&self) -> Result<()> {
        if !self.tree.is_whole {
            return Err(Fault::grader(tr!(
                "The work calls more than {limit} modules, which is more than the grader follows.",
                limit = MOST_MODULE_CALLS
            )));
        }
        if !self.tree.remote.is_empty() {
            return Err(Fault::grader(lacks::unmirrored(&self.tree)));
        }
        let context = self.scenario.context;
        let (packs, pins) = (context.packs()?, context.toolchain.host.pins());
        let mut missing = self.tree.providers();
        missing.retain(|name| !packs.has(name) && pins.iter().all(|it| it.name != name));
        match missing.is_empty() {
            true => Ok(()),
            false => Err(Fault::grader(tr!(
                "The work uses a provider that the course does not offer: {names}. Mend its name if that is a slip, or have the course add a pack for it.",
                names = short_list(missing)
            ))),
        }
    }

    pub fn has_provisioners(&self) -> bool {
        !set_aside::files_with_provisioners(&self.tree).is_empty()
    }

    pub fn reads_remote_state(&self) -> bool {
        let mut sources = self
            .tree
            .modules
            .iter()
            .flat_map(|it| it.config.of_kind("data"));
        sources.any(|it| it.label() == "terraform_remote_state")
    }

    /// The engine takes all variables as unknown here, so no value can be to blame for a failure.
    pub fn validate(&mut self) -> Result<()> {
        self.run(["validate", "-no-color"])
    }

    pub fn apply(&mut self) -> Result<()> {
        for file in set_aside::files_with_provisioners(&self.tree) {
            set_aside::provisioners(self.scenario.folder(), &file)?;
            self.scenario
                .context
                .note_adaptation(tr!("In {file}, the provisioners were set aside.", file));
        }
        let context = self.scenario.context;
        let earlier = context
            .known_applies
            .and_then(|it| lock(it).by_choices.get(&self.choices).cloned());
        if let Some(KnownApply { state, notes }) = earlier {
            context.take_notes(notes);
            return self.scenario.folder().write(&self.state, state.as_bytes());
        }
        self.run(["apply", "-auto-approve"])?;
        if let Some(known) = context.known_applies
            && let Ok(Ok(state)) = self
                .scenario
                .folder()
                .read(&self.state)
                .map(String::from_utf8)
        {
            let notes = context.notes();
            lock(known).add(
                self.choices.clone(),
                KnownApply { state, notes },
                context.redactor(),
            );
        }
        Ok(())
    }

    fn run(&mut self, args: [&str; 2]) -> Result<()> {
        let command = CommandAction::of_engine(CommandMode::Run, &args);
        self.scenario.perform(&[Action::Command(Box::new(command))])
    }

    /// What each guess other than a variable's may decide, with its name for a sentence.
    pub fn other_guesses(&self, flow: &Flow<'_>) -> Vec<(Influence, String)> {
        let files = self.supplied.iter().filter_map(SuppliedFile::guess);
        let guesses = files.chain(SURROUNDINGS.map(|it| (it.to_owned(), it.to_owned())));
        guesses
            .map(|(words, name)| (flow.of_text(&words), name))
            .filter(|(it, _)| !it.is_empty())
            .collect()
    }

    /// Whether the last command got past its plan. From there on, it works on values that the stand-in made up.
    pub fn has_begun_changes(&self) -> bool {
        self.scenario
            .jobs
            .last()
            .is_some_and(|it| !it.failed_before_any_change())
    }

    /// Once the apply has succeeded.
    pub fn built(&self) -> Result<Built> {
        let (context, copy) = (self.scenario.context, self.scenario.folder());
        let (inventory, profiles) = take_stock(context, copy, &self.tree, &self.state)?;
        let (flow, mut certain) = (Flow::of(&self.tree), None);
        let guessed = self
            .reading
            .picked(self.picks)
            .filter(|(_, it)| it.is_uncertain());
        let variables = guessed.map(|(name, _)| (flow.of_variable(name), format!("var.{name}")));
        for (influence, name) in variables.chain(self.other_guesses(&flow)) {
            let reason = Fault::grader(tr!(
                "This fails with what the grader chose for {name}, and may pass with your own. Hand that in too: a variable needs a default, or a value in a .tfvars file.",
                name
            ));
            certain
                .get_or_insert_with(|| inventory.clone())
                .withhold(&self.tree, &influence, &reason);
        }
        let redactor = self.scenario.redactor();
        let drawing = Drawing::of(&inventory, &profiles, |text| redactor.text(text));
        Ok(Built {
            inventory,
            certain,
            drawing,
        })
    }

    /// Has the report and any trace tell of this attempt, as the one that counts.
    pub fn report(&self) {
        let context = self.scenario.context;
        let mut names_by_file = BTreeMap::<_, Vec<_>>::new();
        for (name, candidate) in self.reading.picked(self.picks) {
            match candidate {
                CandidateValue::Own | CandidateValue::Empty(_) => {}
                CandidateValue::FromFile(_, file) => {
                    names_by_file.entry(file).or_default().push(name)
                }
                CandidateValue::Guessed(value) => context.note_adaptation(tr!(
                    "The grader chose a value for var.{name}: {value}.",
                    name,
                    value = shorten(&value.to_json(), 60)
                )),
            }
        }
        let mut given = context
            .given()
            .and_then(|it| it.entries())
            .unwrap_or_default();
        given.retain(|(name, _)| {
            self.tree.modules[0]
                .config
                .of_kind("variable")
                .any(|it| it.label() == name)
        });
        if !given.is_empty() {
            let values = given
                .iter()
                .map(|(name, value)| format!("{name} = {}", value.to_json()));
            context.note_adaptation(tr!(
                "The lab gave these values: {values}.",
                values = join(values, ", ")
            ));
        }
        for (file, names) in names_by_file {
            context.note_adaptation(tr!(
                "{file} gave the values of {names}.",
                file,
                names = short_list(names)
            ));
        }
        self.supplied
            .iter()
            .for_each(|file| context.note_adaptation(file.adaptation()));
        context
            .has_timed_out
            .fetch_or(self.scenario.has_timed_out(), Ordering::Relaxed);
        self.scenario.write_trace("build", String::new);
    }

    /// The fault for every check that needs the build: without secrets, and such that `try` does not catch it.
    pub fn give_up(&self, fault: Fault) -> Fault {
        self.report();
        let redactor = self.scenario.redactor();
        let finding = Finding {
            problem: redactor.problem(&fault.finding().problem),
            evidence: fault
                .finding()
                .evidence
                .as_deref()
                .map(|it| redactor.mask(it).into()),
            ..fault.finding().clone()
        };
        match (self.scenario.doubt(&fault), fault) {
            (Some(doubt), _) => {
                Fault::grader(format!("{}\n{}", redactor.text(&doubt), finding.problem))
            }
            (None, Fault::Grader(_)) => Fault::Grader(Box::new(finding)),
            (None, _) => Fault::over_limit(finding),
        }
    }
}
