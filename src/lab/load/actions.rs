//! Loads `do` lists and expectations, and tracks the names that they bind.

use std::collections::BTreeMap;

use super::syntax::{all, condition, expression, new_name, template, text};
use super::verb::{ACTIONS, EXPECTATION, Verb, verb_name};
use crate::base::suggest;
use crate::document::schema::Keys;
use crate::document::{Item, Table, Toml};
use crate::expr::{Expression, Names, Shape};
use crate::files::compile_glob;
use crate::lab::model::action::{
    Action, CommandAction, CommandMode, Edit, Expectation, ExpectedExit, Wait,
};
use crate::settings::seconds;
use crate::value::Type;

/// Reads actions in order, so that each sees the names bound before it.
pub struct ActionReader {
    pub names: Names,
    /// The commands started in the background, and whether each holds `sleep`.
    started: BTreeMap<String, bool>,
}

impl ActionReader {
    pub fn new(names: Names) -> Self {
        let started = BTreeMap::new();
        Self { names, started }
    }

    pub fn actions(&mut self, items: &[Item]) -> Vec<Action> {
        let read = items.iter().filter_map(|item| self.action(item));
        read.flatten().collect()
    }

    pub fn expectations(&self, items: &[Item]) -> Vec<Action> {
        let read = items.iter().filter_map(|item| self.expectation(item));
        read.map(Action::Expect).collect()
    }

    fn expectation(&self, mut item: &Item) -> Option<Expectation> {
        let mut table = None;
        if let Toml::Table(_) = item.data {
            let keys = table.insert(item.record(EXPECTATION)?);
            item = keys.require("that")?;
        }
        let is_set = |key: &str| table.is_some_and(|it| it.bool_or(key, false));
        Some(Expectation {
            otherwise: table.and_then(|it| self.optional_text(it, "otherwise")),
            hides_expected: is_set("hide_expected"),
            means_unfinished: is_set("unfinished"),
            location: item.location(),
            that: condition(item, &self.names)?,
        })
    }

    /// `let` and `expect` may give several actions.
    fn action(&mut self, item: &Item) -> Option<Vec<Action>> {
        let (verb, keys) = verb_of(item)?;
        let table = item.record(keys)?;
        let subject = table.get(verb_name(keys))?;
        let needs_arguments = matches!(verb, Verb::Run | Verb::Exec | Verb::Start);
        if needs_arguments && subject.one_or_many().is_empty() {
            subject.reject(format!("`{}` needs a command", verb_name(keys)));
        }

        let required = |key: &str| text(table.require(key)?, &self.names);
        let edit = |edit: Edit| Action::Edit(edit, self.optional_text(table, "dir"));
        let action = match verb {
            Verb::Run => self.command(CommandMode::Run, subject, table)?,
            Verb::Plan => self.command(CommandMode::Plan, subject, table)?,
            Verb::Exec => self.command(CommandMode::Exec, subject, table)?,
            Verb::Start => {
                let hold_sleep = table.bool_or("hold_sleep", false);
                self.command(CommandMode::Start { hold_sleep }, subject, table)?
            }
            Verb::Wait => Action::Wait(Wait {
                until: self.until(table),
                exit: table.get("exit").and_then(exit),
                name: self.started_name(subject)?,
            }),
            Verb::Kill => Action::Kill(self.started_name(subject)?),
            Verb::Release => {
                let name = self.started_name(subject)?;
                if self.started.get(&name) == Some(&false) {
                    subject.reject(format!("`{name}` was not started with `hold_sleep = true`"));
                }
                Action::Release(name)
            }
            Verb::Write => {
                let (path, text) = required("write").zip(required("text"))?;
                edit(Edit::Write { path, text })
            }
            Verb::Copy => {
                let (from, to) = required("copy").zip(required("to"))?;
                edit(Edit::Copy { from, to })
            }
            Verb::Replace => {
                let texts = required("old").zip(required("new"));
                let (path, (old, new)) = required("replace").zip(texts)?;
                edit(Edit::Replace { path, old, new })
            }
            Verb::Remove => {
                let globs = all(subject.one_or_many().iter().map(|it| self.glob(it)))?;
                edit(Edit::Remove { globs })
            }
            Verb::Drop => {
                let addresses = all(subject.one_or_many().iter().map(|it| text(it, &self.names)))?;
                edit(Edit::Drop { addresses })
            }
            Verb::Let => {
                let bindings = subject.entries().iter().filter_map(|it| self.bind(it));
                return Some(bindings.collect());
            }
            Verb::Expect => return Some(self.expectations(subject.one_or_many())),
        };
        Some(vec![action])
    }

    fn command(&mut self, mode: CommandMode, args: &Item, table: Table<'_>) -> Option<Action> {
        let subcommand = args.one_or_many().first().map(Item::name);
        // These cannot see the command's own result, which is bound next.
        let args = template(args, &self.names, Type::List);
        let env = table.get("env");
        let env = env.and_then(|env| template(env, &self.names, Type::Map));
        let dir = self.optional_text(table, "dir");
        let stdin = self.optional_text(table, "stdin");
        let engine = self.optional_text(table, "engine");
        let name = self.bind_result(mode, table);
        let applies = mode == CommandMode::Run && subcommand == Some("apply");
        self.names.has_build |= applies;
        let exit = table.get("exit").and_then(exit);
        Some(Action::Command(Box::new(CommandAction {
            until: self.until(table),
            timeout: table.get("timeout").and_then(seconds),
            exit: exit.unwrap_or(ExpectedExit::Code(0)),
            init: table.bool_or("init", mode != CommandMode::Exec),
            args: args?,
            applies,
            engine,
            mode,
            dir,
            env,
            stdin,
            name,
        })))
    }

    fn bind_result(&mut self, mode: CommandMode, table: Table<'_>) -> Option<String> {
        let item = match mode {
            CommandMode::Start { .. } => table.require("as")?,
            _ => table.get("as")?,
        };
        let name = new_name(item, &self.names)?.to_owned();
        self.names.bind(&name, Shape::record(mode.fields()));
        match mode {
            CommandMode::Start { hold_sleep } => self.started.insert(name.clone(), hold_sleep),
            _ => self.started.remove(&name),
        };
        Some(name)
    }

    fn until(&self, table: Table<'_>) -> Option<Expression> {
        condition(table.get("until")?, &self.names)
    }

    fn started_name(&self, item: &Item) -> Option<String> {
        let name = item.str()?;
        if !self.started.contains_key(name) {
            let choices = suggest(name, self.started.keys());
            item.reject(format!("no earlier `start` is named `{name}`{choices}"));
        }
        Some(name.to_owned())
    }

    fn bind(&mut self, (name, value): &(Item, Item)) -> Option<Action> {
        let value = expression(value, &self.names);
        let name = new_name(name, &self.names)?;
        let shape = value.as_ref().map(Expression::shape);
        self.names.bind(name, shape.unwrap_or_default());
        self.started.remove(name);
        Some(Action::Let(name.to_owned(), value?))
    }

    fn glob(&self, item: &Item) -> Option<Expression> {
        let pattern = text(item, &self.names)?;
        if let Some(Ok(literal)) = pattern.constant().map(|value| value.str())
            && let Err(message) = compile_glob(literal)
        {
            item.reject(message);
        }
        Some(pattern)
    }

    fn optional_text(&self, table: Table<'_>, key: &str) -> Option<Expression> {
        text(table.get(key)?, &self.names)
    }
}

fn verb_of(action: &Item) -> Option<(Verb, Keys)> {
    let Toml::Table(entries) = &action.data else {
        return action.expected("an action, such as { plan = [] }");
    };
    let verbs = ACTIONS.map(|(_, keys)| verb_name(keys));
    for (key, _) in entries {
        if let Some(index) = verbs.iter().position(|verb| *verb == key.name()) {
            return Some(ACTIONS[index]);
        }
    }
    let first = entries.first().map_or(action, |(key, _)| key);
    first.reject(format!("this is no action{}", suggest(first.name(), verbs)));
    None
}

fn exit(item: &Item) -> Option<ExpectedExit> {
    match &item.data {
        Toml::String(word) if word == "any" => Some(ExpectedExit::Any),
        Toml::Number(_) => Some(ExpectedExit::Code(item.whole(0..=255)?.cast_signed())),
        _ => item.expected("an exit code, or \"any\""),
    }
}
