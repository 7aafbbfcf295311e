//! Every command of a scenario in full, also those that the grader runs of its own accord.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::sync::{Arc, Mutex};

use crate::base::{join, lock, shell_argument, shell_word};
use crate::files::RelPath;
use crate::sandbox::{Command, Ending, Process};

/// All clones share one list.
#[derive(Clone, Default)]
pub struct CommandLog(Arc<Mutex<Vec<LoggedCommand>>>);

#[derive(Clone)]
struct LoggedCommand {
    command: Command,
    dir: RelPath,
    process: Arc<Process>,
}

impl CommandLog {
    pub fn add(&self, command: &Command, dir: &RelPath, process: &Arc<Process>) {
        lock(&self.0).push(LoggedCommand {
            command: command.clone(),
            dir: dir.clone(),
            process: Arc::clone(process),
        });
    }

    /// A list of its own, which starts with these commands.
    pub fn fork(&self) -> Self {
        Self(Arc::new(Mutex::new(lock(&self.0).clone())))
    }

    /// For each command, a name for its file and all that is known of it. Nothing is masked yet.
    pub fn pages(&self) -> Vec<(String, String)> {
        let page = |it: &LoggedCommand| (it.name(), it.page());
        lock(&self.0).iter().map(page).collect()
    }
}

impl LoggedCommand {
    /// The engine's subcommand, or else `exec`.
    fn name(&self) -> String {
        let first = self.command.args.first().and_then(|it| it.to_str());
        let is_word = |it: &&str| it.len() < 20 && it.starts_with(|c: char| c.is_ascii_lowercase());
        first.filter(is_word).unwrap_or("exec").to_owned()
    }

    fn page(&self) -> String {
        let Self {
            command,
            dir,
            process,
        } = self;
        let word = |text: &OsStr| shell_argument(&text.to_string_lossy());
        let program = word(command.program.as_os_str());
        let arguments = join(command.args.iter().map(|it| word(it)), " ");
        let ending = match process.ending() {
            Some(Ending::Exited(code)) => format!("exit code {code}"),
            Some(Ending::Signalled(signal)) => format!("signal {signal}"),
            Some(Ending::Exceeded(_)) => "stopped at a limit".to_owned(),
            _ => "stopped by the grader".to_owned(),
        };
        let seconds = process.elapsed().as_secs_f64();
        let mut page = format!(
            "Command: {program} {arguments}\nFolder: {dir}\nEnded: {ending}, after {seconds:.2} s\n"
        );
        let variables = BTreeMap::from_iter(command.env.iter().cloned());
        let variables = variables.iter().map(|(name, value)| {
            format!(
                "{}={}",
                name.display(),
                shell_word(&value.to_string_lossy())
            )
        });
        for (heading, text) in [
            ("environment", join(variables, "\n")),
            ("stdin", command.stdin.clone().unwrap_or_default()),
            ("stdout", process.stdout()),
            ("stderr", process.stderr()),
        ] {
            if !text.is_empty() {
                page += &format!("\n--- {heading} ---\n{}\n", text.trim_end());
            }
        }
        page
    }
}
