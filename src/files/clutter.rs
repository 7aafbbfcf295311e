//! The names in a submission that are nobody's work.

use regex::regex;

use super::path::RelPath;

/// The note that `start` and `pack` leave at the top of the work.
pub const MARKER: &str = ".iac-grader";

/// Where packed work has what its services held, in a folder for each.
pub const SERVICE_FILES: &str = ".iac-grader-services";
/// What the grader adds to a copy. The engines read override files in the order of their names.
pub const GRADER_S_OVERRIDE: &str = "~iac-grader_override.tf.json";

/// Where `init`, Git and servers keep their own files.
pub fn is_tool_folder(name: &str) -> bool {
    matches!(name, ".git" | ".terraform" | SERVICE_FILES)
}

/// What an archiver or a file manager adds of its own accord.
pub fn is_litter(name: &str) -> bool {
    // WSL keeps a Windows file's download mark as a file beside it.
    name.starts_with("._")
        || name.ends_with(":Zone.Identifier")
        || matches!(name, "__MACOSX" | ".DS_Store" | "Thumbs.db" | "desktop.ini")
}

/// Whether this is, or is in, a folder of provider binaries. They are large, and grading never uses
/// them.
pub fn is_provider(path: &RelPath) -> bool {
    let folders = regex!(r"(^|/)(\.terraform/(providers|plugins)|terraform\.d/plugins)(/|$)");
    folders.is_match(&path.to_string())
}

/// What an editor, an engine or Git keeps only while it works.
pub fn is_short_lived(path: &RelPath) -> bool {
    let name = path.name();
    let is_git_index = name.starts_with("index") && path.parent().name() == ".git";
    is_git_index || regex!(r"^\.#|(\.sw[px]|\.lock\.info)$").is_match(name)
}
