//! Where a configuration keeps its state.

use std::path::{Path, PathBuf};

use super::config;
use crate::base::{Fault, Result};
use crate::files::{Folder, RelPath, Tree};
use crate::terraform::names;
use crate::terraform::stored::state;
use crate::value::Value;

/// The backends that need a server. Any other name is left for the engine to refuse.
pub const REMOTE_BACKENDS: [&str; 11] = [
    "azurerm",
    "consul",
    "cos",
    "gcs",
    "http",
    "kubernetes",
    "oci",
    "oss",
    "pg",
    "remote",
    "s3",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Backend {
    /// No block names one.
    Implied,
    Local(LocalBackend),
    /// With its type, such as `s3` or `cloud`.
    Remote(String),
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct LocalBackend {
    pub path: Option<String>,
    pub workspace_dir: Option<String>,
    /// Whether some of this was given to `init` with `-backend-config`, and is not in the code.
    pub is_partial: bool,
}

impl Backend {
    /// A configuration that cannot be read has the implied one. The engine will say what is wrong.
    pub fn of(folder: &Folder, dir: &RelPath) -> Self {
        for settings in config::in_folder(folder, dir)
            .unwrap_or_default()
            .of_kind("terraform")
        {
            if settings.of_kind("cloud").next().is_some() {
                return Self::Remote("cloud".to_owned());
            }
            for backend in settings.of_kind("backend") {
                if REMOTE_BACKENDS.contains(&backend.label()) {
                    return Self::Remote(backend.label().to_owned());
                }
                if backend.label() == "local" {
                    let given = given_to_init(folder, dir).unwrap_or(Value::NULL);
                    return Self::Local(LocalBackend::new(
                        &Value::map(backend.attrs.clone()),
                        &given,
                    ));
                }
            }
        }
        Self::Implied
    }

    /// Whether it is a remote one of these types.
    pub fn is_one_of(&self, types: &[String]) -> bool {
        matches!(self, Self::Remote(kind) if types.contains(kind))
    }

    /// The file of a workspace's state, counted from the top. Fails if it is outside the folder.
    pub fn state_path(&self, folder: &Folder, dir: &RelPath, workspace: &str) -> Result<RelPath> {
        let local = match self {
            Self::Local(local) => local.clone(),
            _ => LocalBackend::default(),
        };
        let path = if workspace == names::DEFAULT_WORKSPACE {
            local.path.unwrap_or(names::STATE.to_owned())
        } else {
            let workspaces = local.workspace_dir.as_deref().unwrap_or(names::WORKSPACES);
            format!("{workspaces}/{workspace}/{}", names::STATE)
        };
        let whole = Path::new(&path);
        let found = match folder.inside(whole) {
            Some(inside) => RelPath::new(inside).ok(),
            None if whole.is_absolute() => moved_with_the_work(folder, whole),
            None => dir.join(whole).ok(),
        };
        found.ok_or_else(|| Fault::grader(out_of_reach(dir)))
    }

    /// The absolute path that its `path` gives the folder, if it has one.
    pub fn root(&self, folder: &Folder) -> Option<PathBuf> {
        let Self::Local(LocalBackend {
            path: Some(path), ..
        }) = self
        else {
            return None;
        };
        let path = Path::new(path);
        let inside = moved_with_the_work(folder, path).filter(|_| path.is_absolute())?;
        path.ancestors().nth(inside.depth()).map(Path::to_owned)
    }
}

/// The state of the default workspace of the configuration in `dir`.
pub fn default_state(folder: &Folder, dir: &RelPath) -> Result<RelPath> {
    Backend::of(folder, dir).state_path(folder, dir, names::DEFAULT_WORKSPACE)
}

pub fn out_of_reach(dir: &RelPath) -> String {
    tr!(
        "The backend in {folder} keeps the state outside the submission, where the grader cannot read it. Keep it in the folder.",
        folder = dir.as_folder()
    )
}

/// The file that an absolute path ends with. Its name alone is not enough, since an old state is
/// likely to have the same.
fn moved_with_the_work(folder: &Folder, absolute: &Path) -> Option<RelPath> {
    let endings = absolute
        .ancestors()
        .flat_map(|root| absolute.strip_prefix(root));
    let mut endings = endings.take(folder.limits().depth).flat_map(RelPath::new);
    endings.find(|path| path.depth() > 1 && folder.is_file(path).unwrap_or(false))
}

impl LocalBackend {
    fn new(written: &Value, given: &Value) -> Self {
        let text = |settings: &Value, key: &str| Some(settings.find(key)?.str().ok()?.to_owned());
        let is_only_given = |key| written.find(key).is_none() && text(given, key).is_some();
        let setting = |key: &str| match text(written, key) {
            // OpenTofu allows variables here, and `init` has noted what they came to.
            Some(template) if template.contains("${") => text(given, key),
            literal => literal.or(text(given, key)),
        };
        Self {
            path: setting("path"),
            workspace_dir: setting("workspace_dir"),
            is_partial: is_only_given("path") || is_only_given("workspace_dir"),
        }
    }
}

/// What a plan in `dir` compares the code with: the state, or else the files that it records.
pub fn files_behind_plan(folder: &Folder, dir: &RelPath) -> Vec<RelPath> {
    let Ok(state) = default_state(folder, dir) else {
        return Vec::new();
    };
    match folder.read(&state) {
        Ok(bytes) => Vec::from_iter(
            state::file_names_in(&bytes)
                .iter()
                .flat_map(|it| dir.join(it)),
        ),
        Err(_) => vec![state],
    }
}

/// Where an engine would look for the values of the variables in `dir`, if there are any.
pub fn variables_file(folder: &Folder, dir: &RelPath) -> Option<RelPath> {
    config::in_folder(folder, dir)
        .ok()?
        .of_kind("variable")
        .next()?;
    dir.join("terraform.tfvars").ok()
}

/// The settings of the local backend that `init` last set up in `dir`.
fn given_to_init(folder: &Folder, dir: &RelPath) -> Option<Value> {
    let path = dir.join(names::DATA_DIR).ok()?.join(names::STATE).ok()?;
    let backend = Value::from_json(&folder.read(&path).ok()?)
        .ok()?
        .find("backend")?;
    let is_local = backend.find("type")? == "local".into();
    backend.find("config").filter(|_| is_local)
}

#[cfg(test)]
mod tests {
    use crate::testing::Fixture;

    fn with_backend(block: &str) -> Fixture {
        Fixture::new(&[("a/main.tf", &format!("terraform {{\n{block}\n}}"))])
    }

    fn state_file(fixture: &Fixture, workspace: &str) -> String {
        let path = fixture.eval(&format!(r#"statefile("a", "{workspace}")"#));
        path.unwrap().text().unwrap()
    }

    #[test]
    fn the_state_is_where_the_local_backend_puts_it() {
        let implied = with_backend("");
        assert_eq!(state_file(&implied, "default"), "a/terraform.tfstate");
        let workspace = "a/terraform.tfstate.d/qa/terraform.tfstate";
        assert_eq!(state_file(&implied, "qa"), workspace);

        let moved = with_backend("backend \"local\" {\npath = \"../s\"\nworkspace_dir = \"w\"\n}");
        assert_eq!(state_file(&moved, "default"), "s");
        assert_eq!(state_file(&moved, "qa"), "a/w/qa/terraform.tfstate");

        let absolute = with_backend("");
        let root = absolute.folder().root().display().to_string();
        let block = format!("terraform {{\nbackend \"local\" {{ path = \"{root}/b/s\" }}\n}}");
        absolute.write("a/main.tf", block);
        assert_eq!(state_file(&absolute, "default"), "b/s");
    }

    #[test]
    fn what_was_given_to_init_completes_the_block() {
        let partial = with_backend("backend \"local\" {}");
        let record = r#"{"backend": {"type": "local", "config": {"path": "given"}}}"#;
        partial.write("a/.terraform/terraform.tfstate", record);
        assert_eq!(state_file(&partial, "default"), "a/given");
    }
}
