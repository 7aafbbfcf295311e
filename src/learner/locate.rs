//! Which folder a command is about, when it is given no path.

use std::path::{Path, PathBuf};

use super::progress::Progress;
use crate::base::{Limits, UsageError};
use crate::files::Folder;
use crate::handin::{MARKER, Marker, WorkPattern};
use crate::lab::{Catalog, Lab};
use crate::settings::{Overrides, Settings, Trust};
use crate::terraform::names;

/// What is known of the work that a command is about, before any of it is read.
pub struct WorkPlace {
    pub path: PathBuf,
    pub settings: Settings,
    pub progress: Option<Progress>,
    /// Other work that the user is in, if no path was given. Either could be meant.
    pub standing_in: Option<PathBuf>,
}

impl WorkPlace {
    /// Without a path, it is the lab's folder that the user is in, or else the lab's `workdir`.
    pub fn find(overrides: &Overrides, path: Option<&Path>) -> Result<Self, UsageError> {
        let mut standing_in = None;
        let path = match path.map(Path::to_owned).or_else(|| current_work(overrides)) {
            Some(path) => path,
            None => {
                let workdir = workdir(overrides)?;
                standing_in = other_work(&std::env::current_dir().unwrap_or_default(), &workdir);
                workdir
            }
        };
        let mut overrides = overrides.clone();
        // An archive is somebody else's work.
        overrides.must_confine |= path.is_file();
        let progress = Progress::of(&path).filter(|_| !overrides.exclusive);
        let started_with = progress.as_ref().map(|progress| &progress.started_with);
        let settings = overrides.settings_for(Trust::all_but([&path]), started_with)?;
        Ok(Self {
            path,
            settings,
            progress,
            standing_in,
        })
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

/// The folder of work that `here` is in, unless that is part of `workdir`. A folder that has lost
/// its marker is still told by its configuration or state.
pub fn other_work(here: &Path, workdir: &Path) -> Option<PathBuf> {
    if workdir
        .canonicalize()
        .is_ok_and(|workdir| here.starts_with(workdir))
    {
        return None;
    }
    let mut entries = here.read_dir().into_iter().flatten().flatten();
    let has_work = entries.any(|it| names::is_sign_of_work(&it.file_name().to_string_lossy()));
    let marked = here
        .ancestors()
        .find(|folder| folder.join(MARKER).is_file());
    marked.or(has_work.then_some(here)).map(Path::to_owned)
}

/// The folder, from `here` up, that is plainly work on this lab: it has most of what the lab reads.
pub fn work_of(lab: &Lab, here: &Path, limits: Limits) -> Option<PathBuf> {
    let pattern = WorkPattern::of(lab);
    let is_work = |top: &&Path| Folder::open(top, limits).is_ok_and(|it| pattern.is_mostly_in(&it));
    here.ancestors().find(is_work).map(Path::to_owned)
}

fn lab_started_in(folder: &Path) -> Option<String> {
    if let Some(progress) = Progress::of(folder) {
        return Some(progress.started_with.lab);
    }
    if !folder.join(MARKER).is_file() {
        return None;
    }
    let limits = Settings::load(None).ok()?.limits;
    Some(Marker::of(&Folder::open(folder, limits).ok()?)?.lab)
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
    workdir_by(overrides, Trust::all_but(usual))?.ok_or_else(|| {
        UsageError::new(tr!(
            "this is no lab's folder; go into one, give its path, or run `iac-grader start`"
        ))
    })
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
