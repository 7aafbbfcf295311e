//! What an `exec` command runs, and the lab's tools that it can call.

use std::collections::BTreeSet;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use regex::regex;

use super::job::{Job, Site};
use crate::base::{Fault, OrGraderFault, Result};
use crate::files::Tree;
use crate::sandbox::Command;
use crate::scenario::context::Context;
use crate::scenario::copy::scratch::Scratch;
use crate::toolchain::Tool;

/// What learners' machines have, and a grading machine may not.
const WELL_KNOWN: [&str; 22] = [
    "awk",
    "bash",
    "bun",
    "cmd",
    "curl",
    "deno",
    "fish",
    "gawk",
    "git",
    "jq",
    "node",
    "perl",
    "php",
    "powershell",
    "pwsh",
    "py",
    "python",
    "rg",
    "ruby",
    "wget",
    "yq",
    "zsh",
];
const MOST_COMPLAINTS: usize = 20;

const GIT_ENVIRONMENT: [(&str, &str); 6] = [
    // Who commits when a lab's starter or solution runs Git.
    ("GIT_AUTHOR_NAME", "iac-grader"),
    ("GIT_AUTHOR_EMAIL", "iac-grader@example.invalid"),
    ("GIT_COMMITTER_NAME", "iac-grader"),
    ("GIT_COMMITTER_EMAIL", "iac-grader@example.invalid"),
    // Unless it is told otherwise, Git 3 makes repositories that libgit2 cannot read.
    ("GIT_DEFAULT_HASH", "sha1"),
    ("GIT_DEFAULT_REF_FORMAT", "files"),
];

/// A relative path with a slash leads into the copy. Any other name is a tool's.
pub fn find_program(context: &Context<'_>, site: &Site, name: &str) -> Result<PathBuf> {
    if !name.contains('/') || name.starts_with('/') {
        return Ok(context.tool(name)?.path);
    }
    let copy = site.scratch.folder();
    let path = site.dir.join(name)?;
    copy.open_file(&path)?;
    if !copy.is_executable(&copy.resolve(&path)?) {
        return Err(Fault::bad_file(
            path,
            tr!("is not executable. Run `chmod +x` on it."),
        ));
    }
    Ok(copy.root().join(&path))
}

/// Many machines have `python` as another name for `python3`, and many do not.
pub fn offer_python(context: &Context<'_>, command: Command, scratch: &Scratch) -> Result<Command> {
    let find = |name: &str| which::which_in(name, Some(&context.settings().path), "/");
    let (Err(_), Ok(python3)) = (find("python"), find("python3")) else {
        return Ok(command);
    };
    let links = scratch.new_private_path("python");
    let linked = std::fs::create_dir(&links).and_then(|()| symlink(python3, links.join("python")));
    linked.could_not("link to a tool")?;
    Ok(command.last_on_path(&links))
}

/// A real program that a command called in vain. A name that nobody knows is the learner's slip.
pub fn missing_program(context: &Context<'_>, text: &str) -> Option<String> {
    // As a shell, `env` and an engine's provisioner put it.
    let complaint = regex!(
        r#"(?x) ([\w.+-]+) ["'’]? : \s+ (?: (?:command\s)? not\sfound | executable\sfile\snot\sfound )
        | env:\s ['‘]? ([\w.+-]+) ['’]? :\sNo\ssuch\sfile
        | ([\w.+-]+) :\s (?: bad\sinterpreter ) | fork/exec\s \S* / ([\w.+-]+) :\s+ no\s+such\s+file"#
    );
    let is_real = |name: &String| {
        let plain = name.to_lowercase();
        let plain = plain.trim_end_matches(".exe");
        let plain = plain.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
        WELL_KNOWN.contains(&plain) || context.toolchain.host.on_path(name).next().is_some()
    };
    let names = complaint.captures_iter(text).take(MOST_COMPLAINTS);
    let mut names = names.map(|found| found.extract::<1>().1[0].to_owned());
    names.find(is_real)
}

/// Lets the command call `program` and the lab's tools, wherever they are installed.
pub fn expose_tools(
    context: &Context<'_>,
    mut command: Command,
    scratch: &Scratch,
    program: &str,
) -> Result<Command> {
    let mut names = BTreeSet::from_iter(context.lab.tools.iter().map(String::as_str));
    if !program.contains('/') {
        names.insert(program);
    }
    // Those that the sandbox would hide get a link in a folder on the command's `PATH`.
    let links = scratch.new_private_path("tools");
    for name in names {
        if let Ok(Tool { path, needs }) = context.tool(name)
            && !needs.is_empty()
        {
            std::fs::create_dir_all(&links).could_not("make a folder for tools")?;
            symlink(path, links.join(name)).could_not("link to a tool")?;
            command = needs.into_iter().fold(command, Command::reading);
        }
    }
    if links.exists() {
        command = command.first_on_path(&links);
    }
    // At the start, so that an action's own `env` wins.
    let git = GIT_ENVIRONMENT.map(|(name, value)| (name.into(), value.into()));
    command.env.splice(..0, git);
    Ok(command)
}

/// A script that called one of the lab's tools must not fail because this machine lacks it.
pub fn require_called_tools(context: &Context<'_>, job: &Job) -> Result<()> {
    let text = job.text();
    let complaint = regex!("(not found|No such file or directory)$");
    for name in &context.lab.tools {
        let mut lines = text.lines();
        if lines.any(|line| line.contains(name) && complaint.is_match(line)) {
            context.tool(name)?;
        }
    }
    Ok(())
}
