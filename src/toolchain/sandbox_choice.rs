//! Picks the sandbox that engines run in, and installs bubblewrap where that helps.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::host::Host;
use super::installer::Installer;
use super::public_copies::PublicCopies;
use crate::base::{Fault, Result, interrupt, shorten};
use crate::sandbox::platform::HAS_SANDBOX;
use crate::sandbox::{
    Command, Ending, Isolation, Process, closes_common_folders, is_open_to_all, landlock_is_tight,
};
use crate::settings::{Ownership, SandboxMode, Settings};

/// Picks when a sandbox is first needed, and then keeps to that.
pub struct SandboxChoice<'a> {
    host: Host<'a>,
    chosen: OnceLock<Result<Isolation>>,
    public_copies: PublicCopies,
}

impl<'a> SandboxChoice<'a> {
    pub fn new(host: Host<'a>) -> Self {
        Self {
            host,
            chosen: OnceLock::new(),
            public_copies: PublicCopies::default(),
        }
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

    /// Where a confined command finds this program or folder of programs.
    pub fn within_reach(&self, path: PathBuf) -> Result<PathBuf> {
        match self.host.settings.sandbox {
            SandboxMode::User => self.public_copies.of(path),
            _ => Ok(path),
        }
    }

    /// Whether only the modes of files keep a submission out of them.
    pub fn relies_on_modes(&self) -> bool {
        let mode = self.host.settings.sandbox;
        mode == SandboxMode::User && !closes_common_folders(mode)
    }

    /// Fails if a user without rights could read in one of these folders.
    pub fn require_closed<'p>(&self, folders: impl IntoIterator<Item = &'p Path>) -> Result<()> {
        match folders
            .into_iter()
            .find(|it| it.is_dir() && is_open_to_all(it))
        {
            Some(folder) => Err(Fault::grader(tr!(
                "Any user can open {folder}, so a submission could read it. Run `chmod go-rwx` on that folder.",
                folder = folder.display()
            ))),
            None => Ok(()),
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
            SandboxMode::Landlock => self.landlock(),
            SandboxMode::User => self.other_user(),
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
        let no_landlock = match first_try.or_else(|_| self.landlock()) {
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

    /// An older kernel's leaves the user's sockets open, such as Docker's, and through them everything.
    fn landlock(&self) -> Result<Isolation> {
        let settings = self.host.settings;
        let isolation = proven(Isolation::Landlock, settings)?;
        if settings.ownership != Ownership::Own && !landlock_is_tight() {
            return Err(Fault::grader(tr!(
                "This kernel's Landlock lets code connect to your Unix sockets, so it is used for your own work only."
            )));
        }
        Ok(isolation)
    }

    fn other_user(&self) -> Result<Isolation> {
        let settings = self.host.settings;
        if !HAS_SANDBOX {
            return Err(only_on_linux());
        }
        if !rustix::process::geteuid().is_root() {
            return Err(Fault::grader(tr!(
                "Only root can run commands as another user."
            )));
        }
        if !is_open_to_all(&std::env::temp_dir()) {
            return Err(Fault::grader(tr!(
                "Other users cannot reach the temporary folder. Set TMPDIR to one that they can, such as /tmp."
            )));
        }
        let labs = [
            &settings.lab.asked,
            &settings.lab.started,
            &settings.lab.configured,
        ];
        let labs = labs.into_iter().flatten().filter(|lab| lab.contains('/'));
        if self.relies_on_modes() {
            self.require_closed(labs.map(Path::new).chain(settings.course.as_deref()))?;
        }
        proven(Isolation::User, settings)
    }

    /// Only for the user's own work.
    fn do_without(&self, mut reasons: String) -> Result<Isolation> {
        if self.host.settings.ownership != Ownership::Own {
            if HAS_SANDBOX && rustix::process::geteuid().is_root() {
                reasons += "\n";
                reasons += &tr!("As root in a container, give `--sandbox user`.");
            }
            return Err(Fault::grader(tr!(
                "{reasons}\nThis work was not begun here with `iac-grader start`. If you trust its code, give `--sandbox off`.",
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
