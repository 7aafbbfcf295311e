//! A grader for OpenTofu and Terraform labs. Its interface is the `iac-grader` command, which is
//! [`run`]. `docs/architecture.md` explains the layers.

// First, so that every other module has its macros.
#[macro_use]
mod base;

mod author;
mod class;
mod cli;
mod document;
mod expr;
mod files;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod git;
mod grade;
mod handin;
mod lab;
mod learner;
mod render;
#[cfg(test)]
mod robustness;
mod sandbox;
mod scenario;
mod settings;
mod stand_in;
mod terraform;
#[cfg(any(test, fuzzing))]
#[cfg_attr(fuzzing, allow(dead_code))]
mod testing;
mod toolchain;
mod value;

pub use cli::run;
