//! What may be behind a scenario's failure, other than what the check has found.

use std::sync::Arc;

use super::{lacks, machine_faults, syntax_error};
use crate::base::{Fault, Finding};
use crate::files::{RelPath, Tree};
use crate::scenario::commands::job::Job;
use crate::scenario::scope::Scenario;
use crate::terraform::{files_behind_plan, variables_file};

impl Scenario<'_> {
    /// Whether a failure here may be for want of a file that Git was told to keep out: the one that
    /// it names, or one that an engine would have read.
    pub fn lacks_ignored_file(&self, finding: &Finding) -> bool {
        let Some(checkout) = self.context.checkout.filter(|_| self.revision.is_none()) else {
            return false;
        };
        let submission = self.context.submission;
        let mut needed = Vec::from_iter(finding.file.iter().flat_map(RelPath::new));
        // After any other command, the copy has what the check itself has made.
        if let Some(first) = self
            .jobs
            .first()
            .filter(|job| job.reads_state() && !job.site().has_served_backend())
        {
            needed.extend(files_behind_plan(submission, &first.site().dir));
            needed.retain(|path| !self.folder().is_file(path).unwrap_or(false));
        }
        for job in self.jobs.iter().filter(|job| job.is_engine()) {
            needed.extend(variables_file(submission, &job.site().dir));
        }
        let is_absent = |path: &RelPath| matches!(submission.kind(path), Ok(None));
        needed
            .iter()
            .any(|path| is_absent(path) && checkout.keeps_out(path))
    }

    /// Why a failure here may not be the learner's.
    pub fn doubt(&self, fault: &Fault) -> Option<String> {
        let mut jobs = self.jobs.iter().rev();
        let mishap = jobs.clone().find_map(|job| machine_faults::of(job));
        let lack = |job: &Arc<Job>| lacks::about(self.context, self.original(), job);
        match fault {
            Fault::Wrong(finding) => mishap
                .or_else(|| lacks::names_a_blank(self.original(), finding))
                .or_else(|| jobs.find_map(lack)),
            Fault::OverLimit(_) | Fault::Grader(_) => mishap,
        }
    }

    /// A syntax error in the work that this failure follows from. An engine that has read the same
    /// files without one has the last word.
    pub fn syntax_error_behind(&self, finding: &Finding) -> Option<Finding> {
        let engine = self.jobs.iter().rfind(|job| job.is_engine());
        if engine.is_some_and(|job| !job.has_refused()) {
            return None;
        }
        let engine_dir = engine.map(|job| &job.site().dir);
        syntax_error::behind(finding, self.original(), engine_dir)
    }
}
