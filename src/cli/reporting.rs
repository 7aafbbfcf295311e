//! Which formats a report is wanted in, and where each goes.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::options::{is_in_ci, variable};
use super::output::{to_stdout, warn, width};
use crate::base::{Fault, Result, UsageError, atomic, interrupt, join, strip_colour};
use crate::grade::Report;
use crate::handin::GradingOptions;
use crate::render::ci::{classroom50, github};
use crate::render::coaching::Coaching;
use crate::render::{RenderOptions, ReportFormat};
use crate::settings::Trust;
use crate::terraform::names;

#[derive(Args)]
pub struct ReportArgs {
    /// How to print the report
    #[arg(
        long,
        value_enum,
        default_value = "terminal",
        env = "IAC_GRADER_FORMAT"
    )]
    format: ReportFormat,
    /// Also write the report to a file, such as junit=report.xml; may be repeated
    #[arg(long = "report", value_name = "FORMAT=FILE", value_parser = destination)]
    files: Vec<(ReportFormat, PathBuf)>,
    /// Explain every failure, each with the expression that failed
    #[arg(long, short)]
    verbose: bool,
    /// Replay the random values of the run whose report has this seed
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
}

fn destination(argument: &str) -> Result<(ReportFormat, PathBuf), String> {
    let (format, file) = argument.split_once('=').unwrap_or_default();
    if file.is_empty() {
        return Err("give a format and a file, such as junit=report.xml".to_owned());
    }
    let Ok(format) = ReportFormat::from_str(format, true) else {
        let name = |it: &ReportFormat| Some(it.to_possible_value()?.get_name().to_owned());
        let names = ReportFormat::value_variants().iter().filter_map(name);
        return Err(format!("the formats are {}", join(names, ", ")));
    };
    Ok((format, file.into()))
}

/// In CI, whatever a learner has put in a report's place may be a forged one, unless an engine reads it.
fn may_replace(file: &Path) -> bool {
    // Every format has the grader's version on a line of its own, or in a field.
    let signature = regex::bytes::regex!(
        r#"(?m)(^|\\n|>)iac-grader [0-9]+\.[0-9]+\.[0-9]+|^  "grader_version": |^  "schema": "classroom50/"#
    );
    let is_filled = file
        .symlink_metadata()
        .is_ok_and(|it| it.is_file() && it.len() > 0);
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    !is_filled
        || (is_in_ci() && !names::is_engine_input(&name))
        || std::fs::read(file).is_ok_and(|bytes| signature.is_match(&bytes))
}

impl ReportArgs {
    pub fn grading_options(&self) -> GradingOptions {
        GradingOptions {
            seed: self.seed,
            shows_expressions: self.verbose,
            ..GradingOptions::default()
        }
    }

    fn wants(&self, format: ReportFormat) -> bool {
        self.format == format || self.files.iter().any(|(it, _)| *it == format)
    }

    pub fn is_for_terminal(&self) -> bool {
        self.format == ReportFormat::Terminal
    }

    /// In CI, reports often go into the learner's checkout, where a link could lead them anywhere.
    pub fn check_destinations(&self, submission: &Path) -> Result<(), UsageError> {
        if self.wants(ReportFormat::Classroom50) {
            classroom50::about_the_run()?;
        }
        let trust = Trust::all_but([submission]);
        let is_submission =
            |file: &Path| file.canonicalize().ok() == submission.canonicalize().ok();
        for (index, (_, file)) in self.files.iter().enumerate() {
            let cause = if trust.follows_planted_link(file.parent().unwrap_or(file)) {
                "is behind a link in the submission, so no report goes there"
            } else if file.exists() && !file.is_symlink() && is_submission(file) {
                "is the submission, so no report goes there"
            } else if !may_replace(file) {
                "exists and is no report, so it was left alone"
            } else if self.files[..index].iter().any(|(_, other)| other == file) {
                "is named for two reports"
            } else {
                continue;
            };
            return Err(UsageError::new(format!("{} {cause}", file.display())));
        }
        Ok(())
    }

    /// `folder` is the one that was graded. `coaching` is for a reader who is doing the lab.
    pub fn deliver(
        &self,
        report: &Report,
        folder: Option<&Path>,
        coaching: Option<&Coaching>,
    ) -> Result<()> {
        // An interrupted run has no verdict.
        interrupt::check()?;
        let options = RenderOptions {
            width: width(),
            verbose: self.verbose,
            coaching,
            folder,
        };
        // One file that cannot be written does not stop the others.
        let mut written = Ok(());
        for (format, file) in &self.files {
            let text = format.render(report, options).inspect_err(|_| {
                // What lies there would be taken for this run's.
                let _ = (file.is_file() && !file.starts_with("/dev"))
                    .then(|| std::fs::remove_file(file));
            });
            written = written.and(text.and_then(|it| atomic::write(file, &*strip_colour(&it))));
        }
        if self.wants(ReportFormat::Github)
            && let Some(summary) = variable("GITHUB_STEP_SUMMARY")
            && let Err(error) = github::add_to_summary(report, &summary)
        {
            warn(&format!("Could not add to the step summary: {error}."));
        }
        match (&report.refusal, self.format) {
            (Some(reason), ReportFormat::Terminal) => Err(Fault::grader(reason)),
            _ => to_stdout(&self.format.render(report, options)?).and(written),
        }
    }
}
