//! Changes a configuration on purpose, to see whether a lab's checks can tell.

mod attacks;
mod code;
mod harmless;

pub use attacks::{Attack, attacks};
pub use code::{Code, Rewrite};
pub use harmless::{in_module, lifted, renamed};
