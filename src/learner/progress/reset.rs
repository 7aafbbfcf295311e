//! Takes the learner's folder back to an earlier version, after putting the present one aside.

use std::path::PathBuf;

use jiff::Timestamp;

use super::checkpoint::private_copy;
use super::contents::Contents;
use super::record::{Progress, ProgressLock};
use crate::base::{CommandError, Listener, OrGraderFault, Result, TempDir, short_list};
use crate::files::Folder;
use crate::handin::Marker;
use crate::learner::services::store;
use crate::learner::start::make_starter_in;
use crate::learner::work::Work;
use crate::sandbox::platform::flush_disk;
use crate::terraform::locked_states;

/// A reset that is ready, and has changed nothing in the folder yet.
pub struct Reset {
    /// The copy of the present work. `None` if there is nothing to undo.
    pub set_aside: Option<PathBuf>,
    /// Where the files of the lab's services went, if those start afresh too.
    pub services_set_aside: Option<PathBuf>,
    /// The step after which the folder stood as it will again. `None` for the starter.
    pub step: Option<String>,
    present: Contents,
    wanted: Contents,
    progress: Progress,
    lock: ProgressLock,
    _starter: TempDir,
}

impl Reset {
    pub fn prepare(
        work: &Work,
        to_starter: bool,
        listener: &dyn Listener,
    ) -> Result<Self, CommandError> {
        let folder = work.folder()?;
        let mut progress = started_progress(work, folder)?;
        // In a folder that has been moved, nothing is known of what has passed.
        let is_known = Progress::of(folder.root()).is_some();
        let lock = progress.lock_and_reload()?;
        let starter = TempDir::new()?;
        let checkpoint = progress.checkpoint.clone().filter(|_| !to_starter);
        let earlier = match &checkpoint {
            Some(checkpoint) => progress.checkpoints()?.join(&checkpoint.folder),
            None if to_starter || (is_known && progress.passed.is_empty()) => {
                make_starter_in(starter.path(), &work.grader(listener), folder.root())?;
                starter.path().to_owned()
            }
            None => return Err(no_checkpoint()),
        };
        let earlier = Folder::open(&earlier, *folder.limits()).map_err(|_| no_checkpoint())?;
        let wanted = Contents::of(&earlier, &work.lab)?;

        if let Some(state) = locked_states(folder).first() {
            return Err(CommandError::usage(tr!(
                "an engine is working on {state}; reset when it has finished",
                state
            )));
        }
        if checkpoint.is_none() {
            store::require_no_shell(&progress)?;
        }
        // Making the starter has taken time.
        folder.list_anew();
        let mut present = Contents::of(folder, &work.lab)?;
        present.take_in_places_of(&wanted);
        if !folder.left_out().is_empty() {
            listener.warn(&tr!(
                "These folders are too large to put aside, so what you added to them stays: {paths}.",
                paths = short_list(folder.left_out())
            ));
        }
        let mut set_aside = None;
        if !present.equals(&wanted) {
            let name = format!(
                "{}-{}-",
                work.lab.id,
                Timestamp::now().strftime("%Y%m%d-%H%M%S")
            );
            let copy = private_copy(&present, &progress.set_aside()?, &name)?;
            // The copy must be on the disk before the original goes.
            flush_disk(&copy).could_not(format_args!("write {}", copy.display()))?;
            set_aside = Some(copy);
        }

        let services_set_aside = match checkpoint {
            Some(_) => None,
            None => store::set_aside(&progress, &work.lab.id)?,
        };

        let step = checkpoint.as_ref().map(|it| it.step.clone());
        progress.passed = checkpoint
            .as_ref()
            .map(|it| it.passed.clone())
            .unwrap_or_default();
        progress
            .takeaways
            .retain(|step| progress.passed.contains(step));
        progress.checkpoint = checkpoint;
        Ok(Self {
            set_aside,
            services_set_aside,
            step,
            present,
            wanted,
            progress,
            lock,
            _starter: starter,
        })
    }

    /// The progress goes first, so that a plain `reset` completes one that was cut short.
    pub fn carry_out(self) -> Result<()> {
        self.lock.store(&self.progress)?;
        self.present.turn_into(&self.wanted)
    }
}

/// Any other folder, such as a home that was named by mistake, is left alone.
fn started_progress(work: &Work, folder: &Folder) -> Result<Progress, CommandError> {
    let is_marked = Marker::of(folder).is_some_and(|it| it.lab == work.lab.id);
    let is_workdir = work.lab.workdir.as_deref() == Some(folder.root());
    match work.own_progress() {
        Some(progress) if is_marked || is_workdir => Ok(progress.clone()),
        _ => Err(CommandError::usage(tr!(
            "{lab} was not started in {folder}, so nothing there was touched",
            lab = work.lab.id,
            folder = work.path.display()
        ))),
    }
}

fn no_checkpoint() -> CommandError {
    CommandError::usage(tr!(
        "no copy was kept of the folder as it stood when its last step passed; `iac-grader reset --all` goes back to the starter"
    ))
}
