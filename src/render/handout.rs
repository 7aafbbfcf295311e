//! A whole lab as one page to read or print. It has no hints or takeaways, since both give answers away.

use serde_json::{Value as Json, json};

use super::intro::FilledIntro;
use super::markdown::escape;
use super::markup::fill_template;
use super::passage::{Links, to_html};
use crate::base::text::shell_word;
use crate::base::{Result, i18n};
use crate::expr::Expression;
use crate::grade::hidden_notes;
use crate::grade::prose::prose;
use crate::scenario::Context;

pub struct Handout {
    intro: FilledIntro,
    /// How to begin, and where more help is.
    directions: String,
    steps: Vec<HandoutStep>,
}

struct HandoutStep {
    id: String,
    title: String,
    /// Its number, id and points.
    particulars: String,
    lesson: Option<String>,
    task: Option<String>,
}

impl Handout {
    pub fn of(context: &Context<'_>) -> Self {
        let lab = context.lab;
        let say = |text: &Expression| prose(text, context);
        let mut steps = Vec::new();
        for (step, number) in lab.steps.iter().zip(1..) {
            let (id, total) = (&step.id, lab.steps.len());
            let position = tr!("Step {number} of {total}: {id}", number, total, id);
            let worth = match step.points {
                1 => tr!("1 point"),
                points => tr!("{points} points", points),
            };
            steps.push(HandoutStep {
                id: id.clone(),
                title: prose(&step.title, context),
                particulars: format!("{position} · {worth}"),
                lesson: step.lesson.as_ref().map(say),
                task: step.task.as_ref().map(say),
            });
        }
        let text = tr!(
            "To begin, run `iac-grader start {lab}`. In the folder that it makes, `iac-grader check` grades your work, and `iac-grader hint` helps.",
            lab = shell_word(&lab.id) + lab.variant.as_ref().map_or("", |_| " --learner ID")
        );
        Self {
            intro: FilledIntro::of(context),
            directions: [vec![text], hidden_notes(lab)].concat().join("\n\n"),
            steps,
        }
    }

    pub fn html(&self) -> Result<String> {
        let html = |passage: &String| to_html(passage, Links::Live);
        let part = |(label, text): &(String, String)| json!([label, html(text)]);
        let step = |step: &HandoutStep| {
            json!({
                "id": step.id,
                "title": step.title,
                "particulars": step.particulars,
                "lesson": step.lesson.as_ref().map(html),
                "task": step.task.as_ref().map(html),
            })
        };
        let view = json!({
            "language": i18n::code(),
            "title": self.intro.title,
            "level_and_time": self.intro.level_and_time,
            "intro": self.intro.parts.iter().map(part).collect::<Json>(),
            "directions": html(&self.directions),
            "task_label": tr!("Task"),
            "steps": self.steps.iter().map(step).collect::<Json>(),
        });
        fill_template("handout.html", &view)
    }

    pub fn markdown(&self) -> String {
        let mut blocks = vec![format!("# {}", escape(&self.intro.title))];
        blocks.extend(self.intro.level_and_time.clone());
        for (label, text) in &self.intro.parts {
            blocks.extend([format!("**{label}**"), text.clone()]);
        }
        blocks.push(self.directions.clone());
        for step in &self.steps {
            blocks.push(format!("## {}", escape(&step.title)));
            blocks.push(escape(&step.particulars));
            blocks.extend(step.lesson.clone());
            if let Some(task) = &step.task {
                blocks.extend([format!("### {}", tr!("Task")), task.clone()]);
            }
        }
        blocks.join("\n\n") + "\n"
    }
}
