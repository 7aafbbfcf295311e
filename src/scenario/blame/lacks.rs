//! Finds out whether a check failed because its commands lacked something that the work had on the
//! learner's machine. Such a failure is no verdict.

use std::collections::BTreeSet;
use std::path::Path;

use regex::regex;

use super::other_engine;
use super::other_release;
use crate::base::{Finding, short_list, shorten};
use crate::files::{Folder, Lack, RelPath, Tree};
use crate::sandbox::closes_common_folders;
use crate::scenario::commands::job::{Job, Site};
use crate::scenario::commands::programs::missing_program;
use crate::scenario::context::Context;
use crate::settings::SandboxMode;
use crate::terraform::{
    Backend, ModuleTree, asks_for_its_folder, config, default_state, names, out_of_reach, output,
    state,
};

/// The reason why this command may not have run as it did for the learner. `original` holds the
/// files that were handed in.
pub fn about(context: &Context<'_>, original: &Folder, job: &Job) -> Option<String> {
    let text = job.text();
    let site = job.site();
    let of_any_program = || {
        lacks_program(context, &text)
            .or_else(|| lacks_file(original, site, &format!("{} {text}", job.full_label())))
            .or_else(|| lacks_repository(original, &text))
            .or_else(|| meets_closed_path(context, site, &text))
            .or_else(|| other_release::of_stand_in(job))
            .or_else(|| other_engine::refused_code(context, site, &text))
            .or_else(|| lacks_remote_module(site, &text))
            .or_else(|| other_engine::read_a_lifted_pin(job, || scripts_in(site)))
    };
    let of_engine = || {
        other_engine::may_mean_otherwise(context, original, job)
            .or_else(|| other_engine::lifted_what_was_tested(context, job))
            .or_else(|| {
                lacks_state(original, site)
                    .filter(|_| job.reads_state() && !site.has_served_backend())
            })
            .or_else(|| lacks_windows(original, site))
            .or_else(|| lacks_outside_file(original, site).filter(|_| job.reads_state()))
            .or_else(|| lacks_its_path(context, original, site))
    };
    of_any_program().or_else(|| job.is_engine().then(of_engine)?)
}

fn lacks_program(context: &Context<'_>, text: &str) -> Option<String> {
    let name = missing_program(context, text)?;
    Some(tr!(
        "The work runs {name}, which the grading machine does not offer. Use what any Linux has, such as `sh` and `sleep`, or have it added to the `path` setting.",
        name
    ))
}

/// A copy has no place for most blanks, so there they look absent.
pub fn names_a_blank(original: &Folder, finding: &Finding) -> Option<String> {
    let path = RelPath::new(finding.file.as_ref()?).ok()?;
    let fault = original.blanks.require_content(&path).err()?;
    finding.is_absence.then(|| fault.to_string())
}

fn lacks_file(original: &Folder, site: &Site, text: &str) -> Option<String> {
    let copy = site.scratch.folder();
    let mentions = format!(
        "{text} {} {}",
        config::text(copy, &site.dir),
        scripts_in(site)
    );
    let is_mentioned = |path: &RelPath| has_path(&mentions, &path.seen_from(&site.dir));
    for (path, lack) in original.blanks.iter() {
        // The grader sets up its own `.terraform`.
        let is_replaced = path.has_part(names::DATA_DIR);
        if lack == Lack::Sealed || (!is_replaced && is_mentioned(path)) {
            return Some(lack.fault(path).to_string());
        }
    }
    let path = copy.left_out().iter().find(|path| is_mentioned(path))?;
    Some(tr!(
        "The work uses {path}, which is too large to grade (limits.file_size, total_size or file_count).",
        path
    ))
}

/// `var.env` does not mention the file `.env`.
fn has_path(text: &str, path: &str) -> bool {
    let is_in_name = |it: char| it.is_alphanumeric() || it == '_';
    text.match_indices(path).any(|(at, _)| {
        !text[..at].ends_with(is_in_name) && !text[at + path.len()..].starts_with(is_in_name)
    })
}

fn lacks_repository(original: &Folder, text: &str) -> Option<String> {
    let has_one = original.kind(&RelPath::new(".git").ok()?).ok()?.is_some();
    (has_one && text.contains("fatal: not a git repository")).then(|| tr!(
        "The work asks Git about its repository, which is not part of the grader's copy. Do without Git there."
    ))
}

/// An engine that does not find a file plans to make it again.
fn lacks_outside_file(original: &Folder, site: &Site) -> Option<String> {
    let state = default_state(original, &site.dir);
    let files = state::file_names_in(&original.read(&state.ok()?).ok()?);
    let surroundings = site.scratch.surroundings();
    let is_inside = |name: &str| {
        let mut roots = surroundings.mounted.iter().chain(&surroundings.replaced);
        site.dir.join(name).is_ok() || roots.any(|root| Path::new(name).starts_with(root))
    };
    let name = files.iter().find(|name| !is_inside(name))?;
    Some(tr!(
        "The work manages {name}, which lies outside its folder and so was not handed in. Keep it inside, and apply again.",
        name = shorten(name, 120)
    ))
}

/// Only bubblewrap can put a private folder in the place of a shared one. The others keep it closed.
fn meets_closed_path(context: &Context<'_>, site: &Site, text: &str) -> Option<String> {
    let mode = context.toolchain.sandbox.mode_in_force()?;
    if !matches!(mode, SandboxMode::Landlock | SandboxMode::User) {
        return None;
    }
    let own_folders = site.scratch.outer_dir().to_string_lossy();
    let shared = regex!(r#"(?:^|[\s'"‘=>])((?:/tmp|/var/tmp|/dev/shm|/proc)/[^\s'"’:;]+)"#);
    let surroundings = site.scratch.surroundings();
    let closed_path_in = |line: &str| {
        let line = line.replace(&*own_folders, "");
        let mut old_roots = surroundings.replaced.iter().map(|it| it.to_string_lossy());
        let old_root = old_roots.find(|root| line.contains(&**root));
        let shared = shared.captures(&line).map(|found| found[1].to_owned());
        shared.or(old_root.map(String::from))
    };
    let refusal = regex!("(?i)permission denied|EACCES");
    let mut refusals = text.lines().filter(|line| refusal.is_match(line));
    // A script may throw the complaint away, so its own words count too.
    let in_scripts = || match closes_common_folders(mode) {
        true => scripts_in(site).lines().find_map(closed_path_in),
        false => None,
    };
    let path = refusals.find_map(closed_path_in).or_else(in_scripts)?;
    Some(tr!(
        "The work uses {path}, which the {mode} sandbox keeps closed. Use $TMPDIR or a relative path, or grade with `--sandbox bubblewrap`.",
        mode,
        path = shorten(&path, 120)
    ))
}

/// The shell scripts in the command's folder, without their comments.
fn scripts_in(site: &Site) -> String {
    let copy = site.scratch.folder();
    let mut entries = copy.list(&site.dir).unwrap_or_default();
    entries.retain(|entry| entry.path.name().ends_with(".sh"));
    let scripts = Vec::from_iter(entries.iter().flat_map(|entry| copy.read(&entry.path)));
    let text = String::from_utf8_lossy(&scripts.join(&b'\n')).into_owned();
    regex!(r"(?m)(^|\s)#.*$")
        .replace_all(&text, "")
        .into_owned()
}

fn lacks_remote_module(site: &Site, text: &str) -> Option<String> {
    output::lacks_remote_module(text)
        .then(|| unmirrored(&ModuleTree::of(site.scratch.folder(), &site.dir)))
}

/// For a configuration that still calls remote modules once the mirror has served it.
pub fn unmirrored(tree: &ModuleTree) -> String {
    tr!(
        "The work calls a module that is not in the course's mirror, and grading has no network: {names}. Have the course list it under `modules`, or keep it in a folder and give its relative path.",
        names = short_list(BTreeSet::from_iter(
            tree.remote.iter().map(ToString::to_string)
        ))
    )
}

fn lacks_state(original: &Folder, site: &Site) -> Option<String> {
    let backend = Backend::of(original, &site.dir);
    let is_out_of_reach = match backend.state_path(original, &site.dir, names::DEFAULT_WORKSPACE) {
        Ok(path) => {
            let has_local_state = original.read(&path).is_ok_and(|state| !state.is_empty());
            matches!(backend, Backend::Remote(_)) && !has_local_state
        }
        Err(_) => true,
    };
    is_out_of_reach.then(|| out_of_reach(&site.dir))
}

/// On Linux a backslash is part of a file's name.
fn lacks_windows(original: &Folder, site: &Site) -> Option<String> {
    let is_file = |name: &str| {
        let path = site.dir.join(name);
        path.and_then(|path| original.is_file(&path))
            .unwrap_or(false)
    };
    let is_from_windows = |name: &String| {
        let has_drive = regex!(r"^[A-Za-z]:\\").is_match(name);
        has_drive || (!is_file(name) && is_file(&name.replace('\\', "/")))
    };
    let name = state::managed_files(original)
        .into_iter()
        .find(is_from_windows)?;
    Some(tr!(
        "The path {name} has a backslash, which separates folders on Windows only, and grading runs on Linux. Write it with `/`, and apply again.",
        name = shorten(&name, 120)
    ))
}

/// Replacing a path in the files is enough only for code that takes the path as it is.
fn lacks_its_path(context: &Context<'_>, original: &Folder, site: &Site) -> Option<String> {
    let surroundings = site.scratch.surroundings();
    if context.is_making_work || surroundings.mount_for(context, &site.dir).is_some() {
        return None;
    }
    let code = config::text(original, &site.dir);
    let mut old_roots = surroundings.replaced.iter();
    let has_path =
        asks_for_its_folder(&code) || old_roots.any(|it| code.contains(&*it.to_string_lossy()));
    let works_on_text = regex!(
        r"(?x) \b ( md5 | sha[0-9]+ | base64\w+ | uuidv5 | urlencode | pathexpand | dirname | length
            | split | substr | replace | regex\w* | upper | lower | title | strrev | trim\w+ ) \("
    );
    (has_path && works_on_text.is_match(&code)).then(|| tr!(
        "The configuration in {folder} computes something from its own absolute path, and could not be run at that path. Grade it with `--sandbox bubblewrap`, in its folder or from `iac-grader pack`.",
        folder = site.dir.as_folder()
    ))
}
