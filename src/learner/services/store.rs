//! What the services of one folder have stored, kept in the learner's state directory between shells.
//!
//! The first shell runs the servers, and later ones use those. Locks tell who is there, since they
//! also go when a shell is killed.

use std::fs;
use std::fs::{DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crate::base::{CommandError, Listener, OrGraderFault, Result, atomic, interrupt};
use crate::files::Folder;
use crate::handin::{MARKER, Marker};
use crate::learner::progress::record::Progress;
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
    context: &'a Context<'a>,
    home: PathBuf,
    /// Set if this is the shell that runs them. Declared first, so that they end before the locks go.
    servers: Option<Servers<'a>>,
    owner: File,
    presence: File,
}

impl<'a> ServiceUse<'a> {
    /// Returns once the servers are ready.
    pub fn begin(context: &'a Context<'a>, home: &Path) -> Result<Self> {
        let attempt = format_args!("write to {}", home.display());
        let made = DirBuilder::new().recursive(true).mode(0o700).create(home);
        made.could_not(attempt)?;
        let mut used = Self {
            context,
            home: home.to_owned(),
            servers: None,
            owner: lock_file(home, OWNER)?,
            presence: lock_file(home, SHELLS)?,
        };
        used.presence.lock_shared().could_not(attempt)?;
        used.run_unless_another_does()?;
        Ok(used)
    }

    /// Does `work`, and takes the servers over if the shell that runs them is killed meanwhile.
    pub fn during<T: Send>(&mut self, work: impl FnOnce() -> T + Send) -> Result<T> {
        let (sender, done) = mpsc::channel();
        thread::scope(|scope| {
            scope.spawn(move || sender.send(work()));
            loop {
                match done.recv_timeout(POLL) {
                    Err(RecvTimeoutError::Timeout) => self.run_unless_another_does()?,
                    outcome => return outcome.could_not("wait for the shell"),
                }
            }
        })
    }

    fn run_unless_another_does(&mut self) -> Result<()> {
        if self.servers.is_some() {
            return Ok(());
        }
        let entering = lock_file(&self.home, ENTERING)?;
        entering.lock().could_not("wait for another shell")?;
        if self.owner.try_lock().is_ok() {
            let services = Vec::from_iter(&self.context.lab.services);
            self.servers = Some(Servers::start(self.context, &services, &self.home)?);
        }
        Ok(())
    }

    /// The servers outlast this shell for as long as another one is open, so that no command there is cut off.
    pub fn end(mut self, listener: &dyn Listener) -> Result<()> {
        let Some(servers) = self.servers.take() else {
            return Ok(());
        };
        self.presence.unlock().could_not("leave the shell")?;
        if self.presence.try_lock().is_err() {
            listener.note(&tr!(
                "Keeping the services running until this lab's other shells are closed."
            ));
            while self.presence.try_lock().is_err() {
                interrupt::check()?;
                thread::sleep(POLL);
            }
        }
        servers.stop()
    }
}

fn lock_file(home: &Path, name: &str) -> Result<File> {
    File::create(home.join(name)).could_not(format_args!("write to {}", home.display()))
}

/// Where the services of this work keep their files. If the folder has been moved, those follow it.
pub fn home_of(work: &Folder, progress: &Progress) -> Result<PathBuf> {
    let home = progress.services()?;
    let Some(marker) = Marker::of(work) else {
        return Ok(home);
    };
    for old_place in marker.origins.into_iter().filter(|place| !place.exists()) {
        let mut earlier = progress.clone();
        earlier.folder = old_place;
        let old_home = earlier.services()?;
        if old_home.is_dir() && !home.exists() {
            fs::rename(old_home, &home).could_not(format_args!("write to {}", home.display()))?;
            // The marker is how a further move is told.
            atomic::write(
                &work.root().join(MARKER),
                Marker::renewed(work, &marker.lab, None).to_bytes(),
            )?;
        }
    }
    Ok(home)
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
