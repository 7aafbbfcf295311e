//! The files and the output of OpenTofu and Terraform. The readers here judge nothing.

mod adapt;
mod code;
pub mod names;
mod printed;
mod release;
pub mod rewrite;
mod stored;

pub use adapt::adapter::{Adapter, LiftedPin};
pub use adapt::attach::{ATTACHED_PROVIDERS, attached_providers, warm_up};
pub use adapt::data_dir::{Dependencies, ProviderBuild};
pub use adapt::lock_file;
pub use adapt::mirror::{MIRROR_FOLDER, MIRRORED, ModuleMirror};
pub use adapt::relocation::{Relocation, is_quotable};
pub use adapt::set_aside;
pub use code::backend::{
    Backend, REMOTE_BACKENDS, default_state, files_behind_plan, out_of_reach, variables_file,
};
pub use code::config;
pub use code::constraint::Constraint;
pub use code::flow::{Flow, Influence};
pub use code::hcl;
pub use code::modules::{MOST_MODULE_CALLS, ModuleTree, local_calls};
pub use code::remote_module::{DEFAULT_BRANCH, RemoteModule};
pub use code::requirements::{BUILT_IN_PROVIDER, Requirement, locked_versions, requirements};
pub use code::roots::Configurations;
pub use code::structure::block_shapes;
pub use code::tokens::{TokenKind, tokens};
pub use code::variables::{VariableFile, VariableFileKind, VariableType, texts_in_validations};
pub use printed::errors::EngineError;
pub use printed::output;
pub use printed::plan;
pub use printed::test_run;
pub use printed::transcript;
pub use release::{Flavour, Release, version_numbers};
pub use stored::inventory::{BuiltResource, DECLARATION_FIELDS, Inventory};
pub use stored::lock::{is_locked, locked_states};
pub use stored::provenance::{Provenance, asks_for_its_folder};
pub use stored::saved_plan;
pub use stored::secrets::Secrets;
pub use stored::state;
pub use stored::writer::Writer;
