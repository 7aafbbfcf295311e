//! Changes a configuration on purpose, to see whether a lab's checks can tell.

mod attacks;
mod code;

pub use attacks::{Attack, attacks};
pub use code::{Code, Rewrite};
