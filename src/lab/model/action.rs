//! The things that a check can do.

use std::time::Duration;

use crate::expr::Expression;
use crate::value::Value;

pub struct Expectation {
    pub that: Expression,
    pub otherwise: Option<Expression>,
    pub hides_expected: bool,
    /// Whether it is false halfway through right work.
    pub means_unfinished: bool,
    /// `file:line:column`, for authors.
    pub location: String,
}

pub enum Action {
    Command(Box<CommandAction>),
    Wait(Wait),
    /// Each names a started command.
    Kill(String),
    Release(String),
    /// With the folder that its paths count from.
    Edit(Edit, Option<Expression>),
    Let(String, Expression),
    Expect(Expectation),
    /// Writes down the map of a lab's `at_start`. No `do` list can have it.
    NoteStart(Expression),
}

pub struct Wait {
    /// Of a started command.
    pub name: String,
    pub until: Option<Expression>,
    pub exit: Option<ExpectedExit>,
}

pub struct CommandAction {
    pub mode: CommandMode,
    pub args: Expression,
    /// Whether `resources` and its like go on to look at the state in its folder.
    pub applies: bool,
    /// In place of the check's.
    pub engine: Option<Expression>,
    pub dir: Option<Expression>,
    pub env: Option<Expression>,
    pub stdin: Option<Expression>,
    pub timeout: Option<Duration>,
    pub exit: ExpectedExit,
    pub init: bool,
    /// What `as` binds the result to.
    pub name: Option<String>,
    /// For `start` only.
    pub until: Option<Expression>,
}

/// How a check's copy differs from the usual one.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct CopyOptions {
    /// Its `required_version`, backend and `cloud` block stay in force.
    pub is_as_submitted: bool,
    pub keeps_lock_files: bool,
    /// Whether some action names an engine of its own.
    pub has_several_engines: bool,
    /// Whether servers start from what the learner's have kept.
    pub restores_services: bool,
}

impl CopyOptions {
    pub fn new(is_as_submitted: bool, actions: &[Action]) -> Self {
        let commands = || {
            actions.iter().filter_map(|action| match action {
                Action::Command(command) => Some(command),
                _ => None,
            })
        };
        let mut args = commands().flat_map(|it| it.args.written_items()).flatten();
        Self {
            is_as_submitted,
            keeps_lock_files: is_as_submitted || args.any(|it| *it == "-lockfile=readonly".into()),
            has_several_engines: commands().any(|it| it.engine.is_some()),
            restores_services: false,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum CommandMode {
    Run,
    Plan,
    Exec,
    Start { hold_sleep: bool },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ExpectedExit {
    Code(i32),
    Any,
}

pub enum Edit {
    Write {
        path: Expression,
        text: Expression,
    },
    Copy {
        from: Expression,
        to: Expression,
    },
    Remove {
        globs: Vec<Expression>,
    },
    Replace {
        path: Expression,
        old: Expression,
        new: Expression,
    },
    Drop {
        addresses: Vec<Expression>,
    },
}

impl CommandAction {
    /// One of the grader's own, which must succeed.
    pub fn of_engine(mode: CommandMode, args: &[&str]) -> Self {
        Self {
            mode,
            args: Expression::literal(Value::from_iter(args.iter().copied())),
            applies: false,
            engine: None,
            dir: None,
            env: None,
            stdin: None,
            timeout: None,
            exit: ExpectedExit::Code(0),
            init: true,
            name: None,
            until: None,
        }
    }
}

impl Edit {
    pub fn expressions(&self) -> Vec<&Expression> {
        match self {
            Self::Write { path, text } => vec![path, text],
            Self::Copy { from, to } => vec![from, to],
            Self::Replace { path, old, new } => vec![path, old, new],
            Self::Remove { globs: all } | Self::Drop { addresses: all } => all.iter().collect(),
        }
    }
}

impl CommandMode {
    /// What `as` binds.
    pub fn fields(self) -> Vec<&'static str> {
        let mut fields = vec!["exit", "stdout", "stderr", "text", "json", "seconds"];
        match self {
            Self::Plan => fields.extend(["clean", "changes", "moves", "imports"]),
            Self::Start { hold_sleep: true } => fields.push("slept"),
            _ => {}
        }
        fields
    }
}

impl Action {
    /// The machine's program that an `exec` runs, if its name is written out.
    pub fn written_program(&self) -> Option<&str> {
        let Self::Command(command) = self else {
            return None;
        };
        let name = (*command.args.written_items().first()?)?.str().ok()?;
        let is_in_the_copy = name.contains('/') && !name.starts_with('/');
        (command.mode == CommandMode::Exec && !is_in_the_copy).then_some(name)
    }

    pub fn command_mode(&self) -> Option<CommandMode> {
        match self {
            Self::Command(command) => Some(command.mode),
            _ => None,
        }
    }

    pub fn needs_engine(&self) -> bool {
        !matches!(self.command_mode(), None | Some(CommandMode::Exec))
    }
}
