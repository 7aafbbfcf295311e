//! Picks the sandbox that engines run in, and installs bubblewrap where that helps.

use std::path::Path;
use std::sync::OnceLock;

use super::host::Host;
use super::installer::Installer;
use crate::base::text::shorten;
use crate::base::{Fault, Result, interrupt};
use crate::sandbox::platform::HAS_SANDBOX;
use crate::sandbox::{Command, Ending, Isolation, Process};
use crate::settings::{SandboxMode, Settings};

/// Picks when a sandbox is first needed, and then keeps to that.
pub struct SandboxChoice<'a> {
    host: Host<'a>,
    chosen: OnceLock<Result<Isolation>>,
}

impl<'a> SandboxChoice<'a> {
    pub fn new(host: Host<'a>) -> Self {
        let chosen = OnceLock::new();
        Self { host, chosen }
    }

    pub fn isolation(&self) -> Result<Isolation> {
        self.chosen.get_or_init(|| self.choose()).clone()
    }

    /// For a worker, whose grader has picked already.
    pub fn adopt(&self, isolation: Isolation) {
        let _ = self.chosen.set(Ok(isolation));
    }

    /// `None` if no sandbox works, or if `auto` has had no reason to pick one.
    pub fn mode_in_force(&self) -> Option<SandboxMode> {
        match (self.chosen.get(), self.host.settings.sandbox) {
            (Some(Ok(isolation)), _) => Some(isolation.mode()),
            (Some(Err(_)), _) | (None, SandboxMode::Auto) => None,
            (None, asked) => Some(asked),
        }
    }

    /// A mode that was asked for works or is an error. Only `auto` falls back.
    fn choose(&self) -> Result<Isolation> {
        let settings = self.host.settings;
        let mode = settings.sandbox;
        let asked_for = match mode {
            SandboxMode::Off => Ok(Isolation::Off),
            SandboxMode::Auto if !HAS_SANDBOX => {
                return self.do_without(only_on_linux().to_string());
            }
            SandboxMode::Auto => return self.best_that_works(),
            SandboxMode::Landlock => proven(Isolation::Landlock, settings),
            SandboxMode::Bubblewrap => self.bubblewrap(true),
        };
        asked_for.map_err(|fault| {
            Fault::grader(tr!(
                "The {mode} sandbox does not work here: {fault}",
                fault,
                mode
            ))
        })
    }

    fn best_that_works(&self) -> Result<Isolation> {
        let settings = self.host.settings;
        // A failing download can be slow, so later runs try it only if Landlock does not work.
        let has_no_providers = self.host.providers().is_ok_and(|all| all.is_empty());
        let is_first_run = has_no_providers && settings.provider_mirror.is_none();
        let first_try = self.bubblewrap(is_first_run);
        let no_landlock = match first_try.or_else(|_| proven(Isolation::Landlock, settings)) {
            Ok(isolation) => return Ok(isolation),
            Err(fault) => fault,
        };
        let no_bubblewrap = match self.bubblewrap(!is_first_run) {
            Ok(isolation) => return Ok(isolation),
            Err(fault) => fault,
        };
        interrupt::check()?;
        let reasons = tr!(
            "No sandbox works here.\nbubblewrap: {no_bubblewrap}\nLandlock: {no_landlock}",
            no_bubblewrap,
            no_landlock
        );
        self.do_without(reasons)
    }

    /// Only for the user's own work.
    fn do_without(&self, reasons: String) -> Result<Isolation> {
        if self.host.settings.must_confine {
            return Err(Fault::grader(tr!(
                "{reasons}\nTo run a submission's code without one, give `--sandbox off`.",
                reasons
            )));
        }
        let warning = tr!(
            "{reasons}\nThe submission's code runs with your rights.",
            reasons
        );
        self.host.listener.warn(&warning);
        Ok(Isolation::Off)
    }

    /// Installs bubblewrap, unless one works already. It need not work on this machine.
    pub fn stock_bubblewrap(&self) -> Result<()> {
        if !HAS_SANDBOX || self.bubblewrap(false).is_ok() {
            return Ok(());
        }
        Installer::new(self.host)?.bubblewrap()
    }

    /// The system's own, or else the cache's. The former may be too old, or setuid, which the
    /// filters rule out.
    pub fn bubblewrap(&self, may_install: bool) -> Result<Isolation> {
        if !HAS_SANDBOX {
            return Err(only_on_linux());
        }
        let settings = self.host.settings;
        let missing = || {
            Fault::grader(tr!(
                "bwrap is not installed. `iac-grader setup` installs it."
            ))
        };
        let own = self.host.on_path("bwrap").next().ok_or_else(missing);
        let own = own.and_then(|path| proven(Isolation::Bubblewrap(path), settings));
        let (Err(_), Ok(cache)) = (&own, self.host.cache()) else {
            return own;
        };
        let cached = cache.bubblewrap(&settings.bubblewrap);
        if !cached.exists() {
            if !may_install || settings.offline {
                return own;
            }
            Installer::new(self.host)?.bubblewrap()?;
        }
        proven(Isolation::Bubblewrap(cached), settings)
    }
}

fn only_on_linux() -> Fault {
    Fault::grader(tr!("The grader has a sandbox only on Linux."))
}

/// Only trying tells: containers and security modules refuse in many different ways.
fn proven(isolation: Isolation, settings: &Settings) -> Result<Isolation> {
    let shell = Command::confined(&isolation, Path::new("/bin/sh"), Path::new("/"), settings);
    let process = Process::start(&shell.args(["-c", ":"]))?;
    match process.wait() {
        Ending::Exited(0) => Ok(isolation),
        _ => Err(Fault::grader(shorten(process.stderr().trim(), 300))),
    }
}
