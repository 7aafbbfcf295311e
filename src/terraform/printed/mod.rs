//! What an engine prints.

pub mod errors;
pub mod output;
pub mod plan;
pub mod test_run;
pub mod transcript;
