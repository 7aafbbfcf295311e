//! The kinds of action, and the keys of each.

use crate::document::schema::Form::{
    Any, Bool, Choice, Either, List, Named, OneOrMany, Table, Text, Whole,
};
use crate::document::schema::{Form, Key, Keys, TEXTS, optional, required};

const ARGUMENTS: Form = Either(&[List(&Any), Text]);

const DIR: &[Key] = &[optional(
    "dir",
    Text,
    "The folder, relative to the check's.",
)];

const EXIT: &[Key] = &[optional(
    "exit",
    Either(&[Whole, Choice(&["any"])]),
    "The exit code that it must give. 0 by default.",
)];

const UNTIL: &[Key] = &[optional(
    "until",
    Text,
    "An expression: go on as soon as it is true.",
)];

const OF_ENGINE: &[Key] = &[
    optional("init", Bool, "With false, `init` does not run first."),
    optional(
        "engine",
        Text,
        "The engine for this command alone: `tofu`, `terraform`, or a release such as `tofu@1.9.1`.",
    ),
];

const COMMAND: &[Key] = &[
    optional(
        "env",
        Either(&[Named(&Any), Text]),
        "Environment variables.",
    ),
    optional("stdin", Text, "The standard input."),
    optional("timeout", Whole, "The time limit, in seconds."),
    optional("as", Text, "The name to bind the result to."),
];

pub const EXPECTATIONS: Form = OneOrMany(&Either(&[Text, Table(EXPECTATION)]));

pub const EXPECTATION: Keys = &[&[
    required("that", Text, "An expression that must be true."),
    optional(
        "otherwise",
        Text,
        "Advice for when it is false. Its first sentence says what is wrong.",
    ),
    optional(
        "hide_expected",
        Bool,
        "Do not show the expected value, since the learner is to find it.",
    ),
    optional(
        "unfinished",
        Bool,
        "It is also false halfway through right work, so `watch` does not call that wrong.",
    ),
]];

/// The key of an action's table that says what the action does.
#[derive(Clone, Copy)]
pub enum Verb {
    Run,
    Plan,
    Exec,
    Start,
    Wait,
    Kill,
    Release,
    Write,
    Copy,
    Remove,
    Replace,
    Drop,
    Let,
    Expect,
}

const RUN: &[Key] = &[required("run", ARGUMENTS, "Runs the engine.")];
const PLAN: &[Key] = &[required(
    "plan",
    ARGUMENTS,
    "Runs a plan with these further options.",
)];
const EXEC: &[Key] = &[required("exec", ARGUMENTS, "Runs another program.")];
const START: &[Key] = &[
    required("start", ARGUMENTS, "Runs the engine in the background."),
    optional(
        "hold_sleep",
        Bool,
        "Block a provisioner's `sleep` until `release`.",
    ),
];
const WAIT: &[Key] = &[required("wait", Text, "Waits for a started command.")];
const KILL: &[Key] = &[required("kill", Text, "Kills a started command.")];
const RELEASE: &[Key] = &[required(
    "release",
    Text,
    "Lets go of a started command's `sleep`.",
)];
const WRITE: &[Key] = &[
    required("write", Text, "Writes this file."),
    required("text", Text, "Its content."),
];
const COPY: &[Key] = &[
    required("copy", Text, "Copies this file, or what is in this folder."),
    required("to", Text, "Where to."),
];
const REMOVE: &[Key] = &[required("remove", TEXTS, "Removes what these globs match.")];
const REPLACE: &[Key] = &[
    required("replace", Text, "Replaces text in this file."),
    required("old", Text, "The text to find. It must be there."),
    required("new", Text, "The text to put in its place."),
];
const DROP: &[Key] = &[required(
    "drop",
    TEXTS,
    "Deletes the HCL at these addresses.",
)];
const LET: &[Key] = &[required(
    "let",
    Named(&Text),
    "Binds names to the values of expressions.",
)];
const EXPECT: &[Key] = &[required(
    "expect",
    EXPECTATIONS,
    "Expressions that must be true at this point.",
)];

/// The first key of each action is its verb.
pub const ACTIONS: [(Verb, Keys); 14] = [
    (Verb::Run, &[RUN, DIR, COMMAND, EXIT, OF_ENGINE]),
    (Verb::Plan, &[PLAN, DIR, COMMAND, EXIT, OF_ENGINE]),
    (Verb::Exec, &[EXEC, DIR, COMMAND, EXIT]),
    (Verb::Start, &[START, DIR, COMMAND, EXIT, OF_ENGINE, UNTIL]),
    (Verb::Wait, &[WAIT, UNTIL, EXIT]),
    (Verb::Kill, &[KILL]),
    (Verb::Release, &[RELEASE]),
    (Verb::Write, &[WRITE, DIR]),
    (Verb::Copy, &[COPY, DIR]),
    (Verb::Remove, &[REMOVE, DIR]),
    (Verb::Replace, &[REPLACE, DIR]),
    (Verb::Drop, &[DROP, DIR]),
    (Verb::Let, &[LET]),
    (Verb::Expect, &[EXPECT]),
];

/// How the verb of the action with these keys is written.
pub fn verb_name(keys: Keys) -> &'static str {
    keys[0][0].name
}
