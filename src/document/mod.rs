//! Reads TOML and Markdown that people type, keeping every position, and gathers all its mistakes in one pass.

mod diagnostics;
mod escapes;
mod item;
mod parse;
pub mod schema;
mod sections;

pub use diagnostics::Diagnostics;
pub use item::{Item, Table, Toml};
pub use sections::MarkdownSection;
