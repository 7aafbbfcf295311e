//! The files and the output of OpenTofu and Terraform. The readers here judge nothing.

mod adapter;
mod backend;
pub mod config;
mod constraint;
mod data_dir;
pub mod hcl;
mod lock;
pub mod names;
pub mod output;
pub mod plan;
mod provenance;
mod release;
mod relocation;
mod requirements;
pub mod saved_plan;
mod secrets;
pub mod state;
pub mod test_run;
pub mod transcript;
mod writer;

pub use adapter::{Adapter, LiftedPin};
pub use backend::{Backend, REMOTE_BACKENDS, files_behind_plan, out_of_reach, variables_file};
pub use constraint::Constraint;
pub use data_dir::{Dependencies, ProviderBuild};
pub use lock::{is_locked, locked_states};
pub use provenance::{Provenance, asks_for_its_folder};
pub use release::{Flavour, Release};
pub use relocation::{Relocation, is_quotable};
pub use requirements::{Requirement, requirements};
pub use secrets::Secrets;
pub use writer::Writer;
