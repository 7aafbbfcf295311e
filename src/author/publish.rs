//! Writes the learner's edition of a course into a folder, which may be a clone of a public repository.

mod output;

use std::fs;
use std::path::Path;

use crate::base::{CommandError, Listener, OrGraderFault, Result, without_links};
use crate::files::Folder;
use crate::lab::{Catalog, Definition, Edition, course_around, lint};
use crate::settings::Settings;

pub fn publish(
    settings: &Settings,
    output: &Path,
    listener: &dyn Listener,
) -> Result<Edition, CommandError> {
    if settings.lab.asked.is_some() {
        return Err(CommandError::usage(
            "`publish` writes the whole course, and takes no `--lab`",
        ));
    }
    let definitions = Catalog::new(settings).everything()?;
    let is_own_lab = |it: &Definition| matches!(it, Definition::Lab(lab) if lab.dir.path.is_some());
    let has_labs = definitions.iter().any(is_own_lab) || !settings.syllabus.sections.is_empty();
    let (Some(course), true) = (settings.course.as_deref().map(without_links), has_labs) else {
        return Err(CommandError::usage(
            "there is no course here; go into one, or give its grader.toml to --config",
        ));
    };
    let destination = without_links(output);
    if course.starts_with(&destination) || course_around(&destination) == Some(&course) {
        return Err(CommandError::usage(
            "the edition would be mixed with the course; give it a folder of its own",
        ));
    }
    lint(settings, &definitions, false, listener)?;
    let edition = Edition::of(&course, settings)?;
    let opened = fs::create_dir_all(output).and_then(|()| Folder::open(output, settings.limits));
    let folder = opened.could_not(format_args!("write to {}", output.display()))?;
    output::write(&edition, &folder)?;
    Ok(edition)
}
