//! Configurations, as an engine would load them.

pub mod backend;
pub mod block;
mod brackets;
pub mod config;
pub mod constraint;
pub mod hcl;
pub mod requirements;
