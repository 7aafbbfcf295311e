//! Finds labs and library checks: in a folder that the user names, in their course, or built in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use super::check_source::{CheckSource, built_in_checks, checks_in};
use super::lab_source::LabSource;
use super::layout::{LABS_FOLDER, course_around, id_of, lab_folders, subfolders};
use crate::base::{UsageError, is_plain, suggest};
use crate::files::FileKind;
use crate::lab::dir::DefinitionDir;
use crate::lab::dir::LAB_FILE;
use crate::lab::model::lab::Lab;
use crate::settings::{FILE_NAME, Settings};

static LABS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/labs");

/// Reads nothing from a folder that the settings do not trust.
pub struct Catalog<'a> {
    settings: &'a Settings,
}

/// What an author works on.
pub enum Definition {
    Lab(LabSource),
    Check(CheckSource),
}

impl<'a> Catalog<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings }
    }

    /// The lab that the settings pick. `marked` is the one that the work's marker names.
    pub fn chosen_lab(&self, marked: Option<&str>) -> Result<LabSource, UsageError> {
        let choice = &self.settings.lab;
        let wanted = choice.pick(marked, &self.lab_ids())?;
        let id = id_of(wanted.as_ref());
        // Work that was started from the learners' edition can so be graded with the full course.
        let was_started = choice.asked.is_none() && choice.started.is_some();
        if was_started && choice.is_course_named && self.own_ids().contains(&id) {
            return self.lab(&id);
        }
        self.lab(wanted)
    }
    /// `wanted` is an id, or the path of a lab's folder. The course's labs hide built-in ones.
    pub fn lab(&self, wanted: &str) -> Result<LabSource, UsageError> {
        if is_plain(wanted) {
            let mut folders = self.own_labs();
            folders.retain(|folder| folder.ends_with(wanted));
            match &folders[..] {
                [] => {}
                [only] => return self.lab_at(only, wanted),
                [first, second, ..] => {
                    let (first, second) = (first.display(), second.display());
                    let message = format!("{first} and {second} have the same id; rename one");
                    return Err(UsageError::new(message));
                }
            }
            if let Some(dir) = LABS.get_dir(wanted) {
                return Ok(built_in_lab(wanted, dir));
            }
        }
        match Path::new(wanted) {
            file if file.ends_with(LAB_FILE) => self.lab_at(folder_of(file), wanted),
            folder => self.lab_at(folder, wanted),
        }
    }

    fn lab_at(&self, path: &Path, wanted: &str) -> Result<LabSource, UsageError> {
        let dir = DefinitionDir::open(path, self.settings.limits);
        let dir = dir.map_err(|error| self.unknown_lab(wanted, &error))?;
        if !self.settings.trust.allows(path) {
            let message =
                format!("the lab {wanted} is inside the submission, so it is not trusted");
            return Err(UsageError::new(message));
        }
        let root = dir.path.clone().unwrap_or_default();
        let courses = course_around(&root)
            .into_iter()
            .chain(self.settings.course.as_deref());
        let shared_checks = courses.filter_map(|course| self.open(&course.join("checks")));

        Ok(LabSource {
            id: id_of(&root),
            dir,
            own_checks: self.open(&path.join("checks")),
            shared_checks: shared_checks.chain([built_in_checks()]).collect(),
        })
    }

    /// A lab as `lab` takes it, or a library check by its name or path.
    pub fn definition(&self, wanted: &str) -> Result<Definition, UsageError> {
        if let Some(check) = self.check_at(Path::new(wanted)) {
            return Ok(Definition::Check(check));
        }
        self.lab(wanted).map(Definition::Lab).or_else(|unknown| {
            let dirs = [self.in_course("checks"), Some(built_in_checks())];
            let mut checks = dirs.iter().flatten().flat_map(checks_in);
            let check = checks.find(|check| check.name == wanted);
            check.map(Definition::Check).ok_or(unknown)
        })
    }

    fn check_at(&self, file: &Path) -> Option<CheckSource> {
        if !file.is_file() || file.ends_with(LAB_FILE) {
            return None;
        }
        let name = file.file_name()?.to_str()?.strip_suffix(".toml")?;
        Some(CheckSource {
            name: name.to_owned(),
            dir: self.open(folder_of(file))?,
        })
    }

    /// The course's labs and library checks, or outside a course the built-in ones.
    pub fn everything(&self) -> Result<Vec<Definition>, UsageError> {
        let (ids, checks) = match (self.in_course(LABS_FOLDER), self.in_course("checks")) {
            (None, None) => (built_in_ids(), Some(built_in_checks())),
            (_, checks) => (self.own_ids(), checks),
        };
        let mut all = Vec::new();
        for id in ids {
            all.push(Definition::Lab(self.lab(&id)?));
        }
        all.extend(checks.iter().flat_map(checks_in).map(Definition::Check));
        Ok(all)
    }

    /// The ids of the course's labs and the built-in ones.
    pub fn lab_ids(&self) -> BTreeSet<String> {
        self.own_ids().into_iter().chain(built_in_ids()).collect()
    }

    /// The ids of the labs that the course teaches, in order: those in its sections, and then its others.
    /// Empty outside a course.
    pub fn taught(&self) -> Vec<String> {
        let mut ids = Vec::from_iter(self.settings.syllabus.labs().cloned());
        let mut others = self.own_ids();
        others.retain(|id| !ids.contains(id));
        ids.extend(self.in_order(others));
        ids
    }

    /// The built-in labs, in teaching order.
    pub fn built_in(&self) -> Vec<String> {
        self.in_order(built_in_ids())
    }

    fn in_order(&self, mut ids: Vec<String>) -> Vec<String> {
        let order = |id: &String| self.lab(id).ok()?.order();
        ids.sort_by_cached_key(|id| (order(id).unwrap_or(u32::MAX), id.clone()));
        ids
    }

    /// Fails if a section lists a lab that there is not.
    pub fn check_sections(&self) -> Result<(), UsageError> {
        let known = self.lab_ids();
        let listed = self.settings.syllabus.labs();
        let unknown = listed.filter(|id| !known.contains(*id));
        UsageError::all(unknown.map(|id| {
            let choices = suggest(id, &known);
            UsageError::new(format!(
                "a section of {FILE_NAME} lists the unknown lab `{id}`{choices}"
            ))
        }))
    }

    /// What `start` takes for the lab that is taught next: by the course's sections, or else by the
    /// `order` of the labs beside this one.
    pub fn lab_after(&self, lab: &Lab) -> Option<String> {
        if !self.settings.syllabus.labs().any(|id| *id == lab.id) {
            return self.next_by_order(lab);
        }
        let mut later = self.taught().into_iter().skip_while(|id| *id != lab.id);
        let next = self.lab(&later.nth(1)?).ok()?;
        Some(next.dir.address(&next.id))
    }

    fn next_by_order(&self, lab: &Lab) -> Option<String> {
        let place = (lab.intro.order?, lab.id.clone());
        let beside = match &lab.dir.path {
            Some(path) => {
                let folders = match course_around(path) {
                    Some(course) => lab_folders(course),
                    None => subfolders(path.parent()?),
                };
                folders.iter().map(|it| it.display().to_string()).collect()
            }
            None => built_in_ids(),
        };
        let later = |address: String| {
            let other = self.lab(&address).ok()?;
            let its_place = (other.order()?, other.id);
            (its_place > place).then_some((its_place, address))
        };
        let (_, address) = beside.into_iter().filter_map(later).min()?;
        Some(address)
    }

    fn own_labs(&self) -> Vec<PathBuf> {
        let course = self.settings.course.as_deref();
        let mut folders = course.map(lab_folders).unwrap_or_default();
        folders.retain(|folder| self.settings.trust.allows(folder));
        folders
    }

    fn own_ids(&self) -> Vec<String> {
        self.own_labs().iter().map(|folder| id_of(folder)).collect()
    }

    fn in_course(&self, folder: &str) -> Option<DefinitionDir> {
        self.open(&self.settings.course.as_ref()?.join(folder))
    }

    fn open(&self, path: &Path) -> Option<DefinitionDir> {
        let dir = DefinitionDir::open(path, self.settings.limits).ok()?;
        self.settings.trust.allows(path).then_some(dir)
    }

    fn unknown_lab(&self, wanted: &str, error: &std::io::Error) -> UsageError {
        if !is_plain(wanted) {
            return UsageError::new(format!("cannot open the lab folder {wanted}: {error}"));
        }
        let choices = suggest(wanted, self.lab_ids());
        UsageError::new(tr!("unknown lab `{wanted}`{choices}", wanted, choices))
    }
}

fn built_in_lab(id: &str, dir: &'static Dir<'static>) -> LabSource {
    LabSource {
        id: id.to_owned(),
        dir: DefinitionDir::built_in(dir, format!("labs/{id}")),
        own_checks: dir
            .get_dir(dir.path().join("checks"))
            .map(|dir| DefinitionDir::built_in(dir, format!("labs/{id}/checks"))),
        shared_checks: vec![built_in_checks()],
    }
}

fn folder_of(file: &Path) -> &Path {
    let parent = file.parent().filter(|parent| *parent != "");
    parent.unwrap_or(Path::new("."))
}

fn built_in_ids() -> Vec<String> {
    DefinitionDir::built_in(&LABS, LABS_FOLDER.to_owned()).names(".", FileKind::Dir)
}

impl Definition {
    pub fn name(&self) -> &str {
        match self {
            Self::Lab(lab) => &lab.id,
            Self::Check(check) => &check.name,
        }
    }
}
