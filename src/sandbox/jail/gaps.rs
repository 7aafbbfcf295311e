//! What a sandbox leaves open on this machine. `docs/security.md` has the same as a table.

use crate::sandbox::facts::LandlockReach;
use crate::sandbox::platform::landlock_reach;
use crate::settings::SandboxMode;

/// Whether Landlock alone keeps a stranger's code from the user's sockets and other processes.
pub fn landlock_is_tight() -> bool {
    landlock_reach() == LandlockReach::FilesSocketsAndSignals
}

/// Whether this mode keeps commands out of the folders that any user can open.
pub fn closes_common_folders(mode: SandboxMode) -> bool {
    matches!(mode, SandboxMode::Landlock | SandboxMode::User)
        && landlock_reach() != LandlockReach::Nothing
}

/// A sentence for each gap.
pub fn gaps(mode: SandboxMode) -> Vec<String> {
    let mut gaps = Vec::new();
    match mode {
        SandboxMode::Auto | SandboxMode::Bubblewrap => {}
        SandboxMode::Off => gaps.push(tr!(
            "Without a sandbox, a submission's code can do all that the grader's user can, and so can change its score."
        )),
        SandboxMode::Landlock | SandboxMode::User => {
            gaps.push(match closes_common_folders(mode) {
                true => tr!("Under Landlock, a submission can learn whether a path exists, and its size and mode."),
                false => tr!("A submission can read and write the files that any user of this machine can."),
            });
            if !landlock_is_tight() {
                gaps.push(match mode {
                    SandboxMode::User => tr!("A submission can connect to the Unix sockets that any user of this machine can."),
                    _ => tr!("This kernel's Landlock lets code connect to your Unix sockets, so it is used for your own work only."),
                });
            }
        }
    }
    gaps
}
