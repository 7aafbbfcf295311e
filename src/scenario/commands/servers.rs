//! The running servers of some services, each in a jail of its own.
//!
//! ```text
//! NAME/files/   the server's own folder, which no command is shown
//! NAME/port/    the socket through which commands reach it
//! ```

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::log::CommandLog;
use super::playing::CLOUD;
use crate::base::{Fault, Finding, OrGraderFault, Result, interrupt};
use crate::files::{Folder, RelPath, copy_all};
use crate::lab::{Service, ToolCall};
use crate::sandbox::platform::HAS_SANDBOX;
use crate::sandbox::{Command, Ending, Isolation, Port, Process};
use crate::scenario::context::Context;
use crate::settings::SandboxMode;

const FILES: &str = "files";
const PORT: &str = "port";
const LINES_SHOWN: usize = 5;
const POLL: Duration = Duration::from_millis(10);

/// Dropping it ends them.
#[derive(Default)]
pub struct Servers<'a>(Vec<Server<'a>>);

struct Server<'a> {
    service: &'a Service,
    port: Port,
    command: Command,
    process: Arc<Process>,
    /// The commands that have seeded it.
    seeds: Vec<(Command, Arc<Process>)>,
}

impl<'a> Servers<'a> {
    /// Returns once they are ready and seeded. They find in `home` what they have kept there before.
    pub fn start(context: &Context<'_>, services: &[&'a Service], home: &Path) -> Result<Self> {
        let start = |service: &&'a Service| Server::start(context, service, home);
        let mut servers = services.iter().map(start).collect::<Result<Vec<_>>>()?;
        for server in &mut servers {
            server.wait_until_ready(context)?;
            server.seed(context)?;
        }
        Ok(Self(servers))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add_to(&self, log: &CommandLog) {
        let top = RelPath::default();
        for server in &self.0 {
            log.add(&server.command, &top, &server.process);
            for (command, process) in &server.seeds {
                log.add(command, &top, process);
            }
        }
    }

    /// Lets a command talk to them.
    pub fn serve(&self, command: Command) -> Command {
        self.0.iter().fold(command, |command, it| it.serve(command))
    }

    /// Fails if one has ended by itself, since nothing that was seen of it can then be trusted.
    pub fn stop(self) -> Result<()> {
        let ended = |name: &str| tr!("The service {name} ended while it was needed.", name);
        self.0.iter().try_for_each(|it| it.require_alive(ended))
    }
}

impl Drop for Server<'_> {
    /// A trace may hold on to the process.
    fn drop(&mut self) {
        self.process.kill();
    }
}

/// The one sandbox in which a server and its commands can have a network to themselves.
pub fn require_bubblewrap(context: &Context<'_>) -> Result<PathBuf> {
    let sandbox = &context.toolchain.sandbox;
    let reason = match (sandbox.isolation()?, context.settings().sandbox) {
        (Isolation::Bubblewrap(bwrap), _) => return Ok(bwrap),
        _ if !HAS_SANDBOX => tr!("That needs Linux. Do this lab in a virtual machine."),
        (_, SandboxMode::Auto) => match sandbox.bubblewrap(true) {
            // Until now, there was no reason to install it.
            Ok(_) => tr!("It has just been installed, so try again."),
            Err(fault) => tr!(
                "It does not work here: {fault}\nAllow user namespaces, or use a virtual machine. `iac-grader doctor` tests that.",
                fault
            ),
        },
        (_, mode) => tr!("Give `--sandbox bubblewrap` in place of {mode}.", mode),
    };
    Err(Fault::grader(tr!(
        "The lab {lab} runs a server, and only the bubblewrap sandbox can keep commands to that server. {reason}",
        lab = context.lab.id,
        reason
    )))
}

pub fn port_of(service: &Service, home: &Path) -> Port {
    Port {
        number: service.port,
        folder: home.join(&service.name).join(PORT),
    }
}

/// Gives servers that will start in the home `to` what those in `from` have kept.
pub fn copy_files(context: &Context<'_>, from: &Path, to: &Path) -> Result<()> {
    let of_services = context
        .lab
        .services
        .iter()
        .map(|it| files_of(it, Path::new("")));
    for folder in of_services.chain([CLOUD.into()]) {
        if let Ok(files) = Folder::open(&from.join(&folder), context.lab.limits) {
            let copied = copy_all(&files, &to.join(folder), None);
            copied.map_err(|fault| Fault::grader(fault.to_string()))?;
        }
    }
    Ok(())
}

pub fn files_of(service: &Service, home: &Path) -> PathBuf {
    home.join(&service.name).join(FILES)
}

impl<'a> Server<'a> {
    fn start(context: &Context<'_>, service: &'a Service, home: &Path) -> Result<Self> {
        let (files, port) = (files_of(service, home), port_of(service, home));
        let mut command = tool_command(context, &service.program, &files)?;
        for folder in [&files, &port.folder] {
            fs::create_dir_all(folder).could_not("make a folder for a service")?;
        }
        let _ = fs::remove_file(port.socket());
        command = command.args(&service.args).writing(&files).serving(&port);
        for (name, value) in &service.server_env {
            command = command.env(name, value);
        }
        // It lives as long as it is needed.
        command.limits.time = Duration::MAX;
        Ok(Self {
            process: Arc::new(Process::start(&command)?),
            command,
            seeds: Vec::new(),
            service,
            port,
        })
    }

    fn serve(&self, command: Command) -> Command {
        let variables = self.service.env.iter();
        variables.fold(command.reaching(&self.port), |command, (name, value)| {
            command.env(name, value)
        })
    }

    fn wait_until_ready(&self, context: &Context<'_>) -> Result<()> {
        let mut last_said = String::new();
        while self.process.elapsed() < context.lab.limits.time + self.process.lost() {
            self.require_alive(|name| tr!("The service {name} did not start.", name))?;
            if self.port.socket().exists() {
                let Some(ready) = &self.service.ready else {
                    return Ok(());
                };
                let probe = Process::start(&self.client(context, ready)?)?;
                if probe.wait() == Ending::Exited(0) {
                    return Ok(());
                }
                last_said = probe.output();
            }
            std::thread::sleep(POLL);
        }
        let said = tr!(
            "The service {name} was not ready on port {port} in time (limits.seconds).",
            name = self.service.name,
            port = self.port.number
        );
        Err(with_output(said, &(last_said + &self.process.output())))
    }

    fn seed(&mut self, context: &Context<'_>) -> Result<()> {
        for call in &self.service.seed {
            let command = self.client(context, call)?;
            let process = Process::start(&command)?;
            if process.wait() != Ending::Exited(0) {
                let said = tr!(
                    "The service {name} could not be seeded with {program}.",
                    name = self.service.name,
                    program = call.program
                );
                return Err(with_output(said, &process.output()));
            }
            self.seeds.push((command, Arc::new(process)));
        }
        Ok(())
    }

    fn client(&self, context: &Context<'_>, call: &ToolCall) -> Result<Command> {
        let command = tool_command(context, &call.program, Path::new("/tmp"))?;
        Ok(self.serve(command.args(&call.args)))
    }

    /// `ended` gives the words for one that has ended by itself.
    fn require_alive(&self, ended: fn(&str) -> String) -> Result<()> {
        interrupt::check()?;
        let name = &self.service.name;
        let said = match self.process.ending() {
            None => return Ok(()),
            Some(Ending::Exceeded(limit)) => {
                let server = tr!("The service {name}", name);
                limit.fault(&server, &self.command.limits).to_string()
            }
            Some(_) => ended(name),
        };
        Err(with_output(said, &self.process.output()))
    }
}

/// `dir` is also its home.
fn tool_command(context: &Context<'_>, name: &str, dir: &Path) -> Result<Command> {
    let isolation = Isolation::Bubblewrap(require_bubblewrap(context)?);
    let tool = context.tool(name)?;
    let command = context
        .command(&isolation, &tool.path, dir)
        .env("HOME", dir);
    Ok(tool.needs.into_iter().fold(command, Command::reading))
}

/// A program's last words say the most about its end.
fn with_output(said: String, output: &str) -> Fault {
    let lines = Vec::from_iter(output.lines().filter(|line| !line.trim().is_empty()));
    let last = lines[lines.len().saturating_sub(LINES_SHOWN)..].join("\n");
    Fault::Grader(Box::new(Finding::stated(said).with_evidence(&last)))
}
