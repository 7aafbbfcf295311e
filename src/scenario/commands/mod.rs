//! Running programs in a copy, and the servers that they talk to.

pub mod init;
pub mod job;
pub mod log;
pub mod packed_services;
pub mod playing;
pub mod programs;
pub mod read_watch;
pub mod run;
pub mod servers;
pub mod sleep_hold;
pub mod typed;
