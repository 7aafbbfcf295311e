//! Confines a child before it runs.
//!
//! Code between `fork` and `exec` would be `unsafe`, so the grader starts itself again instead. That
//! process takes on the limits and then becomes the program. The program's environment and directory
//! travel in an argument, so that neither can affect the launcher.

use std::convert::Infallible;
use std::ffi::{OsStr, OsString};
use std::os::unix::process::CommandExt;
use std::process::ExitCode;

use rustix::process::{Resource, nice, setsid};

use super::bridge;
use super::command::{Command, Isolation, Jail, OWN_PID};
use super::launch::{Launch, LaunchResult, NICENESS, lower_limit};
use crate::sandbox::platform;
use crate::sandbox::process::guardian;

const FLAG: &str = "--launch-confined";
/// How the launcher's and bubblewrap's own complaints start.
const COMPLAINTS: [&str; 2] = ["sandbox: ", "bwrap: "];

/// The expression that runs `command` in its jail.
pub fn expression(command: &Command, jail: &Jail) -> std::io::Result<duct::Expression> {
    let text = |text: &OsString| text.to_string_lossy().into_owned();
    let env = command.env.iter();
    let user = &command.user;
    let user = match jail.isolation {
        Isolation::User => {
            Some(user.admit_to(&jail.writable, &jail.readable, platform::claim_name)?)
        }
        _ => None,
    };
    let mut launch = Launch {
        jail: jail.clone(),
        user,
        program: command.program.clone(),
        args: command.args.iter().map(text).collect(),
        dir: command.dir.clone(),
        env: env.map(|(name, value)| (text(name), text(value))).collect(),
        memory: command.limits.memory.bytes(),
        disk: command.limits.total_size.bytes(),
        yields: command.yields,
    };
    if let Some(prelude) = &command.prelude {
        let program = std::mem::replace(&mut launch.program, "/bin/sh".into());
        let script = format!("{prelude}exec \"$0\" \"$@\"");
        launch
            .args
            .splice(..0, ["-c".to_owned(), script, text(&program.into())]);
    }
    let plan = serde_json::to_string(&launch)?;
    let launcher = duct::cmd!(platform::own_binary()?, FLAG, plan);
    Ok(launcher.dir("/").full_env::<_, &str, &str>([]))
}

/// The reason, if a failed child's standard error says that it never got to run.
pub fn complaint(stderr: &str) -> Option<&str> {
    let after = |prefix: &str| stderr.strip_prefix(prefix)?.lines().next();
    COMPLAINTS.into_iter().find_map(after)
}

/// `None` unless this process was started as a launcher, a bridge or a guardian. A launcher that
/// succeeds never returns.
pub fn take_over() -> Option<ExitCode> {
    let mut args = std::env::args_os().skip(1);
    let outcome = match args.next()?.to_str()? {
        FLAG => launch_from(&args.next()?).map(|never| match never {}),
        bridge::FLAG => bridge::serve(args).map_err(Into::into),
        guardian::FLAG => {
            guardian::serve();
            Ok(0)
        }
        _ => return None,
    };
    Some(ExitCode::from(outcome.unwrap_or_else(|error| {
        eprintln!("{}{error}", COMPLAINTS[0]);
        125
    })))
}

fn launch_from(argument: &OsStr) -> LaunchResult<Infallible> {
    let mut launch: Launch = serde_json::from_slice(argument.as_encoded_bytes())?;
    // This process becomes the program, but for bubblewrap, whose jail has a first process of its own.
    let has_own_ids = matches!(launch.jail.isolation, Isolation::Bubblewrap(_));
    let pid = if has_own_ids { 1 } else { std::process::id() };
    for (_, value) in &mut launch.env {
        *value = value.replace(OWN_PID, &pid.to_string());
    }
    // A session is a process group as well, and has no terminal to type into.
    setsid()?;
    if launch.yields {
        // Failing here costs only speed.
        let _ = nice(NICENESS);
    }
    lower_limit(Resource::Fsize, launch.disk)?;
    lower_limit(Resource::Core, 0)?;
    let mut program = platform::confine(&launch)?;
    let error = program.exec();
    Err(format!("cannot run {}: {error}", program.get_program().display()).into())
}
