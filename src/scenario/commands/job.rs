//! One command of a scenario: how it ended, and the fields that `as` binds.

use std::sync::{Arc, OnceLock};

use super::log::CommandLog;
use super::playing::Playing;
use super::sleep_hold::SleepHold;
use crate::base::{Fault, Finding, Limits, Result, interrupt, join, shell_argument, shorten};
use crate::files::RelPath;
use crate::lab::{CommandMode, ExpectedExit};
use crate::sandbox::machine::complaint;
use crate::sandbox::{Command, Ending, ExceededLimit, Process, out_of_time};
use crate::scenario::copy::scratch::Scratch;
use crate::terraform::plan::PlanSummary;
use crate::terraform::{Backend, output, plan, test_run, transcript};
use crate::value::{Origin, Value};

/// What a shell reports for a process that SIGKILL ended.
const KILLED: i32 = 137;

/// Where a command runs.
#[derive(Clone)]
pub struct Site {
    /// It lasts as long as the job, whose saved plan may be shown much later.
    pub playing: Option<Playing>,
    pub scratch: Arc<Scratch>,
    pub dir: RelPath,
    /// Set if a trace was asked for.
    pub log: Option<CommandLog>,
}

impl Site {
    /// Whether the configuration here keeps its state in one of the check's services.
    pub fn has_served_backend(&self) -> bool {
        let served = &self.scratch.surroundings().served_backends;
        !served.is_empty() && Backend::of(self.scratch.folder(), &self.dir).is_one_of(served)
    }
}

pub enum JobKind {
    Program,
    Engine,
    /// `fmt`, which has an exit code of its own for untidy files.
    Formatter,
    /// An engine whose provisioner's `sleep` is held.
    Holding(SleepHold),
    /// With the command that shows the saved plan as JSON.
    Plan(Box<Command>),
}

pub struct Job {
    /// Declared first, so that it ends before its folder goes.
    process: Arc<Process>,
    kind: JobKind,
    /// The program, or the engine's subcommand.
    name: String,
    /// As in "`plan` in app/".
    label: String,
    /// The same, with the arguments that the check gave.
    full_label: String,
    limits: Limits,
    has_own_timeout: bool,
    expected: ExpectedExit,
    shown_plan: OnceLock<Result<Value>>,
    site: Site,
}

impl Job {
    pub fn start(
        command: &Command,
        kind: JobKind,
        name: &str,
        expected: ExpectedExit,
        site: Site,
    ) -> Result<Self> {
        let name = shorten(name, 60);
        let folder = site.dir.as_folder();
        let label = tr!("`{command}` in {folder}", command = name, folder);
        let process = Arc::new(Process::start(command)?);
        if let Some(log) = &site.log {
            log.add(command, &site.dir, &process);
        }
        Ok(Self {
            process,
            kind,
            full_label: label.clone(),
            label,
            name,
            limits: command.limits,
            has_own_timeout: command.has_own_timeout,
            expected,
            shown_plan: OnceLock::new(),
            site,
        })
    }

    /// An engine's command that the grader runs of its own accord. It must succeed.
    pub fn helper(command: &Command, name: &str, site: &Site) -> Result<Self> {
        let success = ExpectedExit::Code(0);
        Self::start(command, JobKind::Engine, name, success, site.clone())
    }

    /// `words` are the whole command, as a person would type it.
    pub fn typed_as(mut self, words: &[String]) -> Self {
        let words = words.iter().skip(self.is_engine().into());
        let line = join(words.map(|word| shell_argument(word)), " ");
        let command = shorten(&join(line.lines(), " "), 120);
        let folder = self.site.dir.as_folder();
        self.full_label = tr!("`{command}` in {folder}", command, folder);
        self
    }

    pub fn site(&self) -> &Site {
        &self.site
    }

    pub fn is_engine(&self) -> bool {
        !matches!(self.kind, JobKind::Program)
    }

    /// Whether it only looks at the state that it finds.
    pub fn reads_state(&self) -> bool {
        self.is_engine() && matches!(self.name.as_str(), "plan" | "show" | "output" | "state")
    }

    pub fn process(&self) -> &Process {
        &self.process
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Whether it may have started a script in the temporary folder.
    pub fn runs_scripts(&self) -> bool {
        matches!(self.kind, JobKind::Program | JobKind::Holding(_))
    }

    pub fn has_timed_out(&self) -> bool {
        self.process.ending() == Some(Ending::Exceeded(ExceededLimit::Time))
    }

    /// Waits for an engine to end, and tells whether it gave up before it touched any resource.
    pub fn failed_before_any_change(&self) -> bool {
        self.process.wait() == Ending::Exited(1) && !output::began_a_change(&self.process.stdout())
    }

    /// Whether it has succeeded, though the check allows for a failure.
    pub fn has_succeeded_unasked(&self) -> bool {
        !matches!(self.expected, ExpectedExit::Code(0))
            && self.process.ending() == Some(Ending::Exited(0))
    }

    pub fn full_label(&self) -> &str {
        &self.full_label
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn has_refused(&self) -> bool {
        self.process.ending() == Some(Ending::Exited(1))
    }

    /// Whether it has ended on errors that another release of a provider might not give.
    pub fn was_refused_by_schema(&self) -> bool {
        output::refuses_by_schema(&self.text(), &self.process.output())
    }

    pub fn has_ended(&self) -> bool {
        self.process.ending().is_some()
    }

    pub fn kill(&self) {
        self.process.kill();
    }

    pub fn release(&self) -> Result<()> {
        match &self.kind {
            JobKind::Holding(hold) => hold.release(self.process.elapsed()),
            _ => Ok(()),
        }
    }

    /// Kills the job if it still runs. Fails only if it had broken down or passed a limit.
    pub fn stop(&self) -> Result<()> {
        self.kill();
        self.exit().map(drop)
    }

    /// Waits for the end, and fails unless the exit code is the given one, or else the one that the
    /// job was started with.
    pub fn join(&self, given: Option<ExpectedExit>) -> Result<()> {
        let own = match self.process.wait() {
            Ending::Killed => ExpectedExit::Any,
            _ => self.expected,
        };
        let exit = self.exit()?;
        match given.unwrap_or(own) {
            ExpectedExit::Code(wanted) if exit != wanted => Err(self.wrong_exit(exit, wanted)),
            _ => Ok(()),
        }
    }

    fn wrong_exit(&self, exit: i32, wanted: i32) -> Fault {
        let command = &self.label;
        let text = self.text();
        if let (0, "test", Some((runs, messages))) =
            (wanted, self.name.as_str(), test_run::failures_in(&text))
        {
            let said = tr!("{command} failed in these runs: {runs}.", command, runs);
            return Fault::wrong(format!("{said}\n{messages}"));
        }
        if (exit, self.name.as_str()) == (0, "test") && self.is_engine() {
            return Fault::wrong(tr!(
                "{command} passed, so no test notices the fault that this check has put in.",
                command
            ));
        }
        let error = output::from_first_error(&text);
        let file = output::blamed_file(error).and_then(|file| self.site.dir.join(file).ok());
        let headline = error
            .strip_prefix("Error: ")
            .and_then(|it| it.lines().next());
        let statement = match (
            wanted,
            headline.map(|line| shorten(line.trim_end_matches(['.', ':']), 120)),
            &file,
        ) {
            (0, Some(headline), Some(file)) => tr!(
                "{command} failed on {file}: {headline}.",
                command,
                file,
                headline
            ),
            (0, Some(headline), None) => tr!("{command} failed: {headline}.", command, headline),
            _ => tr!(
                "{command} exited with {exit}, expected {wanted}.",
                command = self.full_label,
                exit,
                wanted
            ),
        };
        let mut finding = Finding::stated(statement).with_evidence(error);
        finding.file = file.map(|file| file.to_string());
        finding.into()
    }

    pub fn ended_too_soon(&self) -> Fault {
        let command = &self.label;
        let said = tr!(
            "{command} ended before it got to the point that this check waits for.",
            command
        );
        Finding::stated(said).with_evidence(&self.text()).into()
    }

    /// The exit code, once it is clear that the job ran within its limits and the engine held up.
    fn exit(&self) -> Result<i32> {
        interrupt::check()?;
        let command = &self.label;
        if let Some(reason) = self.process.launch_failure() {
            let said = tr!(
                "The sandbox could not start {command}: {reason}.",
                command,
                reason
            );
            return Err(Fault::grader(said));
        }
        let Some(ending) = self.process.ending() else {
            return Err(Fault::wrong(tr!("{command} is still running.", command)));
        };
        if let Some(playing) = &self.site.playing {
            playing.stand_in.require_sound()?;
        }
        match (ending, &self.kind) {
            (Ending::Killed, _) => Ok(KILLED),
            (Ending::Exceeded(ExceededLimit::Time), _) if self.has_own_timeout => Err(out_of_time(
                command,
                &self.limits,
                &tr!("this check's own timeout"),
            )),
            (Ending::Exceeded(limit), _) => Err(limit.fault(command, &self.limits)),
            (Ending::Starved, _) => Err(Fault::grader(complaint::held_up())),
            (_, JobKind::Program)
                if let Some(limit) = ExceededLimit::met_by(ending, &self.process.stderr()) =>
            {
                Err(limit.fault(command, &self.limits))
            }
            (Ending::Signalled(signal), JobKind::Program) => Ok(128 + signal),
            (Ending::Exited(exit), JobKind::Program) => Ok(exit),
            (Ending::Exited(output::UNTIDY), JobKind::Formatter) => Ok(output::UNTIDY),
            (Ending::Signalled(signal), _) => {
                Err(self.breakdown(tr!("was ended by signal {signal}", signal)))
            }
            (Ending::Exited(exit), _) => self.engine_exit(exit),
        }
    }

    fn engine_exit(&self, exit: i32) -> Result<i32> {
        if exit != 0 {
            let text = self.text();
            if output::ran_out_of_memory(&text) {
                return Err(ExceededLimit::Memory.fault(&self.label, &self.limits));
            }
            if output::broke_down(exit, &text) {
                return Err(self.breakdown(tr!("exited with {exit}", exit)));
            }
        }
        match (exit, &self.kind) {
            // A plan with changes has succeeded too.
            (0 | 2, JobKind::Plan(_)) => self.summary().map(|_| 0),
            _ => Ok(exit),
        }
    }

    fn breakdown(&self, how: String) -> Fault {
        let command = &self.label;
        let finding = Finding::stated(tr!("The engine broke down: {command} {how}.", command, how));
        let finding = finding.with_evidence(output::from_first_error(&self.text()));
        Fault::Grader(Box::new(finding))
    }

    pub fn text(&self) -> String {
        transcript::clean(&self.process.output())
    }

    fn summary(&self) -> Result<PlanSummary> {
        if !matches!(self.process.ending(), Some(Ending::Exited(0 | 2))) {
            self.join(Some(ExpectedExit::Code(0)))?;
            let command = &self.label;
            return Err(Fault::wrong(tr!("{command} made no plan.", command)));
        }
        let summary = PlanSummary::read(&self.process.stdout());
        summary.ok_or_else(|| self.breakdown(tr!("printed no plan")))
    }

    pub fn field(&self, name: &str) -> Result<Value> {
        let command = &self.label;
        let described = Origin::described;
        let folder = self.site.dir.as_folder();
        let plan = described(tr!("the plan of {folder}", folder));
        let origin = match (name, &self.kind) {
            ("exit", _) => described(tr!("the exit code of {command}", command)),
            ("seconds", _) => described(tr!("the seconds taken by {command}", command)),
            ("slept", _) => described(tr!("the seconds slept by {command}", command)),
            ("json", JobKind::Plan(_)) => plan,
            ("clean", _) => plan.truth(
                tr!("The plan of {folder} has nothing to do.", folder),
                tr!("The plan of {folder} still has something to do.", folder),
            ),
            ("changes", _) => described(tr!("the list of changes planned in {folder}", folder)),
            ("moves", _) => described(tr!("the list of moves planned in {folder}", folder)),
            ("imports", _) => described(tr!("the list of imports planned in {folder}", folder)),
            _ => described(tr!("the output of {command}", command)),
        };
        Ok(self.value_of(name)?.at(origin))
    }

    fn value_of(&self, field: &str) -> Result<Value> {
        let command = &self.label;
        let elapsed = self.process.elapsed();
        Ok(match (field, &self.kind) {
            ("exit", _) => self.exit()?.into(),
            ("stdout", _) => self.process.stdout().into(),
            ("stderr", _) => self.process.stderr().into(),
            ("text", _) => self.text().into(),
            ("seconds", _) => Value::finite(elapsed.as_millis() as f64 / 1000.0).into(),
            ("slept", JobKind::Holding(hold)) => {
                Value::finite(hold.slept(elapsed.saturating_sub(self.process.lost()))).into()
            }
            ("json", JobKind::Plan(show)) => {
                self.shown_plan.get_or_init(|| self.show(show)).clone()?
            }
            ("json", _) => Value::from_json(self.process.stdout().as_bytes()).map_err(|cause| {
                Fault::wrong(tr!("The output of {command} {cause}", command, cause))
            })?,
            ("clean", JobKind::Plan(_)) => {
                self.summary()?;
                // The summary counts no change to outputs, so only the exit code tells.
                (self.process.wait() == Ending::Exited(0)).into()
            }
            ("changes", JobKind::Plan(_)) => Value::map(self.summary()?.changes),
            ("moves", JobKind::Plan(_)) => Value::map(self.summary()?.moves),
            ("imports", JobKind::Plan(_)) => Value::map(self.summary()?.imports),
            _ => return Err(Fault::wrong(format!("{command} has no `{field}`."))),
        })
    }

    /// Every field that has a value, for an expression that takes the result as a whole.
    pub fn whole(&self) -> Result<Value> {
        let mode = match self.kind {
            JobKind::Plan(_) => CommandMode::Plan,
            JobKind::Holding(_) => CommandMode::Start { hold_sleep: true },
            JobKind::Program | JobKind::Engine | JobKind::Formatter => CommandMode::Run,
        };
        let mut fields = Vec::new();
        for name in mode.fields() {
            match self.field(name) {
                Err(Fault::Wrong(_)) => {}
                value => fields.push((name, value?)),
            }
        }
        Ok(Value::map(fields))
    }

    fn show(&self, show: &Command) -> Result<Value> {
        self.summary()?;
        let job = Self::helper(show, "show", &self.site)?;
        job.join(None)?;
        let json = Value::from_json(job.process.stdout().as_bytes());
        let json = json.map_err(|_| job.breakdown(tr!("printed no JSON")))?;
        Ok(plan::conceal_secrets(json))
    }
}
