//! The commands for somebody who writes labs.

pub mod eval;
pub mod handout;
pub mod lint;
pub mod new;
pub mod publish;
pub mod schema;
pub mod verify;
