//! Writes the learner's edition of a course into a folder, which may be a clone of a public repository.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::base::text::{decode, join};
use crate::base::{CommandError, Listener, OrGraderFault, Result, without_links};
use crate::files::{Folder, RelPath, Tree};
use crate::lab::{Catalog, Definition, Edition, course_around, lint};
use crate::settings::Settings;

/// Lists the files of the last edition, which are the only ones that the next may replace or remove.
const CONTENTS: &str = ".iac-grader-edition";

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
    let course = settings.course.as_deref().filter(|_| has_labs);
    let Some(course) = course.map(without_links) else {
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
    write(
        &edition,
        &opened.could_not(format_args!("write to {}", output.display()))?,
    )?;
    Ok(edition)
}

fn write(edition: &Edition, folder: &Folder) -> Result<(), CommandError> {
    let contents = RelPath::new(CONTENTS)?;
    let listed = decode(&folder.read(&contents).unwrap_or_default());
    let earlier = BTreeSet::from_iter(listed.lines().flat_map(RelPath::new));
    let paths: BTreeSet<RelPath> = edition
        .files
        .keys()
        .map(RelPath::new)
        .collect::<Result<_>>()?;
    for path in paths.difference(&earlier) {
        if folder.handle().symlink_metadata(path).is_ok() {
            let path = folder.root().join(path);
            let message = format!("{} exists, and is from no earlier edition", path.display());
            return Err(CommandError::usage(message));
        }
    }
    // Listed first, so that a run which is cut short leaves nothing that the next would not know.
    let list =
        |paths: &BTreeSet<RelPath>| folder.write(&contents, (join(paths, "\n") + "\n").as_bytes());
    list(&(&earlier | &paths))?;
    for path in &earlier {
        let _ = folder.handle().remove_file(path);
        // Each of these works only on a folder that is empty now.
        for above in path.as_ref().ancestors().skip(1) {
            let _ = folder.handle().remove_dir(above);
        }
    }
    for (path, (bytes, mode)) in &edition.files {
        let path = RelPath::new(path)?;
        folder.write(&path, bytes)?;
        folder.set_mode(&path, *mode)?;
    }
    for path in &edition.folders {
        folder.make_folder(&RelPath::new(path)?)?;
    }
    Ok(list(&paths)?)
}
