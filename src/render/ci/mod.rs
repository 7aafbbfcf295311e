//! The formats that a grading service reads.

pub mod classroom50;
pub mod github;
pub mod gradescope;
