//! What a course author does: write, try out, verify and publish labs.

mod course_key;
mod demo;
mod draft;
mod eval;
mod new_pack;
mod publish;
pub mod scaffold;
pub mod verify;

use std::path::Path;

pub use course_key::new_key;
pub use demo::demonstrate;
pub use draft::draft;
pub use eval::{evaluate, lab_of_course};
pub use new_pack::new_pack;
pub use publish::publish;

use crate::base::UsageError;
use crate::lab::{Catalog, Definition, LAB_FILE};
use crate::settings::Settings;

/// The labs and library checks that an author names. Without names it is the lab in `here`, or else
/// the whole course.
pub fn definitions(
    settings: &Settings,
    names: &[String],
    here: &Path,
) -> Result<Vec<Definition>, UsageError> {
    let catalog = Catalog::new(settings);
    let found = match (names, &settings.lab.asked) {
        ([], Some(lab)) => vec![catalog.definition(lab)?],
        ([], None) if here.join(LAB_FILE).is_file() => vec![catalog.definition(".")?],
        ([], None) => catalog.everything()?,
        _ => return names.iter().map(|name| catalog.definition(name)).collect(),
    };
    if found.is_empty() {
        let message =
            "this course has no lab or check yet; `iac-grader new lab labs/NAME` makes one";
        return Err(UsageError::new(message));
    }
    Ok(found)
}
