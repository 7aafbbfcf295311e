//! Real providers that stay running for the commands of a check. An engine would start each one three times for a plan.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::base::TempDir;
use crate::sandbox::{Command, OWN_PID, Process};
use crate::terraform::{ATTACHED_PROVIDERS, Attachment, SERVING_VARIABLES, attached_providers};

const POLL: Duration = Duration::from_millis(2);
/// Each pair of arguments is a binary, and the file for the line in which it says where it listens.
const START_ALL: &str = r#"while [ $# -gt 0 ]; do { "$1"; echo; } >"$2" & shift 2; done; wait"#;

/// Dropping it ends them.
pub struct WarmProviders {
    /// What they would have had from the engine, had it started them.
    surroundings: Inheritance,
    attachments: BTreeMap<String, Attachment>,
    process: Process,
    sockets: TempDir,
}

#[derive(PartialEq)]
struct Inheritance {
    /// A folder that has been made anew has another inode.
    dir: (PathBuf, u64),
    env: Vec<(OsString, OsString)>,
    binaries: BTreeMap<String, PathBuf>,
}

impl Inheritance {
    fn of(engine: &Command, dir: &Path, binaries: &BTreeMap<String, PathBuf>) -> Option<Self> {
        let on_disk = dir.metadata().ok()?;
        let mut env = engine.env.clone();
        // These are for the engine alone.
        env.retain(|(name, _)| !name.as_encoded_bytes().starts_with(b"TF_"));
        Some(Self {
            dir: (engine.dir.clone(), on_disk.ino()),
            env,
            binaries: binaries.clone(),
        })
    }
}

impl WarmProviders {
    /// In a jail like that of `engine`, whose folder the grader knows as `dir`. `None` if that fails in any way, since the engine can start them itself.
    pub fn start(
        engine: &Command,
        dir: &Path,
        binaries: &BTreeMap<String, PathBuf>,
    ) -> Option<Self> {
        let sockets = TempDir::new().ok()?;
        let note_of = |number: usize| sockets.path().join(number.to_string());
        let mut command = engine
            .clone()
            .writing(sockets.path())
            .args(["-c", START_ALL, "sh"]);
        command.program = Path::new("/bin/sh").into();
        for (number, binary) in binaries.values().enumerate() {
            command = command.args([binary.clone(), note_of(number)]);
        }
        for (name, value) in SERVING_VARIABLES {
            command = command.env(name, value);
        }
        command = command.env("PLUGIN_UNIX_SOCKET_DIR", sockets.path());
        let patience = std::mem::replace(&mut command.limits.time, Duration::MAX);
        let process = Process::start(&command).ok()?;

        let mut attachments = BTreeMap::new();
        for (number, name) in binaries.keys().enumerate() {
            let line = loop {
                match std::fs::read_to_string(note_of(number)) {
                    Ok(line) if line.ends_with('\n') => break line,
                    _ if process.ending().is_some() || process.elapsed() > patience => return None,
                    _ => std::thread::sleep(POLL),
                }
            };
            attachments.insert(name.clone(), Attachment::from_handshake(&line)?);
        }
        Some(Self {
            surroundings: Inheritance::of(engine, dir, binaries)?,
            attachments,
            process,
            sockets,
        })
    }

    pub fn suit(&self, engine: &Command, dir: &Path, binaries: &BTreeMap<String, PathBuf>) -> bool {
        self.process.ending().is_none()
            && Inheritance::of(engine, dir, binaries).as_ref() == Some(&self.surroundings)
    }

    pub fn serve(&self, engine: Command) -> Command {
        let attachments = self
            .attachments
            .iter()
            .map(|(name, it)| (name.as_str(), it.clone()));
        engine
            .connecting(self.sockets.path())
            .env(ATTACHED_PROVIDERS, attached_providers(attachments, OWN_PID))
    }
}
