//! Turns a report into each format. Nothing here prints or decides a score.

pub mod ci;
pub mod coaching;
mod drawing;
pub mod handout;
mod headline;
pub mod intro;
pub mod markdown;
pub mod markup;
mod options;
pub mod page;
pub mod passage;
mod phrases;
pub mod terminal;
mod typesetter;

pub use options::RenderOptions;

use ci::{classroom50, github, gradescope};
use jiff::Timestamp;

use crate::base::Result;
use crate::grade::{Report, to_json};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum ReportFormat {
    Terminal,
    Json,
    Junit,
    Github,
    Gradescope,
    Classroom50,
    Markdown,
    Html,
}

impl ReportFormat {
    pub fn render(self, report: &Report, options: RenderOptions<'_>) -> Result<String> {
        Ok(match self {
            Self::Terminal => terminal::render(report, options),
            Self::Json => to_json(report),
            Self::Junit => markup::junit(report)?,
            Self::Github => github::commands(report, options.folder),
            Self::Gradescope => gradescope::render(report),
            Self::Classroom50 => classroom50::render(report)?,
            Self::Markdown => markdown::render(report),
            Self::Html => {
                let extras = markup::PageExtras {
                    graded_at: Some(Timestamp::now()),
                    ..Default::default()
                };
                markup::html(report, &extras)?
            }
        })
    }
}
