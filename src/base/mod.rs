//! What every layer needs: faults, messages, limits, interrupts, and temporary and atomic files.

// First, so that the others have its macros.
#[macro_use]
pub mod i18n;

pub mod atomic;
mod digest;
mod events;
mod fault;
pub mod interrupt;
mod limits;
mod new_folder;
mod notice;
mod parallel;
mod spelling;
mod temp_dir;
mod text;
mod usage_error;
pub mod user_dirs;

pub use digest::{digest, digest_file, digest_of};
pub use events::{Event, Listener, Silent, track};
pub use fault::{Fault, Finding, Mismatch, OrGraderFault, Problem, Result};
pub use limits::{Limits, Size};
pub use new_folder::{require_empty, without_links};
pub use notice::{Notices, Severity};
pub use parallel::{cores, in_parallel, lock};
pub use spelling::{lookalike_help, narrow, nearest, suggest};
pub use temp_dir::TempDir;
pub use text::{
    composed, count, decode, decode_name, defuse, excerpt, folded, is_marked_utf16, is_plain,
    is_wide, join, printable, shell_argument, shell_word, short_list, shorten, strip_colour,
};
pub use usage_error::{CommandError, UsageError, read_given};
