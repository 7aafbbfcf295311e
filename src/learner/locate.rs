//! Which folder a command is about, when it is given no path.

use std::path::{Path, PathBuf};

use super::progress::record::Progress;
use crate::base::UsageError;
use crate::files::Folder;
use crate::handin::{FolderNames, MARKER, Marker, WorkPart, WorkPattern};
use crate::lab::{Catalog, Lab};
use crate::settings::{Overrides, Ownership, Settings, Trust};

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

/// Other work that the user is in, though no marker or progress has led to it.
pub enum WorkAround {
    /// It is plainly for this lab, since it has most of what the lab reads.
    OnThisLab(PathBuf),
    /// It has a marker, an engine's file, or a part of the lab that has been begun.
    Unclear(PathBuf),
}

pub fn work_around(lab: &Lab, here: &Path) -> Option<WorkAround> {
    let pattern = WorkPattern::of(lab);
    let likeness = |top: &Path| pattern.likeness(&|way| names_in(&top.join(way)));
    let is_begun = |folder: &&Path| {
        let likeness = likeness(folder);
        // Far from here, a name that the lab uses may be anybody's.
        let has_own = |part| *folder == here && likeness.has(part);
        let holds_workdir = lab.workdir.iter().any(|it| it.starts_with(folder));
        has_own(WorkPart::EngineFile)
            || (!holds_workdir && (has_own(WorkPart::File) || likeness.has(WorkPart::BegunFolder)))
    };
    let marked = here.ancestors().find(|it| it.join(MARKER).is_file());
    let work = marked.or_else(|| here.ancestors().find(is_begun))?;
    Some(
        match work.ancestors().find(|it| likeness(it).has_most_paths) {
            Some(top) => WorkAround::OnThisLab(top.to_owned()),
            None => WorkAround::Unclear(work.to_owned()),
        },
    )
}

fn names_in(folder: &Path) -> FolderNames {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries
        .map(|it| {
            (
                it.file_name().to_string_lossy().into_owned(),
                it.path().is_dir(),
            )
        })
        .collect()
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
