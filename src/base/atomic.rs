//! Writes files so that a reader, or a crash, meets the old content or the new and never a part.

use std::fs::{File, Permissions};
use std::io;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use rustix::fs::{AtFlags, CWD, linkat};

use super::fault::{OrGraderFault, Result};

const OPEN_FILES: &str = "/proc/self/fd";
#[cfg(not(portable))]
const WITHOUT_A_NAME: i32 = libc::O_TMPFILE;
/// Without Linux's flag, opening a folder to write just fails.
#[cfg(portable)]
const WITHOUT_A_NAME: i32 = 0;

pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    fill(path, 0o666, |file| file.write_all(bytes.as_ref()))
}

/// Has `content` write the file. Makes the file's folder too. The umask narrows `mode`.
pub fn fill(
    path: &Path,
    mode: u32,
    content: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<()> {
    let written = if is_device(path) {
        let device = File::options().append(true).open(path);
        device.and_then(|mut device| content(&mut device))
    } else {
        replace(path, mode, content)
    };
    written.could_not(format_args!("write {}", path.display()))
}

/// Such as /dev/stdout, which a rename would replace. Any other link is replaced and never
/// followed, since it may be a submission's.
fn is_device(path: &Path) -> bool {
    let is_ordinary = path.is_file() && !path.is_symlink();
    path.starts_with("/dev") && path.exists() && !is_ordinary
}

fn replace(
    path: &Path,
    mode: u32,
    content: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let folder = std::path::absolute(path)?.with_file_name("");
    std::fs::create_dir_all(&folder)?;
    let mut temporary = tempfile::Builder::new();
    temporary
        .prefix(".iac-grader-")
        .permissions(Permissions::from_mode(mode));
    let mut nameless = File::options();
    nameless.write(true).mode(mode).custom_flags(WITHOUT_A_NAME);
    // A file that has no name until it is whole leaves nothing behind a kill. Not every file system
    // has such files.
    let whole = match nameless.open(&folder) {
        Ok(mut file) if Path::new(OPEN_FILES).is_dir() => {
            content(&mut file)?;
            file.sync_data()?;
            let open_file = format!("{OPEN_FILES}/{}", file.as_raw_fd());
            let link =
                |name: &Path| Ok(linkat(CWD, &open_file, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
            temporary.make_in(folder, link)?.into_temp_path()
        }
        _ => {
            let mut file = temporary.tempfile_in(folder)?;
            content(file.as_file_mut())?;
            file.as_file().sync_data()?;
            file.into_temp_path()
        }
    };
    Ok(whole.persist(path)?)
}

#[cfg(not(portable))]
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_has_no_name_until_it_is_whole() {
        let folder = tempfile::tempdir().unwrap();
        let names = || folder.path().read_dir().unwrap().count();
        let path = folder.path().join("a");
        let content = |file: &mut File| file.write_all(names().to_string().as_bytes());
        fill(&path, 0o600, content).unwrap();
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "0");
        assert_eq!(names(), 1);
    }
}
