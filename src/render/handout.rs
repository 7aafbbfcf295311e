//! A whole lab as one page to read or print. It has no hints or takeaways, since both give answers away.

use serde::Serialize;
use serde_json::json;

use super::intro::FilledIntro;
use super::markdown::escape;
use super::markup::fill_template;
use super::passage::{Links, to_html};
use crate::base::{Result, i18n, shell_word};
use crate::expr::Expression;
use crate::grade::hidden_notes;
use crate::grade::prose::prose;
use crate::scenario::Context;

#[derive(Serialize)]
pub struct Handout {
    #[serde(flatten)]
    intro: FilledIntro,
    /// How to begin, and where more help is.
    directions: String,
    steps: Vec<HandoutStep>,
}

#[derive(Serialize)]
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

    pub fn html(mut self) -> Result<String> {
        let mut passages = vec![&mut self.directions];
        passages.extend(self.intro.parts.iter_mut().map(|(_, text)| text));
        for step in &mut self.steps {
            passages.extend(step.lesson.iter_mut().chain(&mut step.task));
        }
        for passage in passages {
            *passage = to_html(passage, Links::Live);
        }
        let mut view = json!(self);
        view["language"] = i18n::code().into();
        view["task_label"] = tr!("Task").into();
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
