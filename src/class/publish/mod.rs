//! The files that an instructor gets.

mod feedback;
mod grades;
mod grid;
mod import_tables;
mod imports;
mod lab;
mod overview;
mod reports;
mod similar;
mod standing_notes;
mod table;
mod term;
mod term_import;

pub use grid::link_to;
pub use lab::{Published, publish_lab};
pub use overview::notes;
pub use term::publish_term;
