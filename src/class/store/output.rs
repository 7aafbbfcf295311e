//! The folder that `batch`, `merge` or `gradebook` writes.
//!
//! ```text
//! reports/SUBMISSION.json   written as each is graded, which is what lets a run resume
//! staff/SUBMISSION.json     the same with all about its hidden checks, if it has any
//! code/SUBMISSION.json      what the learner wrote
//! memory/SUBMISSION.json    how its checks came out
//! kept/N/FILE               what somebody else had put where a run had to write
//! record.json               what later runs must know
//! batch.json                written last, so a folder that has it is whole
//! ```

use std::fs;
use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use serde::de::DeserializeOwned;

use super::code::StoredCode;
use super::manifest::Manifest;
use super::migration;
use super::receipts::FileReceipts;
use super::record::{Given, Record};
use super::row::{StoredMemory, StoredReport};
use crate::base::{CommandError, Fault, Notices, OrGraderFault, Result, UsageError, atomic, lock};
use crate::grade::{FORMAT, to_json};

const MANIFEST: &str = "batch.json";
const RECORD: &str = "record.json";
const LOCK: &str = ".iac-grader-batch";
const KEPT: &str = "kept";
const FILES: [&str; 11] = [
    "grades.csv",
    "canvas.csv",
    "moodle.csv",
    "similar.csv",
    "changes.csv",
    "feedback.zip",
    "index.html",
    "reports",
    "staff",
    RECORD,
    MANIFEST,
];

pub struct OutputDir {
    folder: PathBuf,
    /// They hold the lock too.
    receipts: FileReceipts,
    /// Made when the first file has to go there.
    kept: OnceLock<Result<PathBuf>>,
    /// What has become of the files that no run wrote.
    notices: Mutex<Notices>,
}

/// The right to write to a folder. Nothing is made until it is opened, since the command may yet be refused.
pub struct OutputClaim {
    folder: PathBuf,
    /// `None` if no run has written there.
    lock: Option<File>,
}

/// Locks the folder and reads what it remembers, if it is fit for the results of `lab`, which is empty
/// for `gradebook`. `inputs` are the files that the instructor gave.
pub fn claim<'p>(
    folder: &Path,
    lab: &str,
    inputs: impl Iterator<Item = &'p PathBuf>,
) -> Result<(OutputClaim, Record), CommandError> {
    let is_ours = is_output(folder);
    let lock = is_ours.then(|| lock_to_write(folder)).transpose()?;
    let inputs = Vec::from_iter(inputs.flat_map(fs::canonicalize));
    let mut existing = FILES
        .iter()
        .flat_map(|file| folder.join(file).canonicalize());
    if let Some(file) = existing.find(|file| !is_ours || inputs.contains(file)) {
        let file = file.display();
        let message = format!("{file} would be replaced; give the output a folder of its own");
        return Err(CommandError::usage(message));
    }
    let mut record = record_in(folder)?;
    let has_record = record.format == FORMAT;
    let owner = has_record
        .then(|| record.lab.clone())
        .or_else(|| lab_of_reports(folder));
    if let Some(owner) = owner.filter(|owner| owner != lab) {
        let holds = match &*owner {
            "" => "the joined gradebook of several labs".to_owned(),
            _ => format!("the results of the lab {owner}"),
        };
        let folder = folder.display();
        return Err(CommandError::usage(format!(
            "{folder} holds {holds}; give this output a folder of its own"
        )));
    }
    // Earlier releases had these only in the manifest.
    if let Some(manifest) = manifest_in(folder) {
        record.assignment = record.assignment.or(manifest.assignment.map(Given::now));
        record.points = record.points.or(manifest.points.map(Given::now));
    }
    record.format = FORMAT;
    record.lab = lab.to_owned();
    let folder = folder.to_owned();
    Ok((OutputClaim { folder, lock }, record))
}

fn lock_to_write(folder: &Path) -> Result<File> {
    let mut options = File::options();
    options.read(true).append(true).create(true);
    let lock = options.open(folder.join(LOCK));
    let lock = lock.could_not(format_args!("write to {}", folder.display()))?;
    require_turn(lock.try_lock(), folder)?;
    Ok(lock)
}

/// Keeps runs from writing to these folders for as long as the locks live.
pub fn lock_to_read<'p>(folders: impl Iterator<Item = &'p PathBuf>) -> Result<Vec<File>> {
    let mut locks = Vec::new();
    for folder in folders {
        if let Ok(lock) = File::open(folder.join(LOCK)) {
            require_turn(lock.try_lock_shared(), folder)?;
            locks.push(lock);
        }
    }
    Ok(locks)
}

/// Some shared file systems have no locks, and that is no reason to stop.
fn require_turn(locked: Result<(), TryLockError>, folder: &Path) -> Result<()> {
    match locked {
        Err(TryLockError::WouldBlock) => Err(other_run(folder)),
        _ => Ok(()),
    }
}

fn other_run(folder: &Path) -> Fault {
    Fault::grader(format!(
        "Another run is writing to {}. Give each shard a folder of its own.",
        folder.display()
    ))
}

/// The first release kept no record.
fn lab_of_reports(folder: &Path) -> Option<String> {
    let mut files = folder.join("reports").read_dir().ok()?.flatten();
    Some(files.find_map(|file| read_report(&file.path()))?.report.lab)
}

impl OutputClaim {
    /// From here until `finish`, the folder counts as unfinished.
    pub fn open(self, record: &Record) -> Result<OutputDir> {
        let folder = &self.folder;
        let attempt = format_args!("write to {}", folder.display());
        let is_new = self.lock.is_none();
        fs::create_dir_all(folder).could_not(attempt)?;
        let lock = self.lock.map_or_else(|| lock_to_write(folder), Ok)?;
        if is_new && folder.join(RECORD).exists() {
            return Err(other_run(folder));
        }
        let output = OutputDir {
            folder: folder.canonicalize().could_not(attempt)?,
            receipts: FileReceipts::in_file(lock).could_not(attempt)?,
            kept: OnceLock::new(),
            notices: Mutex::default(),
        };
        output.adopt_stored_data();
        output.make_way(MANIFEST)?;
        output.remove(MANIFEST);
        output.remember(record)?;
        Ok(output)
    }
}

impl OutputDir {
    /// Earlier releases kept no receipts, and an upload of artifacts drops them. The files that only a run
    /// can have written are told by their content.
    fn adopt_stored_data(&self) {
        let mut files = Vec::from_iter(manifest_in(&self.folder).map(|_| MANIFEST.to_owned()));
        if self.receipts.is_empty() {
            for name in self
                .report_names()
                .iter()
                .filter(|it| self.report(it).is_some())
            {
                for folder in ["reports", "staff"] {
                    files.extend(["json", "html"].map(|kind| format!("{folder}/{name}.{kind}")));
                }
                files.extend([code_file(name), memory_file(name)]);
            }
        }
        for file in files.iter().map(String::as_str).chain([RECORD]) {
            // Most are not there.
            let _ = self.receipts.add(&self.folder, file);
        }
    }

    /// Also those of work that an earlier run had.
    pub fn report_names(&self) -> Vec<String> {
        let entries = self.path("reports").read_dir().into_iter().flatten();
        let name = |entry: fs::DirEntry| {
            Some(
                entry
                    .file_name()
                    .to_str()?
                    .strip_suffix(".json")?
                    .to_owned(),
            )
        };
        entries.flatten().filter_map(name).collect()
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.join(file)
    }

    /// It is there from the start of grading, for whoever watches the reports arrive.
    pub fn make_reports_folder(&self) -> Result<()> {
        let folder = self.path("reports");
        fs::create_dir_all(&folder).could_not(format_args!("make {}", folder.display()))
    }

    pub fn report(&self, name: &str) -> Option<StoredReport> {
        report_in(&self.folder, name)
    }

    pub fn store(&self, stored: &StoredReport) -> Result<()> {
        let name = &stored.sender.name;
        let (for_learner, for_staff) =
            (format!("reports/{name}.json"), format!("staff/{name}.json"));
        if !stored.report.has_hidden_checks() {
            self.remove(&for_staff);
            self.remove(&format!("staff/{name}.html"));
            return self.write(&for_learner, &to_json(stored));
        }
        self.write(&for_staff, &to_json(stored))?;
        self.write(&for_learner, &to_json(&stored.withheld()))
    }

    pub fn code(&self, name: &str) -> Option<StoredCode> {
        code_in(&self.folder, name)
    }

    /// `None` takes away that of earlier work.
    pub fn store_code(&self, name: &str, code: Option<&StoredCode>) -> Result<()> {
        match code {
            Some(code) => self.write(&code_file(name), &to_json(code)),
            None => {
                self.remove(&code_file(name));
                Ok(())
            }
        }
    }

    /// `None` too if it is not as a run left it, since grades rest on it.
    pub fn memory(&self, name: &str) -> Option<StoredMemory> {
        let file = memory_file(name);
        self.receipts
            .cover(&self.folder, &file)
            .then(|| read(&self.path(&file)))?
    }

    pub fn store_memory(&self, name: &str, memory: &StoredMemory) -> Result<()> {
        self.write(&memory_file(name), &to_json(memory))
    }

    pub fn remember(&self, record: &Record) -> Result<()> {
        self.write(RECORD, &to_json(record))
    }

    pub fn finish(&self, manifest: &Manifest) -> Result<()> {
        self.write(MANIFEST, &to_json(manifest))
    }

    /// A rerun changes few of its files, and each that is written waits for the disk.
    pub fn write(&self, file: &str, text: &str) -> Result<()> {
        let path = self.path(file);
        if fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
            return self.add_receipt(file);
        }
        self.fill(file, |file| file.write_all(text.as_bytes()))
    }

    pub fn write_csv(&self, file: &str, rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
        self.fill(file, |file| {
            let mut table = csv::WriterBuilder::new().flexible(true).from_writer(file);
            for row in rows {
                table.write_record(row)?;
            }
            table.flush()
        })
    }

    pub fn fill(
        &self,
        file: &str,
        content: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Result<()> {
        self.make_way(file)?;
        atomic::fill(&self.path(file), 0o666, content)?;
        self.add_receipt(file)
    }

    fn add_receipt(&self, file: &str) -> Result<()> {
        let added = self.receipts.add(&self.folder, file);
        added.could_not(format_args!("write to {}", self.folder.display()))
    }

    fn is_somebody_s(&self, file: &str) -> bool {
        self.path(file).symlink_metadata().is_ok() && !self.receipts.cover(&self.folder, file)
    }

    fn make_way(&self, file: &str) -> Result<()> {
        if !self.is_somebody_s(file) {
            return Ok(());
        }
        let kept = self.kept.get_or_init(|| self.new_kept_folder()).clone()?;
        let place = self.folder.join(&kept).join(file);
        fs::create_dir_all(place.with_file_name(""))
            .and_then(|()| fs::rename(self.path(file), place))
            .could_not(format_args!("put {file} aside"))?;
        lock(&self.notices).warn(format!(
            "{file} was not as a run had left it, so that version is now in {}/.",
            kept.display()
        ));
        Ok(())
    }

    /// Counted from the output folder.
    fn new_kept_folder(&self) -> Result<PathBuf> {
        let mut names = (1..).map(|number: u64| Path::new(KEPT).join(number.to_string()));
        let name = names
            .find(|it| !self.folder.join(it).exists())
            .unwrap_or_default();
        fs::create_dir_all(self.folder.join(&name)).could_not(format_args!("make {KEPT}/"))?;
        Ok(name)
    }

    pub fn remove(&self, file: &str) {
        if self.is_somebody_s(file) {
            lock(&self.notices).warn(format!("{file} is not from this run, and was left alone."));
        } else {
            let _ = fs::remove_file(self.path(file));
        }
    }

    pub fn notices(&self) -> Notices {
        lock(&self.notices).clone()
    }
}

/// Whether one of our commands has written to this folder.
pub fn is_output(folder: &Path) -> bool {
    let has = |file: &str| folder.join(file).is_file();
    let has_record = || read(&folder.join(RECORD)).is_some_and(|it: Record| it.format == FORMAT);
    // An upload of artifacts drops hidden files, and so the lock.
    has(LOCK) || (has("grades.csv") && (manifest_in(folder).is_some() || has_record()))
}

pub fn manifest_in(folder: &Path) -> Option<Manifest> {
    read(&folder.join(MANIFEST)).filter(|manifest: &Manifest| manifest.format == FORMAT)
}

/// A damaged one is an error, since going on without it would undo adjustments.
pub fn record_in(folder: &Path) -> Result<Record, UsageError> {
    let path = folder.join(RECORD);
    let record = match fs::read(&path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(Record::default());
        }
        bytes => bytes
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok()),
    };
    record.filter(|it: &Record| it.format == FORMAT).ok_or_else(|| {
        UsageError::new(format!(
            "{} cannot be read. Remove it, and give the roster, the adjustments, the deadline and the penalty again",
            path.display()
        ))
    })
}

pub fn report_in(folder: &Path, name: &str) -> Option<StoredReport> {
    let in_folder = |own: &str| read_report(&folder.join(format!("{own}/{name}.json")));
    let stored = in_folder("staff").or_else(|| in_folder("reports"))?;
    (stored.sender.name == name && !name.contains('/')).then_some(stored)
}

pub fn code_in(folder: &Path, name: &str) -> Option<StoredCode> {
    read(&folder.join(code_file(name)))
}

fn memory_file(name: &str) -> String {
    format!("memory/{name}.json")
}

fn code_file(name: &str) -> String {
    format!("code/{name}.json")
}

fn read_report(path: &Path) -> Option<StoredReport> {
    migration::report(read(path)?)
}

fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}
