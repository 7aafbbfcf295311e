//! A shell with a lab's engine, tools and services.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use regex::regex;

use super::exports::provider_options;
use super::private_home;
use super::store::{ServiceUse, home_of};
use crate::base::{CommandError, Listener, OrGraderFault, Result, TempDir, join};
use crate::learner::progress::record::Progress;
use crate::learner::work::Work;
use crate::sandbox::{AttachedCommand, Command, Isolation};
use crate::scenario::{CLOUD, Context, port_of, require_bubblewrap, whole_cast};
use crate::stand_in::StandIn;
use crate::toolchain::engine::ISOLATION;

/// Runs `command`, or else talks to the learner. Returns the shell's exit code.
pub fn open_shell(
    work: &Work,
    command: Option<&str>,
    listener: &dyn Listener,
) -> Result<u8, CommandError> {
    let folder = work.folder()?;
    let Some(progress) = work.own_progress() else {
        return Err(CommandError::usage(tr!(
            "{lab} was not started in {folder}, so nothing there was touched",
            lab = work.lab.id,
            folder = work.path.display()
        )));
    };
    let grader = work.grader(listener);
    let context = grader.begin(folder, None);
    for name in &work.lab.played {
        // An optional one is installed now, if it can be.
        grader.toolchain.has_real(name)?;
    }
    let links = TempDir::new()?;
    let mut shell = bash(&context, links.path(), command)?;
    let stand_in = start_stand_in(&context, progress)?;
    if let Some((name, value)) = stand_in.as_ref().map(StandIn::variable) {
        shell.env.push((name.into(), value.into()));
    }
    let curtain = private_home::curtain(needed_paths(&context)?);
    if work.lab.services.is_empty() {
        greet(&context, command, listener);
        if let Ok(Isolation::Bubblewrap(bwrap)) = grader.toolchain.sandbox.bubblewrap(false) {
            return Ok(shell.run_behind(&bwrap, &curtain, Vec::new())?);
        }
        let home = TempDir::new()?;
        for (name, path) in private_home::imitation(home.path())? {
            shell.env.push((name.into(), path.into()));
        }
        return Ok(shell.run()?);
    }

    let bwrap = require_bubblewrap(&context)?;
    let home = home_of(folder, progress)?;
    let mut used = ServiceUse::begin(&context, &home)?;
    greet(&context, command, listener);
    let ports = Vec::from_iter(work.lab.services.iter().map(|it| port_of(it, &home)));
    let exit = used.during(|| shell.run_behind(&bwrap, &curtain, ports))??;
    used.end(listener)?;
    Ok(exit)
}

/// It reads only the learner's own work, so it needs no jail.
fn start_stand_in(context: &Context<'_>, progress: &Progress) -> Result<Option<StandIn>> {
    let cast = whole_cast(context)?;
    if !context.lab.played.iter().any(|it| cast.contains_key(it)) {
        return Ok(None);
    }
    let (work, binary) = (
        context.submission,
        std::env::current_exe().could_not("find the grader's binary")?,
    );
    let mut command = Command::confined(&Isolation::Off, &binary, work.root(), context.settings());
    command.limits = context.lab.limits;
    context.toolchain.host.listener.note(&tr!(
        "Here a stand-in plays {names}. You need no account, and nothing real is made.",
        names = join(
            context
                .lab
                .played
                .iter()
                .filter(|it| cast.contains_key(*it)),
            ", "
        )
    ));
    let cloud = home_of(work, progress)?.join(CLOUD);
    StandIn::start(command, context.packs()?, cast, work.root(), &cloud).map(Some)
}

/// What the shell must see, even in a hidden folder.
fn needed_paths(context: &Context<'_>) -> Result<Vec<PathBuf>> {
    let mut paths = vec![
        context.submission.root().to_owned(),
        context.engine()?.path,
        context.toolchain.host.cache()?.root,
    ];
    paths.extend(std::env::current_exe());
    paths.extend(context.settings().course.clone());
    paths.extend(context.lab.dir.path.clone());
    for name in &context.lab.tools {
        paths.extend(context.tool(name)?.needs);
    }
    Ok(paths)
}

fn greet(context: &Context<'_>, command: Option<&str>, listener: &dyn Listener) {
    if command.is_some() {
        return;
    }
    let lab = &context.lab.id;
    listener.note(&tr!(
        "This shell has the engine and the tools of {lab}. Leave it with `exit`.",
        lab
    ));
    if !context.lab.services.is_empty() {
        listener.note(&tr!(
            "Its network has the lab's services and no other address, so the engine cannot reach a real account."
        ));
    }
}

/// It reads none of the learner's start-up files, which could bring their own account back.
fn bash(context: &Context<'_>, links: &Path, command: Option<&str>) -> Result<AttachedCommand> {
    let program = context.toolchain.host.on_path("bash").next();
    let mut args = Vec::from_iter(["--noprofile", "--norc"].map(OsString::from));
    args.extend(command.into_iter().flat_map(|it| ["-c".into(), it.into()]));
    let top = context.submission.root();
    let here = std::env::current_dir()
        .ok()
        .filter(|it| it.starts_with(top));
    Ok(AttachedCommand {
        program: program.unwrap_or_else(|| "/bin/bash".into()),
        args,
        dir: here.unwrap_or(top.to_owned()),
        env: environment(context, links)?,
    })
}

fn environment(context: &Context<'_>, links: &Path) -> Result<Vec<(OsString, OsString)>> {
    // Any other might name an account, a profile or a proxy.
    let is_kept = regex!(
        r"(?x) ^ ( HOME | USER | LOGNAME | TZ | TMPDIR | LANG | LANGUAGE | LC_\w+ | XDG_\w+ | IAC_GRADER_\w+
        | TERM | TERMINFO | COLORTERM | NO_COLOR | DISPLAY | WAYLAND_DISPLAY | EDITOR | VISUAL | PAGER ) $"
    );
    let mut env = Vec::from_iter(std::env::vars_os());
    env.retain(|(name, _)| is_kept.is_match(&name.to_string_lossy()) && name != "IAC_GRADER_KEY");
    env.push(("PATH".into(), search_path(context, links)?));

    let options = provider_options(context.toolchain.host)?;
    let prompt = format!(r"({}) \w\$ ", plain_name(&context.lab.id));
    // With its default settings, bash would cut the learner's own history down to 500 lines.
    let ours = [
        ("TF_CLI_ARGS_init", options.as_str()),
        ("PS1", &prompt),
        ("HISTFILE", ""),
    ];
    let of_services = context.lab.services.iter().flat_map(|it| &it.env);
    let of_services = of_services.map(|(name, value)| (name.as_str(), value.as_str()));
    let added = ISOLATION.into_iter().chain(ours).chain(of_services);
    env.extend(added.map(|(name, value)| (name.into(), value.into())));
    Ok(env)
}

/// bash runs what it finds in a prompt, and a lab's id is the name of any folder.
fn plain_name(name: &str) -> String {
    regex!(r"[^\w.-]").replace_all(name, "-").into_owned()
}

/// The learner's own, after a folder of links to the lab's programs.
fn search_path(context: &Context<'_>, links: &Path) -> Result<OsString> {
    let engine = context.engine()?;
    let own_binary = std::env::current_exe().could_not("find the grader's binary")?;
    let mut programs: Vec<(&str, PathBuf)> = vec![
        (engine.release.flavour.name(), engine.path),
        (env!("CARGO_PKG_NAME"), own_binary),
    ];
    for name in &context.lab.tools {
        programs.push((name, context.tool(name)?.path));
    }
    for (name, path) in BTreeMap::from_iter(programs) {
        symlink(path, links.join(name)).could_not("link to a tool")?;
    }
    let own = std::env::var_os("PATH").unwrap_or_else(|| context.settings().path.clone().into());
    Ok([links.as_os_str(), &own].join(":".as_ref()))
}
