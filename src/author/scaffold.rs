//! The first files of a lab, a library check or a translation. None is ever overwritten.

use std::io::Write;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use crate::base::i18n::Language;
use crate::base::{
    CommandError, OrGraderFault, Result, UsageError, atomic, is_plain, require_empty,
};
use crate::files::{Embedded, RelPath, Tree};
use crate::lab::{Definition, LabSource, course_around, locale_file, translatable};
use crate::settings::{FILE_NAME, Settings};

static LAB: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/templates/lab");
const CHECK: &str = include_str!("../../templates/check.toml");

/// Paths, each with its content and its mode.
pub type NewFiles = Vec<(PathBuf, Vec<u8>, u32)>;

/// The umask narrows these.
const PLAIN: u32 = 0o666;
const SCRIPT: u32 = 0o777;

/// A lab's files, each with its content and whether it is a script.
pub type LabFiles = Vec<(RelPath, Vec<u8>, bool)>;

/// A copy of `model`, or else of the template.
pub fn copy_of(model: Option<&LabSource>) -> Result<LabFiles> {
    let template: &dyn Tree = match model {
        Some(lab) => &*lab.dir.files,
        None => &Embedded(&LAB),
    };
    let read = |path: RelPath| {
        Ok((
            path.clone(),
            template.read(&path)?,
            template.is_executable(&path),
        ))
    };
    template.work_files()?.into_iter().map(read).collect()
}

pub fn placed(files: LabFiles, dir: &Path) -> NewFiles {
    let place = |(path, bytes, is_script)| {
        (
            dir.join(path),
            bytes,
            if is_script { SCRIPT } else { PLAIN },
        )
    };
    files.into_iter().map(place).collect()
}

/// In `labs/NAME`, this includes the course's settings if it has none. `content` is given the lab's id.
pub fn lab(
    dir: &Path,
    content: impl FnOnce(&str) -> Result<LabFiles, CommandError>,
) -> Result<NewFiles, CommandError> {
    let absolute = std::path::absolute(dir).could_not("find the current folder")?;
    let id = absolute.file_name().unwrap_or_default().to_string_lossy();
    require_plain(&id)?;
    require_empty(dir)?;
    let mut files = placed(content(&id)?, dir);
    let settings = course_around(dir).map(|course| course.join(FILE_NAME));
    if let Some(path) = settings.filter(|path| !path.exists()) {
        let comment = "# The course's settings. `iac-grader schema settings` describes every key.";
        let text = format!("{comment}\nformat = 1\ndefault_lab = \"{id}\"\n");
        files.push((path, text.into(), PLAIN));
    }
    Ok(files)
}

/// In the course, if `here` is part of one.
pub fn check(name: &str, settings: &Settings, here: &Path) -> Result<NewFiles, UsageError> {
    require_plain(name)?;
    let course = settings.course.clone().filter(|it| here.starts_with(it));
    let file = course
        .unwrap_or_default()
        .join(format!("checks/{name}.toml"));
    Ok(vec![(file, CHECK.into(), PLAIN)])
}

/// Every text as it is, to be translated.
pub fn locale(language: &str, definitions: &[Definition]) -> Result<NewFiles, UsageError> {
    if Language::named(language).is_none_or(|it| it.code() != language) {
        let message = format!("`{language}` is no language code; give one such as `ja` or `de`");
        return Err(UsageError::new(message));
    }
    let mut files = NewFiles::new();
    let mut add = |folder: &Path, ending: &str, content| {
        files.push((
            folder.join(format!("locales/{language}.{ending}")),
            content,
            PLAIN,
        ));
    };
    for definition in definitions {
        for (dir, texts) in translatable(definition)? {
            let built_in =
                || UsageError::new(format!("{} is built in; name a folder", dir.location));
            let folder = dir.path.as_ref().ok_or_else(built_in)?;
            add(folder, "toml", locale_file(texts.iter()).into());
        }
        if let Definition::Lab(lab) = definition
            && let Some((folder, markdown)) = lab.dir.path.as_ref().zip(lab.markdown()?)
        {
            add(folder, "md", markdown);
        }
    }
    // All the checks of a folder share one file.
    files.dedup();
    Ok(files)
}

/// Writes nothing if any of them exists.
pub fn create(files: &NewFiles) -> Result<(), CommandError> {
    let mut paths = files.iter().map(|(path, ..)| path);
    if let Some(path) = paths.find(|path| path.symlink_metadata().is_ok()) {
        let path = path.display();
        return Err(CommandError::usage(format!("{path} exists already")));
    }
    for (path, bytes, mode) in files {
        atomic::fill(path, *mode, |file| file.write_all(bytes))?;
    }
    Ok(())
}

fn require_plain(name: &str) -> Result<(), UsageError> {
    if !is_plain(name) || name.contains('.') {
        let message = format!("`{name}` will not do as a name; use letters, digits, `-` and `_`");
        return Err(UsageError::new(message));
    }
    Ok(())
}
