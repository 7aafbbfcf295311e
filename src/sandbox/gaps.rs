//! What a sandbox leaves open on this machine. `docs/security.md` has the same as a table.

use super::platform::landlock_abilities;
use crate::settings::SandboxMode;

/// A sentence for each gap.
pub fn gaps(mode: SandboxMode) -> Vec<String> {
    match mode {
        SandboxMode::Auto | SandboxMode::Bubblewrap => Vec::new(),
        SandboxMode::Off => vec![tr!(
            "Without a sandbox, a submission's code can do all that the grader's user can, and so can change its score."
        )],
        SandboxMode::Landlock => {
            let stops = landlock_abilities();
            let mut gaps = vec![tr!(
                "Under Landlock, a submission can learn whether a path exists, and its size and mode."
            )];
            gaps.extend((!stops.sockets_by_path).then(|| {
                tr!("This kernel's Landlock lets a submission connect to a Unix socket, such as Docker's.")
            }));
            gaps.extend((!stops.signals).then(|| {
                tr!("This kernel's Landlock lets a submission signal this user's other processes.")
            }));
            gaps
        }
    }
}
