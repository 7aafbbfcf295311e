//! Grades the submissions of one shard side by side, and passes over those that are graded already.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::entry::RosterEntry;
use super::grading::{BatchSetup, GradeRequest, refusal};
use super::manifest::{Manifest, Shard};
use super::output::OutputDir;
use super::row::{ClassRow, GradedClass, StoredReport};
use crate::base::{CommandError, Fault, digest, in_parallel, interrupt, track};
use crate::grade::Status;
use crate::grade::prose::unfilled;
use crate::render::FORMAT;
use crate::sandbox::worker;
use crate::scenario::Grader;

pub struct Batch<'a> {
    pub grader: &'a Grader<'a>,
    pub setup: BatchSetup,
    pub output: &'a OutputDir,
    pub jobs: usize,
}

impl Batch<'_> {
    pub fn run(&self, class: &[RosterEntry], shard: Shard) -> Result<GradedClass, CommandError> {
        let Grader { lab, settings, .. } = *self.grader;
        let listener = self.grader.listener;
        let entries = Vec::from_iter(class.iter().skip(shard.index).step_by(shard.count));
        listener.expect_tasks(entries.len());
        let reused = AtomicUsize::new(0);
        let rows = in_parallel(&entries, self.jobs, |entry| {
            interrupt::check()?;
            track(listener, &entry.name, || self.row(entry, &reused))
        });
        let rows = rows.into_iter().collect::<Result<Vec<_>, _>>()?;

        let uploads = in_parallel(class, self.jobs, |entry| entry.digest(settings.limits));
        // A path to an engine may differ from one machine to the next.
        let engine = settings.engine.as_ref().filter(|it| !it.contains('/'));
        let shared = (
            engine,
            &settings.engines,
            &settings.providers,
            settings.limits,
        );
        let manifest = Manifest {
            format: FORMAT,
            lab: lab.id.clone(),
            title: unfilled(&lab.title),
            steps: lab.step_ids(),
            max_score: lab.steps.iter().map(|step| u64::from(step.points)).sum(),
            lab_digest: self.setup.lab_digest.clone(),
            class_digest: digest(uploads.concat()),
            settings_digest: digest(format!("{shared:?}")),
            assignment: None,
            points: None,
            shard,
            submissions: rows.iter().map(|row| row.name.clone()).collect(),
        };
        Ok(GradedClass {
            manifest,
            rows,
            reused: reused.into_inner(),
        })
    }

    fn row(&self, entry: &RosterEntry, reused: &AtomicUsize) -> Result<ClassRow, CommandError> {
        let Grader {
            lab,
            settings,
            listener,
            ..
        } = *self.grader;
        // An error is graded again, since its cause may be gone by now.
        let is_reusable = |it: &StoredReport| it.json.to_report().status() != Status::Error;
        let earlier = self.output.report(&entry.name).filter(is_reusable);
        let request = GradeRequest {
            setup: self.setup.clone(),
            entry: entry.clone(),
            stored_digest: earlier.as_ref().map(|it| it.digest.clone()),
        };
        let answer = worker::ask(&request, &settings.limits, listener);
        // An interrupted grading has no verdict.
        interrupt::check()?;
        let fresh = answer.unwrap_or_else(|lost| Ok(Some(refusal(entry, lab, &lost.fault))))?;
        match &fresh {
            Some(stored) => self.output.store(stored)?,
            None => drop(reused.fetch_add(1, Ordering::Relaxed)),
        }
        let stored = fresh
            .or(earlier)
            .ok_or_else(|| Fault::grader("A worker sent no report."))?;

        Ok(stored.into())
    }
}
