//! From TOML to the model, with every mistake at its line and column.

pub mod actions;
pub mod check;
pub mod command_limits;
// Its tables have one row to a line.
#[rustfmt::skip]
pub mod keys;
pub mod functions;
pub mod lab;
pub mod library;
pub mod order;
pub mod points;
pub mod syntax;
pub mod verb;
