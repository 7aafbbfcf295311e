//! Why a failure may come from grading with another engine than the learner's.

use regex::regex;

use crate::files::{Folder, Tree};
use crate::scenario::commands::job::{Job, Site};
use crate::scenario::context::Context;
use crate::terraform::names::ConfigName;
use crate::terraform::{Constraint, Flavour, LiftedPin, config, output};

/// Work from a later engine, or from the other one, may use what this one does not know.
pub fn refused_code(context: &Context<'_>, site: &Site, text: &str) -> Option<String> {
    let engine = site.scratch.surroundings().engine.as_ref()?;
    let writer = &context.provenance().written_by;
    // Work that is built afresh has states only by chance, and an empty one names no engine.
    let is_known = writer.flavour.is_some() || context.lab.build.is_none();
    let is_ahead =
        is_known && (writer.may_be_other_flavour_than(engine) || writer.is_later_than(engine));
    let asks_for_later = output::asks_for_later_engine(text, &engine.version);
    // No engine takes a syntax error.
    let is_well_formed = || config::in_folder(site.scratch.folder(), &site.dir).is_ok();
    if is_ahead && (asks_for_later || (output::refuses_code(text) && is_well_formed())) {
        return Some(tr!(
            "The work was made with {writer}, and {engine} refuses its code. Grade it with the engine that made it.",
            writer,
            engine
        ));
    }
    if asks_for_later {
        return Some(tr!(
            "The work uses something that came after {engine}. Grade it with a later engine.",
            engine
        ));
    }
    let may_be_tofu_s = engine.flavour == Flavour::Terraform && writer.flavour.is_none();
    (may_be_tofu_s && output::meets_tofu_s_language(text)).then(|| {
        tr!("The work uses something that only OpenTofu has. Grade it with `--engine tofu`.")
    })
}

/// The two engines read `.tofu` files and `removed` blocks differently. The copy makes up for that only
/// if the work says which of them it is for.
pub fn may_mean_otherwise(context: &Context<'_>, original: &Folder, job: &Job) -> Option<String> {
    let site = job.site();
    let engine = site.scratch.surroundings().engine.as_ref()?;
    let writer = &context.provenance().written_by;
    if writer.flavour.is_some() || !writer.may_be_other_flavour_than(engine) {
        return None;
    }
    let files = original.list(&site.dir).unwrap_or_default();
    let mut names = files.iter().filter_map(|it| ConfigName::of(it.path.name()));
    let has_removed = regex!(r"(?m)^\s*removed\s*\{").is_match(&config::text(original, &site.dir));
    (has_removed || names.any(|it| it.is_tofu)).then(|| tr!(
        "The work was made with {writer}, and the two engines read its code differently. Grade it with the engine that made it.",
        writer
    ))
}

/// A check that expects a refusal may be about the very pin that was lifted.
pub fn lifted_what_was_tested(context: &Context<'_>, job: &Job) -> Option<String> {
    let site = job.site();
    let surroundings = site.scratch.surroundings();
    let engine = surroundings
        .engine
        .as_ref()
        .filter(|_| job.has_succeeded_unasked())?;
    let written_in = context.provenance().written_by.version.as_ref();
    let may_have_refused = |pin: Constraint| {
        let is_tested = job.name() == "init" || pin.needs_later_than(&engine.version);
        is_tested && written_in.is_none_or(|version| !pin.allows(version))
    };
    let mut pins = surroundings
        .lifted
        .iter()
        .filter(|it| it.path.below(&site.dir).is_some());
    let pin = pins.find(|it| Constraint::parse(&it.constraint).is_some_and(may_have_refused))?;
    Some(tr!(
        "The required_version in {path} was lifted for the grader's engine, and may be what this check is about. Apply something with your engine, so that a state says which it is.",
        path = pin.path
    ))
}

/// A program, unlike an expression, reads the copy as it is. `scripts` are those beside it.
pub fn read_a_lifted_pin(job: &Job, scripts: impl FnOnce() -> String) -> Option<String> {
    let lifted = &job.site().scratch.surroundings().lifted;
    if job.is_engine() || lifted.is_empty() {
        return None;
    }
    let words = format!("{} {}", job.full_label(), scripts());
    let may_have_read =
        |pin: &&LiftedPin| words.contains("required_version") || words.contains(pin.path.name());
    Some(tr!(
        "The required_version in {path} was lifted for the grader's engine, and a program may have read it there. Grade the work with an engine that meets it.",
        path = lifted.iter().find(may_have_read)?.path
    ))
}
