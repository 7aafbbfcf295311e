//! The folder that `batch`, `merge` or `gradebook` writes.
//!
//! ```text
//! reports/SUBMISSION.json   written as each is graded, which is what lets a run resume
//! staff/SUBMISSION.json     the same with all about its hidden checks, if it has any
//! record.json               what later runs must know
//! batch.json                written last, so a folder that has it is whole
//! ```

use std::fs;
use std::fs::{File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::manifest::Manifest;
use super::record::Record;
use super::row::StoredReport;
use crate::base::{Fault, OrGraderFault, Result, UsageError, atomic};
use crate::render::{FORMAT, to_json};

const MANIFEST: &str = "batch.json";
const RECORD: &str = "record.json";
const LOCK: &str = ".iac-grader-batch";
const FILES: [&str; 10] = [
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
];

pub struct OutputDir {
    folder: PathBuf,
    _lock: File,
}

/// What the folder remembers, if it is fit for the results of `lab`, which is empty for `gradebook`.
/// `inputs` are the files that the instructor gave.
pub fn inspect<'p>(
    folder: &Path,
    lab: &str,
    inputs: impl Iterator<Item = &'p PathBuf>,
) -> Result<Record, UsageError> {
    let is_ours = is_output(folder);
    let inputs = Vec::from_iter(inputs.flat_map(fs::canonicalize));
    let mut existing = FILES
        .iter()
        .flat_map(|file| folder.join(file).canonicalize());
    if let Some(file) = existing.find(|file| !is_ours || inputs.contains(file)) {
        let file = file.display();
        let message = format!("{file} would be replaced; give the output a folder of its own");
        return Err(UsageError::new(message));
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
        return Err(UsageError::new(format!(
            "{folder} holds {holds}; give this output a folder of its own"
        )));
    }
    record.format = FORMAT;
    record.lab = lab.to_owned();
    Ok(record)
}

/// The first release kept no record.
fn lab_of_reports(folder: &Path) -> Option<String> {
    let mut files = folder.join("reports").read_dir().ok()?.flatten();
    let stored: StoredReport = files.find_map(|file| read(&file.path()))?;
    Some(stored.report().lab)
}

impl OutputDir {
    /// From here until `finish`, the folder counts as unfinished.
    pub fn open(folder: &Path, record: &Record) -> Result<Self> {
        let name = folder.display();
        let attempt = format_args!("write to {name}");
        fs::create_dir_all(folder).could_not(attempt)?;
        let lock = File::create(folder.join(LOCK)).could_not(attempt)?;
        // Some shared file systems have no locks, and that is no reason to stop.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Fault::grader(format!(
                "Another run is writing to {name}. Give each shard a folder of its own."
            )));
        }
        let output = Self {
            folder: folder.canonicalize().could_not(attempt)?,
            _lock: lock,
        };
        output.remove(MANIFEST);
        output.remember(record)?;
        Ok(output)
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
        if !stored.report().has_hidden_checks() {
            self.remove(&for_staff);
            self.remove(&format!("staff/{name}.html"));
            return self.write(&for_learner, &to_json(stored));
        }
        self.write(&for_staff, &to_json(stored))?;
        self.write(&for_learner, &to_json(&stored.withheld()))
    }

    pub fn remember(&self, record: &Record) -> Result<()> {
        self.write(RECORD, &to_json(record))
    }

    pub fn finish(self, manifest: &Manifest) -> Result<()> {
        self.write(MANIFEST, &to_json(manifest))
    }

    /// A rerun changes few of its files, and each that is written waits for the disk.
    pub fn write(&self, file: &str, text: &str) -> Result<()> {
        let path = self.path(file);
        if fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
            return Ok(());
        }
        atomic::write(&path, text)
    }

    pub fn write_csv(&self, file: &str, rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
        atomic::fill(&self.path(file), 0o666, |file| {
            let mut table = csv::WriterBuilder::new().flexible(true).from_writer(file);
            for row in rows {
                table.write_record(row)?;
            }
            table.flush()
        })
    }

    pub fn remove(&self, file: &str) {
        let _ = fs::remove_file(self.path(file));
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
    let in_folder = |own: &str| read(&folder.join(format!("{own}/{name}.json")));
    let stored: StoredReport = in_folder("staff").or_else(|| in_folder("reports"))?;
    let is_that_one = stored.sender.name == name && !name.contains('/');
    (is_that_one && stored.json.format == FORMAT).then_some(stored)
}

fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}
