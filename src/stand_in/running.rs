//! A running stand-in, as the grader sees it.

use std::collections::BTreeMap;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::helper::{COMPLAINTS, FLAG, HelperPlan, READY, UNDESCRIBED};
use super::packs::Packs;
use crate::base::{Fault, Finding, OrGraderFault, Result, TempDir, interrupt, shorten};
use crate::sandbox::{Command, OWN_PID, Process};
use crate::terraform::{ATTACHED_PROVIDERS, attached_providers};

const POLL: Duration = Duration::from_millis(1);

/// A socket's whole path may have 103 bytes on macOS.
const LONGEST_SOCKET_DIR: usize = 96;

/// Dropping it ends the process.
pub struct StandIn {
    process: Process,
    /// As in its plan.
    pub cast: BTreeMap<String, Option<String>>,
    sockets: PathBuf,
    _folder: TempDir,
}

impl StandIn {
    /// `command` runs the grader's own binary, and can read the work. `cloud` is the folder in which the
    /// objects are remembered. Returns once an engine can attach.
    pub fn start(
        command: Command,
        packs: &Packs,
        cast: BTreeMap<String, Option<String>>,
        work: &Path,
        cloud: &Path,
    ) -> Result<Self> {
        let attempt = "start the stand-in provider";
        let mut folder = TempDir::new()?;
        if folder.path().as_os_str().len() > LONGEST_SOCKET_DIR {
            folder = TempDir::inside(Path::new("/tmp"))?;
        }
        let sockets = folder.path().to_owned();
        std::fs::create_dir_all(cloud).could_not(attempt)?;
        let plan = HelperPlan {
            packs: packs.clone(),
            cast: cast.clone(),
            work: work.to_owned(),
            cloud: cloud.to_owned(),
            sockets: sockets.clone(),
            limits: command.limits,
        };
        let mut command = command.args([FLAG]).writing(&sockets).writing(cloud);
        command.dir.clone_from(&sockets);
        command.stdin = Some(serde_json::to_string(&plan).could_not(attempt)?);
        let patience = std::mem::replace(&mut command.limits.time, Duration::MAX);
        let process = Process::start(&command)?;
        let started = Self {
            process,
            cast,
            sockets,
            _folder: folder,
        };
        while !started.told(READY).ends_with('\n') {
            interrupt::check()?;
            let process = &started.process;
            if process.ending().is_some() || process.elapsed() > patience + process.lost() {
                return Err(started.ended());
            }
            std::thread::sleep(POLL);
        }
        Ok(started)
    }

    fn told(&self, file: &str) -> String {
        std::fs::read_to_string(self.sockets.join(file)).unwrap_or_default()
    }

    /// Lets a confined engine attach. It wants the id of a process that it can signal, and gets its own.
    pub fn serve(&self, command: Command) -> Command {
        command
            .connecting(&self.sockets)
            .env(ATTACHED_PROVIDERS, self.addresses(OWN_PID))
    }

    /// The same for an engine that can see the helper.
    pub fn variable(&self) -> (&'static str, String) {
        (ATTACHED_PROVIDERS, self.addresses(self.told(READY).trim()))
    }

    fn addresses(&self, pid: &str) -> String {
        let socket = |(number, provider): (usize, _)| {
            (
                provider,
                "6".to_owned(),
                self.sockets.join(number.to_string()),
            )
        };
        attached_providers(
            self.cast.keys().map(String::as_str).enumerate().map(socket),
            pid,
        )
    }

    /// Fails if it has ended, or has had no proper answer to a call. Nothing that an engine has said can
    /// then be trusted.
    pub fn require_sound(&self) -> Result<()> {
        if let Some(complaint) = self.told(COMPLAINTS).lines().next() {
            let reason = shorten(complaint, 300);
            return Err(Fault::grader(tr!(
                "The stand-in provider had no answer for {reason}.",
                reason
            )));
        }
        // Its sockets close before anybody hears of its end.
        UnixStream::connect(self.sockets.join("0"))
            .map(drop)
            .map_err(|_| self.ended())
    }

    fn ended(&self) -> Fault {
        let finding = Finding::stated(tr!("The stand-in provider ended while it was needed."));
        Fault::Grader(Box::new(finding.with_evidence(&self.process.stderr())))
    }

    /// A type that this text names, and whose values are all guesses.
    pub fn undescribed_in(&self, text: &str) -> Option<String> {
        let names = self.told(UNDESCRIBED);
        names
            .lines()
            .find(|name| text.contains(&format!("{name}.")))
            .map(str::to_owned)
    }
}
