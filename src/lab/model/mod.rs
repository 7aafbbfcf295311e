//! A lab as it is once it has been loaded, and what can be worked out from that.

pub mod action;
pub mod at_start;
pub mod build;
pub mod intro;
pub mod lab;
pub mod lab_walk;
pub mod reads;
pub mod rubric;
pub mod service;
pub mod solution;
pub mod variant;
