//! Where a course keeps its labs.

use std::path::{Path, PathBuf};

use crate::lab::dir::LAB_FILE;

pub const LABS_FOLDER: &str = "labs";

/// How many folders may lie between `labs/` and a lab.
const MOST_GROUPS: usize = 3;

/// The course of a lab that lies in its `labs/`, or in a folder there.
pub fn course_around(lab: &Path) -> Option<&Path> {
    let mut above = lab.ancestors().skip(1).take(MOST_GROUPS + 1);
    above.find(|it| it.ends_with(LABS_FOLDER))?.parent()
}

/// Sorted. A folder in `labs/` that has no lab in it is taken for one, whose file is then missed.
pub fn lab_folders(course: &Path) -> Vec<PathBuf> {
    let mut all = Vec::new();
    for folder in subfolders(&course.join(LABS_FOLDER)) {
        let found = labs_in(&folder, MOST_GROUPS);
        if found.is_empty() {
            all.push(folder);
        }
        all.extend(found);
    }
    all
}

fn labs_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    if folder.join(LAB_FILE).exists() {
        return vec![folder.to_owned()];
    }
    if depth == 0 {
        return Vec::new();
    }
    let below = subfolders(folder).into_iter();
    below.flat_map(|it| labs_in(&it, depth - 1)).collect()
}

pub fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut paths = Vec::from_iter(entries.map(|entry| entry.path()));
    paths.retain(|path| path.is_dir() && !id_of(path).starts_with('.'));
    paths.sort();
    paths
}

/// A lab's id is the name of its folder.
pub fn id_of(lab: &Path) -> String {
    lab.file_name().unwrap_or_default().display().to_string()
}
