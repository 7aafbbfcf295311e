//! Grades the submissions of one shard side by side, and passes over those that are graded already.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::entry::RosterEntry;
use super::manifest::{Manifest, Shard};
use super::output::OutputDir;
use super::row::{ClassRow, GradedClass, StoredReport};
use crate::base::{Result, Silent, TempDir, digest, i18n, in_parallel, interrupt, track};
use crate::files::content_digest;
use crate::grade::prose::unfilled;
use crate::grade::{Status, UniqueValues, grade, refused, unique_values};
use crate::handin::{Requester, Submission, WorkPattern, follow_git};
use crate::render::{FORMAT, JsonReport};
use crate::scenario::Grader;

pub struct Batch<'a> {
    pub grader: &'a Grader<'a>,
    pub lab_digest: String,
    pub pattern: &'a WorkPattern,
    pub output: &'a OutputDir,
    pub jobs: usize,
}

impl Batch<'_> {
    pub fn run(&self, class: &[RosterEntry], shard: Shard) -> Result<GradedClass> {
        let Grader { lab, settings, .. } = *self.grader;
        let listener = self.grader.listener;
        let entries = Vec::from_iter(class.iter().skip(shard.index).step_by(shard.count));
        listener.expect_tasks(entries.len());
        let reused = AtomicUsize::new(0);
        let rows = in_parallel(&entries, self.jobs, |entry| {
            interrupt::check()?;
            track(listener, &entry.name, || self.row(entry, &reused))
        });
        let rows = rows.into_iter().collect::<Result<Vec<_>>>()?;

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
            lab_digest: self.lab_digest.clone(),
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

    fn row(&self, entry: &RosterEntry, reused: &AtomicUsize) -> Result<ClassRow> {
        let Grader { lab, settings, .. } = *self.grader;
        let loose_files = TempDir::new()?;
        let submission = entry.open(self.pattern, settings.limits, &loose_files);
        let submission = submission.and_then(|it| follow_git(it, lab, Requester::Course));
        let digest = submission
            .as_ref()
            .ok()
            .and_then(|it| self.digest(entry, it));
        let digest = digest.unwrap_or_default();
        // An error is graded again, since its cause may be gone by now.
        if let Some(earlier) = self.output.report(&entry.name)
            && !digest.is_empty()
            && earlier.digest == digest
            && earlier.json.to_report().status() != Status::Error
        {
            reused.fetch_add(1, Ordering::Relaxed);
            return Ok(earlier.into());
        }

        let name = entry.upload_names();
        let (report, unique) = match submission {
            Ok(submission) => {
                let context = submission.begin(self.grader, None);
                let mut report = grade(&context, &lab.all_steps(), &Silent);
                submission.describe(&mut report, &name);
                (report, unique_values(&context))
            }
            Err(fault) => (
                refused(lab, &lab.all_steps(), &name, &fault),
                UniqueValues::new(),
            ),
        };
        // An interrupted grading has no verdict.
        interrupt::check()?;
        let stored = StoredReport {
            submission: entry.name.clone(),
            lms: entry.lms.clone(),
            unique,
            digest,
            json: JsonReport::of(&report),
        };
        self.output.store(&stored)?;
        Ok(stored.into())
    }

    /// Of all that could change the report.
    fn digest(&self, entry: &RosterEntry, submission: &Submission) -> Option<String> {
        let settings = self.grader.settings;
        let settings = (
            &settings.engine,
            &settings.engines,
            &settings.providers,
            &settings.tools,
            &settings.path,
            settings.sandbox,
            settings.limits,
            i18n::code(),
        );
        let whose = format!("{:?} {:?}", entry.lms, submission.warnings);
        let commit = submission.commit.as_deref().unwrap_or_default();
        let work = content_digest(&submission.folder).ok()? + commit;
        Some(digest(format!(
            "{} {settings:?} {whose} {work}",
            self.lab_digest
        )))
    }
}
