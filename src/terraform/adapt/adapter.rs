//! The few edits without which the engine at hand could not run a copy of the work.
//!
//! None makes valid what was invalid.

use hcl_edit::Span;
use hcl_edit::structure::Block;
use regex::bytes::Captures;
use serde_json::json;

use crate::base::{Fault, OrGraderFault, Result};
use crate::files::{Entry, Folder, RelPath, Tree, clutter};
use crate::terraform::code::backend::Backend;
use crate::terraform::code::constraint::Constraint;
use crate::terraform::code::hcl::Splice;
use crate::terraform::code::{config, hcl};
use crate::terraform::names;
use crate::terraform::names::ConfigName;
use crate::terraform::release::{Flavour, Release};
use crate::terraform::stored::lock::states_in;
use crate::terraform::stored::provenance::Provenance;

pub struct Adapter<'a> {
    /// The files as they were handed in, with what `init` left there.
    pub original: &'a Folder,
    pub copy: &'a Folder,
    /// `None` if none is installed yet.
    pub engine: Option<&'a Release>,
    pub provenance: &'a Provenance,
    /// The types of the backends that have a server to talk to.
    pub served_backends: &'a [String],
    /// Then its `required_version` and its backend stay in force.
    pub is_as_submitted: bool,
    /// Then a `required_version` may be in the way even if `engine` meets it.
    pub has_several_engines: bool,
    /// A sentence for each edit.
    pub adaptations: Vec<String>,
    pub lifted: Vec<LiftedPin>,
}

/// A `required_version` that the copy lacks.
pub struct LiftedPin {
    pub path: RelPath,
    /// As the learner wrote it.
    pub constraint: String,
    /// The whole setting as the learner wrote it, and as it stands in the copy.
    written: Vec<u8>,
    in_copy: Vec<u8>,
}

impl LiftedPin {
    /// The copy's file, with this setting as the learner wrote it.
    pub fn put_back(&self, file: &[u8]) -> Vec<u8> {
        let mut windows = file.windows(self.in_copy.len());
        match windows.position(|it| it == self.in_copy) {
            Some(at) => [&file[..at], &self.written, &file[at + self.in_copy.len()..]].concat(),
            None => file.to_vec(),
        }
    }
}

impl Adapter<'_> {
    /// Adapts the configuration in one folder.
    pub fn adapt(&mut self, dir: &RelPath) -> Result<()> {
        self.show_the_writer_s_files(dir)?;
        for path in config::files(self.copy, dir)? {
            if !self.is_as_submitted {
                self.lift_required_version(&path)?;
            }
            self.translate_removed_blocks(&path)?;
        }
        self.refile_providers(dir)?;
        self.replace_backend(dir)
    }

    /// OpenTofu reads a `.tofu` file in place of its `.tf` twin, and Terraform does not read it.
    fn show_the_writer_s_files(&mut self, dir: &RelPath) -> Result<()> {
        let Some(engine) = self.engine else {
            return Ok(());
        };
        let files = self.copy.handle();
        for Entry { path, .. } in self.copy.list(dir)? {
            let Some(name) = ConfigName::of(path.name()).filter(|name| name.is_tofu) else {
                continue;
            };
            let twin = dir.join(name.twin())?;
            let was_read = match self.provenance.written_by.flavour {
                Some(writer) => writer == Flavour::Tofu,
                None => engine.flavour == Flavour::Tofu || !self.copy.is_file(&twin)?,
            };
            if !self.copy.is_file(&path)? || self.copy.is_dir(&twin)? {
                continue;
            }
            let attempt = format_args!("adapt {path}");
            if was_read && engine.flavour == Flavour::Terraform {
                files.rename(&path, files, &twin).could_not(attempt)?;
                let said = tr!("{path} was given to Terraform as {twin}.", path, twin);
                self.adaptations.push(said);
            } else if !was_read && engine.flavour == Flavour::Tofu {
                files.remove_file(&path).could_not(attempt)?;
                let said = tr!("{path} was left out, as Terraform does not read it.", path);
                self.adaptations.push(said);
            }
        }
        Ok(())
    }

    /// Only a constraint that some release meets is lifted, and only if this one does not.
    fn lift_required_version(&mut self, path: &RelPath) -> Result<()> {
        // What refuses the learner's own version has refused the learner too.
        let Provenance {
            written_by,
            has_one_writer,
            ..
        } = self.provenance;
        let versions = self.engine.zip(written_by.version.as_ref());
        let is_the_writer = versions.is_some_and(|(ours, theirs)| ours.version == *theirs);
        if *has_one_writer && is_the_writer && !self.has_several_engines {
            return Ok(());
        }
        let setting = regex::bytes::regex!(
            r#"(\brequired_version"?(?:\s|/\*.*?\*/)*[=:](?:\s|/\*.*?\*/)*")([^"\n]*)""#
        );
        let bytes = self.copy.read(path)?;
        let mut lifted = Vec::new();
        let edited = setting.replace_all(&bytes, |found: &Captures| {
            let pin = String::from_utf8_lossy(&found[2]);
            if !self.is_in_the_way(&pin) {
                return found[0].to_vec();
            }
            // The same width keeps a tidy file tidy.
            let any_version = format!("{:1$}\"", ">=0", pin.len());
            let in_copy = [&found[1], any_version.as_bytes()].concat();
            lifted.push(LiftedPin {
                path: path.clone(),
                constraint: pin.into_owned(),
                written: found[0].to_vec(),
                in_copy: in_copy.clone(),
            });
            in_copy
        });
        if lifted.is_empty() || !self.requires_a_version(path, &bytes) {
            return Ok(());
        }
        self.adaptations.push(tr!(
            "In {path}, required_version = \"{pin}\" was lifted for the grader's engine.",
            path,
            pin = lifted[0].constraint
        ));
        self.lifted.extend(lifted);
        self.copy.write(path, &edited)
    }

    fn is_in_the_way(&self, pin: &str) -> bool {
        let Some(constraint) = Constraint::parse(pin) else {
            return false;
        };
        let is_met = self.engine.is_some_and(|it| constraint.allows(&it.version));
        (self.has_several_engines || !is_met) && constraint.can_be_met()
    }

    /// The same words may stand in a comment, or in a text that the work writes. In a file that
    /// cannot be read, the pin would only hide the real mistake.
    fn requires_a_version(&self, path: &RelPath, bytes: &[u8]) -> bool {
        let Ok(blocks) = config::parse(path, bytes, self.copy.limits()) else {
            return true;
        };
        let mut pins = blocks
            .of_kind("terraform")
            .filter_map(|it| it.attr("required_version"));
        pins.any(|pin| pin.str().is_ok_and(|pin| self.is_in_the_way(pin)))
    }

    /// A `removed` block without `lifecycle` forgets its object on OpenTofu, and destroys it on
    /// Terraform. Each block is made to mean here what it meant to the writer.
    fn translate_removed_blocks(&mut self, path: &RelPath) -> Result<()> {
        let (Some(engine), [writer]) = (self.engine, &self.provenance.written_by.releases()[..])
        else {
            return Ok(());
        };
        let is_alike =
            engine.flavour == writer.flavour && (only_forgets(writer) || !only_forgets(engine));
        if is_alike || !names::is_native_hcl(path.name()) {
            return Ok(());
        }
        let bytes = self.copy.read(path)?;
        let body = match hcl::parse_layout(path, &bytes, self.copy.limits()) {
            Err(Fault::Wrong(_) | Fault::Grader(_)) => return Ok(()),
            body => body?,
        };
        let blocks = body.get_blocks("removed");
        let edits =
            Vec::from_iter(blocks.filter_map(|it| translate_removed(it, writer.flavour, engine)));
        if edits.is_empty() {
            return Ok(());
        }
        self.adaptations.push(tr!(
            "In {path}, `removed` was put into the form that {engine} reads.",
            path,
            engine
        ));
        self.copy.write(path, &hcl::splice(&bytes, edits))
    }

    /// To Terraform, the providers in OpenTofu's state are others than its own, and it moves no object
    /// from one provider to another. Nor does `init` install those of a workspace that is not the default.
    fn refile_providers(&mut self, dir: &RelPath) -> Result<()> {
        if self
            .engine
            .is_none_or(|engine| engine.flavour != Flavour::Terraform)
        {
            return Ok(());
        }
        let code = config::text(self.copy, dir);
        if code.contains(Flavour::Tofu.registry()) {
            return Ok(());
        }
        let [theirs, ours] = Flavour::ALL.map(|it| format!(r#"provider[\"{}/"#, it.registry()));
        for path in states_in(self.copy) {
            if path.below(dir).is_some()
                && (code.contains("moved") || path.has_part(names::WORKSPACES))
                && let Ok(Ok(state)) = self.copy.read(&path).map(String::from_utf8)
                && state.contains(&theirs)
            {
                self.copy
                    .write(&path, state.replace(&theirs, &ours).as_bytes())?;
                self.adaptations.push(tr!(
                    "In {path}, the providers were filed under Terraform's registry.",
                    path
                ));
            }
        }
        Ok(())
    }

    /// An override file does this, so the learner's own files stay as they are.
    fn replace_backend(&mut self, dir: &RelPath) -> Result<()> {
        let folder = dir.as_folder();
        let backend = Backend::of(self.original, dir);
        let is_kept = self.is_as_submitted && matches!(backend, Backend::Remote(_));
        if is_kept || backend.is_one_of(self.served_backends) {
            return Ok(());
        }
        let state = backend.state_path(self.original, dir, names::DEFAULT_WORKSPACE);
        let workspace = backend.state_path(self.original, dir, "any");
        let (settings, said) = match (backend, state, workspace) {
            (Backend::Remote(kind), ..) => (
                json!({}),
                tr!(
                    "In {folder}, the local state stood in for the {kind} backend.",
                    folder,
                    kind
                ),
            ),
            (Backend::Local(local), Ok(state), Ok(workspace)) if local.is_partial => (
                json!({
                    "path": state.seen_from(dir),
                    "workspace_dir": workspace.parent().parent().seen_from(dir),
                }),
                tr!(
                    "In {folder}, the backend got the settings that were last given to `init`.",
                    folder
                ),
            ),
            (_, Ok(_), Ok(_)) => return Ok(()),
            // No file that merely lies beside the code may pass for that state.
            _ => (
                json!({ "path": format!("{}/absent", names::DATA_DIR) }),
                tr!(
                    "In {folder}, an empty state stood in for one outside the submission.",
                    folder
                ),
            ),
        };
        self.adaptations.push(said);
        let text = json!({ "terraform": { "backend": { "local": settings } } }).to_string();
        let path = dir.join(clutter::GRADER_S_OVERRIDE)?;
        self.copy.write(&path, text.as_bytes())
    }
}

/// Before 1.10, OpenTofu takes no `lifecycle` in a `removed` block.
fn only_forgets(release: &Release) -> bool {
    release.flavour == Flavour::Tofu && release.numbers() < vec![1, 10]
}

fn translate_removed(block: &Block, writer: Flavour, engine: &Release) -> Option<Splice> {
    let span = block.span()?;
    let lifecycle = block.body.get_blocks("lifecycle").next();
    let destroys = match lifecycle {
        Some(lifecycle) => lifecycle.body.get_attribute("destroy")?.value.as_bool()?,
        None => writer == Flavour::Terraform,
    };
    match lifecycle {
        // With no block at all, the object is destroyed too.
        _ if only_forgets(engine) && destroys => Some((span, String::new())),
        _ if only_forgets(engine) => Some((lifecycle?.span()?, String::new())),
        Some(_) => None,
        None => {
            let from = block.body.get_attribute("from")?.value.to_string();
            let whole = format!(
                "removed {{\n  from = {}\n  lifecycle {{ destroy = {destroys} }}\n}}",
                from.trim()
            );
            Some((span, whole))
        }
    }
}
