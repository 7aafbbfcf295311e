//! Runs actions, and tells them as a person would do them: as files to write and commands to type.

use std::collections::BTreeMap;

use regex::regex;

use super::scope::Scenario;
use crate::base::{Result, decode, join, shell_argument, shell_word};
use crate::expr::Expression;
use crate::files::{RelPath, Tree};
use crate::lab::{Action, CommandAction, CommandMode, Edit};

pub enum Told {
    /// To be typed at the top of the work. `rest` follows any redirection.
    Command { start: String, rest: String },
    /// A file as it stands after an edit.
    File { path: String, text: String },
}

struct Narrator<'s, 'a> {
    scenario: &'s mut Scenario<'a>,
    told: Vec<Told>,
    /// Where each command that has a name stands in `told`.
    named: BTreeMap<String, usize>,
}

pub fn narrate(scenario: &mut Scenario<'_>, actions: &[Action]) -> Result<Vec<Told>> {
    let mut narrator = Narrator {
        scenario,
        told: Vec::new(),
        named: BTreeMap::new(),
    };
    let outcome = actions.iter().try_for_each(|action| narrator.tell(action));
    narrator.scenario.finish().and(outcome)?;
    Ok(narrator.told)
}

impl Narrator<'_, '_> {
    fn tell(&mut self, action: &Action) -> Result<()> {
        match action {
            Action::Command(command) => self.command(command)?,
            Action::Edit(edit, dir) if !self.edit_as_command(edit, &self.scenario.dir(dir)?)? => {
                return self.edit_as_files(action);
            }
            Action::Wait(wait) if wait.until.is_none() => self.say("wait".to_owned()),
            Action::Kill(_) => self.say("kill -9 $!".to_owned()),
            _ => {}
        }
        self.run(action)
    }

    fn run(&mut self, action: &Action) -> Result<()> {
        let ran = self.scenario.run(std::slice::from_ref(action));
        ran.map_err(|failure| failure.fault)
    }

    /// The same line twice in a row is said once.
    fn say(&mut self, line: String) {
        if !matches!(self.told.last(), Some(Told::Command { start, .. }) if *start == line) {
            let rest = String::new();
            self.told.push(Told::Command { start: line, rest });
        }
    }

    fn command(&mut self, action: &CommandAction) -> Result<()> {
        let dir = self.scenario.dir(&action.dir)?;
        let args = action.args.eval(self.scenario)?.items()?;
        let args = args
            .iter()
            .map(|it| it.text())
            .collect::<Result<Vec<_>>>()?;
        let mut line = String::new();
        if let Some(env) = &action.env {
            for (name, value) in env.eval(self.scenario)?.entries()? {
                line += &format!("{name}={} ", shell_word(&value.text()?));
            }
        }
        let mut rest = String::new();
        if action.mode == CommandMode::Exec {
            line = as_script(line, &args);
            if !dir.is_root() {
                line = format!("(cd {} && {line})", quoted(&dir));
            }
        } else {
            let mut engine = self.scenario.engine()?.release.flavour.name().to_owned();
            if !dir.is_root() {
                engine += &format!(" -chdir={}", quoted(&dir));
            }
            let is_init = args.first().is_some_and(|it| it == "init");
            if action.init && !is_init && !self.scenario.initialised.contains(&dir) {
                self.say(format!("{engine} init"));
            }
            let plan = (action.mode == CommandMode::Plan).then(|| "plan".to_owned());
            let words = plan
                .into_iter()
                .chain(args.iter().map(|it| shell_argument(it)));
            line += &join([engine].into_iter().chain(words), " ");
        }
        let background = match action.mode {
            CommandMode::Start { .. } => " &",
            _ => "",
        };
        match &action.stdin {
            Some(stdin) => {
                let text = stdin.text(self.scenario)?;
                rest += &format!(" <<'EOF'{background}\n{}\nEOF", text.trim_end());
            }
            None => rest += background,
        }
        if action.until.is_some() {
            rest += &format!("\n# {}", tr!("Wait a moment, until that is under way."));
        }
        self.named
            .extend(action.name.clone().map(|name| (name, self.told.len())));
        self.told.push(Told::Command { start: line, rest });
        Ok(())
    }

    /// Returns false if a person would make this edit in an editor.
    fn edit_as_command(&mut self, edit: &Edit, dir: &RelPath) -> Result<bool> {
        let scenario = &*self.scenario;
        let path_of = |path: &Expression| dir.join(path.text(scenario)?);
        match edit {
            Edit::Write { path, text } => return Ok(self.redirect(text, &path_of(path)?)),
            Edit::Copy { from, to } if !from.eval(scenario)?.is_lab_path() => {
                let (from, to) = (path_of(from)?, path_of(to)?);
                let mut line = match scenario.folder().is_dir(&from)? {
                    true => format!("cp -r {}/. {}", quoted(&from), quoted(&to)),
                    false => format!("cp {} {}", quoted(&from), quoted(&to)),
                };
                if !scenario.folder().is_dir(&to.parent())? {
                    line = format!("mkdir -p {}\n{line}", quoted(&to.parent()));
                }
                self.say(line);
            }
            Edit::Remove { globs } => {
                let mut line = "rm -rf".to_owned();
                for globs in globs {
                    for glob in globs.eval(scenario)?.one_or_many() {
                        let glob = dir.join(glob.text()?)?.to_string();
                        line += &format!(" {}", glob.replace(' ', "\\ "));
                    }
                }
                self.say(line);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// If `text` is just what a command printed, has that command write it to `path`.
    fn redirect(&mut self, text: &Expression, path: &RelPath) -> bool {
        let output = regex!(r"^(?:\$\{([\w-]+)\.(?:stdout|stderr|text)\})+$");
        let name = output.captures(text.source());
        let index = name.and_then(|name| self.named.remove(&name[1]));
        let Some(Told::Command { start, .. }) = index.and_then(|it| self.told.get_mut(it)) else {
            return false;
        };
        *start += &format!(" > {}", quoted(path));
        if regex!(r"\.(stderr|text)\}").is_match(text.source()) {
            *start += " 2>&1";
        }
        true
    }

    fn edit_as_files(&mut self, edit: &Action) -> Result<()> {
        let before = self.files()?;
        self.run(edit)?;
        for (path, bytes) in self.files()? {
            if before.get(&path) == Some(&bytes) {
                continue;
            }
            let path = path.to_string();
            // Of several edits in a row, only the result is worth reading.
            if matches!(self.told.last(), Some(Told::File { path: last, .. }) if *last == path) {
                self.told.pop();
            }
            let text = decode(&bytes);
            self.told.push(Told::File { path, text });
        }
        Ok(())
    }

    fn files(&self) -> Result<BTreeMap<RelPath, Vec<u8>>> {
        let folder = self.scenario.folder();
        let read = |path: RelPath| Ok((path.clone(), folder.read(&path)?));
        folder.work_files()?.into_iter().map(read).collect()
    }
}

/// A script that is only handed to a shell is typed as it is.
fn as_script(variables: String, args: &[String]) -> String {
    match args {
        [shell, option, script]
            if variables.is_empty()
                && regex!("^(ba)?sh$").is_match(shell)
                && option.ends_with('c') =>
        {
            textwrap::dedent(script).trim().to_owned()
        }
        _ => variables + &join(args.iter().map(|it| shell_argument(it)), " "),
    }
}

fn quoted(path: &RelPath) -> String {
    shell_word(&path.to_string())
}
