//! How far a learner has come, and going back to where a step passed.

pub mod checkpoint;
pub mod contents;
pub mod fingerprint;
pub mod memory;
pub mod record;
pub mod reset;
