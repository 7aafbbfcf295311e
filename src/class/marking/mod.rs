//! `mark`: a page on which staff read each learner's code beside the verdicts, and enter marks.

mod entry;
mod pages;
mod server;

pub use server::MarkingServer;
