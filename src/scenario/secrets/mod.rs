//! Keeping secrets out of all that leaves the grader.

pub mod redact;
pub mod secret_search;
pub mod short_secrets;
