//! The commands for somebody who is doing a lab.

pub mod keyboard;
pub mod labs;
pub mod lesson;
pub mod pack;
pub mod reset;
pub mod shell;
pub mod solution;
pub mod start;
pub mod watch;
