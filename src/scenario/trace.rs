//! Writes down all that a scenario did, for an author to look into.
//!
//! ```text
//! NAME/result.txt
//! NAME/01-init.txt ...   each command, with its arguments, environment and output
//! NAME/values.json       the names that it bound, and the facts that have been read
//! NAME/files/            its copy, as it left it
//! ```

use crate::terraform::LiftedPin;
use std::fs::DirBuilder;
use std::io::ErrorKind;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use regex::regex;

use super::scope::Scenario;
use crate::base::{OrGraderFault, Result, printable, shorten};
use crate::expr::Scope;
use crate::files::copy_all;
use crate::value::Value;

impl Scenario<'_> {
    /// Does nothing unless a trace was asked for. One that cannot be written changes no verdict.
    pub fn write_trace(&self, name: &str, result: impl FnOnce() -> String) {
        if let Some(trace) = &self.context.trace
            && let Err(fault) = self.trace_into(trace, name, &result())
        {
            let warning = format!("The trace of {name} is incomplete. {fault}");
            self.context
                .toolchain
                .host
                .listener
                .warn(&printable(&warning));
        }
    }

    fn trace_into(&self, trace: &Path, name: &str, result: &str) -> Result<()> {
        let folder = new_folder(trace, name)?;
        let redactor = self.redactor();
        let write = |file: &str, text: &str| {
            let path = folder.join(plain_name(file));
            let written = std::fs::write(&path, printable(&redactor.mask(text)));
            written.could_not(format_args!("write {}", path.display()))
        };
        let mut result = format!("{}\n", result.trim_end());
        for LiftedPin {
            path, constraint, ..
        } in self.copy().iter().flat_map(|it| &it.surroundings().lifted)
        {
            result += &format!(
                "In {path}, required_version = \"{constraint}\" was lifted. `as_submitted = true` keeps it.\n"
            );
        }
        write("result.txt", &result)?;
        for ((name, page), number) in self.log.pages().iter().zip(1..) {
            write(&format!("{number:02}-{name}.txt"), page)?;
        }
        write("values.json", &(self.values().to_masked_json() + "\n"))?;
        if self.folder().root() != self.context.submission.root() {
            copy_all(self.folder(), &folder.join("files"), None)?;
        }
        Ok(())
    }

    fn values(&self) -> Value {
        let bound = |name: &String| Some((name.clone(), self.name(name, None).ok()?));
        let mut values = self.context.values_so_far();
        values.extend(self.bindings.keys().filter_map(bound));
        Value::map(values)
    }
}

/// Only its owner can open it, since the states in it hold their secrets in the clear.
fn new_folder(trace: &Path, name: &str) -> Result<PathBuf> {
    let attempt = format_args!("write to {}", trace.display());
    std::fs::create_dir_all(trace).could_not(attempt)?;
    let name = plain_name(&shorten(name, 60));
    let mut folder = trace.join(&name);
    let mut number = 1;
    loop {
        match DirBuilder::new().mode(0o700).create(&folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                number += 1;
                folder = trace.join(format!("{name}-{number}"));
            }
            made => return made.map(|()| folder).could_not(attempt),
        }
    }
}

/// A row's key may be a submission's text.
fn plain_name(name: &str) -> String {
    regex!(r"[^\w.\[\]-]").replace_all(name, "-").into_owned()
}
