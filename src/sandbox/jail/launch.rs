//! What the grader tells a launcher.

use std::error::Error;
use std::path::PathBuf;
use std::process::Command;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde::{Deserialize, Serialize};

use super::command::Jail;

/// A third of the usual share. Much less, and a busy machine could push a command past its time limit.
pub const NICENESS: i32 = 5;

pub type LaunchResult<T = ()> = Result<T, Box<dyn Error>>;

#[derive(Serialize, Deserialize)]
pub struct Launch {
    pub jail: Jail,
    /// The id to take on, for `Isolation::User`.
    pub user: Option<u32>,
    pub program: PathBuf,
    pub args: Vec<String>,
    pub dir: PathBuf,
    pub env: Vec<(String, String)>,
    pub memory: u64,
    pub disk: u64,
    pub yields: bool,
}

impl Launch {
    /// The program itself, with nothing around it.
    pub fn bare_command(&self) -> Command {
        let mut program = Command::new(&self.program);
        program.args(&self.args).envs(self.env.clone());
        program.current_dir(&self.dir);
        program
    }
}

pub fn lower_limit(resource: Resource, wanted: u64) -> LaunchResult {
    let limit = Some(wanted.min(getrlimit(resource).maximum.unwrap_or(u64::MAX)));
    let both = Rlimit {
        current: limit,
        maximum: limit,
    };
    Ok(setrlimit(resource, both)?)
}
