//! What lets the engine at hand run a copy of the work.

pub mod adapter;
pub mod attach;
pub mod data_dir;
pub mod lock_file;
pub mod mirror;
pub mod relocation;
pub mod set_aside;
