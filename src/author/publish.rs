//! Writes the learner's edition of a course into a folder, which may be a clone of a public repository.

mod output;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::base::{CommandError, Fault, Listener, OrGraderFault, Result, without_links};
use crate::files::{Folder, RelPath, Tree};
use crate::lab::{Catalog, Definition, Edition, course_around, lint};
use crate::settings::Settings;
use crate::terraform::{MIRROR_FOLDER, ModuleTree};
use crate::toolchain::{Host, remote_module};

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
    let mut edition = Edition::of(&course, settings)?;
    add_modules(&mut edition, Host { settings, listener })?;
    let opened = fs::create_dir_all(output).and_then(|()| Folder::open(output, settings.limits));
    let folder = opened.could_not(format_args!("write to {}", output.display()))?;
    output::write(&edition, &folder)?;
    Ok(edition)
}

/// Those that the course and its labs list, and those that they call in turn.
fn add_modules(edition: &mut Edition, host: Host<'_>) -> Result<()> {
    let (mirror, listed) = (
        host.module_mirror(),
        edition.modules.iter().chain(&host.settings.modules),
    );
    let mut pending: Vec<_> = listed.map(remote_module).collect::<Result<_>>()?;
    let mut seen = BTreeSet::new();
    while let Some(module) = pending.pop() {
        let missing = || {
            Fault::grader(format!(
                "The mirror lacks the module {module}. Run `iac-grader setup` for its lab."
            ))
        };
        let found = mirror.find(&module).ok_or_else(missing)?;
        let package = found.open(host.settings.limits)?;
        if !seen.insert((found.way.clone(), module.folder.clone())) {
            continue;
        }
        pending.extend(ModuleTree::of(&package, &RelPath::new(&module.folder)?).remote);
        for file in package.work_files()? {
            let place = Path::new(MIRROR_FOLDER).join(&found.way).join(&file);
            edition
                .files
                .insert(place, (package.read(&file)?, package.mode(&file)));
        }
    }
    Ok(())
}
