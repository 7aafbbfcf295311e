//! The files that a learner's servers have kept, as part of the work.

use std::path::Path;

use super::servers::files_of;
use crate::base::{Fault, OrGraderFault, Result};
use crate::files::clutter::SERVICE_FILES;
use crate::files::{Folder, RelPath, Tree, copy_all};
use crate::lab::{Lab, Service};
use crate::scenario::context::Context;

/// Where packed work has a service's files.
pub fn place_in_work(service: &Service) -> Result<RelPath> {
    RelPath::new(SERVICE_FILES)?.join(&service.name)
}

/// What the learner's server has kept: on this machine if the work is their own, or else in the work.
/// `None` if it has never run.
pub fn kept_by(service: &Service, context: &Context<'_>) -> Result<Option<Folder>> {
    let (work, place) = (context.submission, place_in_work(service)?);
    let home = context.services_home();
    let own = home.and_then(|home| Folder::open(&files_of(service, home), *work.limits()).ok());
    if own.is_none() && work.is_dir(&place)? {
        return work.below(&work.resolve(&place)?).map(Some);
    }
    if home.is_none() {
        return Err(Fault::grader(tr!(
            "What the service {name} holds was not handed in. Hand in the archive from `iac-grader pack`.",
            name = service.name
        )));
    }
    Ok(own)
}

/// Gives it to the servers that will start in `home`.
pub fn restore(context: &Context<'_>, services: &[&Service], home: &Path) -> Result<()> {
    for service in services.iter().filter(|it| it.is_packed) {
        if let Some(kept) = kept_by(service, context)? {
            copy_all(&kept, &files_of(service, home), None)?;
        }
    }
    Ok(())
}

/// Puts what the servers in `home` have kept into the work, as `pack` would.
pub fn add_to(work: &Folder, lab: &Lab, home: &Path) -> Result<()> {
    for service in lab.packed_services() {
        let to = work.root().join(place_in_work(service)?);
        match Folder::open(&files_of(service, home), *work.limits()) {
            Ok(kept) => copy_all(&kept, &to, None).map(drop)?,
            Err(_) => std::fs::create_dir_all(to).could_not("copy a service's files")?,
        }
    }
    Ok(())
}
