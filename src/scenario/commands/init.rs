//! The `init` that runs by itself before an engine's command.
//!
//! It costs as much as a plan. So a command is first tried on what `init` would have written, and only
//! its success counts. If it fails, it runs again after the real `init`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::job::{Job, Site};
use crate::base::{Fault, OrGraderFault, Result, join, shell_word};
use crate::files::{Folder, Located, RelPath, Tree};
use crate::lab::{CommandAction, CommandMode, ExpectedExit};
use crate::sandbox::Command;
use crate::scenario::context::Context;
use crate::scenario::scope::Scenario;
use crate::terraform::{
    Backend, Dependencies, Flavour, ProviderBuild, Requirement, config, lock_file, names, output,
};

/// The subcommands that have changed nothing if they fail before they begin on a resource.
const REPEATABLE: [&str; 6] = ["plan", "apply", "destroy", "state", "output", "show"];

/// Prepares a folder so that a command can be tried there without `init`. `None` if that is not worth
/// trying. Else it gives the binaries of those of its providers that may be kept warm.
pub fn imitate(
    scenario: &Scenario<'_>,
    action: &CommandAction,
    args: &[String],
    site: &Site,
) -> Result<Option<BTreeMap<String, PathBuf>>> {
    let context = scenario.context;
    let can_run_again = match (action.mode, args.first().map(String::as_str)) {
        (CommandMode::Plan, _) => true,
        (CommandMode::Run, Some(name)) => REPEATABLE.contains(&name),
        _ => false,
    };
    // Work that is being made gets a real lock file.
    let is_needed = action.init && !scenario.initialised.contains(&site.dir);
    if !is_needed || !can_run_again || context.is_making_work {
        return Ok(None);
    }
    let copy = site.scratch.folder();
    if has_tests(copy, &site.dir) || scenario.copy_options.keeps_lock_files {
        return Ok(None);
    }
    let Some(dependencies) = Dependencies::of(copy, &site.dir) else {
        return Ok(None);
    };
    let flavour = scenario.engine()?.release.flavour;
    let other_writer = context
        .provenance()
        .written_by
        .flavour
        .filter(|it| *it != flavour);
    // Terraform takes the providers in OpenTofu's states for others than its own.
    if other_writer == Some(Flavour::Tofu) || repinned(context, site)?.is_some() {
        return Ok(None);
    }
    let installed = context.toolchain.providers()?;
    let (mut builds, mut binaries) = (Vec::new(), BTreeMap::new());
    let is_played = |name: &&String| {
        site.playing
            .iter()
            .any(|it| it.stand_in.cast.contains_key(*name))
    };
    for name in dependencies.providers.keys().filter(|it| !is_played(it)) {
        // OpenTofu 1.11's `show` wants the providers under the names that Terraform's state has.
        for flavour in [flavour].into_iter().chain(other_writer) {
            let mirror = installed.get(name.as_str());
            match mirror.map(|mirror| ProviderBuild::in_mirror(mirror, name, flavour)) {
                Some(Ok(build)) => builds.push(build),
                _ => return Ok(None),
            }
        }
        if context.settings().warm_providers.contains(name) {
            binaries.extend(
                builds
                    .last()
                    .and_then(ProviderBuild::binary)
                    .map(|it| (name.clone(), it)),
            );
        }
    }
    for name in [names::DATA_DIR, names::LOCK_FILE] {
        if copy.kind(&site.dir.join(name)?)?.is_some() {
            // An engine does not hold an attached provider to a lock file, so only ours may be passed over.
            binaries.retain(|_, _| Dependencies::has_locked(copy, &site.dir));
            return Ok(Some(binaries));
        }
    }
    dependencies.install(copy, &site.dir, &builds)?;
    Ok(Some(binaries))
}

/// Runs `init`, unless it has run in this folder or would find nothing to do. `engine` is the
/// action's command, and `args` are what it will be given.
pub fn before(
    scenario: &mut Scenario<'_>,
    action: &CommandAction,
    args: &[String],
    engine: &Command,
    site: &Site,
) -> Result<()> {
    let subcommand = match action.mode {
        CommandMode::Plan => "plan",
        _ => args.first().map_or("", String::as_str),
    };
    let moves_state = args
        .iter()
        .any(|it| it == "-migrate-state" || it == "-force-copy");
    let is_needless = moves_state || matches!(subcommand, "fmt" | "version");
    if is_needless || scenario.initialised.contains(&site.dir) {
        return Ok(());
    }
    let copy = site.scratch.folder();
    if let Some(playing) = &site.playing
        && action.mode != CommandMode::Exec
    {
        playing.require_pins_to_agree()?;
    }
    Dependencies::unlock(copy, &site.dir)?;
    let is_written = scenario.edited.contains(&site.dir.join(names::LOCK_FILE)?);
    if is_written || scenario.copy_options.keeps_lock_files {
        lock_file::drop_hashes(copy, &site.dir)?;
        lock_file::refile(copy, &site.dir, scenario.engine()?.release.flavour)?;
    }
    // With a backend, `init` refuses a workspace that is yet to be made.
    let engine = &engine.clone().env("TF_WORKSPACE", names::DEFAULT_WORKSPACE);
    let options = &init_options(args);
    adopt_backend(scenario.context, engine, options, site)?;
    if subcommand == "init" {
        return Ok(());
    }
    if !is_self_contained(site.scratch.folder(), &site.dir).unwrap_or(false) {
        if !init(scenario, action, engine, options, site)? {
            return Ok(());
        }
        if action.mode == CommandMode::Plan {
            // `init` has just read the providers, and nothing can change them. Failing here costs only speed.
            let _ = lock_file::drop_hashes(site.scratch.folder(), &site.dir);
        }
    }
    scenario.initialised.insert(site.dir.clone());
    Ok(())
}

/// OpenTofu needs the command's variables for a module's source or a backend.
fn init_options(args: &[String]) -> Vec<String> {
    let mut options = vec!["init".to_owned(), "-input=false".to_owned()];
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        if regex::regex!("^--?var(-file)?(=|$)").is_match(arg) {
            options.push(arg.clone());
            if !arg.contains('=') {
                options.extend(args.next().cloned());
            }
        }
    }
    options
}

/// The learner's `init` has set their backend up, but that is not copied. A first `init` would take
/// any state in the usual places for one to migrate, so they are out of its sight for one run.
fn adopt_backend(
    context: &Context<'_>,
    engine: &Command,
    options: &[String],
    site: &Site,
) -> Result<()> {
    let copy = site.scratch.folder();
    let backend = Backend::of(copy, &site.dir);
    let record = site.dir.join(names::DATA_DIR)?.join(names::STATE)?;
    if context.is_making_work || backend == Backend::Implied || copy.is_file(&record)? {
        return Ok(());
    }
    let in_use = backend.state_path(copy, &site.dir, names::DEFAULT_WORKSPACE);
    let mut states = vec![
        site.dir.join(names::STATE)?,
        site.dir.join(names::WORKSPACES)?,
    ];
    states.retain(|path| copy.kind(path).is_ok_and(|kind| kind.is_some()));
    let is_served = site.has_served_backend();
    let is_harmless = |path: &RelPath| match is_served {
        // A migration leaves an empty one behind.
        true => copy.read(path).is_ok_and(|state| state.is_empty()),
        false => in_use.as_ref().is_ok_and(|it| it == path),
    };
    if states.iter().all(is_harmless) {
        return Ok(());
    }
    let files = copy.handle();
    let aside = |path: &RelPath| site.dir.join(format!(".{}.aside", path.name()));
    let attempt = "set up the backend";
    for path in &states {
        files.rename(path, files, aside(path)?).could_not(attempt)?;
    }
    let command = with_providers(context, engine.clone(), site)?.args(options);
    let job = Job::helper(&command, "init", site)?;
    // If it fails, so will the next one, which says why.
    job.join(Some(ExpectedExit::Any))?;
    for path in &states {
        files.rename(aside(path)?, files, path).could_not(attempt)?;
    }
    Ok(())
}

/// `init` reads the test files too, and may refuse one.
fn has_tests(folder: &Folder, dir: &RelPath) -> bool {
    let beside = Located::new(folder, dir.clone()).glob("{*,*/*}");
    beside.is_ok_and(|files| files.iter().any(|it| names::is_test(it.path.name())))
}

/// Whether the configuration uses only what is built into the engine.
fn is_self_contained(copy: &Folder, dir: &RelPath) -> Result<bool> {
    let is_built_in = config::in_folder(copy, dir)?
        .blocks
        .iter()
        .all(|it| match &*it.kind {
            "resource" | "data" => it.label().starts_with("terraform_"),
            kind => matches!(kind, "variable" | "locals" | "output"),
        });
    // A state can name providers that the configuration no longer does.
    let states = Located::new(copy, dir.clone()).glob(&format!("{}*", names::STATE))?;
    Ok(is_built_in && !has_tests(copy, dir) && states.is_empty())
}

/// Installs a provider that turns out to be missing, and tries again. Returns false if the engine
/// refused the configuration, and the action is one that may expect just that.
fn init(
    scenario: &mut Scenario<'_>,
    action: &CommandAction,
    engine: &Command,
    options: &[String],
    site: &Site,
) -> Result<bool> {
    let context = scenario.context;
    let offered = context.toolchain.providers()?;
    let command = with_providers(context, engine.clone(), site)?.args(options);
    let job = Job::helper(&command, "init", site)?;
    let Err(fault) = job.join(None) else {
        return Ok(true);
    };
    let text = job.text();
    let missing = output::missing_provider(&text).filter(|_| !output::has_unmet_pin(&text));
    let Some(provider) = missing else {
        let must_succeed = matches!(action.exit, ExpectedExit::Code(0));
        // Under the name of the command that it was for, so that `explain` can read its text.
        scenario.bind_job(&action.name, &Arc::new(job));
        return match fault {
            Fault::Wrong(_) if !must_succeed => Ok(false),
            _ => Err(fault),
        };
    };
    let allowed = Vec::from_iter(context.toolchain.host.pins().iter().map(|it| it.name));
    let name = &*Requirement::new(&provider, None).key();
    if !allowed.contains(&name) {
        let said = tr!(
            "The configuration in {folder} needs the provider {provider}. The only ones here are {names}.",
            folder = site.dir.as_folder(),
            provider,
            names = join(
                context
                    .settings()
                    .providers
                    .keys()
                    .chain(&context.lab.played),
                ", "
            )
        );
        // A whole repository may well hold more than its task asks for.
        return Err(match context.lab.build {
            Some(_) => Fault::grader(said),
            None => Fault::wrong(said),
        });
    }
    if offered.contains_key(name) {
        return Err(Fault::grader(tr!(
            "The engine cannot use the installed provider {name}. Remove the cache folder and run `iac-grader setup`.",
            name
        )));
    }
    context.toolchain.install_provider(name)?;
    init(scenario, action, engine, options, site)
}

/// Keeps every `init` to the grader's providers, also one that a lab or a learner's script runs.
/// `-plugin-dir` also stops the engine from running providers that lie in the submission.
pub fn with_providers(context: &Context<'_>, mut command: Command, site: &Site) -> Result<Command> {
    let installed = context.toolchain.providers()?;

    let mut options = Vec::new();
    for dir in installed.into_values().chain(repinned(context, site)?) {
        options.push(shell_word(&format!("-plugin-dir={}", dir.display())));
        command = command.reading(dir);
    }
    // With no folder at all, `init` would turn to the registry.
    if options.is_empty() {
        options.push("-plugin-dir=/dev/null".to_owned());
    }
    if let Some(playing) = &site.playing {
        command = playing.stand_in.serve(command);
    }
    Ok(command.env("TF_CLI_ARGS_init", options.join(" ")))
}

/// The folder in which providers are offered under other versions, if any has to be.
fn repinned(context: &Context<'_>, site: &Site) -> Result<Option<PathBuf>> {
    let installed = context.toolchain.providers()?;
    let pins = &site.scratch.surroundings().pins;
    pins.mirror(&installed, |said| context.note_adaptation(said))
}
