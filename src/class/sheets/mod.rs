//! The tables that an instructor gives: a platform's export, a roster, and adjustments.

pub mod adjustments;
mod export;
mod headings;
pub mod people;
mod sheet;
mod status;
mod workbook;

pub use export::{Export, GradeColumn};
pub use sheet::{Sheet, SheetRow, read_file};
