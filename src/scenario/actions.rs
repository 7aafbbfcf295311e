//! Runs a list of actions in a scenario.

use super::commands::job::Job;
use super::commands::run;
use super::edits;
use super::scope::{Binding, Scenario};
use crate::base::{Fault, Result, interrupt};
use crate::expr::Expression;
use crate::files::RelPath;
use crate::lab::{Action, START_FILE};
use crate::value::Value;

/// Why a list of actions stopped.
pub struct ActionFailure<'d> {
    pub fault: Fault,
    /// The action that failed, if one did.
    pub at: Option<&'d Action>,
}

impl From<Fault> for ActionFailure<'_> {
    fn from(fault: Fault) -> Self {
        Self { fault, at: None }
    }
}

impl Scenario<'_> {
    /// Runs actions that make work, and leaves nothing running.
    pub fn perform(&mut self, actions: &[Action]) -> Result<()> {
        let ran = self.run(actions).map_err(|failure| failure.fault);
        self.finish().and(ran)
    }

    pub fn run<'d>(&mut self, actions: &'d [Action]) -> Result<(), ActionFailure<'d>> {
        self.runs_commands |= actions.iter().any(|it| it.command_mode().is_some());
        self.uses_engine |= actions.iter().any(Action::needs_engine);
        for action in actions {
            interrupt::check()?;
            let acted = self.act(action);
            acted.map_err(|fault| ActionFailure {
                fault,
                at: Some(action),
            })?;
        }
        Ok(())
    }

    fn act(&mut self, action: &Action) -> Result<()> {
        match action {
            Action::Command(command) => run::run(self, command, self.dir(&command.dir)?),
            Action::Wait(it) => run::wait(self, self.job(&it.name)?, &it.until, it.exit),
            Action::Kill(name) => self.job(name).map(Job::kill),
            Action::Release(name) => self.job(name)?.release(),
            Action::Edit(edit, dir) => edits::apply(self, edit, &self.dir(dir)?),
            Action::Let(name, value) => value.eval(self).map(|value| self.bind(name, value)),
            Action::Expect(expectation) => expectation.that.expect(self),
            Action::NoteStart(values) => self.note_start(&values.eval(self)?),
        }
    }

    fn note_start(&mut self, values: &Value) -> Result<()> {
        if values.holds_secret() {
            let reason = "A value of [at_start] is sensitive, and would be written down in the clear. Note an id in its place.";
            return Err(Fault::grader(reason));
        }
        self.scratch()?
            .folder()
            .write(&RelPath::new(START_FILE)?, values.to_json().as_bytes())
    }

    /// Ends all that still runs in the background. Fails if one had broken down or passed a limit.
    pub fn finish(&mut self) -> Result<()> {
        let mut outcome = Ok(());
        for binding in self.bindings.values() {
            if let Binding::Job(job) = binding {
                outcome = outcome.and(job.stop());
            }
        }
        // A server's end explains whatever else went wrong.
        outcome = std::mem::take(&mut self.servers).stop().and(outcome);
        self.players = self.players.branch();
        self.read_watches.clear();
        self.turn = None;
        outcome
    }

    fn job(&self, name: &str) -> Result<&Job> {
        match self.bindings.get(name) {
            Some(Binding::Job(job)) => Ok(job),
            _ => Err(Fault::grader(format!("No command is named `{name}`."))),
        }
    }

    /// An action's folder, which is relative to the base directory.
    pub(super) fn dir(&self, dir: &Option<Expression>) -> Result<RelPath> {
        match dir {
            Some(dir) => self.base.join(dir.text(self)?),
            None => Ok(self.base.clone()),
        }
    }
}
