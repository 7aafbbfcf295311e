//! Which folder a command is about, when it is given no path.

use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use super::progress::Progress;
use crate::base::{Limits, UsageError};
use crate::files::Folder;
use crate::handin::{MARKER, Marker, WorkPattern};
use crate::lab::{Catalog, Lab};
use crate::settings::{Overrides, Ownership, Settings, Trust};
use crate::terraform::names;

/// What is known of the work that a command is about, before any of it is read.
pub struct WorkPlace {
    pub path: PathBuf,
    pub settings: Settings,
    pub progress: Option<Progress>,
    /// Where the user is, if the lab's `workdir` was taken though they are not in it.
    pub elsewhere: Option<PathBuf>,
}

impl WorkPlace {
    /// Without a path, it is the lab's folder that the user is in, or else the lab's `workdir`.
    pub fn find(overrides: &Overrides, path: Option<&Path>) -> Result<Self, UsageError> {
        let mut elsewhere = None;
        let path = match path.map(Path::to_owned).or_else(|| current_work(overrides)) {
            Some(path) => path,
            None => {
                let workdir = workdir(overrides)?;
                let is_inside =
                    |here: &PathBuf| workdir.canonicalize().is_ok_and(|it| here.starts_with(it));
                elsewhere = std::env::current_dir().ok().filter(|here| !is_inside(here));
                workdir
            }
        };
        let progress = Progress::of(&path).filter(|_| !overrides.exclusive);
        let mut overrides = overrides.clone();
        overrides.ownership = overrides
            .ownership
            .max(ownership_of(&path, progress.as_ref()));
        let started_with = progress.as_ref().map(|progress| &progress.started_with);
        let settings = overrides.settings_for(Trust::all_but([&path]), started_with)?;
        Ok(Self {
            path,
            settings,
            progress,
            elsewhere,
        })
    }
}

fn ownership_of(path: &Path, progress: Option<&Progress>) -> Ownership {
    if path.is_file() {
        return Ownership::Foreign;
    }
    match progress.zip(marker_in(path)) {
        Some((progress, marker)) if progress.began(&marker) => Ownership::Own,
        _ => Ownership::Unproven,
    }
}

/// The nearest folder, from `here` up, where a lab was started. It must be the lab that is asked for.
pub fn enclosing_work(here: &Path, asked: Option<&str>) -> Option<PathBuf> {
    let (folder, lab) = here
        .ancestors()
        .find_map(|folder| Some((folder, lab_started_in(folder)?)))?;
    let is_same = |asked: &str| Path::new(asked).file_name() == Path::new(&lab).file_name();
    asked.is_none_or(is_same).then(|| folder.to_owned())
}

/// The same, from the current folder.
pub fn current_work(overrides: &Overrides) -> Option<PathBuf> {
    let here = std::env::current_dir()
        .ok()
        .filter(|_| !overrides.exclusive)?;
    enclosing_work(&here, overrides.lab.as_deref())
}

/// The folder of work that `here` is in. One that has lost its marker is still told by its
/// configuration or state, or by a part of the lab that has been begun.
pub fn any_work_around(lab: &Lab, here: &Path) -> Option<PathBuf> {
    let pattern = WorkPattern::of(lab);
    let entries = |folder: &Path| folder.read_dir().into_iter().flatten().flatten();
    let name_of = |entry: &DirEntry| entry.file_name().to_string_lossy().into_owned();
    let has_work = |folder: &Path| entries(folder).any(|it| names::is_sign_of_work(&name_of(&it)));
    let has_begun_part = |folder: &Path| {
        entries(folder).any(|entry| {
            let (name, is_dir) = (name_of(&entry), entry.path().is_dir());
            // Names such as `app` and `.gitignore` are found in any folder.
            let is_own_file = !is_dir && folder == here && !name.starts_with('.');
            pattern.names(&name, is_dir) && (is_own_file || has_work(&entry.path()))
        })
    };
    let is_beside_workdir = |folder: &&Path| !lab.workdir.iter().any(|it| it.starts_with(folder));
    let marked = here.ancestors().find(|it| it.join(MARKER).is_file());
    let begun = || {
        here.ancestors()
            .filter(is_beside_workdir)
            .find(|it| has_begun_part(it))
    };
    let top = marked.or(has_work(here).then_some(here)).or_else(begun);
    top.map(Path::to_owned)
}

/// The folder, from `here` up, that is plainly work on this lab: it has most of what the lab reads.
pub fn work_on_lab_around(lab: &Lab, here: &Path, limits: Limits) -> Option<PathBuf> {
    let pattern = WorkPattern::of(lab);
    let is_work = |top: &&Path| Folder::open(top, limits).is_ok_and(|it| pattern.is_mostly_in(&it));
    here.ancestors().find(is_work).map(Path::to_owned)
}

fn lab_started_in(folder: &Path) -> Option<String> {
    if let Some(progress) = Progress::of(folder) {
        return Some(progress.started_with.lab);
    }
    Some(marker_in(folder)?.lab)
}

fn marker_in(folder: &Path) -> Option<Marker> {
    if !folder.join(MARKER).is_file() {
        return None;
    }
    let limits = Settings::load(None).ok()?.limits;
    Marker::of(&Folder::open(folder, limits).ok()?)
}

/// Where learners do the lab that the settings pick.
pub fn workdir(overrides: &Overrides) -> Result<PathBuf, UsageError> {
    let workdir_by = |overrides: &Overrides, trust: Trust| {
        let settings = overrides.settings_for(trust, None)?;
        Catalog::new(&settings).chosen_lab(None)?.workdir()
    };
    // A learner may stand in that very folder, and a settings file there must not say where it is.
    let mut flags_alone = overrides.clone();
    flags_alone.exclusive = true;
    let usual = workdir_by(&flags_alone, Trust::default()).ok().flatten();
    workdir_by(overrides, Trust::all_but(usual))?.ok_or_else(not_in_a_lab)
}

pub fn not_in_a_lab() -> UsageError {
    UsageError::new(tr!(
        "this is no lab's folder; go into one, give its path, or run `iac-grader start`"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Fixture;

    #[test]
    fn the_nearest_started_folder_counts_unless_another_lab_is_asked_for() {
        let root = Fixture::new(&[
            (".iac-grader", r#"{"lab": "outer"}"#),
            ("work/.iac-grader", r#"{"lab": "inner"}"#),
            ("work/damaged/.iac-grader", "{"),
        ]);
        let from_inside = |asked| enclosing_work(&root.path().join("work/damaged"), asked);
        assert_eq!(from_inside(None), Some(root.path().join("work")));
        assert_eq!(from_inside(Some("labs/inner")), from_inside(None));
        assert_eq!(from_inside(Some("outer")), None);
    }
}
