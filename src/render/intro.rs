//! What a lab is about, for somebody who is yet to begin it.

use serde::Serialize;

use super::page::{BOLD, DIM, Page, pad, paint, widest};
use super::passage;
use crate::expr::Expression;
use crate::grade::prose::{prose, rubric_note};
use crate::lab::{Lab, Level};
use crate::scenario::Context;

#[derive(Serialize)]
pub struct FilledIntro {
    pub title: String,
    pub level_and_time: Option<String>,
    /// Each with its label.
    pub parts: Vec<(String, String)>,
}

impl FilledIntro {
    pub fn of(context: &Context<'_>) -> Self {
        let Lab { title, intro, .. } = context.lab;
        let labelled = |(label, text): (String, &Option<Expression>)| {
            Some((label, prose(text.as_ref()?, context)))
        };
        let parts = [
            (tr!("Goal"), &intro.goal),
            (tr!("Why"), &intro.why),
            (tr!("Needs"), &intro.assumes),
        ];
        let rubric = rubric_note(context.lab).map(|note| (tr!("Rubric"), note));
        Self {
            title: prose(title, context),
            level_and_time: level_and_time(context.lab),
            parts: parts
                .into_iter()
                .filter_map(labelled)
                .chain(rubric)
                .collect(),
        }
    }

    /// Adds nothing for a lab that has only a title.
    pub fn write(&self, page: &mut Page) {
        if self.parts.is_empty() && self.level_and_time.is_none() {
            return;
        }
        page.styled(BOLD, &self.title);
        if let Some(line) = &self.level_and_time {
            page.styled(DIM, line);
        }
        let width = widest(self.parts.iter().map(|(label, _)| label));
        for (label, text) in &self.parts {
            page.gap();
            let lead = format!("  {}  ", paint(DIM, &pad(label, width)));
            passage::write(page, &lead, text);
        }
        page.gap();
    }
}

/// As in "Beginner, about 60 minutes".
pub fn level_and_time(lab: &Lab) -> Option<String> {
    let level = lab.intro.level.map(|level| match level {
        Level::Beginner => tr!("Beginner"),
        Level::Intermediate => tr!("Intermediate"),
        Level::Advanced => tr!("Advanced"),
    });
    match (level, lab.intro.minutes) {
        (Some(level), Some(minutes)) => {
            Some(tr!("{level}, about {minutes} minutes", level, minutes))
        }
        (None, Some(minutes)) => Some(tr!("About {minutes} minutes", minutes)),
        (level, None) => level,
    }
}
