//! A submission's Git history.

mod handed_in;
mod reaching;
mod reader;

pub use reader::History;
