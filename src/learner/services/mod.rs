//! A learner's own shell, with a lab's programs and servers.

pub mod exports;
pub mod private_home;
pub mod shell;
pub mod store;
