//! The part of a lab that a report is about, and such a report before anything is graded.

use std::path::Path;

use super::prose::unfilled;
use super::report::{CheckReport, Outcome, Report, Share, Source, StepReport};
use crate::base::{Fault, printable};
use crate::lab::{Check, Lab, Step};

/// What of a lab is to be reported. What that needs is graded too.
#[derive(Clone, PartialEq)]
pub enum Portion {
    /// Indices into the lab's steps.
    Steps(Vec<usize>),
    /// Indices into its checks. Their steps are reported with those alone.
    Checks(Vec<usize>),
    /// One step after the other, up to the first that does not pass.
    UpToUnfinished,
}

impl Portion {
    /// The steps, each with those of its checks that are meant.
    pub(super) fn of<'l>(&self, lab: &'l Lab) -> Vec<(&'l Step, Vec<usize>)> {
        let part = |(index, step): (usize, &'l Step)| {
            let mut checks = Vec::from_iter(step.checks.clone());
            let is_meant = match self {
                Self::Steps(steps) => steps.contains(&index),
                Self::Checks(meant) => {
                    checks.retain(|check| meant.contains(check));
                    !checks.is_empty()
                }
                Self::UpToUnfinished => true,
            };
            is_meant.then_some((step, checks))
        };
        lab.steps.iter().enumerate().filter_map(part).collect()
    }
}

pub(super) fn blank_report(lab: &Lab) -> Report {
    Report {
        lab: lab.id.clone(),
        title: unfilled(&lab.title),
        grader_version: env!("CARGO_PKG_VERSION").to_owned(),
        ..Report::default()
    }
}

pub(super) fn blank_step(lab: &Lab, step: &Step) -> StepReport {
    let share = |check: &Check| {
        Some(Share {
            check: check.id.clone(),
            points: check.points?,
        })
    };
    StepReport {
        id: step.id.clone(),
        title: unfilled(&step.title),
        task: None,
        started: true,
        points: step.points,
        unpublished: step.unpublished,
        shares: Vec::from_iter(lab.checks[step.checks.clone()].iter().filter_map(share)),
        checks: Vec::new(),
    }
}

/// The report for a submission that gets no score at all. The user knows it as `name`.
pub fn refused(lab: &Lab, portion: &Portion, name: &Path, fault: &Fault) -> Report {
    let reason = printable(&fault.to_string());
    let check = |check: &Check| CheckReport {
        id: check.id.clone(),
        title: unfilled(&check.title),
        is_hidden: check.is_hidden,
        outcome: Outcome::error(&reason),
        commands: Vec::new(),
    };
    let step = |(step, checks): (&Step, Vec<usize>)| StepReport {
        checks: checks.iter().map(|it| check(&lab.checks[*it])).collect(),
        ..blank_step(lab, step)
    };
    Report {
        source: Source::at(name),
        steps: portion.of(lab).into_iter().map(step).collect(),
        refusal: Some(reason),
        ..blank_report(lab)
    }
}
