//! Whose fault a failure is. One that may not be the learner's gives no verdict.

mod doubts;
pub mod lacks;
pub mod machine_faults;
pub mod other_engine;
mod other_release;
pub mod syntax_error;
