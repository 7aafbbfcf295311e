//! The actions that start programs and wait for them.

use crate::scenario::build::outcome::AppliedFolder;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::init;
use super::job::{Job, JobKind, Site};
use super::programs::{expose_tools, find_program, offer_python, require_called_tools};
use super::read_watch::ReadWatch;
use super::servers::Servers;
use super::sleep_hold::SleepHold;
use super::typed::{TypedCommand, only_looks};
use crate::base::{Fault, Result};
use crate::expr::Expression;
use crate::files::{FileKind, Folder, Lack, RelPath, Tree};
use crate::lab::{CommandAction, CommandMode, ExpectedExit};
use crate::sandbox::Command;
use crate::scenario::notes::ProviderInUse;
use crate::scenario::scope::Scenario;
use crate::terraform::{config, default_state, hcl, state, warm_up};
use crate::toolchain::engine::isolated;
use crate::value::{MASK, Value};

/// How often an `until` is evaluated.
const POLL: Duration = Duration::from_millis(4);
/// Providers put a socket in `TMPDIR`, and a socket's whole path may have 107 bytes.
const LONGEST_SOCKET_DIR: usize = 80;

pub fn run(scenario: &mut Scenario<'_>, action: &CommandAction, dir: RelPath) -> Result<()> {
    let folder = scenario.folder();
    if folder.kind(&dir)? != Some(FileKind::Dir) {
        return Err(folder.missing(&dir, FileKind::Dir));
    }
    // Without its state, even a command that succeeds would tell nothing.
    if let Some((path, lack)) = folder.blanks.below(&dir).only(Lack::Sealed).iter().next() {
        return Err(lack.fault(&dir.join(path)?));
    }
    // Any command may change the state.
    let earlier = scenario.applied.take().map(|it| it.dir.clone());
    let applied = action.applies.then(|| dir.clone()).or(earlier);
    scenario.applied = applied.map(AppliedFolder::unread);
    let outcome = match &action.engine {
        Some(engine) => with_engine(scenario, engine, |it| launch(it, action, &dir)),
        None => launch(scenario, action, &dir),
    };
    // An engine reports a state that it cannot read as trouble with the lock. If one of our readers
    // finds a file wrong too, its message is the clearer one.
    if matches!(outcome, Err(Fault::Wrong(_)))
        && action.mode != CommandMode::Exec
        && let Err(fault @ (Fault::Wrong(_) | Fault::OverLimit(_))) =
            require_readable_input(scenario.folder(), &dir)
    {
        return Err(fault);
    }
    outcome
}

/// What one engine's `init` has set up is of no use to another.
fn with_engine(
    scenario: &mut Scenario<'_>,
    wanted: &Expression,
    command: impl FnOnce(&mut Scenario<'_>) -> Result<()>,
) -> Result<()> {
    // First, so that the copy is adapted to the check's own engine.
    scenario.scratch()?;
    let usual = scenario.engine.clone();
    scenario.choose_engine(wanted)?;
    scenario.initialised.clear();
    let outcome = command(scenario);
    scenario.initialised.clear();
    scenario.engine = usual;
    outcome
}

fn require_readable_input(folder: &Folder, dir: &RelPath) -> Result<()> {
    for path in config::files(folder, dir).unwrap_or_default() {
        hcl::check_encoding(&path, &folder.read(&path).unwrap_or_default())?;
    }
    let Ok(path) = default_state(folder, dir) else {
        return Ok(());
    };
    let state = folder.read(&path).unwrap_or_default();
    // To an engine, an empty state is no state.
    if !state.is_empty() {
        state::read(&path, &state, folder.limits())?;
    }
    Ok(())
}

fn launch(scenario: &mut Scenario<'_>, action: &CommandAction, dir: &RelPath) -> Result<()> {
    let values = action.args.eval(scenario)?.items()?;
    let args = values.iter().map(plain_text).collect::<Result<Vec<_>>>()?;
    if action.mode == CommandMode::Plan && config::files(scenario.folder(), dir)?.is_empty() {
        return Err(Fault::bad_file(dir.as_folder(), tr!("holds no .tf file.")));
    }
    let mut site = Site {
        playing: None,
        scratch: scenario.scratch()?,
        dir: dir.clone(),
        log: scenario
            .context
            .trace
            .is_some()
            .then(|| scenario.log.clone()),
    };
    if scenario.turn.is_none() && scenario.needs_turn {
        scenario.turn = Some(scenario.context.budget.wait_for_turn()?);
    }
    if scenario.servers.is_empty() {
        let home = site.scratch.services();
        scenario.servers = Servers::start(scenario.context, &scenario.services, &home)?;
        site.log.iter().for_each(|log| scenario.servers.add_to(log));
    }
    let journal = scenario.context.journal;
    let scratch = Arc::clone(&site.scratch);
    let watch =
        journal.map(|journal| ReadWatch::new(&scratch, journal, action.mode != CommandMode::Exec));
    let mut watch = watch.transpose()?.flatten();
    if matches!(action.mode, CommandMode::Start { .. })
        && journal.is_some_and(|it| it.is_exhaustive)
    {
        scenario.read_watches.extend(watch.take());
    }

    let job = loop {
        let mut players = std::mem::take(&mut scenario.players);
        let playing = players.for_command(scenario.context, scenario.original(), &scratch, dir);
        scenario.players = players;
        site.playing = playing?;
        let job = start_after_init(scenario, action, &args, &site)?;
        let can_run_again =
            matches!(action.mode, CommandMode::Plan | CommandMode::Run) && action.until.is_none();
        match &site.playing {
            Some(playing)
                if can_run_again
                    && job.failed_before_any_change()
                    && job.was_refused_by_schema()
                    && scenario.players.recast(playing, &job.process().output()) => {}
            _ => break job,
        }
    };
    for role in site.playing.iter().flat_map(|it| it.roles.clone()) {
        let (name, version) = (role.provider, role.version);
        scenario.context.note_provider(ProviderInUse {
            name,
            version,
            stand_in: true,
        });
    }
    let words = as_typed(scenario, action, &values)?;
    let job = Arc::new(job.typed_as(&words));
    scenario.has_changed |= action.mode == CommandMode::Exec || !only_looks(&words[1..]);
    let is_plain = action.env.is_none() && action.stdin.is_none() && scenario.services.is_empty();
    let can_be_pasted = is_plain && scenario.is_as_handed_in();
    let needs_init = action.init && words.get(1).is_some_and(|it| it != "fmt");
    scenario.typed_commands.push(TypedCommand {
        dir: dir.clone(),
        words,
        can_be_pasted,
        needs_init,
        is_written_out: action.dir.is_none()
            && action.args.written_items().iter().all(Option::is_some),
    });
    // Bound before it is judged, so that `until` and `explain` can read it.
    scenario.bind_job(&action.name, &job);
    match action.mode {
        CommandMode::Start { .. } if action.until.is_none() => Ok(()),
        CommandMode::Exec => {
            let outcome = job.join(None);
            require_called_tools(scenario.context, &job).and(outcome)
        }
        _ => wait(scenario, &job, &action.until, None),
    }
}

fn start_after_init(
    scenario: &mut Scenario<'_>,
    action: &CommandAction,
    args: &[String],
    site: &Site,
) -> Result<Job> {
    if let Some(binaries) = init::imitate(scenario, action, args, site)? {
        let plans = action.mode == CommandMode::Plan
            || args
                .first()
                .is_some_and(|it| matches!(&**it, "plan" | "apply" | "destroy"));
        // With a long path, the sockets would be left in the copy.
        let has_room = site.scratch.tmp().as_os_str().len() <= LONGEST_SOCKET_DIR;
        let is_worth_it = plans && has_room && !binaries.is_empty() && site.playing.is_none();
        let prelude = is_worth_it.then(|| warm_up(&binaries));
        let job = start(scenario, action, args, site.clone(), false, prelude)?;
        if !job.failed_before_any_change() {
            return Ok(job);
        }
    }
    start(scenario, action, args, site.clone(), action.init, None)
}

/// Without the options that only the grader needs.
fn as_typed(
    scenario: &Scenario<'_>,
    action: &CommandAction,
    args: &[Value],
) -> Result<Vec<String>> {
    let mut words = Vec::new();
    if action.mode != CommandMode::Exec {
        words.push(scenario.engine()?.release.flavour.name().to_owned());
    }
    if action.mode == CommandMode::Plan {
        words.push("plan".to_owned());
    }
    for arg in args {
        words.push(if arg.holds_secret() {
            MASK.to_owned()
        } else {
            arg.text()?
        });
    }
    Ok(words)
}

fn start(
    scenario: &mut Scenario<'_>,
    action: &CommandAction,
    mut args: &[String],
    site: Site,
    runs_init: bool,
    prelude: Option<String>,
) -> Result<Job> {
    let name = match action.mode {
        CommandMode::Plan => "plan",
        _ => args.first().map_or("", String::as_str),
    };
    let mut command = if action.mode == CommandMode::Exec {
        // Through a shell, a script that cannot be started is an exit code, and no fault of ours.
        let program = find_program(scenario.context, &site, name)?;
        let shell = prepare(scenario, action, Path::new("/bin/sh"), &site)?;
        let shell = shell.args(["-c", r#"exec "$0" "$@""#]).args([program]);
        args = args.get(1..).unwrap_or_default();
        expose_tools(scenario.context, shell, &site.scratch, name)?
    } else {
        let engine = scenario.context.engine_program(&scenario.engine()?)?;
        prepare(scenario, action, &engine, &site)?
    };
    if runs_init {
        init::before(scenario, action, args, &command, &site)?;
    }

    command = init::with_providers(scenario.context, command, &site)?;
    if let Some(stdin) = &action.stdin {
        command.stdin = Some(stdin.text(scenario)?);
    }
    command.has_own_timeout = action.timeout.is_some();
    command.limits.time = action.timeout.unwrap_or(command.limits.time);
    let kind = match action.mode {
        CommandMode::Exec => JobKind::Program,
        CommandMode::Run if name == "fmt" => JobKind::Formatter,
        CommandMode::Run | CommandMode::Start { hold_sleep: false } => JobKind::Engine,
        CommandMode::Start { hold_sleep: true } => {
            let hold = SleepHold::new(site.scratch.new_private_path("hold"))?;
            command = hold.install(command);
            JobKind::Holding(hold)
        }
        CommandMode::Plan => {
            // It is saved, so that `show -json` can read it if a check asks for that.
            let saved = site.scratch.new_shared_path("plan");
            let show = command.clone().args(["show", "-json"]).args([&saved]);
            let plan = ["plan", "-json", "-detailed-exitcode", "-out"];
            command = command.args(plan).args([saved]);
            JobKind::Plan(Box::new(show))
        }
    };
    command.prelude = prelude;
    Job::start(&command.args(args), kind, name, action.exit, site)
}

/// Waits until the condition holds or, without one, until the job ends as it should.
pub fn wait(
    scenario: &Scenario<'_>,
    job: &Job,
    until: &Option<Expression>,
    exit: Option<ExpectedExit>,
) -> Result<()> {
    let Some(until) = until else {
        return job.join(exit);
    };
    loop {
        // Asked first, so that the condition gets a look at all that an ended job printed.
        let has_ended = job.has_ended();
        match until.eval(scenario).and_then(|holds| holds.bool()) {
            Ok(true) => return Ok(()),
            // What it reads may not be there yet.
            Ok(false) | Err(Fault::Wrong(_)) => {}
            Err(fault) => return Err(fault),
        }
        if has_ended {
            job.join(exit)?;
            return Err(job.ended_too_soon());
        }
        std::thread::sleep(POLL);
    }
}

/// The confined command, with its folder and environment.
fn prepare(
    scenario: &Scenario<'_>,
    action: &CommandAction,
    program: &Path,
    Site { scratch, dir, .. }: &Site,
) -> Result<Command> {
    let context = scenario.context;
    let copy = scratch.folder();
    let surroundings = scratch.surroundings();
    let mount = surroundings.mount_for(context, dir);
    let dir = mount.unwrap_or(copy.root()).join(copy.resolve(dir)?);
    let learner_s_home = mount.and_then(|root| context.provenance().home_above(root));
    let isolation = context.toolchain.sandbox.isolation()?;
    let command = context.command(&isolation, program, &dir);
    let mut command = isolated(command)
        .writing(scratch.writable_around_copy())
        .aliasing(copy.root(), &surroundings.mounted)
        .writing(scratch.home())
        .writing(scratch.tmp())
        .env("HOME", learner_s_home.unwrap_or(&scratch.home()))
        .env("TMPDIR", scratch.tmp())
        // TLS to each provider costs about 35 ms a launch, and guards a socket in a private folder.
        .env("TF_DISABLE_PLUGIN_TLS", "1")
        // A provider logs each call, and the engine parses that only to drop it.
        .env("TF_LOG_SDK", "off")
        .env("TF_LOG_SDK_PROTO", "off")
        .env("TF_LOG_SDK_FRAMEWORK", "off")
        // Collecting garbage less often saves a twentieth of the CPU of a run this short.
        .env("GOGC", "300")
        // Checks already run side by side, and Go's idle threads spin.
        .env("GOMAXPROCS", "1");
    command.user = Arc::clone(&scratch.user);
    command = scenario
        .servers
        .serve(offer_python(context, command, scratch)?);
    if scratch.tmp().as_os_str().len() > LONGEST_SOCKET_DIR {
        command = command.env("PLUGIN_UNIX_SOCKET_DIR", ".");
    }
    // Background commands go first, because the checks that wait on them take the longest.
    command.yields = !matches!(action.mode, CommandMode::Start { .. });
    if action.stdin.is_none() {
        command = command.env("TF_INPUT", "0");
    }
    if let Some(env) = &action.env {
        for (name, value) in env.eval(scenario)?.entries()? {
            command = command.env(name, plain_text(&value)?);
        }
    }
    // An `exec` can run the engine too, if its check has told it where that is.
    let usual = context.engine_so_far().and_then(Result::ok);
    if let Some(engine) = scenario.engine.clone().or(usual) {
        command = command.reading(context.engine_program(&engine)?);
    }
    Ok(command)
}

/// No program can be given a NUL, and failing to start one would count as the grader's fault.
fn plain_text(value: &Value) -> Result<String> {
    let text = value.text()?;
    if text.contains('\0') {
        return Err(value.complain(tr!("holds a NUL character.")));
    }
    Ok(text)
}
