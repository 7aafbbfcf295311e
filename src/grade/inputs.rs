//! What the outcome of a check depends on, beside its own table.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use crate::base::{digest, digest_of, i18n, join};
use crate::files::clutter::{MARKER, is_short_lived, is_tool_folder};
use crate::files::{Entry, FileKind, Folder, RelPath, Stamp, Tree};
use crate::lab::{Lab, Reads};
use crate::scenario::Context;
use crate::terraform::{Flavour, names};
use crate::toolchain::machine_s_tool;

/// The lab and the work, as a grading finds them.
#[derive(PartialEq)]
pub struct Snapshot {
    /// Of all but the checks and the files' content.
    frame: String,
    contents: BTreeMap<RelPath, String>,
    /// They also tell of a file that was changed and changed back.
    stamps: Vec<Stamp>,
}

impl Snapshot {
    /// `None` if the work cannot be listed.
    pub fn of(lab: &Lab, work: &Folder) -> Option<Self> {
        let reads = Reads::of(lab);
        // No copy has a repository, so a commit matters only to a lab that reads the history.
        let enter = |dir: &RelPath| dir.name() != ".git" || reads.include_history();
        let mut entries = work.walk(&RelPath::default(), &enter).ok()?;
        entries.retain(|it| !is_short_lived(&it.path));
        let mut frame = digest_of(&(
            lab.digest_around_checks(),
            reads.modes,
            work.done_at(),
            work.has_modes,
            work.left_out(),
        ))?;
        let (mut contents, mut stamps) = (BTreeMap::new(), Vec::new());
        for Entry {
            path,
            kind,
            size,
            mode,
            stamp,
        } in entries
        {
            frame += &format!("\0{path}\0{} {mode} {}", kind as u8, size == 0);
            if kind == FileKind::Link {
                frame += &work
                    .link_target(&path)
                    .unwrap_or_default()
                    .to_string_lossy();
            }
            // A copy has a file in place of a link to one. No check reads a provider's binary.
            if matches!(kind, FileKind::File | FileKind::Link)
                && !names::is_downloaded_provider(&path)
            {
                stamps.push(stamp);
                contents.insert(path.clone(), join(work.read(&path).map(digest), ""));
            }
        }
        Some(Self {
            frame: digest(frame),
            contents,
            stamps,
        })
    }

    /// Whether a new look finds the same.
    pub fn still_holds(&self, lab: &Lab, work: &Folder) -> bool {
        work.list_anew();
        Self::of(lab, work).as_ref() == Some(self)
    }

    /// For a check that has read these files and folders. `None` means any.
    pub fn digest_for(&self, read: Option<&BTreeSet<RelPath>>) -> Option<String> {
        let counts = |path: &RelPath| {
            is_read_for_any_check(path)
                || read.is_none_or(|read| read.iter().any(|it| path.below(it).is_some()))
        };
        let counted = self.contents.iter().filter(|(path, _)| counts(path));
        digest_of(&(&self.frame, Vec::from_iter(counted)))
    }
}

fn is_read_for_any_check(path: &RelPath) -> bool {
    let is_a_tool_s = |part: &str| is_tool_folder(part) || part.starts_with(MARKER);
    path.to_string().split('/').any(is_a_tool_s) || names::is_read_unasked(path.name())
}

/// A digest of the programs, the settings and the variant that a grading has.
pub fn conditions(context: &Context<'_>) -> Option<String> {
    let (lab, settings) = (context.lab, context.settings());
    let runs_commands = (0..lab.checks.len()).any(|check| lab.runs_commands(check));
    let engine = runs_commands
        .then(|| context.installed_engine().ok())
        .flatten();
    let programs = engine
        .iter()
        .map(|it| it.path.clone())
        .chain(other_programs(context));
    // The size and time of a program tell two builds of it apart.
    let builds = programs.flat_map(|it| it.metadata());
    let builds = Vec::from_iter(builds.map(|it| (it.len(), it.mtime(), it.mtime_nsec())));
    digest_of(&(
        (
            engine.map(|it| it.release),
            builds,
            &settings.engine,
            &settings.engines,
        ),
        (
            &settings.providers,
            &settings.optional_providers,
            context.packs().ok()?,
        ),
        context
            .toolchain
            .host
            .module_mirror()
            .fingerprint(settings.limits)?,
        (
            &settings.tools,
            &settings.path,
            &settings.readable,
            settings.sandbox,
            settings.limits,
        ),
        (i18n::code(), &context.learner),
    ))
}

/// The machine's programs that the lab names, and every engine if it asks for one of its own.
fn other_programs(context: &Context<'_>) -> Vec<PathBuf> {
    let (lab, host) = (context.lab, context.toolchain.host);
    let actions = lab.checks.iter().flat_map(|it| &it.actions);
    let mut names = BTreeSet::from_iter(lab.programs().into_iter().map(String::as_str));
    names.extend(actions.filter_map(|it| it.written_program()));
    let tools = names.into_iter().filter_map(|it| machine_s_tool(host, it));
    let mut programs = Vec::from_iter(tools.map(|it| it.path));
    if lab
        .checks
        .iter()
        .any(|it| it.engine.is_some() || it.copy.has_several_engines)
    {
        let cached = host.cache().into_iter().flat_map(|it| it.engines());
        programs.extend(cached.map(|it| it.path));
        programs.extend(
            Flavour::ALL
                .iter()
                .filter_map(|it| host.on_path(it.name()).next()),
        );
    }
    programs
}
