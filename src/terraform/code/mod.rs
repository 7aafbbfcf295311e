//! Configurations, as an engine would load them.

pub mod backend;
pub mod block;
mod brackets;
pub mod config;
pub mod constraint;
pub mod flow;
pub mod hcl;
pub mod modules;
pub mod remote_module;
pub mod requirements;
pub mod roots;
pub mod structure;
pub mod tokens;
pub mod variables;
