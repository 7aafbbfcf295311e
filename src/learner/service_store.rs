//! What the services of one folder have stored, kept in the learner's state directory between shells.
//!
//! The first shell runs the servers, and later ones use those. Locks tell who is there, since they
//! also go when a shell is killed.

use std::fs;
use std::fs::{DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::progress::Progress;
use crate::base::{CommandError, Listener, OrGraderFault, Result, interrupt};
use crate::scenario::{Context, Servers};

/// Held by each open shell, all at once.
const SHELLS: &str = "shells.lock";
/// Held by the one that runs the servers.
const OWNER: &str = "owner.lock";
/// Held by one at a time, until the servers are ready.
const ENTERING: &str = "entering.lock";
const POLL: Duration = Duration::from_millis(100);

/// One shell's use of the services.
pub struct ServiceUse<'a> {
    /// Set if this is the shell that runs them. They end before its lock goes.
    owned: Option<(Servers<'a>, File)>,
    presence: File,
}

impl<'a> ServiceUse<'a> {
    pub fn begin(context: &Context<'a>, home: &Path) -> Result<Self> {
        let attempt = format_args!("write to {}", home.display());
        let made = DirBuilder::new().recursive(true).mode(0o700).create(home);
        made.could_not(attempt)?;
        let open = |name: &str| File::create(home.join(name)).could_not(attempt);
        let (entering, presence, owner) = (open(ENTERING)?, open(SHELLS)?, open(OWNER)?);
        entering.lock().could_not(attempt)?;
        presence.lock_shared().could_not(attempt)?;
        let mut owned = None;
        if owner.try_lock().is_ok() {
            let services = Vec::from_iter(&context.lab.services);
            owned = Some((Servers::start(context, &services, home)?, owner));
        }
        Ok(Self { owned, presence })
    }

    /// The servers outlast this shell for as long as another one is open.
    pub fn end(self, listener: &dyn Listener) -> Result<()> {
        let Some((servers, _owner)) = self.owned else {
            return Ok(());
        };
        self.presence.unlock().could_not("leave the shell")?;
        if self.presence.try_lock().is_err() {
            listener.note(&tr!(
                "Keeping the services running until this lab's other shells are closed."
            ));
            while self.presence.try_lock().is_err() {
                interrupt::check()?;
                std::thread::sleep(POLL);
            }
        }
        servers.stop()
    }
}

pub fn require_no_shell(progress: &Progress) -> Result<(), CommandError> {
    let shells = progress
        .services()
        .map(|home| File::open(home.join(SHELLS)));
    match shells {
        Ok(Ok(shells)) if shells.try_lock().is_err() => Err(CommandError::usage(tr!(
            "a shell of this lab is open, and its services would have to start afresh; leave it with `exit` first"
        ))),
        _ => Ok(()),
    }
}

/// Has the services start afresh. Returns where their files went, if they had any.
pub fn set_aside(progress: &Progress, lab: &str) -> Result<Option<PathBuf>> {
    let Some(home) = progress.services().ok().filter(|home| home.is_dir()) else {
        return Ok(None);
    };
    let parent = progress.set_aside()?;
    let attempt = format_args!("write to {}", parent.display());
    fs::create_dir_all(&parent).could_not(attempt)?;
    let place = tempfile::TempDir::with_prefix_in(format!("{lab}-services-"), &parent);
    let place = place.could_not(attempt)?.keep();
    fs::rename(home, &place).could_not(attempt)?;
    Ok(Some(place))
}
