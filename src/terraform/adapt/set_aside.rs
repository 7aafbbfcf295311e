//! The edits that let a configuration be applied afresh, away from its learner's machine and account.
//!
//! None moves a line, so the engine's errors still point at the learner's.

use std::collections::BTreeSet;
use std::ops::Range;

use hcl_edit::Span;
use hcl_edit::expr::FuncCall;
use hcl_edit::structure::Body;
use hcl_edit::visit::{Visit, visit_func_call};
use regex::regex;
use serde_json::json;

use crate::base::{OrGraderFault, Result};
use crate::files::{Folder, RelPath, Tree, clutter};
use crate::terraform::code::backend::Backend;
use crate::terraform::code::hcl::{self, Lines, Splice};
use crate::terraform::code::modules::ModuleTree;
use crate::terraform::names;
use crate::value::Value;

/// It loads by itself, and after all others.
const VALUES_FILE: &str = "~iac-grader.auto.tfvars.json";

/// Has the root module start from nothing. Gives the path of the state that it will write.
pub fn state(copy: &Folder, root: &RelPath) -> Result<RelPath> {
    if Backend::of(copy, root) != Backend::Implied {
        let plain = json!({ "terraform": { "backend": { "local": {} } } });
        copy.write(
            &root.join(clutter::GRADER_S_OVERRIDE)?,
            plain.to_string().as_bytes(),
        )?;
    }
    let state = root.join(names::STATE)?;
    if copy.kind(&state)?.is_some() {
        copy.handle()
            .remove_file(&state)
            .could_not("set a state aside")?;
    }
    Ok(state)
}

/// These win over any that the work has.
pub fn give_values(copy: &Folder, root: &RelPath, values: &Value) -> Result<()> {
    copy.write(&root.join(VALUES_FILE)?, values.to_json().as_bytes())
}

pub fn files_with_provisioners(tree: &ModuleTree) -> BTreeSet<RelPath> {
    let places = tree.modules.iter().flat_map(|it| it.places.iter());
    places
        .filter(|it| it.part == "provisioner")
        .map(|it| it.file.clone())
        .collect()
}

pub fn provisioners(copy: &Folder, file: &RelPath) -> Result<()> {
    edit(copy, file, |body, _| {
        let nested = body.blocks().flat_map(|it| it.body.blocks());
        let unwanted =
            nested.filter(|it| matches!(it.ident.as_str(), "provisioner" | "connection"));
        unwanted
            .filter_map(Span::span)
            .map(|span| (span, String::new()))
            .collect()
    })
}

/// Has each function on this line that cannot read its file read `substitute`.
pub fn missing_file(copy: &Folder, file: &RelPath, line: usize, substitute: &str) -> Result<()> {
    edit(copy, file, |body, bytes| {
        let mut readers = FileReaders(Vec::new());
        readers.visit_body(body);
        let (lines, mut edits) = (Lines::of(bytes), Vec::new());
        for path in readers
            .0
            .into_iter()
            .filter(|path| lines.around(path).contains(&line))
        {
            let choice = format!(
                "] : can(filesha1(path)) ? path : {}][0]",
                hcl::quoted(substitute)
            );
            edits.extend([
                (path.start..path.start, "[for path in [".to_owned()),
                (path.end..path.end, choice),
            ]);
        }
        edits
    })
}

/// A file that is not in HCL's native syntax stays as it is.
fn edit(
    copy: &Folder,
    file: &RelPath,
    edits: impl FnOnce(&Body, &[u8]) -> Vec<Splice>,
) -> Result<()> {
    let bytes = copy.read(file)?;
    match hcl::parse_layout(file, &bytes, copy.limits()) {
        Ok(body) => copy.write(file, &hcl::splice(&bytes, edits(&body, &bytes))),
        Err(_) => Ok(()),
    }
}

/// The span of the path in each call that reads a file.
struct FileReaders(Vec<Range<usize>>);

impl Visit for FileReaders {
    fn visit_func_call(&mut self, call: &FuncCall) {
        if regex!("^(templatefile|file(base64)?(md5|sha[0-9]+)?)$").is_match(&call.name.name) {
            self.0.extend(call.args.get(0).and_then(Span::span));
        }
        visit_func_call(self, call);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Fixture;

    #[test]
    fn only_the_paths_on_that_line_get_a_substitute() {
        let code = "a = file(\"x\")\nb = <<-T\n  ${templatefile(var.p, {})}\n  T\nc = \"${file(\"y\")}\"\n";
        let work = Fixture::new(&[("main.tf", code)]);
        let (folder, file) = (work.folder(), RelPath::new("main.tf").unwrap());
        for line in [3, 5] {
            missing_file(&folder, &file, line, "s").unwrap();
        }
        let either =
            |path| format!("[for path in [{path}] : can(filesha1(path)) ? path : \"s\"][0]");
        let wanted = code
            .replace("var.p", &either("var.p"))
            .replace("\"y\"", &either("\"y\""));
        assert_eq!(
            String::from_utf8(folder.read(&file).unwrap()).unwrap(),
            wanted
        );
    }
}
