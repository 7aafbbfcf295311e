//! Gives commands in a copy what the work had around it: its own path, and the providers that it
//! pins. Files are edited only where that cannot be done.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::provider_pins::ProviderPins;
use crate::base::Result;
use crate::files::{Folder, RelPath, Tree};
use crate::lab::{CopyOptions, Service};
use crate::sandbox::{Command, Isolation};
use crate::scenario::context::Context;
use crate::terraform::names::ConfigName;
use crate::terraform::{
    Adapter, LiftedPin, MIRRORED, Release, Relocation, Requirement, config, local_calls, lock_file,
    requirements,
};

#[derive(Default)]
pub struct Surroundings {
    /// The paths that the work has had, at which commands see the copy.
    pub mounted: Vec<PathBuf>,
    /// Those at which it cannot be shown. They were replaced in its files.
    pub replaced: Vec<PathBuf>,
    /// The engine that the copy was adapted to.
    pub engine: Option<Release>,
    pub lifted: Vec<LiftedPin>,
    /// The configuration files that differ from what the learner wrote.
    pub adapted: BTreeMap<RelPath, AdaptedFile>,
    /// The providers that its configurations use, by their names in the settings.
    pub providers: BTreeSet<String>,
    pub pins: ProviderPins,
    /// The types of the backends that stay in force, since a service plays them.
    pub served_backends: Vec<String>,
}

/// `None` stands for a file that is not there.
pub struct AdaptedFile {
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

impl Surroundings {
    /// `original` is what the copy was made from. `engine` is asked only if there is a configuration.
    pub fn arrange(
        context: &Context<'_>,
        original: &Folder,
        copy: &Folder,
        services: &[&Service],
        options: CopyOptions,
        engine: impl FnOnce() -> Result<Option<Release>>,
    ) -> Result<Self> {
        let backends = services.iter().filter_map(|it| it.backend.clone());
        let mut surroundings = Self {
            served_backends: backends.collect(),
            ..Self::default()
        };
        let mut before = code_in(copy)?;
        surroundings.place(context, copy)?;
        let mut dirs = BTreeSet::from_iter(before.keys().map(RelPath::parent));
        if dirs.is_empty() {
            return Ok(surroundings);
        }
        surroundings.engine = engine()?;

        let mut adapter = Adapter {
            original,
            copy,
            engine: surroundings.engine.as_ref(),
            provenance: context.provenance(),
            served_backends: &surroundings.served_backends,
            is_as_submitted: options.is_as_submitted,
            has_several_engines: options.has_several_engines,
            adaptations: Vec::new(),
            lifted: Vec::new(),
        };
        let mut required = Vec::new();
        let mirror = context.toolchain.host.module_mirror();
        let mut pending = Vec::from_iter(dirs.iter().rev().cloned());
        while let Some(dir) = pending.pop() {
            adapter.adaptations.extend(mirror.serve(copy, &dir)?);
            adapter.adapt(&dir)?;
            if options.keeps_lock_files {
                required.extend(lock_file::bring_along(original, copy, &dir)?);
            }
            if let Ok(blocks) = config::in_folder(copy, &dir) {
                required.extend(requirements(&blocks));
                let called = local_calls(&blocks, &dir).map(|(_, dir)| dir);
                pending
                    .extend(called.filter(|it| it.has_part(MIRRORED) && dirs.insert(it.clone())));
            }
        }
        for adaptation in adapter.adaptations {
            context.note_adaptation(adaptation);
        }
        surroundings.lifted = adapter.lifted;
        surroundings.providers = required.iter().map(Requirement::key).collect();
        surroundings.pins = ProviderPins::new(required);
        let mut after = code_in(copy)?;
        for path in BTreeSet::from_iter(before.keys().chain(after.keys()).cloned()) {
            let (before, after) = (before.remove(&path), after.remove(&path));
            if before != after {
                surroundings
                    .adapted
                    .insert(path, AdaptedFile { before, after });
            }
        }
        Ok(surroundings)
    }

    fn place(&mut self, context: &Context<'_>, copy: &Folder) -> Result<()> {
        let typical = typical_command(context, copy.root());
        let provenance = context.provenance();
        let first = provenance.root_for(&RelPath::default());
        let others = provenance.original_roots.iter().map(PathBuf::as_path);
        for root in first.into_iter().chain(others) {
            if self.mounted.iter().any(|it| it == root) {
                continue;
            }
            let is_nested = |other: &PathBuf| other.starts_with(root) || root.starts_with(other);
            if typical.can_alias(root) && !self.mounted.iter().any(is_nested) {
                self.mounted.push(root.to_owned());
            } else {
                self.replaced.push(root.to_owned());
            }
        }
        if self.replaced.is_empty() {
            return Ok(());
        }
        for path in Relocation::new(&self.replaced, copy.root())?.apply_in(copy)? {
            context.note_adaptation(tr!(
                "In {path}, absolute paths were changed to lead into the grader's copy.",
                path
            ));
        }
        Ok(())
    }

    /// The path that the work had when `dir` was applied, if commands see the copy there.
    pub fn mount_for<'c>(&self, context: &'c Context<'_>, dir: &RelPath) -> Option<&'c Path> {
        let root = context.provenance().root_for(dir);
        root.filter(|root| self.mounted.iter().any(|it| it == root))
    }
}

fn code_in(copy: &Folder) -> Result<BTreeMap<RelPath, Vec<u8>>> {
    let mut files = copy.work_files()?;
    files.retain(|path| ConfigName::of(path.name()).is_some());
    let content = |path: RelPath| (path.clone(), copy.read(&path).unwrap_or_default());
    Ok(files.into_iter().map(content).collect())
}

/// One with all that commands in this copy are shown, so that no mount hides any of it.
fn typical_command(context: &Context<'_>, copy: &Path) -> Command {
    // A sandbox that does not work is reported when a command starts.
    let isolation = context.toolchain.sandbox.isolation();
    let isolation = isolation.unwrap_or(Isolation::Off);
    let mut command = context.command(&isolation, copy, copy).writing(copy);
    if !context.lab.services.is_empty() {
        command = command.reading_own_binary();
    }
    match context.toolchain.host.cache() {
        Ok(cache) => command.reading(cache.root),
        Err(_) => command,
    }
}
