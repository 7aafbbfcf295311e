//! What a file is to an engine, by its name.

use std::ffi::OsStr;

use crate::files::{RelPath, clutter};

/// How a file's name tells an engine to read it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ConfigName<'a> {
    pub stem: &'a str,
    pub is_json: bool,
    /// A `.tofu` file: OpenTofu reads it in place of its `.tf` twin, and Terraform not at all.
    pub is_tofu: bool,
}

impl<'a> ConfigName<'a> {
    pub fn of(name: &'a str) -> Option<Self> {
        let without_json = name.strip_suffix(".json");
        let (stem, extension) = without_json.unwrap_or(name).rsplit_once('.')?;
        let is_loaded = matches!(extension, "tf" | "tofu") && !name.starts_with('.');
        is_loaded.then_some(Self {
            stem,
            is_json: without_json.is_some(),
            is_tofu: extension == "tofu",
        })
    }

    /// The name of the `.tf` twin of a `.tofu` file, or the other way round.
    pub fn twin(&self) -> String {
        let extension = if self.is_tofu { "tf" } else { "tofu" };
        let json = if self.is_json { ".json" } else { "" };
        format!("{}.{extension}{json}", self.stem)
    }

    pub fn is_override(&self) -> bool {
        self.stem == "override" || self.stem.ends_with("_override")
    }
}

/// The state of the default workspace.
pub const STATE: &str = "terraform.tfstate";
/// Where the other workspaces keep theirs.
pub const WORKSPACES: &str = "terraform.tfstate.d";
pub const DEFAULT_WORKSPACE: &str = "default";
/// Where `init` keeps what it sets up.
pub const DATA_DIR: &str = ".terraform";
pub const LOCK_FILE: &str = ".terraform.lock.hcl";

/// A test file may call modules, which `init` has to install.
pub fn is_test(name: &str) -> bool {
    regex::regex!(r"\.(tf|tofu)test\.(hcl|json)$").is_match(name)
}

pub fn is_state(name: &str) -> bool {
    name.ends_with(".tfstate")
}

pub fn is_state_or_backup(name: &str) -> bool {
    is_state(name.strip_suffix(".backup").unwrap_or(name))
}

pub fn is_saved_plan(name: &str) -> bool {
    name.ends_with(".tfplan")
}

/// Whether it is a state in any of its forms, or a saved plan.
pub fn may_hold_secrets(path: &str) -> bool {
    path.contains(".tfstate") || is_saved_plan(path)
}

/// Whether it is configuration or variables in HCL's native syntax.
pub fn is_native_hcl(name: &str) -> bool {
    ConfigName::of(name).is_some_and(|name| !name.is_json) || name.ends_with(".tfvars")
}

/// Whether an engine reads it as configuration, variables or state.
pub fn is_engine_input(name: &str) -> bool {
    ConfigName::of(name).is_some() || is_variables(name) || is_state_or_backup(name)
}

pub fn is_variables(name: &str) -> bool {
    name.ends_with(".tfvars") || name.ends_with(".tfvars.json")
}

/// Whether an engine reads it without being told to.
pub fn is_loaded_unasked(name: &str) -> bool {
    let loads_itself = regex::regex!(r"^(terraform|.*\.auto)\.tfvars(\.json)?$");
    ConfigName::of(name).is_some()
        || loads_itself.is_match(name)
        || is_test(name)
        || name == LOCK_FILE
}

/// Whether the grader may read it, though no check names it: to pick an engine, to adapt a copy, to find
/// secrets, or to tell whose fault a failure is.
pub fn is_read_unasked(name: &str) -> bool {
    is_engine_input(name)
        || is_loaded_unasked(name)
        || may_hold_secrets(name)
        || name.ends_with(".sh")
}

/// Whether it shows that somebody has worked with an engine in its folder.
pub fn is_sign_of_work(name: &str) -> bool {
    name.ends_with(".tf") || name.ends_with(".tofu") || is_state(name)
}

/// Whether an engine reads it, unless it came with a tool's packages, as the examples in a `.venv` do.
pub fn is_learner_s_input(path: &RelPath) -> bool {
    let mut folders = path.as_ref().iter().flat_map(OsStr::to_str);
    is_engine_input(path.name()) && !folders.any(is_package_folder)
}

pub fn is_package_folder(name: &str) -> bool {
    matches!(name, "site-packages" | "node_modules" | ".venv")
}

/// Whether it ties a folder to one machine, or holds code that an engine would run.
pub fn is_machine_bound(name: &str) -> bool {
    clutter::is_tool_folder(name)
        || name == LOCK_FILE
        || name.ends_with(".tfstate.lock.info")
        || name.starts_with("terraform-provisioner-")
}

/// Whether it is a provider's binary that `init` has downloaded, and can download again.
pub fn is_downloaded_provider(path: &RelPath) -> bool {
    let place = regex::regex!(r"(^|/)\.terraform/providers/([^/]+/){5}terraform-provider-[^/]+$");
    place.is_match(&path.to_string())
}
