//! Which files of an output folder are as a run left them. Any other is somebody's own, and is never lost.
//!
//! The folder's lock file has a line for each version of each file: its digest, and its name.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Mutex;

use crate::base::{digest_file, lock};

pub struct FileReceipts {
    list: File,
    lines: Mutex<BTreeSet<String>>,
}

impl FileReceipts {
    /// `list` is open to read and to append.
    pub fn in_file(mut list: File) -> io::Result<Self> {
        let mut bytes = Vec::new();
        list.read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        let lines = Mutex::new(text.lines().map(str::to_owned).collect());
        Ok(Self { list, lines })
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.lines).is_empty()
    }

    /// Whether a run has written just what this file holds now.
    pub fn cover(&self, folder: &Path, file: &str) -> bool {
        let is_plain = folder
            .join(file)
            .symlink_metadata()
            .is_ok_and(|it| it.is_file());
        is_plain && line_for(folder, file).is_ok_and(|line| lock(&self.lines).contains(&line))
    }

    pub fn add(&self, folder: &Path, file: &str) -> io::Result<()> {
        let line = line_for(folder, file)?;
        if lock(&self.lines).insert(line.clone()) {
            (&self.list).write_all((line + "\n").as_bytes())?;
        }
        Ok(())
    }
}

fn line_for(folder: &Path, file: &str) -> io::Result<String> {
    Ok(format!("{} {file}", digest_file(&folder.join(file))?))
}
