//! `labs`: lists the labs, and how far the learner has come in each.

use std::path::Path;

use crate::base::{CommandError, printable};
use crate::cli::exit::Exit;
use crate::cli::output::{Spinner, new_page, print};
use crate::grade::Status;
use crate::grade::prose::unfilled;
use crate::lab::Lab;
use crate::learner::{Progress, known_labs};
use crate::render::intro::level_and_time;
use crate::render::page::{BOLD, DIM, colour, pad, paint, widest};
use crate::render::passage;
use crate::settings::Overrides;

pub fn run(overrides: Overrides) -> Result<Exit, CommandError> {
    let all_progress = Progress::all();
    let (syllabus, labs) = known_labs(&overrides, &all_progress, &Spinner::new())?;
    let width = widest(labs.iter().map(|lab| &lab.id)) + 2;
    let mut page = new_page();
    if let Some(title) = &syllabus.title {
        page.styled(BOLD, title.translated());
    }
    let mut section_above = None;
    for lab in &labs {
        let mut sections = syllabus.sections.iter();
        let section = sections.position(|it| it.labs.contains(&lab.id));
        if section_above != Some(section) {
            page.gap();
            if let Some(title) = section.and_then(|it| syllabus.sections[it].title.as_ref()) {
                page.styled(BOLD.underline(), title.translated());
            }
        }
        section_above = Some(section);
        page.hang(&paint(BOLD, &pad(&lab.id, width)), &unfilled(&lab.title));
        if let Some(line) = level_and_time(lab) {
            page.hang(&pad("", width), &paint(DIM, &line));
        }
        for (exam, objectives) in &lab.intro.objectives {
            let line = printable(&format!("{exam}: {}", objectives.join(", ")));
            page.hang(&pad("", width), &paint(DIM, &line));
        }
        if let Some(assumes) = &lab.intro.assumes {
            let text = tr!("Needs: {assumes}", assumes = unfilled(assumes));
            passage::write(&mut page, &pad("", width), &text);
        }
        for progress in all_progress.iter().filter(|it| it.is_for(lab)) {
            page.hang(&pad("", width), &progress_line(lab, progress));
        }
    }
    page.gap();
    page.line(&tr!("To begin one, run `iac-grader start LAB`."));
    print(page)?;
    Ok(Exit::Passed)
}

fn progress_line(lab: &Lab, progress: &Progress) -> String {
    let total = lab.steps.len();
    let ids = lab.steps.iter().map(|step| &step.id);
    let passed = ids.filter(|id| progress.passed.contains(*id)).count();
    let ticks = paint(colour(Status::Passed), &"✓ ".repeat(passed));
    let dots = paint(DIM, &"· ".repeat(total - passed));
    let done = tr!("{passed} of {total} steps done", passed, total);
    let folder = paint(DIM, &abbreviated(&progress.folder));
    format!("{ticks}{dots} {done}  {folder}")
}

fn abbreviated(folder: &Path) -> String {
    match std::env::home_dir().and_then(|home| folder.strip_prefix(home).ok()) {
        Some(rest) => format!("~/{}", rest.display()),
        None => folder.display().to_string(),
    }
}
