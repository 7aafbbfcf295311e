//! A lab's Markdown file and its translations.

pub mod locale;
pub mod stamps;
pub mod texts_file;
