//! The labs that a learner can do.

use super::locate::current_work;
use super::progress::Progress;
use crate::base::{Listener, UsageError};
use crate::lab::{Catalog, Lab};
use crate::settings::{Overrides, Trust};

/// The course's and any other that was started, and then the built-in ones. Each group is in teaching order.
pub fn known_labs(
    overrides: &Overrides,
    progress: &[Progress],
    listener: &dyn Listener,
) -> Result<Vec<Lab>, UsageError> {
    let here = current_work(overrides);
    let current = here.as_deref().and_then(Progress::of);
    let started_with = current.as_ref().map(|progress| &progress.started_with);
    let settings = overrides.settings_for(Trust::all_but(here), started_with)?;

    let catalog = Catalog::new(&settings);
    let started = progress.iter().map(|it| it.started_with.lab.clone());
    let mut labs: Vec<Lab> = Vec::new();
    for name in catalog.lab_ids().into_iter().chain(started) {
        let source = catalog.lab(&name);
        match source.and_then(|source| source.load_translated(&settings)) {
            Ok(lab) if labs.iter().any(|it| it.address() == lab.address()) => {}
            Ok(lab) => labs.push(lab),
            Err(_) => listener.warn(&tr!(
                "The lab {name} cannot be read. `iac-grader lint {name}` says why.",
                name
            )),
        }
    }
    labs.sort_by_key(|lab| (lab.dir.path.is_none(), lab.intro.order.unwrap_or(u32::MAX)));
    Ok(labs)
}
