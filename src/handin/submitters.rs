//! Who handed an upload in, as Gradescope's `submission_metadata.json` says.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::base::text::{decode, join};
use crate::base::{Fault, Result, UsageError};
use crate::settings::LearnerId;

/// The ids that they may have started the lab with. A team has several people's.
#[derive(Clone, Serialize, Deserialize)]
pub struct Submitters(Vec<LearnerId>);

impl Submitters {
    pub fn read(path: &Path) -> Result<Self, UsageError> {
        let name = path.display();
        let bytes = std::fs::read(path);
        let bytes =
            bytes.map_err(|error| UsageError::new(format!("cannot read {name}: {error}")))?;
        let metadata: Json = serde_json::from_str(&decode(&bytes)).unwrap_or_default();
        let mut ids = Vec::new();
        for user in metadata["users"].as_array().into_iter().flatten() {
            let email = user["email"].as_str().unwrap_or_default();
            let login = email.split('@').next().unwrap_or_default();
            let number = user["sid"].as_u64().map(|it| it.to_string());
            let student_id = user["sid"].as_str().or(number.as_deref());
            let names = [email, login].into_iter().chain(student_id);
            ids.extend(names.flat_map(str::parse::<LearnerId>));
        }
        if ids.is_empty() {
            return Err(UsageError::new(format!(
                "{name} is no submission_metadata.json: it has no `users` with an `email` or a `sid`"
            )));
        }
        Ok(Self(ids))
    }

    /// Fails for another id, which may be a classmate's or a slip. Only a person can tell which.
    pub fn confirm(&self, claimed: Option<LearnerId>) -> Result<()> {
        let own = join(&self.0, ", ");
        match claimed {
            Some(id) if self.0.contains(&id) => Ok(()),
            Some(id) => Err(Fault::wrong(tr!(
                "The work was started for {id}, and whoever handed it in is known as {own}. Start the lab with one of those ids, or ask your instructor.",
                id,
                own
            ))),
            None => Err(Fault::wrong(tr!(
                "The work does not say whose variant it is. Hand in what `iac-grader pack` makes."
            ))),
        }
    }
}
