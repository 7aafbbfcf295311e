//! A user without rights, whom root lends to the commands of one copy.
//!
//! It needs no entry in `/etc/passwd`. No two copies have the same one at a time, so that the commands of
//! one can neither read another's files nor signal its processes.

use std::fs::{self, Permissions};
use std::io;
use std::ops::Range;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use cap_std::fs::Dir;
use rustix::fs::{AtFlags, Gid, Uid, chownat};

use crate::base::{TempDir, lock};

/// Distributions keep these free for passing users, and even a container with few ids has them.
const IDS: Range<u32> = 61_184..65_520;
/// Where any user can leave files behind.
const COMMON_FOLDERS: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];
const OTHERS_ENTER: u32 = 0o001;

/// Takes a name that no other process can have meanwhile.
type ClaimName = fn(&str) -> io::Result<UnixListener>;

/// It gets its id when a command first needs one.
#[derive(Default)]
pub struct SpareUser(Mutex<Option<Claim>>);

struct Claim {
    id: u32,
    _name: UnixListener,
}

impl SpareUser {
    /// Gives it the writable folders, lets it into the grader's own readable ones, and returns its id.
    pub fn admit_to(
        &self,
        writable: &[PathBuf],
        readable: &[PathBuf],
        claim_name: ClaimName,
    ) -> io::Result<u32> {
        let mut claim = lock(&self.0);
        let id = match &mut *claim {
            Some(claim) => claim.id,
            none => none.insert(Claim::any(claim_name)?).id,
        };
        for path in writable {
            hand_over(path, id)?;
            if let Some(top) = TempDir::around(path) {
                chown(&top, None, Some(id))?;
                fs::set_permissions(top, Permissions::from_mode(0o750))?;
            }
        }
        for path in readable {
            let top = TempDir::around(path);
            let Some(top) = top.filter(|top| !is_open_to_all(top)) else {
                continue;
            };
            let is_beside_copy = top.metadata()?.gid() == id;
            open_to_all(if is_beside_copy { path } else { &top })?;
        }
        Ok(id)
    }
}

impl Claim {
    fn any(claim_name: ClaimName) -> io::Result<Self> {
        let mut ids = Vec::from_iter(IDS);
        fastrand::shuffle(&mut ids);
        for id in ids {
            match claim_name(&format!("iac-grader-user-{id}")) {
                Err(error) if error.kind() == io::ErrorKind::AddrInUse => {}
                name => return Ok(Self { id, _name: name? }),
            }
        }
        Err(io::Error::other("every spare user id is taken"))
    }
}

impl Drop for Claim {
    /// The next to get this id must not find what it left.
    fn drop(&mut self) {
        let entries = COMMON_FOLDERS.iter().flat_map(fs::read_dir).flatten();
        for entry in entries.flatten() {
            if entry.metadata().is_ok_and(|it| it.uid() == self.id) {
                let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
            }
        }
    }
}

/// Whether a user with no rights can get at what lies in this folder, or can run this program.
pub fn is_open_to_all(path: &Path) -> bool {
    let lets_others_in = |path: &Path| {
        path.metadata()
            .is_ok_and(|it| it.mode() & OTHERS_ENTER != 0)
    };
    path.canonicalize()
        .is_ok_and(|real| real.ancestors().all(lets_others_in))
}

/// A running command may swap any part of it for a link, so this goes through a confined handle.
fn hand_over(top: &Path, id: u32) -> io::Result<()> {
    chown(top, Some(id), Some(id))?;
    let Ok(top) = Dir::open_ambient_dir(top, cap_std::ambient_authority()) else {
        return Ok(());
    };
    let (user, group) = (Some(Uid::from_raw(id)), Some(Gid::from_raw(id)));
    let mut pending = vec![PathBuf::from(".")];
    while let Some(path) = pending.pop() {
        // What is gone meanwhile needs no owner.
        let Ok(dir) = top.open_dir(&path) else {
            continue;
        };
        for entry in dir.entries()?.flatten() {
            let name = entry.file_name();
            let _ = chownat(&dir, &name, user, group, AtFlags::SYMLINK_NOFOLLOW);
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                pending.push(path.join(name));
            }
        }
    }
    Ok(())
}

/// As `chmod -R o+rX`, for a folder that no command can write.
fn open_to_all(path: &Path) -> io::Result<()> {
    let metadata = path.symlink_metadata()?;
    if metadata.is_symlink() {
        return Ok(());
    }
    let owner_s_rights = metadata.mode() >> 6 & 0o5;
    let mode = metadata.mode() | owner_s_rights << 3 | owner_s_rights;
    fs::set_permissions(path, Permissions::from_mode(mode))?;
    if metadata.is_dir() {
        for entry in path.read_dir()? {
            open_to_all(&entry?.path())?;
        }
    }
    Ok(())
}
