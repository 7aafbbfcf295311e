//! The command line: the only code that prints or picks an exit code.

mod authoring;
mod check;
mod class;
mod demo;
mod doctor;
mod exit;
mod help;
mod learning;
mod options;
mod output;
mod reporting;
mod setup;

use std::process::ExitCode;

use authoring::{eval, handout, lint, new, publish, schema, verify};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use exit::{EXIT_CODES, Exit};
use learning::{labs, lesson, pack, reset, shell, solution, start, watch};
use options::SettingsArgs;
use output::{to_stderr, to_stdout};
use rustix::fs::Mode;
use rustix::process::umask;

use crate::base::{CommandError, UsageError, interrupt, printable};
use crate::learner;
use crate::sandbox::{launcher, platform};

/// Grades OpenTofu and Terraform labs with declarative checks and a real engine.
#[derive(Parser)]
#[command(version, max_term_width = 100, after_help = examples(&[
    ("labs", "see what there is to learn"),
    ("start LAB", "begin a lab"),
    ("check work.tar.gz --format json", "grade what was handed in"),
    ("new lab labs/first", "write a lab of your own"),
]) + EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: CliCommand,
}

#[derive(Subcommand)]
enum CliCommand {
    /// List the labs, and your progress in them
    Labs(SettingsArgs),
    /// Lay out a lab in a new folder
    #[command(after_help = examples(&[("start LAB", ""), ("start LAB ~/course/week-1 --lang ja", ""), ("start LAB --learner ada", "a lab with variants")]))]
    Start(start::StartArgs),
    /// Open a shell with the lab's engine, tools and services
    #[command(after_help = examples(&[("shell", ""), ("shell -c 'tofu plan'", "one command")]))]
    Shell(shell::ShellArgs),
    /// Show what to do in a step
    #[command(after_help = examples(&[("task", "the step that you are on"), ("task 2", "")]))]
    Task(lesson::StepArgs),
    /// Show one more hint for a step
    #[command(after_help = examples(&[("hint", "the step that you are on"), ("hint 2", "")]))]
    Hint(lesson::StepArgs),
    /// Grade the current step whenever you save
    Watch(watch::WatchArgs),
    /// Grade a directory or an archive, without changing it
    #[command(after_help = examples(&[
        ("check", "the lab that you are in"),
        ("check --step STEP --verbose", ""),
        ("check work.zip --lab LAB --format json", ""),
    ]) + EXIT_CODES)]
    Check(check::CheckArgs),
    /// Show the model answer to a step that you have passed
    #[command(after_help = examples(&[("solution", ""), ("solution 2 --reveal", "before it passes")]))]
    Solution(solution::SolutionArgs),
    /// Put your work aside, and go back to where the last step passed
    #[command(after_help = examples(&[("reset", ""), ("reset --all", "back to the starter")]))]
    Reset(reset::ResetArgs),
    /// Make the archive to hand in
    #[command(after_help = examples(&[("pack", ""), ("pack ~/week-1 --output ~/week-1.zip", "")]))]
    Pack(pack::PackArgs),
    /// Write a lab's lessons and tasks as one page, without answers
    #[command(after_help = examples(&[("handout LAB --output lab.html", ""), ("handout --output lab.md --lang fr", "")]))]
    Handout(handout::HandoutArgs),
    /// Grade a whole class, and write its gradebook
    #[command(after_help = examples(&[
        ("batch submissions.zip --lab LAB --output graded", ""),
        ("batch clones --collect --roster class.csv --output graded", ""),
        ("batch class/ --output part-0 --shard 0/4", ""),
    ]) + EXIT_CODES)]
    Batch(class::BatchArgs),
    /// Put the shards of a batch together
    #[command(after_help = examples(&[("merge part-* --output graded", "")]))]
    Merge(class::MergeArgs),
    /// Read each learner's code beside the verdicts, and enter marks and comments
    #[command(after_help = examples(&[("mark graded", "")]))]
    Mark(class::MarkArgs),
    /// Join the results of several labs into one table, one import file and one page
    #[command(after_help = examples(&[("gradebook week-1 week-2 --output term --gradebook export.csv", "")]))]
    Gradebook(class::GradebookArgs),
    /// Do a lab for real in a temporary folder, with one typical mistake, and grade it
    #[command(after_help = examples(&[("demo --lab LAB", ""), ("demo --mistake none --keep solved", "")]))]
    Demo(demo::DemoArgs),
    /// Install the engine, providers and tools that grading needs
    #[command(after_help = examples(&[("setup", ""), ("setup --engine tofu@1.9.1", "")]))]
    Setup(SettingsArgs),
    /// Test the set-up with a tiny real plan, and say how to mend it
    Doctor(SettingsArgs),
    /// Write the first files of a lab, a library check or a translation, or a course's key
    #[command(subcommand, after_help = examples(&[("new lab labs/first", ""), ("new lab labs/mine --from ID", "a copy to change"), ("new locale ja first", "")]))]
    New(new::NewArgs),
    /// Find every mistake in labs and library checks, without running them
    Lint(lint::LintArgs),
    /// Test that a lab's checks pass right work and fail wrong work
    #[command(after_help = examples(&[("verify", "the whole course"), ("verify first --keep broken", "")]))]
    Verify(verify::VerifyArgs),
    /// Write the learners' edition of a course, without solutions and hidden checks
    #[command(after_help = examples(&[("publish --output ../for-learners", "")]))]
    Publish(publish::PublishArgs),
    /// Evaluate an expression against a directory, with a lab's facts
    #[command(after_help = examples(&[(r#"eval 'state("terraform.tfstate").outputs' work"#, ""), ("eval p.changes --check STEP.CHECK", "with the names of a check")]))]
    Eval(eval::EvalArgs),
    /// Print the JSON Schema of a kind of file, for editors
    Schema(schema::SchemaArgs),
    /// Print the completions for a shell
    #[command(after_help = examples(&[("completions bash >> ~/.bash_completion", "")]))]
    Completions { shell: clap_complete::Shell },
}

/// Each is a command's arguments and a comment, which may be empty.
fn examples(examples: &[(&str, &str)]) -> String {
    let line = |(arguments, comment): &(&str, &str)| match *comment {
        "" => format!("  iac-grader {arguments}\n"),
        _ => format!("  iac-grader {arguments:34} # {comment}\n"),
    };
    "Examples:\n".to_owned() + &String::from_iter(examples.iter().map(line))
}

fn completions(shell: clap_complete::Shell) -> Result<Exit, CommandError> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "iac-grader", &mut script);
    // For bash, clap_complete 4.6 spells the hyphen in our name in two ways, and then finds no
    // subcommand.
    let script = String::from_utf8_lossy(&script).replace("iac__subcmd__grader", "iac__grader");
    to_stdout(&script)?;
    Ok(Exit::Passed)
}

/// Runs `iac-grader` with this process's arguments.
pub fn run() -> ExitCode {
    let helpers = [
        launcher::take_over,
        crate::stand_in::take_over,
        learner::serve_as_worker,
        crate::class::serve_as_worker,
    ];
    if let Some(exit) = helpers.into_iter().find_map(|take_over| take_over()) {
        return exit;
    }
    // An engine must be able to use the files that it makes, whatever mask the operator has.
    umask(umask(Mode::empty()) - Mode::RWXU);
    let arguments = help::grouped(Cli::command()).get_matches();
    let cli = Cli::from_arg_matches(&arguments).unwrap_or_else(|error| error.exit());
    let outcome = cli.command.run();
    interrupt::die_if_signalled();
    let exit = match outcome {
        Ok(exit) => exit,
        Err(CommandError::Usage(error)) => {
            to_stderr(&error.to_string());
            Exit::Invalid
        }
        Err(CommandError::Fault(fault)) => {
            to_stderr(&UsageError::new(printable(&fault.to_string())).to_string());
            Exit::CouldNotGrade
        }
    };
    ExitCode::from(exit.code())
}

impl CliCommand {
    fn run(self) -> Result<Exit, CommandError> {
        // The others have no process or temporary file to clean up, so a signal may just end them.
        if !matches!(self, Self::Labs(_) | Self::Lint(_) | Self::Schema(_)) {
            interrupt::watch(platform::is_hangup_ignored())?;
        }
        match self {
            Self::Labs(options) => labs::run(options.overrides()),
            Self::Start(args) => args.run(),
            Self::Shell(args) => args.run(),
            Self::Task(args) => args.task(),
            Self::Hint(args) => args.hint(),
            Self::Watch(args) => args.run(),
            Self::Check(args) => args.run(),
            Self::Solution(args) => args.run(),
            Self::Reset(args) => args.run(),
            Self::Pack(args) => args.run(),
            Self::Handout(args) => args.run(),
            Self::Batch(args) => args.run(),
            Self::Merge(args) => args.run(),
            Self::Mark(args) => args.run(),
            Self::Gradebook(args) => args.run(),
            Self::Demo(args) => args.run(),
            Self::Setup(options) => setup::run(options.overrides()),
            Self::Doctor(options) => doctor::run(options.overrides()),
            Self::New(args) => args.run(),
            Self::Lint(args) => args.run(),
            Self::Verify(args) => args.run(),
            Self::Publish(args) => args.run(),
            Self::Eval(args) => args.run(),
            Self::Schema(args) => args.run(),
            Self::Completions { shell } => completions(shell),
        }
    }
}
