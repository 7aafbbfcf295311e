//! Copies folders of work, byte for byte.

use std::collections::BTreeSet;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use cap_std::fs::OpenOptions;

use crate::base::{Fault, OrGraderFault, Result, interrupt};
use crate::files::{Entry, FileKind, Folder, RelPath, Tree};
use crate::terraform::{Relocation, hcl, names};

pub const OWNER_S_ACCESS: u32 = 0o600;

/// Copies work to a folder where it can go on, as if it had been done there.
pub fn export(from: &Folder, to: &Path) -> Result<Folder> {
    export_for(from, to, None)
}

/// The same, for a copy that will be moved to `home` before it is used.
pub fn export_for(from: &Folder, to: &Path, home: Option<&Path>) -> Result<Folder> {
    let copy = copy_all(from, to, home)?;
    let old_roots: [PathBuf; 1] = [from.root().to_owned()];
    Relocation::new(&old_roots, home.unwrap_or(copy.root()))?.apply_in(&copy)?;
    Ok(copy)
}

/// Copies everything as `cp` would, so that its absolute paths still name the old place.
pub fn copy_elsewhere(from: &Folder, to: &Path) -> Result<Folder> {
    copy_all(from, to, None)
}

fn copy_all(from: &Folder, to: &Path, home: Option<&Path>) -> Result<Folder> {
    let opened = fs::create_dir_all(to).and_then(|()| Folder::open(to, *from.limits()));
    let to = opened.could_not(format_args!("write to {}", to.display()))?;
    let mut copier = Copier::new(from, &to);
    copier.home = home.unwrap_or(to.root());
    for Entry { path, kind } in from.walk(&RelPath::default(), &|_| true)? {
        match kind {
            _ if from.blanks.has(&path) => {}
            FileKind::Dir => copier.folder(&path)?,
            FileKind::File => copier.file(&path)?,
            FileKind::Link => copier.link(&path, &from.link_target(&path)?)?,
            FileKind::Special => {}
        }
        from.limits().check_total_size(copier.copied_bytes)?;
    }
    Ok(to)
}

/// Copies a submission without what ties it to one machine. `base` is the folder that the check is
/// about. Files become writable, unless the lab `reads_modes`. Returns what was too large to copy.
pub fn copy_work(
    from: &Folder,
    to: &Folder,
    base: &RelPath,
    reads_modes: impl Fn() -> bool,
) -> Result<BTreeSet<RelPath>> {
    let mut left_out = from.left_out().clone();
    let mut copier = Copier::new(from, to);
    // An engine cannot lock a read-only state, whatever the lab reads.
    let may_open_up = |path: &RelPath| names::is_state_or_backup(path.name()) || !reads_modes();
    copier.may_open_up = &may_open_up;
    let mut entries = from.work()?;
    entries.retain(|entry| {
        !names::is_machine_bound(entry.path.name()) && !from.blanks.has(&entry.path)
    });
    for Entry { path, kind } in entries {
        let copied = match (from.kind(&path), kind) {
            (Ok(Some(FileKind::Dir)), FileKind::Link) => {
                copier.link(&path, &from.root().join(from.resolve(&path)?))
            }
            (Ok(Some(FileKind::Dir)), _) => copier.folder(&path),
            _ => require_within_limits(from, &path).and_then(|()| copier.file(&path)),
        };
        // What cannot be copied costs only the checks that may depend on it.
        match copied {
            Err(fault) if path.below(base).is_some() && names::is_learner_s_input(&path) => {
                return Err(fault);
            }
            Err(Fault::Wrong(_)) => {}
            Err(_)
                if from
                    .resolve(&path)
                    .is_ok_and(|it| from.blanks.require_content(&it).is_err()) => {}
            Err(Fault::OverLimit(_)) => left_out.extend([path]),
            copied => copied?,
        }
        from.limits().check_total_size(copier.copied_bytes)?;
    }
    Ok(left_out)
}

/// An engine would take seconds and a gigabyte to refuse a file that is past these limits.
fn require_within_limits(folder: &Folder, path: &RelPath) -> Result<()> {
    let limits = folder.limits();
    match path.name() {
        name if names::is_state_or_backup(name) => limits.check_nesting(path, &folder.read(path)?),
        name if names::is_native_hcl(name) => match hcl::parse(path, &folder.read(path)?, limits) {
            Err(fault @ Fault::OverLimit(_)) => Err(fault),
            // The engine is the better judge of anything else.
            _ => Ok(()),
        },
        name if names::is_engine_input(name) => {
            hcl::check_limits(path, &folder.read(path)?, limits)
        }
        _ => Ok(()),
    }
}

struct Copier<'a> {
    from: &'a Folder,
    to: &'a Folder,
    /// Where absolute links into `from` are to lead.
    home: &'a Path,
    /// Whether the copy of a read-only file is made writable.
    may_open_up: &'a dyn Fn(&RelPath) -> bool,
    copied_bytes: u64,
}

impl<'a> Copier<'a> {
    fn new(from: &'a Folder, to: &'a Folder) -> Self {
        Self {
            from,
            to,
            home: to.root(),
            may_open_up: &|_| false,
            copied_bytes: 0,
        }
    }

    fn folder(&self, path: &RelPath) -> Result<()> {
        let made = self.to.handle().create_dir(path);
        made.could_not(format_args!("copy {path}"))
    }

    fn link(&self, path: &RelPath, target: &Path) -> Result<()> {
        let target = match target.strip_prefix(self.from.root()) {
            Ok(inside) => self.home.join(inside),
            Err(_) => target.to_owned(),
        };
        let linked = self.to.handle().symlink_contents(target, path);
        linked.could_not(format_args!("copy {path}"))
    }

    fn file(&mut self, path: &RelPath) -> Result<()> {
        interrupt::check()?;
        let attempt = format_args!("copy {path}");
        let source = self.from.open_file(path)?.into_std();
        let mode = source.metadata().could_not(attempt)?.mode();
        let mut options = OpenOptions::new();
        options.write(true).create_new(true);
        let copy = self.to.handle().open_with(path, &options);
        let mut copy = copy.could_not(attempt)?.into_std();
        let limit = self.from.limits_for(path).file_size.bytes();
        self.copied_bytes += io::copy(&mut source.take(limit), &mut copy).could_not(attempt)?;
        let opens_up = mode & OWNER_S_ACCESS != OWNER_S_ACCESS && (self.may_open_up)(path);
        self.to.set_mode(
            path,
            if opens_up {
                mode | OWNER_S_ACCESS
            } else {
                mode
            },
        )
    }
}
