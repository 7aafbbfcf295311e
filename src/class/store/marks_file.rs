//! `marks.csv` in an output folder: the adjustments that staff enter with `mark`. No run writes it.

use std::fs::File;
use std::path::{Path, PathBuf};

use crate::base::{CommandError, OrGraderFault, UsageError, atomic};
use crate::class::sheets::adjustments::{Adjustment, AdjustmentTable};

const MARKS: &str = "marks.csv";
const LOCK: &str = ".iac-grader-marks";

pub fn path_in(folder: &Path) -> PathBuf {
    folder.join(MARKS)
}

pub fn read(folder: &Path) -> Result<AdjustmentTable, UsageError> {
    let path = path_in(folder);
    match path.symlink_metadata() {
        Ok(_) => AdjustmentTable::read(&path),
        Err(_) => Ok(AdjustmentTable::default()),
    }
}

/// Saves `new` if `may_replace` agrees to what the file has in its place. Returns whether it did.
pub fn save(
    folder: &Path,
    new: &Adjustment,
    may_replace: impl FnOnce(Option<&Adjustment>) -> bool,
) -> Result<bool, CommandError> {
    let attempt = format_args!("lock {MARKS}");
    let lock = File::options()
        .append(true)
        .create(true)
        .open(folder.join(LOCK))
        .could_not(attempt)?;
    lock.lock().could_not(attempt)?;
    let table = read(folder)?;
    if !may_replace(
        table
            .adjustments
            .iter()
            .find(|it| it.is_about(&new.submission, &new.step)),
    ) {
        return Ok(false);
    }
    atomic::fill(&path_in(folder), 0o666, |file| {
        let mut writer = csv::Writer::from_writer(file);
        for row in table.rows_with(new) {
            writer.write_record(row)?;
        }
        writer.flush()
    })?;
    Ok(true)
}
