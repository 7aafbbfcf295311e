//! `batch`, `merge`, `mark` and `gradebook`: grade a whole class, in one run or in shards, mark it, and join its labs.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;

use super::exit::Exit;
use super::options::SettingsArgs;
use super::output::{Spinner, new_page, print, to_stdout, warn};
use crate::base::{CommandError, Severity};
use crate::class::{
    ClassRequest, Deadline, Instructions, MarkingServer, OutputRequest, Penalty, Published, Shard,
    grade_class, join_labs, merge_shards,
};
use crate::grade::Status;
use crate::render::page::{BOLD, mark};
use crate::settings::Ownership;

const SHOWN_TROUBLES: usize = 10;
const SHOWN_WARNINGS: usize = 30;

#[derive(Args)]
pub struct BatchArgs {
    /// Folders, archives, a folder of them, or a bulk download from Canvas, Moodle, Blackboard or Gradescope
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// First clone the repositories in the roster's `url` column into PATH, and note when each commit was first seen
    #[arg(long, conflicts_with = "shard")]
    collect: bool,
    /// How many submissions to grade at once [default: three for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Grade only every Nth submission, from the Ith; I counts from 0
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    results: OutputArgs,
    #[command(flatten)]
    options: SettingsArgs,
}

#[derive(Args)]
pub struct MergeArgs {
    /// The output folder of every shard
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    #[command(flatten)]
    results: OutputArgs,
}

#[derive(Args)]
pub struct MarkArgs {
    /// The output folder of a batch
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The port of 127.0.0.1 to listen on [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
}

#[derive(Args)]
pub struct GradebookArgs {
    /// The output folder of each lab
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The folder for the table, the import file and the page
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// A Canvas gradebook that you exported, whose other grades are kept
    #[arg(long, value_name = "FILE")]
    gradebook: Option<PathBuf>,
    /// Its column for a lab, once for each folder [default: as in the lab's own run]
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    assignment: Vec<String>,
    #[command(flatten)]
    class: ClassArgs,
}

#[derive(Args)]
struct ClassArgs {
    /// A CSV or xlsx file of the class, with names, sections, groups and ids. Later runs remember it
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Also replace grades and excusals that somebody else set in the gradebook
    #[arg(long)]
    overwrite: bool,
}

/// `None` takes a deadline away.
#[derive(Clone)]
struct DeadlineArg(Option<Deadline>);

#[derive(Args)]
struct OutputArgs {
    /// The folder for the reports and tables. A run that was cut short resumes from it
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// The gradebook's column, as its header has it [default: the lab's title]. Later runs remember it
    #[arg(long, value_name = "NAME")]
    assignment: Option<String>,
    /// Scale the import files so that full marks are N points [default: what the exported gradebook has]. Later runs remember it
    #[arg(long, value_name = "N")]
    points: Option<u32>,
    /// A Canvas gradebook or a Moodle grading worksheet that you exported, to fill in
    #[arg(long, value_name = "FILE")]
    gradebook: Option<PathBuf>,
    #[command(flatten)]
    class: ClassArgs,
    /// A CSV or xlsx file of scores set by hand: submission, step, points, reason. Later runs remember it
    #[arg(long, value_name = "FILE")]
    adjustments: Option<PathBuf>,
    /// Work after this time is late, as in "2026-12-20 17:00". Later runs remember it until it is `none`
    #[arg(long, value_name = "TIME", value_parser = deadline)]
    deadline: Option<DeadlineArg>,
    /// The share of full marks that late work loses in the import file, as in 20% or 10%/day, or canvas:10%/day if Canvas takes it off. Later runs remember it
    #[arg(long, value_name = "PERCENT")]
    late_penalty: Option<Penalty>,
    /// What to do with work that Moodle has as a draft [default: skip]. Later runs remember it
    #[arg(long, value_parser = ["skip", "grade"])]
    drafts: Option<String>,

    /// Show learners why a hidden check fails, and not only its title and status
    #[arg(long)]
    release_hidden: bool,
}

impl BatchArgs {
    pub fn run(self) -> Result<Exit, CommandError> {
        let mut overrides = self.options.overrides_for_grading();
        overrides.ownership = Ownership::Foreign;
        let request = self.results.request();
        let class = ClassRequest {
            paths: self.paths,
            collects: self.collect,
            shard: self.shard.unwrap_or(Shard::WHOLE),
            jobs: self.jobs,
        };
        let bar = Spinner::with_bar();
        let published = grade_class(&class, &request, &overrides, &bar)?;
        bar.clear();
        show(&published, &request.folder)
    }
}

impl MergeArgs {
    pub fn run(self) -> Result<Exit, CommandError> {
        let request = self.results.request();
        show(&merge_shards(&self.folders, &request)?, &request.folder)
    }
}

impl MarkArgs {
    pub fn run(self) -> Result<Exit, CommandError> {
        let server = MarkingServer::start(&self.folder, self.port.unwrap_or(0))?;
        to_stdout(&format!("{}\n", server.address()))?;
        let mut page = new_page();
        page.line("Open that address, and give it to staff alone. Each entry is saved at once to marks.csv. When you are done, press Ctrl-C, and run `batch` again to write the grades.");
        print(page)?;
        server.serve()?;
        Ok(Exit::Passed)
    }
}

impl GradebookArgs {
    pub fn run(self) -> Result<Exit, CommandError> {
        let instructions = self.class.instructions(self.gradebook);
        let published = join_labs(&self.folders, &self.assignment, &self.output, &instructions)?;
        show(&published, &self.output)
    }
}

impl ClassArgs {
    fn instructions(self, export: Option<PathBuf>) -> Instructions {
        Instructions {
            export,
            roster: self.roster,
            overwrite: self.overwrite,
            ..Instructions::default()
        }
    }
}

impl OutputArgs {
    fn request(self) -> OutputRequest {
        OutputRequest {
            folder: self.output,
            instructions: Instructions {
                assignment: self.assignment,
                points: self.points,
                adjustments: self.adjustments,
                deadline: self.deadline.map(|given| given.0),
                penalty: self.late_penalty,
                grades_drafts: self.drafts.map(|it| it == "grade"),
                releases_hidden: self.release_hidden,
                ..self.class.instructions(self.gradebook)
            },
        }
    }
}

fn deadline(text: &str) -> Result<DeadlineArg, &'static str> {
    match text {
        "none" => Ok(DeadlineArg(None)),
        _ => Ok(DeadlineArg(Some(text.parse()?))),
    }
}

fn show(published: &Published, folder: &Path) -> Result<Exit, CommandError> {
    let lines = |severity| published.notices.lines(severity);
    let warnings = lines(Severity::Warning);
    for warning in warnings.iter().take(SHOWN_WARNINGS) {
        warn(warning);
    }
    if let others @ 1.. = warnings.len().saturating_sub(SHOWN_WARNINGS) {
        warn(&format!("index.html has these warnings and {others} more."));
    }
    let mut page = new_page();
    page.styled(BOLD, &published.headline);
    for trouble in lines(Severity::Error).iter().take(SHOWN_TROUBLES) {
        page.hang(&format!("{} ", mark(Status::Error)), trouble);
    }
    for note in &lines(Severity::Note) {
        page.line(note);
    }
    page.line(&format!(
        "In {}: {}",
        folder.display(),
        published.files.join(", ")
    ));
    print(page)?;
    Ok(published.status.into())
}
