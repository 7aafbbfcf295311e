//! Does a lab for real, spoils it with one recorded mistake, and grades the result.

use std::path::Path;

use crate::author::verify::{Walkthrough, mark_variant};
use crate::base::{CommandError, TempDir, UsageError, require_empty, suggest, track};
use crate::grade::Report;
use crate::handin::{Grading, GradingOptions, work_at};
use crate::lab::{Action, RecordedMistake, Solution};
use crate::scenario::Grader;

/// `mistake` is an id, or "none". `keep` is a new or empty folder to leave the work in.
pub fn demonstrate(
    grader: &Grader<'_>,
    mistake: Option<&str>,
    keep: Option<&Path>,
    mut options: GradingOptions,
) -> Result<Report, CommandError> {
    let Grader { lab, listener, .. } = *grader;
    let solution = Solution::load(lab)?;
    let mistake = chosen_mistake(&solution, mistake)?;
    keep.map(require_empty).transpose()?;

    let context = grader.begin_empty(options.seed)?;
    let mut actions = solution.steps.iter().flatten().chain(&solution.starter);
    listener.note(&if actions.any(Action::needs_engine) {
        tr!(
            "Doing the lab {lab} for real with {engine}.",
            lab = lab.id,
            engine = context.engine()?.release
        )
    } else {
        tr!("Doing the lab {lab} for real.", lab = lab.id)
    });
    if let Some(mistake) = mistake {
        listener.note(&tr!(
            "One mistake on purpose, for {check} to find: {mistake}.",
            check = lab.name_of(mistake.fails),
            mistake = mistake.title
        ));
    }
    listener.note("");

    let temporary = TempDir::new()?;
    let destination = keep.unwrap_or(temporary.path());
    let work = track(listener, &lab.id, || match mistake {
        Some(mistake) => Walkthrough::up_to(mistake.after, &context, &solution)?
            .with(mistake)?
            .export(destination),
        None => Walkthrough::new(&context, &solution)?
            .last()
            .export(destination),
    })?;
    mark_variant(&work, &context)?;
    options.seed = Some(context.seed);
    let mut grading = Grading::new(grader, keep.unwrap_or(Path::new("demo")), options);
    grading.listener = listener;
    Ok(grading.grade(&grading.open(work_at(destination, lab, grader.settings.limits))))
}

fn chosen_mistake<'s>(
    solution: &'s Solution,
    id: Option<&str>,
) -> Result<Option<&'s RecordedMistake>, UsageError> {
    let all = &solution.mistakes;
    let Some(id) = id else {
        return Ok(solution.demo.and_then(|index| all.get(index)));
    };
    if id == "none" {
        return Ok(None);
    }
    let found = all.iter().find(|mistake| mistake.id == id);
    found.map(Some).ok_or_else(|| {
        let choices = suggest(id, all.iter().map(|mistake| &mistake.id));
        UsageError::new(format!("the lab records no mistake `{id}`{choices}"))
    })
}
