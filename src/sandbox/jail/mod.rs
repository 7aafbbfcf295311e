//! What a command may reach, and the helpers that confine it.

pub mod attached;
pub mod bridge;
pub mod command;
pub mod gaps;
pub mod launch;
pub mod launcher;
pub mod spare_user;
