//! The id from which a lab derives one learner's variant.

use std::fmt;
use std::fmt::Display;
use std::str::FromStr;

use regex::regex;
use serde::{Deserialize, Serialize};

use crate::base::folded;

/// The same however it was typed. It may come from a submission, so it has nothing that a shell or
/// a configuration would read as code.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LearnerId(String);

impl FromStr for LearnerId {
    type Err = &'static str;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        let id = folded(typed);
        match regex!(r"^[\p{L}\p{N}][\p{L}\p{N}._@+-]{0,99}$").is_match(&id) {
            true => Ok(Self(id)),
            false => Err(
                "give your login, number or email address: up to 100 letters, digits and . _ @ + -, with no space",
            ),
        }
    }
}

impl Display for LearnerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
