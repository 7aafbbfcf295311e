//! The labs that a learner can do.

use super::locate::current_work;
use super::progress::record::Progress;
use crate::base::{Listener, UsageError, i18n};
use crate::lab::{Catalog, Lab, require_language};
use crate::settings::{Overrides, Syllabus, Trust};

/// In a course, its labs. Anywhere else, any that was started and then the built-in ones.
pub fn known_labs(
    overrides: &Overrides,
    progress: &[Progress],
    listener: &dyn Listener,
) -> Result<(Syllabus, Vec<Lab>), UsageError> {
    let here = current_work(overrides);
    let current = here.as_deref().and_then(Progress::of);
    let started_with = current.as_ref().map(|progress| &progress.started_with);
    let settings = overrides.settings_for(Trust::all_but(here), started_with)?;
    let catalog = Catalog::new(&settings);
    let mut names = catalog.taught();
    let mut syllabus = &settings.syllabus;
    if names.is_empty() {
        syllabus = &settings.built_in_syllabus;
        let built_in = catalog.built_in();
        names.extend(progress.iter().map(|it| it.started_with.lab.clone()));
        names.retain(|name| !built_in.contains(name));
        names.extend(built_in);
    }
    let mut labs: Vec<Lab> = Vec::new();
    for name in names {
        let source = catalog.lab(&name);
        match source.and_then(|source| source.load(&settings, &i18n::code())) {
            Ok(lab) if labs.iter().any(|it| it.address() == lab.address()) => {}
            Ok(lab) => labs.push(lab),
            Err(_) => listener.warn(&tr!(
                "The lab {name} cannot be read. `iac-grader lint {name}` says why.",
                name
            )),
        }
    }
    require_language(labs.iter().map(|lab| &lab.dir))?;
    Ok((syllabus.clone(), labs))
}
