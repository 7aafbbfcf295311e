//! Confined, size-capped access to folders and archives: a submission, its copies, and a lab's files.

mod blanks;
pub mod clutter;
mod copy;
mod digest;
mod embedded;
mod folder;
mod journal;
mod listing;
mod packed;
mod parsed;
mod path;
mod read_scope;
mod spellings;
mod temp_folder;
mod tree;

pub use blanks::Lack;
pub use copy::{Copier, copy_all, equal_times};
pub use digest::Digests;
pub use embedded::Embedded;
pub use folder::Folder;
pub use journal::{FileUse, Journal};
pub use listing::{Entry, FileKind, MOST_ENTRIES_FACTOR, OWNER_S_ACCESS, PLAIN_MODE, Stamp};
pub use packed::archive;
pub use packed::unpack;
pub use packed::zipped;
pub use parsed::ParsedFiles;
pub use path::RelPath;
pub use read_scope::{LAB_PREFIX, Located, ReadScope, compile_glob};
pub use spellings::as_stored;
pub use temp_folder::TempFolder;
pub use tree::Tree;
