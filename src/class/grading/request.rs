//! Grades one learner's uploads in a worker, unless nothing has changed since their stored report.

use std::ffi::OsString;
use std::sync::atomic::Ordering;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::{CommandError, Fault, Listener, TempDir, digest_of};
use crate::class::inbox::InboxEntry;
use crate::class::store::code::StoredCode;
use crate::class::store::row::{StoredMemory, StoredReport};
use crate::files::Digests;
use crate::grade::{
    Portion, Recall, Report, UniqueFiles, UniqueValues, conditions, refused, unique_values,
};
use crate::handin::{Grading, GradingOptions, OwnIds, Requester, Submission, WorkPattern};
use crate::lab::{Catalog, Lab};
use crate::sandbox::worker::Request;
use crate::sandbox::{Budget, Isolation};
use crate::scenario::Grader;
use crate::settings::{Overrides, Trust};

/// What all the workers of one batch are told.
#[derive(Clone, Serialize, Deserialize)]
pub struct BatchSetup {
    pub overrides: Overrides,
    /// Where submissions lie, which no settings, lab or engine may come from.
    pub untrusted: Vec<OsString>,
    pub lab_digest: String,
    /// Of the grader's own binary.
    pub build_digest: String,
    /// `None` if the lab runs no command.
    pub isolation: Option<Isolation>,
    pub budget: OsString,
}

/// The answer is `None` if the stored report still holds.
#[derive(Serialize, Deserialize)]
pub struct GradeRequest {
    pub setup: BatchSetup,
    pub entry: InboxEntry,
    pub own_ids: OwnIds,
    /// That of the stored report, if it may be reused.
    pub stored_digest: Option<String>,
    pub memory: Option<StoredMemory>,
}

#[derive(Serialize, Deserialize)]
pub struct Graded {
    pub stored: StoredReport,
    /// `None` if the work could not be opened.
    pub code: Option<StoredCode>,
    pub memory: Option<StoredMemory>,
}

impl Request for GradeRequest {
    const NAME: &str = "grade";
    type Answer = Result<Option<Graded>, CommandError>;

    fn answer(self, listener: &dyn Listener) -> Self::Answer {
        let Self { setup, entry, .. } = &self;
        let settings = setup
            .overrides
            .settings_for(Trust::all_but(&setup.untrusted), None)?;
        let source = Catalog::new(&settings).chosen_lab(None)?;
        if source.digest() != setup.lab_digest {
            return Err(Fault::grader("The lab was changed during the run. Run it again.").into());
        }
        let lab = source.load_translated(&settings)?;
        let mut grader = Grader::new(&lab, &settings, listener);
        grader.budget = Budget::shared(setup.budget.clone().into());
        if let Some(isolation) = &setup.isolation {
            grader.toolchain.sandbox.adopt(isolation.clone());
        }

        let options = GradingOptions {
            own_ids: Some(self.own_ids.clone()),
            ..GradingOptions::default()
        };
        let mut grading = Grading::new(&grader, &entry.upload_names(), options);
        grading.requester = Requester::Course;
        let loose_files = TempDir::new()?;
        let found = entry.open(&WorkPattern::of(&lab), settings.limits, &loose_files);
        let submission = match grading.open(found) {
            Ok(submission) => submission,
            Err(fault) => return Ok(Some(refusal(entry, &lab, &fault))),
        };
        let origin = self.origin(&submission);
        // Any other work gets a new seed, since a learner can read the old one in their report.
        let earlier = self
            .memory
            .clone()
            .filter(|it| Some(&it.origin) == origin.as_ref());
        grading.options.seed = earlier.as_ref().map(|it| it.seed);
        let recall = origin.clone().map(|origin| {
            Recall::new(
                earlier.map(|it| it.checks).unwrap_or_default(),
                origin,
                false,
            )
        });
        grading.recall = recall.as_ref();
        let context = grading.begin(&submission);
        let digest = || digest_of(&(&setup.lab_digest, origin.as_ref()?, conditions(&context)?));
        if self.stored_digest.is_some() && self.stored_digest == digest() {
            return Ok(None);
        }
        let report = match grading.report(&submission, &context) {
            Ok(report) => report,
            Err(fault) => return Ok(Some(refusal(entry, &lab, &fault))),
        };
        // Taken again, since grading may have installed an engine. Time may not run out another day.
        let digest = digest().filter(|_| !context.has_timed_out.load(Ordering::Relaxed));
        let memory = origin
            .clone()
            .zip(recall.as_ref())
            .map(|(origin, recall)| StoredMemory {
                origin,
                seed: context.seed,
                checks: recall.memory(),
            });
        Ok(Some(Graded {
            stored: stored(entry, report, unique_values(&context), digest),
            code: Some(StoredCode::of(&context)),
            memory,
        }))
    }
}

impl GradeRequest {
    /// A digest of the work, of how it came, and of the grader's build and sandbox.
    fn origin(&self, submission: &Submission) -> Option<String> {
        let Digests { content, modes, .. } = Digests::of(&submission.folder).ok()?;
        let whose = (
            &self.entry.sender.lms,
            &submission.warnings,
            &submission.commit,
            submission.folder.left_out(),
            submission.folder.has_modes,
            submission.checkout.is_some(),
        );
        let sandbox = self.setup.isolation.as_ref().map(|it| it.mode());
        digest_of(&(&self.setup.build_digest, sandbox, whose, content, modes))
    }
}

/// The report for uploads that could not be graded.
pub fn refusal(entry: &InboxEntry, lab: &Lab, fault: &Fault) -> Graded {
    let report = refused(
        lab,
        &Portion::Steps(lab.all_steps()),
        &entry.upload_names(),
        fault,
    );
    Graded {
        stored: stored(entry, report, Default::default(), None),
        code: None,
        memory: None,
    }
}

fn stored(
    entry: &InboxEntry,
    report: Report,
    (unique, unique_files): (UniqueValues, UniqueFiles),
    digest: Option<String>,
) -> StoredReport {
    StoredReport {
        sender: entry.sender.clone(),
        graded_at: Some(Timestamp::now()),
        unique,
        unique_files,
        work_digest: String::new(),
        digest: digest.unwrap_or_default(),
        report,
    }
}
