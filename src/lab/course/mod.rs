//! Finding the labs and library checks of a course, and looking at them all together.

pub mod catalog;
pub mod check_source;
pub mod lab_source;
pub mod layout;
pub mod lint;
#[cfg(test)]
mod reference;
