//! The scratch copy that a check works in, and what surrounds it.

pub mod as_written;
pub mod large_folders;
mod making;
pub mod provider_pins;
pub mod scratch;
pub mod surroundings;
pub mod work;
