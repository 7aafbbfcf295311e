//! A learner's progress: one small file for each folder, in their state directory and never in their work.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::user_dirs::user_state_dir;
use crate::base::{Fault, Listener, OrGraderFault, Result, atomic, digest};
use crate::grade::to_json;
use crate::grade::{Status, StepReport};
use crate::handin::Marker;
use crate::lab::Lab;
use crate::settings::{Settings, StartedWith};

const FORMAT: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct Progress {
    format: u32,
    pub folder: PathBuf,
    #[serde(flatten)]
    pub started_with: StartedWith,
    /// The one that `start` put in the folder's marker. Empty if the folder was not begun here, and
    /// `None` in progress from before there were tickets.
    pub ticket: Option<String>,
    /// The steps that passed when they were last graded.
    #[serde(default)]
    pub passed: BTreeSet<String>,
    /// How many hints each step has given.
    #[serde(default)]
    pub hints: BTreeMap<String, usize>,
    /// The steps whose takeaway has been shown.
    #[serde(default)]
    pub takeaways: BTreeSet<String>,
    pub checkpoint: Option<Checkpoint>,
}

/// A copy of the work, from when a step had just passed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Checkpoint {
    pub step: String,
    /// All that passed then.
    pub passed: BTreeSet<String>,
    /// Its name in `Progress::checkpoints`.
    pub folder: PathBuf,
}

/// While it lives, no other command changes the stored progress.
pub struct ProgressLock {
    path: PathBuf,
    _file: File,
}

impl ProgressLock {
    pub fn store(&self, progress: &Progress) -> Result<()> {
        atomic::write(&self.path, to_json(progress))
    }
}

impl Progress {
    pub fn new(folder: &Path, lab: &Lab, settings: &Settings) -> Self {
        Self {
            format: FORMAT,
            folder: canonical(folder),
            started_with: StartedWith {
                lab: lab.address(),
                settings: settings.file.clone(),
                engine: None,
                language: None,
            },
            ticket: Some(String::new()),
            passed: BTreeSet::new(),
            hints: BTreeMap::new(),
            takeaways: BTreeSet::new(),
            checkpoint: None,
        }
    }

    /// `None` also if the file is damaged. The next `update` sets that file aside.
    pub fn of(folder: &Path) -> Option<Self> {
        read(&file_for(&canonical(folder))?).ok()?
    }

    /// That of every folder that still exists.
    pub fn all() -> Vec<Self> {
        let entries = store().and_then(|store| store.read_dir().ok());
        let mut all = Vec::new();
        for path in entries.into_iter().flatten().flatten().map(|it| it.path()) {
            if path.extension() == Some("json".as_ref())
                && let Ok(Some(progress)) = read(&path)
            {
                all.push(progress);
            }
        }
        all.retain(|progress| progress.folder.is_dir());
        all.sort_by(|a, b| a.folder.cmp(&b.folder));
        all
    }

    /// Whether the work with this marker is what `start` began in the folder, and not other work that
    /// has taken its place.
    pub fn began(&self, marker: &Marker) -> bool {
        match &self.ticket {
            Some(ticket) => !ticket.is_empty() && marker.ticket.as_ref() == Some(ticket),
            None => marker.ticket.is_none() && marker.origins == [self.folder.as_path()],
        }
    }

    pub fn is_for(&self, lab: &Lab) -> bool {
        self.started_with.lab == lab.address()
    }

    /// Returns the last of these steps that passes, and did not at the checkpoint.
    pub fn note_verdicts<'s>(&mut self, steps: &'s [StepReport]) -> Option<&'s StepReport> {
        let mut newest = None;
        // A step that only hidden checks grade is not known to pass.
        for step in steps.iter().filter(|step| !step.checks.is_empty()) {
            match step.status() {
                Status::Passed => {
                    self.passed.insert(step.id.clone());
                    let checkpoint = self.checkpoint.as_ref();
                    if checkpoint.is_none_or(|it| !it.passed.contains(&step.id)) {
                        newest = Some(step);
                    }
                }
                Status::Failed | Status::Blocked => {
                    self.passed.remove(&step.id);
                }
                Status::Error => {}
            }
        }
        newest
    }

    /// Reads the stored progress again, changes it, and stores it. `watch` and `hint` may both be at
    /// it, so they take turns. Progress is a convenience, so a failure is only a warning.
    pub fn update(&mut self, listener: &dyn Listener, change: impl FnOnce(&mut Self)) {
        let turn = self.lock_and_reload();
        change(self);
        let stored = turn.and_then(|lock| lock.store(self));
        if let Err(fault) = stored {
            listener.warn(&fault.to_string());
        }
    }

    fn file(&self) -> Result<PathBuf> {
        file_for(&self.folder).ok_or_else(|| Fault::grader(tr!(
            "Progress is not saved, since there is no state directory outside your work. Set XDG_STATE_HOME."
        )))
    }

    /// Where the copies of this folder are kept.
    pub fn checkpoints(&self) -> Result<PathBuf> {
        self.own_folder_in("checkpoints")
    }

    /// Where the services of this folder keep their files.
    pub fn services(&self) -> Result<PathBuf> {
        self.own_folder_in("services")
    }

    /// The file that says how the checks of this folder came out.
    pub fn memory(&self) -> Result<PathBuf> {
        self.own_folder_in("memory")
    }

    fn own_folder_in(&self, parent: &str) -> Result<PathBuf> {
        let name = digest(self.folder.as_os_str().as_encoded_bytes());
        Ok(self.beside_store(parent)?.join(name))
    }

    /// Where `reset` puts the work that it replaces.
    pub fn set_aside(&self) -> Result<PathBuf> {
        self.beside_store("set-aside")
    }

    fn beside_store(&self, name: &str) -> Result<PathBuf> {
        Ok(self.file()?.with_file_name("").with_file_name(name))
    }

    pub fn lock_and_reload(&mut self) -> Result<ProgressLock> {
        let path = self.file()?;
        let store = path.with_file_name("");
        let attempt = format!("store the progress in {}", store.display());
        fs::create_dir_all(&store).could_not(&attempt)?;
        let lock = File::create(store.join("lock")).could_not(&attempt)?;
        lock.lock().could_not(&attempt)?;
        match read(&path)? {
            Some(stored) if stored.started_with.lab == self.started_with.lab => *self = stored,
            None if path.exists() => fs::rename(&path, path.with_extension("damaged"))
                .could_not("set damaged progress aside")?,
            _ => {}
        }
        Ok(ProgressLock { path, _file: lock })
    }
}

/// Fails only on a file from a later release, which must not be written over.
fn read(path: &Path) -> Result<Option<Progress>> {
    let bytes = fs::read(path).unwrap_or_default();
    let json: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
    if json["format"].as_u64() > Some(FORMAT.into()) {
        let path = path.display();
        return Err(Fault::grader(tr!(
            "Progress is not saved, since {path} is from a later iac-grader.",
            path
        )));
    }
    Ok(serde_json::from_value(json).ok())
}

fn canonical(folder: &Path) -> PathBuf {
    let real = fs::canonicalize(folder).or_else(|_| std::path::absolute(folder));
    real.unwrap_or(folder.to_owned())
}

fn store() -> Option<PathBuf> {
    Some(user_state_dir()?.join("progress"))
}

/// `None` if it would lie inside the folder, where a submission could have put it.
fn file_for(folder: &Path) -> Option<PathBuf> {
    let store = store()?;
    let is_inside = store.ancestors().any(|above| canonical(above) == folder);
    let name = digest(folder.as_os_str().as_encoded_bytes());
    (!is_inside).then(|| store.join(name).with_extension("json"))
}
