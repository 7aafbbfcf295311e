//! A server that a lab's commands can talk to.

use crate::base::suggest;
use crate::document::{Item, Table, Toml};
use crate::lab::load::keys;
use crate::lab::load::syntax::{all, id};
use crate::settings::Settings;
use crate::terraform::REMOTE_BACKENDS;

pub struct Service {
    pub name: String,
    /// One of the tools in the settings.
    pub program: String,
    pub args: Vec<String>,
    pub port: u16,
    /// The server's own environment.
    pub server_env: Vec<(String, String)>,
    /// What the commands that talk to it get.
    pub env: Vec<(String, String)>,
    /// Tried until it succeeds.
    pub ready: Option<ToolCall>,
    /// Run after each start.
    pub seed: Vec<ToolCall>,
    /// The type of the backend that it stores states for.
    pub backend: Option<String>,
    /// Whether the files of the learner's server are part of the work.
    pub is_packed: bool,
}

/// A tool and its arguments.
pub struct ToolCall {
    pub program: String,
    pub args: Vec<String>,
}

impl Service {
    pub fn read_all(lab: Table<'_>, settings: &Settings) -> Option<Vec<Self>> {
        let mut ports = Vec::new();
        let entries = lab.entries("service").iter();
        all(entries.map(|(name, item)| Self::read(name, item, &mut ports, settings)))
    }

    fn read(name: &Item, item: &Item, ports: &mut Vec<u16>, settings: &Settings) -> Option<Self> {
        let table = item.record(keys::SERVICE)?;
        let program = table.require("program").and_then(|it| pinned(it, settings));
        let port = table.require("port").and_then(|it| free_port(it, ports));
        Some(Self {
            name: id(name),
            args: table.each("args", Item::string),
            server_env: variables(table.entries("server_env")),
            env: variables(table.entries("env")),
            ready: table.get("ready").and_then(call),
            seed: table.each("seed", call),
            backend: table.get("backend").and_then(backend),
            is_packed: table.bool_or("packed", false),
            program: program?,
            port: port?,
        })
    }

    /// The server's, and those that wait for it and seed it.
    pub fn programs(&self) -> impl Iterator<Item = &String> {
        let calls = self.ready.iter().chain(&self.seed);
        calls.map(|call| &call.program).chain([&self.program])
    }
}

fn pinned(item: &Item, settings: &Settings) -> Option<String> {
    let name = item.str()?;
    if !settings.tools.contains_key(name) {
        let choices = suggest(name, settings.tools.keys());
        item.reject(format!(
            "unknown program `{name}`{choices}\nPin its package under [tools] in grader.toml."
        ));
    }
    Some(name.to_owned())
}

fn free_port(item: &Item, taken: &mut Vec<u16>) -> Option<u16> {
    // Lower ones are for root, and from 32768 on Linux hands them out to clients.
    let port = item.whole(1024..=32_767)? as u16;
    if taken.contains(&port) {
        item.reject("another service has this port");
    }
    taken.push(port);
    Some(port)
}

fn variables(entries: &[(Item, Item)]) -> Vec<(String, String)> {
    let variable = |(name, value): &(Item, Item)| Some((id(name), value.string()?));
    entries.iter().filter_map(variable).collect()
}

fn call(item: &Item) -> Option<ToolCall> {
    match &item.data {
        Toml::Array(items) if let [program, args @ ..] = &items[..] => Some(ToolCall {
            program: program.string()?,
            args: args.iter().filter_map(Item::string).collect(),
        }),
        _ => item.expected(r#"a program and its arguments, such as ["curl", "--fail", "URL"]"#),
    }
}

fn backend(item: &Item) -> Option<String> {
    let name = item.string()?;
    if !REMOTE_BACKENDS.contains(&&*name) {
        item.reject_unknown("backend", REMOTE_BACKENDS);
    }
    Some(name)
}
