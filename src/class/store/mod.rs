//! The output folder, and what it remembers from one run to the next.

pub mod code;
pub mod manifest;
pub mod marks_file;
pub mod migration;
pub mod output;
pub mod receipts;
pub mod record;
pub mod row;
