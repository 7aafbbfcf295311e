//! What lets the engine at hand run a copy of the work.

pub mod adapter;
pub mod attach;
pub mod data_dir;
pub mod relocation;
