//! Finds labs and library checks: in a folder that the user names, in their course, or built in.

use std::collections::BTreeSet;
use std::path::Path;

use include_dir::{Dir, include_dir};

use super::check_source::{CheckSource, checks_in};
use super::dir::DefinitionDir;
use super::lab_source::{LAB_FILE, LabSource};
use super::model::Lab;
use crate::base::text::is_plain;
use crate::base::{UsageError, suggest};
use crate::files::FileKind;
use crate::settings::Settings;

static LABS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/labs");
static CHECKS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/checks");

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
        self.lab(self.settings.lab.pick(marked, &self.lab_ids())?)
    }
    /// `wanted` is an id, or the path of a lab's folder. The course's labs hide built-in ones.
    pub fn lab(&self, wanted: &str) -> Result<LabSource, UsageError> {
        if is_plain(wanted) {
            if let Some(course) = &self.settings.course
                && let path = course.join("labs").join(wanted)
                && path.is_dir()
                && self.settings.trust.allows(&path)
            {
                return self.lab_at(&path, wanted);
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
        let courses = [course_around(&root), self.settings.course.as_deref()]
            .into_iter()
            .flatten();
        let shared_checks = courses.filter_map(|course| self.open(&course.join("checks")));
        let id = root.file_name().unwrap_or_default().to_string_lossy();
        Ok(LabSource {
            id: id.into_owned(),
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
        let (labs, checks) = match (self.in_course("labs"), self.in_course("checks")) {
            (None, None) => (Some(built_in_labs()), Some(built_in_checks())),
            own => own,
        };
        let mut all = Vec::new();
        for id in labs.iter().flat_map(|labs| labs.names(".", FileKind::Dir)) {
            all.push(Definition::Lab(self.lab(&id)?));
        }
        all.extend(checks.iter().flat_map(checks_in).map(Definition::Check));
        Ok(all)
    }

    /// The ids of the course's labs and the built-in ones.
    pub fn lab_ids(&self) -> BTreeSet<String> {
        let dirs = self.in_course("labs").into_iter().chain([built_in_labs()]);
        dirs.flat_map(|dir| dir.names(".", FileKind::Dir)).collect()
    }

    /// What `start` takes for the lab that is taught next, among those beside this one.
    pub fn lab_after(&self, lab: &Lab) -> Option<String> {
        let place = (lab.intro.order?, lab.id.clone());
        let beside = match &lab.dir.path {
            Some(path) => self.open(path.parent()?)?,
            None => built_in_labs(),
        };
        let later = |id: String| {
            let address = match &beside.path {
                Some(folder) => folder.join(&id).display().to_string(),
                None => id.clone(),
            };
            let its_place = (self.lab(&address).ok()?.order()?, id);
            (its_place > place).then_some((its_place, address))
        };
        let ids = beside.names(".", FileKind::Dir).into_iter();
        ids.filter_map(later).min().map(|(_, address)| address)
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

/// The course of a lab that lies in its `labs/`.
pub fn course_around(lab: &Path) -> Option<&Path> {
    lab.parent().filter(|labs| labs.ends_with("labs"))?.parent()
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

fn built_in_labs() -> DefinitionDir {
    DefinitionDir::built_in(&LABS, "labs".to_owned())
}

pub fn built_in_checks() -> DefinitionDir {
    DefinitionDir::built_in(&CHECKS, "checks".to_owned())
}

impl Definition {
    pub fn name(&self) -> &str {
        match self {
            Self::Lab(lab) => &lab.id,
            Self::Check(check) => &check.name,
        }
    }
}
