//! The actions that change files in the copy.

use regex::bytes::{NoExpand, Regex};

use super::scope::Scenario;
use crate::base::{Fault, OrGraderFault, Result};
use crate::expr::{Expression, Scope};
use crate::files::clutter::is_tool_folder;
use crate::files::{Entry, FileKind, FileUse, Folder, Located, ReadScope, RelPath, Tree};
use crate::lab::Edit;
use crate::terraform::names::ConfigName;
use crate::terraform::{hcl, names};
use crate::value::Value;

/// Paths count from `dir`.
pub fn apply(scenario: &mut Scenario<'_>, edit: &Edit, dir: &RelPath) -> Result<()> {
    scenario.scratch()?;
    let mut scope = scenario.read_scope();
    scope.base = dir;
    scope.view = scope.folder;
    let changed = change_files(scenario, edit, scope)?;
    for path in &changed {
        scope.note(path, FileUse::Edited);
    }
    // `init` has to run again after a change to the configuration, or to what it made itself.
    let concerns_init = |path: &RelPath| {
        let mut initialised = scenario.initialised.iter();
        ConfigName::of(path.name()).is_some()
            || names::is_test(path.name())
            || matches!(path.name(), names::DATA_DIR | names::LOCK_FILE)
            || initialised.any(|dir| dir.below(path).is_some())
    };
    if changed.iter().any(concerns_init) {
        scenario.initialised.clear();
    }
    scenario.edited.extend(changed);
    Ok(())
}

/// Returns the paths that it has changed.
fn change_files(
    scenario: &Scenario<'_>,
    edit: &Edit,
    scope: ReadScope<'_>,
) -> Result<Vec<RelPath>> {
    let copy = scope.folder;
    let path_of = |path: &Expression| scope.base.join(path.text(scenario)?);
    let mut changed = Vec::new();
    match edit {
        Edit::Write { path, text } => {
            let path = path_of(path)?;
            let value = text.eval(scenario)?;
            let text = value.text()?;
            let is_from_command = value.origin().is_some_and(|it| it.file_name().is_none());
            if is_from_command || text.contains('\x1b') {
                scope.note(&path, FileUse::Saved);
            }
            copy.write(&path, text.as_bytes())?;
            changed.push(path);
        }
        Edit::Copy { from, to } => {
            let from = scope.locate(&from.eval(scenario)?)?;
            changed = duplicate(&from, copy, path_of(to)?)?;
        }
        Edit::Replace { path, old, new } => {
            let path = path_of(path)?;
            scope.note(&path, FileUse::Data);
            replace(copy, &path, &old.eval(scenario)?, &new.text(scenario)?)?;
            changed.push(path);
        }
        Edit::Remove { globs } => {
            for globs in globs {
                for glob in globs.eval(scenario)?.one_or_many() {
                    changed.extend(remove(scope, &glob.text()?)?);
                }
            }
        }
        Edit::Drop { addresses } => {
            for address in addresses {
                changed.extend(drop_hcl(copy, scope.base, &address.text(scenario)?)?);
            }
            changed
                .iter()
                .for_each(|path| scope.note(path, FileUse::Data));
        }
    }
    Ok(changed)
}

/// Copies a file, or a folder's contents into a folder.
fn duplicate(from: &Located<'_>, copy: &Folder, to: RelPath) -> Result<Vec<RelPath>> {
    if !from.tree.is_dir(&from.path)? {
        duplicate_file(from, copy, &to)?;
        return Ok(vec![to]);
    }
    let entries = from.glob("**")?;
    copy.make_folder(&to)?;
    let mut written = Vec::new();
    for entry in entries {
        let target = to.join(from.way_to(&entry))?;
        match entry.kind {
            FileKind::Dir if !is_tool_folder(target.name()) => copy.make_folder(&target)?,
            FileKind::File => {
                duplicate_file(&from.sibling(entry.path), copy, &target)?;
                written.push(target);
            }
            _ => {}
        }
    }
    Ok(written)
}

/// A script stays one. Its other permissions may be those of a read-only course, and are not kept.
fn duplicate_file(from: &Located<'_>, copy: &Folder, to: &RelPath) -> Result<()> {
    copy.write(to, &from.read()?)?;
    if from.tree.is_executable(&from.tree.resolve(&from.path)?) {
        let to = copy.resolve(to)?;
        copy.set_mode(&to, copy.mode(&to) | 0o111)?;
    }
    Ok(())
}

fn replace(copy: &Folder, path: &RelPath, old: &Value, new: &str) -> Result<()> {
    let bytes = copy.read(path)?;
    let text = old.text()?;
    // An author cannot know which line ends the learner has.
    match Regex::new(&regex::escape(&text).replace('\n', "\r?\n")) {
        Ok(pattern) if !text.is_empty() && pattern.is_match(&bytes) => {
            copy.write(path, &pattern.replace_all(&bytes, NoExpand(new.as_bytes())))
        }
        _ => Err(Fault::bad_file(
            path,
            tr!("does not contain {text}.", text = old.show()),
        )),
    }
}

fn remove(scope: ReadScope<'_>, glob: &str) -> Result<Vec<RelPath>> {
    // Matching from the top lets a glob climb with `..`.
    let glob = RelPath::new(globset::escape(&scope.base.to_string()))?.join(glob)?;
    let matches = scope.at(RelPath::default()).glob(&glob.to_string())?;
    // Children first, so that each is still there at its turn.
    for Entry { path, kind, .. } in matches.iter().rev() {
        let removed = match kind {
            FileKind::Dir => scope.folder.handle().remove_dir_all(path),
            _ => scope.folder.handle().remove_file(path),
        };
        removed.could_not(format_args!("remove {path}"))?;
    }
    Ok(matches.into_iter().map(|entry| entry.path).collect())
}

/// Deletes the blocks or attributes at a dotted address from the configuration in `dir`. If that has
/// none, then from its test files.
fn drop_hcl(copy: &Folder, dir: &RelPath, address: &str) -> Result<Vec<RelPath>> {
    let steps: Vec<&str> = address.split('.').collect();
    let drop_from = |entries: Vec<Entry>, is_meant: fn(&str) -> bool| -> Result<Vec<RelPath>> {
        let mut changed = Vec::new();
        for Entry { path, .. } in entries {
            if !is_meant(path.name()) || path.name().ends_with(".json") {
                continue;
            }
            let bytes = copy.read(&path)?;
            let spans = hcl::spans_at(&hcl::parse_layout(&path, &bytes, copy.limits())?, &steps);
            if !spans.is_empty() {
                let cuts = spans.into_iter().map(|span| (span, String::new()));
                copy.write(&path, &hcl::splice(&bytes, cuts.collect()))?;
                changed.push(path);
            }
        }
        Ok(changed)
    };
    // Also the `.tf` twins that OpenTofu passes over, since Terraform reads those.
    let mut changed = drop_from(copy.list(dir)?, |name| ConfigName::of(name).is_some())?;
    if changed.is_empty() {
        let tests = Located::new(copy, dir.clone()).glob("{*,tests/*}")?;
        changed = drop_from(tests, names::is_test)?;
    }
    if changed.is_empty() {
        let folder = dir.as_folder();
        let said = tr!(
            "The configuration in {folder} has no `{address}`.",
            address,
            folder
        );
        return Err(Fault::wrong(said));
    }
    Ok(changed)
}
