//! Grades the submissions of one shard side by side, and passes over those that are graded already.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::request::{BatchSetup, GradeRequest, Graded, refusal};
use crate::base::{CommandError, Fault, digest, digest_of, i18n, in_parallel, interrupt, track};
use crate::class::inbox::{Collection, InboxEntry, UploadsDigest};
use crate::class::people::learner_ids::ClassIds;
use crate::class::store::manifest::{Manifest, RubricEntry, Shard};
use crate::class::store::output::OutputDir;
use crate::class::store::row::{ClassRow, StoredMemory, StoredReport};
use crate::grade::FORMAT;
use crate::grade::Status;
use crate::grade::prose::unfilled;
use crate::handin::OwnIds;
use crate::sandbox::worker;
use crate::scenario::Grader;

pub struct Batch<'a> {
    grader: &'a Grader<'a>,
    setup: BatchSetup,
    jobs: usize,
    shard: Shard,
    /// The whole class, each with the digest of its uploads.
    class: Vec<(&'a InboxEntry, UploadsDigest)>,
    /// Empty for a lab without variants.
    pub ids: ClassIds,
    /// Set if the submissions are clones that the grader has made.
    pub collection: Option<&'a Collection>,
    /// How many reports an earlier run had made.
    reused: AtomicUsize,
}

impl<'a> Batch<'a> {
    pub fn new(
        grader: &'a Grader<'a>,
        setup: BatchSetup,
        class: &'a [InboxEntry],
        shard: Shard,
        jobs: usize,
    ) -> Self {
        let digests = in_parallel(class, jobs, |entry| entry.digest(grader.settings.limits));
        Self {
            grader,
            setup,
            jobs,
            shard,
            class: class.iter().zip(digests).collect(),
            ids: ClassIds::default(),
            collection: None,
            reused: AtomicUsize::new(0),
        }
    }

    fn own_share(&self) -> impl Iterator<Item = &(&'a InboxEntry, UploadsDigest)> {
        self.class
            .iter()
            .skip(self.shard.index)
            .step_by(self.shard.count)
    }

    pub fn manifest(&self) -> Manifest {
        let Grader { lab, settings, .. } = *self.grader;
        // A path to an engine may differ from one machine to the next.
        let engine = settings.engine.as_ref().filter(|it| !it.contains('/'));
        let shared = (
            engine,
            &settings.engines,
            &settings.providers,
            settings.limits,
        );
        let uploads = self.class.iter().map(|(_, digest)| digest.content.as_str());
        let rubric = Vec::from_iter(lab.rubric.iter().map(|it| RubricEntry {
            id: it.id.clone(),
            title: unfilled(&it.title),
            points: it.points,
        }));
        Manifest {
            format: FORMAT,
            lab: lab.id.clone(),
            title: unfilled(&lab.title),
            steps: lab.step_ids(),
            step_points: lab.steps.iter().map(|step| step.points).collect(),
            max_score: lab
                .steps
                .iter()
                .map(|step| step.points)
                .chain(rubric.iter().map(|it| it.points))
                .map(u64::from)
                .sum(),
            rubric,
            language: Some(i18n::code()),
            lab_digest: self.setup.lab_digest.clone(),
            class_digest: digest(String::from_iter(uploads)),
            settings_digest: digest_of(&shared).unwrap_or_default(),
            assignment: None,
            points: None,
            shard: self.shard,
            submissions: self
                .own_share()
                .map(|(entry, _)| entry.sender.name.clone())
                .collect(),
            warnings: Default::default(),
        }
    }

    pub fn run(&self, output: &OutputDir) -> Result<Vec<ClassRow>, CommandError> {
        let listener = self.grader.listener;
        let entries = Vec::from_iter(self.own_share());
        listener.expect_tasks(entries.len());
        output.make_reports_folder()?;
        let rows = in_parallel(&entries, self.jobs, |(entry, uploads)| {
            interrupt::check()?;
            track(listener, &entry.sender.name, || {
                self.report(entry, uploads, output).map(ClassRow::from)
            })
        });
        rows.into_iter().collect()
    }

    pub fn reused(&self) -> usize {
        self.reused.load(Ordering::Relaxed)
    }

    fn report(
        &self,
        entry: &InboxEntry,
        uploads: &UploadsDigest,
        output: &OutputDir,
    ) -> Result<StoredReport, CommandError> {
        let name = &entry.sender.name;
        let BatchSetup {
            lab_digest,
            build_digest,
            ..
        } = &self.setup;
        let own_ids = self.ids.by_submission.get(name);
        let of_work = |uploads| digest_of(&(lab_digest, build_digest, uploads, own_ids));
        let work_digest = uploads.exact.as_ref().and_then(of_work);
        // An error is graded again, since its cause may be gone by now.
        let earlier = output
            .report(name)
            .filter(|it| !has_error(it) && !it.digest.is_empty());
        let fresh = self.ask_worker(entry, earlier.as_ref(), output.memory(name))?;
        let mut stored = match (fresh, earlier) {
            (Some(fresh), Some(earlier))
                if has_error(&fresh.stored)
                    && work_digest.as_ref() == Some(&earlier.work_digest) =>
            {
                let reason = ClassRow::from(fresh.stored).trouble.unwrap_or_default();
                self.grader.listener.warn(&format!(
                    "{name} keeps the score of an earlier run, since the same work could not be graded now. {reason}"
                ));
                earlier
            }
            (Some(fresh), _) => {
                output.store_code(name, fresh.code.as_ref())?;
                fresh
                    .memory
                    .iter()
                    .try_for_each(|it| output.store_memory(name, it))?;
                fresh.stored
            }
            (None, Some(earlier)) => {
                self.reused.fetch_add(1, Ordering::Relaxed);
                earlier
            }
            (None, None) => return Err(Fault::grader("A worker sent no report.").into()),
        };
        // The same work may have come again, at another time.
        stored.sender.clone_from(&entry.sender);
        let collected = self.collection.zip(stored.report.source.commit.as_ref());
        stored.sender.receipt.arrival =
            collected.and_then(|(all, commit)| all.arrival(name, commit));
        stored.work_digest = work_digest.unwrap_or_default();
        output.store(&stored)?;
        Ok(stored)
    }

    /// `None` if the earlier report still holds.
    fn ask_worker(
        &self,
        entry: &InboxEntry,
        earlier: Option<&StoredReport>,
        memory: Option<StoredMemory>,
    ) -> Result<Option<Graded>, CommandError> {
        let Grader {
            lab,
            settings,
            listener,
            ..
        } = *self.grader;
        let own_ids = self.ids.by_submission.get(&entry.sender.name);
        let request = GradeRequest {
            setup: self.setup.clone(),
            entry: entry.clone(),
            own_ids: OwnIds {
                class: self.ids.all.clone(),
                ..own_ids.cloned().unwrap_or_default()
            },
            stored_digest: earlier.map(|it| it.digest.clone()),
            memory,
        };
        let answer = worker::ask(&request, &settings.limits, listener);
        // An interrupted grading has no verdict.
        interrupt::check()?;
        answer.unwrap_or_else(|lost| Ok(Some(refusal(entry, lab, &lost.fault))))
    }
}

fn has_error(stored: &StoredReport) -> bool {
    stored.report.status() == Status::Error
}
