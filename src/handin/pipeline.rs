//! The one road from a submission to its report. Every command that grades takes it, and they differ
//! only in the fields of `Grading`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::other_lab::{for_other_lab, other_lab};
use super::own_ids::OwnIds;
use super::submission::Submission;
use super::through_git::{self, Requester};
use crate::base::{Listener, Result, Silent, printable};
use crate::files::Journal;
use crate::grade::{
    Portion, Recall, Report, Scheduler, Source, by_what_is_built, refused, remembering,
};
use crate::scenario::{Context, Grader};
use crate::terraform::locked_states;

/// What is asked of one grading.
pub struct Grading<'a> {
    pub grader: &'a Grader<'a>,
    /// What the user knows the submission as.
    pub name: PathBuf,
    pub portion: Portion,
    pub requester: Requester,
    pub options: GradingOptions,
    /// Where to record which files the checks use.
    pub journal: Option<&'a Journal>,
    /// What earlier gradings of the work have found.
    pub recall: Option<&'a Recall>,
    /// Hears of each check, and of each warning in the report.
    pub listener: &'a dyn Listener,
}

/// The part of it that can be sent to a worker.
#[derive(Default, Serialize, Deserialize)]
pub struct GradingOptions {
    /// Without them, the variant is the one that the settings name, or else the work.
    pub own_ids: Option<OwnIds>,
    pub seed: Option<u32>,
    /// The folder in which to write down what each check did.
    pub trace: Option<OsString>,
    pub shows_expressions: bool,
}

impl<'a> Grading<'a> {
    /// Of all steps, for the person whose work it is.
    pub fn new(grader: &'a Grader<'a>, name: &Path, options: GradingOptions) -> Self {
        Self {
            grader,
            name: name.to_owned(),
            portion: Portion::Steps(grader.lab.all_steps()),
            requester: Requester::Owner,
            options,
            journal: None,
            recall: None,
            listener: &Silent,
        }
    }

    /// The first half: settles which files are graded, and as whose variant.
    pub fn open(&self, found: Result<Submission>) -> Result<Submission> {
        let Grader { lab, settings, .. } = *self.grader;
        let mut work = through_git::follow(found?, lab, self.requester, &settings.key)?;
        work.learner = match &self.options.own_ids {
            _ if lab.variant.is_none() => None,
            None => self.grader.learner.clone().or(work.marked_learner()),
            Some(own_ids) => match (own_ids.settle(work.marked_learner()), work.marked_lab()) {
                (Err(_), Some(other)) if other != lab.id => return Err(for_other_lab(other, lab)),
                (settled, _) => Some(settled?),
            },
        };
        Ok(work)
    }

    /// The second half.
    pub fn grade(&self, opened: &Result<Submission>) -> Report {
        let work = opened.as_ref().map_err(Clone::clone);
        let report = work.and_then(|work| self.report(work, &self.begin(work)));
        report.unwrap_or_else(|fault| refused(self.grader.lab, &self.portion, &self.name, &fault))
    }

    /// With `report`, it is `grade` for a caller that has more to ask of the work.
    pub fn begin(&self, work: &'a Submission) -> Context<'a> {
        let mut context = self.grader.begin(&work.folder, self.options.seed);
        context.learner.clone_from(&work.learner);
        context.checkout = work.checkout.as_ref();
        context.journal = self.journal;
        context.known_applies = self.recall.map(|it| &it.applies);
        context.trace = self.options.trace.clone().map(PathBuf::from);
        context.shows_expressions = self.options.shows_expressions || context.trace.is_some();
        context
    }

    pub fn report<'c>(&self, work: &Submission, context: &'c Context<'c>) -> Result<Report> {
        let Grader { lab, settings, .. } = *self.grader;
        let warnings = warnings_about(work);
        warnings.iter().for_each(|it| self.listener.warn(it));
        let scheduler = Scheduler::new(context);
        let grade = |portion: &Portion, listener: &dyn Listener| match (&lab.build, self.recall) {
            (Some(build), Some(recall)) => recall.around_build(context, || {
                by_what_is_built(context, build, portion, listener)
            }),
            (Some(build), None) => by_what_is_built(context, build, portion, listener),
            (None, Some(recall)) => remembering(context, recall, portion, listener),
            (None, None) => scheduler.report(portion, listener),
        };
        let report = grade(&self.portion, self.listener)?;
        let whole = || grade(&Portion::Steps(lab.all_steps()), &Silent);
        if let Some(other) = other_lab(work, lab, settings, whole)? {
            return Err(for_other_lab(&other, lab));
        }
        Ok(Report {
            source: Source {
                commit: work.commit.clone(),
                branch: work.branch.map(str::to_owned),
                ..Source::at(&self.name)
            },
            made_for: work.made_for(),
            warnings,
            ..report
        })
    }
}

fn warnings_about(work: &Submission) -> Vec<String> {
    let mut warnings = Vec::new();
    for state in locked_states(&work.folder) {
        warnings.push(printable(&tr!(
            "An engine is working on {state} right now. Grade again when it has finished.",
            state
        )));
    }
    warnings.extend(work.warnings.clone());
    if let (Some(learner), Some(other)) = (&work.learner, work.made_for()) {
        warnings.push(tr!(
            "This work was made for {other}, and is graded as the variant for {learner}.",
            other,
            learner
        ));
    }
    warnings
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::handin::work_at;
    use crate::testing::{Fixture, default_settings, lab_with};

    #[test]
    fn work_for_another_lab_has_no_score_whichever_portion_is_asked_for() {
        let lab = lab_with(r#"step.s.check.c = { title = 'C', expect = 'file("a") == "right"' }"#);
        let settings = default_settings();
        let grader = Grader::new(&lab, &settings, &Silent);
        for (marked, answer, score) in [
            ("trial", "wrong", Some(0)),
            ("other", "wrong", None),
            ("renamed", "right", Some(1)),
        ] {
            let marker = format!(r#"{{"lab": "{marked}"}}"#);
            let work = Fixture::new(&[(".iac-grader", &marker), ("a", answer)]);
            let mut grading = Grading::new(&grader, work.path(), GradingOptions::default());
            for portion in [
                Portion::Steps(vec![0]),
                Portion::Checks(vec![0]),
                Portion::UpToUnfinished,
            ] {
                grading.portion = portion;
                let opened = grading.open(work_at(work.path(), &lab, settings.limits));
                assert_eq!(grading.grade(&opened).score(), score, "{marked}");
            }
        }
    }
}
