//! Who is in a class, and whose each submission is.

pub mod learner_ids;
pub mod matching;
pub mod person;
pub mod plausibility;
pub mod roster;
