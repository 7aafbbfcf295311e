//! Applies work that comes as code alone, once for all the checks of a grading.

mod applied;
mod attempt;
mod builder;
pub mod drawing;
pub mod known_applies;
pub mod outcome;
pub mod reading;
mod search;
mod supplied_files;
