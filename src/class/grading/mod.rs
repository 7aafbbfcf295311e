//! Grading a class, in one run or in shards, and joining its labs.

pub mod batch;
pub mod join;
pub mod merge;
pub mod request;
