//! How many checks of one run may have commands running at once, in all its workers together.
//!
//! A turn is a lock on one of a few files, so a worker that dies gives its turns back. It is for a
//! whole check, because a check's commands may wait for each other.

use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, OnceLock};
use std::time::Duration;

use super::machine;
use crate::base::{Fault, OrGraderFault, Result, TempDir, cores, interrupt, lock};

/// Checks also wait, for a timer or for each other.
pub const TURNS_PER_CORE: usize = 3;
/// The processes and threads of a check with a few engines and providers.
const TASKS_PER_TURN: u64 = 128;
const POLL: Duration = Duration::from_millis(4);

#[derive(Default)]
pub struct Budget {
    /// The folder of the run that this process is a worker for.
    shared: Option<PathBuf>,
    own: OnceLock<Result<TempDir>>,
    /// Held by the one thread that is looking for a turn.
    queue: Mutex<()>,
}

/// Lasts until it is dropped.
pub struct Turn(Option<File>);

impl Budget {
    /// The same budget as the one that has this `folder`.
    pub fn shared(folder: PathBuf) -> Self {
        Self {
            shared: Some(folder),
            ..Self::default()
        }
    }

    pub fn folder(&self) -> Result<PathBuf> {
        if let Some(shared) = &self.shared {
            return Ok(shared.clone());
        }
        let own = self.own.get_or_init(TempDir::new).as_ref();
        Ok(own.map_err(Fault::clone)?.path().to_owned())
    }

    pub fn wait_for_turn(&self) -> Result<Turn> {
        let _first_in_line = lock(&self.queue);
        let folder = self.folder()?;
        loop {
            for number in 0..turns() {
                let file = File::create(folder.join(number.to_string()));
                let file = file.could_not("write to the temporary folder")?;
                match file.try_lock() {
                    Ok(()) => return Ok(Turn(Some(file))),
                    Err(TryLockError::WouldBlock) => {}
                    // Some file systems have no locks, and that is no reason to stop.
                    Err(TryLockError::Error(_)) => return Ok(Turn(None)),
                }
            }
            interrupt::check()?;
            std::thread::sleep(POLL);
        }
    }
}

impl Drop for Turn {
    /// Closing is not enough while a child that is being started has a copy of the descriptor.
    fn drop(&mut self) {
        if let Some(file) = &self.0 {
            let _ = file.unlock();
        }
    }
}

fn turns() -> usize {
    static TURNS: LazyLock<usize> = LazyLock::new(|| {
        let affordable = machine::most_tasks().map_or(u64::MAX, |tasks| tasks / TASKS_PER_TURN);
        (TURNS_PER_CORE * cores()).min(affordable as usize).max(1)
    });
    *TURNS
}
