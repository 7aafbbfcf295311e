//! What all the cases of one lab share.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::base::{Result, lock};
use crate::lab::Solution;
use crate::scenario::{Context, Grader};

#[derive(Clone, Copy, Default)]
pub struct VerifyOptions<'a> {
    pub seed: u32,
    /// Where to leave the work and the trace of each broken case.
    pub keep: Option<&'a Path>,
    /// Leaves out the attacks on the code, which take the longest.
    pub is_quick: bool,
    /// An unnoticed change counts as broken.
    pub is_strict: bool,
}

pub struct Verifier<'a> {
    pub grader: &'a Grader<'a>,
    pub solution: &'a Solution,
    pub options: VerifyOptions<'a>,
    /// The checks that any case has failed so far.
    pub failed: Mutex<BTreeSet<usize>>,
}

impl<'a> Verifier<'a> {
    /// The place for this among what is kept. `None` if nothing is.
    pub fn kept(&self, name: &str) -> Option<PathBuf> {
        Some(self.options.keep?.join(&self.grader.lab.id).join(name))
    }

    /// For one run of the solution, with random values of its own.
    pub fn begin_making(&self, run: u32) -> Result<Context<'a>> {
        let mut context = self
            .grader
            .begin_empty(Some(self.options.seed.wrapping_add(run)))?;
        context.trace = self.kept("actions.trace");
        Ok(context)
    }

    pub fn never_failed(&self) -> Vec<usize> {
        let failed = lock(&self.failed);
        self.grader
            .lab
            .checks_where(|check| !failed.contains(&check))
    }
}
