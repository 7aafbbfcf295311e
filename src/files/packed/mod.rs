//! Archives: reading them, and unpacking them within the limits.

pub mod archive;
pub mod unpack;
pub mod zipped;
