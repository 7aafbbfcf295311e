//! Picks those of a lab's files that its visible checks, its texts and its starter may read.

use std::collections::BTreeSet;

use regex::Regex;

use super::visible::VisibleLab;
use crate::base::CommandError;
use crate::base::text::join;
use crate::files::RelPath;
use crate::lab::solution::{self, STARTER_FOLDER};
use crate::lab::{LAB_FILE, Lab, Reads, Solution, starter};

/// Where authors keep what their solutions copy.
const SOLUTION_FOLDER: &str = "solution";

/// The lab's definitions, which hold what must stay hidden.
const DEFINITIONS: [&str; 4] = [LAB_FILE, solution::FILE, "locales", "checks"];

#[derive(Default)]
pub struct ChosenFiles {
    pub published: Vec<RelPath>,
    /// By neither side.
    pub unused: Vec<RelPath>,
    pub warnings: Vec<String>,
}

pub fn choose(visible: &VisibleLab) -> Result<ChosenFiles, CommandError> {
    let lab = &visible.full;
    let mut open = Reads::of_parts(lab, &[], &starter(lab)?).lab_paths;
    open.extend(visible.loaded.iter().flat_map(|it| Reads::of(it).lab_paths));
    open.extend(lab.attachments.clone());
    let secret = &secret_paths(lab)? - &open;

    let mut chosen = ChosenFiles::default();
    for entry in lab.dir.files.work()? {
        let file = entry.path;
        if !lab.dir.files.is_file(&file)? {
            continue;
        }
        let lies_in = |name: &str| file.as_ref().starts_with(name);
        let is_definition = DEFINITIONS.into_iter().any(lies_in);
        let is_secret = lies_in(SOLUTION_FOLDER) || secret.iter().any(|path| covers(path, &file));
        let mentions = open.iter().filter(|path| covers(path, &file));
        let Some(mention) = mentions.max_by_key(|path| path.before_glob().depth()) else {
            chosen
                .unused
                .extend((!is_secret && !is_definition).then_some(file));
            continue;
        };
        let place = &lab.dir.location;
        if is_definition || (is_secret && *mention != mention.before_glob()) {
            return Err(CommandError::usage(format!(
                "in {place}, `lab:{mention}` could be {file}, which learners must not get; keep what they need in a folder of its own"
            )));
        }
        if is_secret && !lies_in(STARTER_FOLDER) {
            chosen.warnings.push(format!(
                "{place}/{file} is published, since `lab:{mention}` is needed outside the solution and the hidden checks too."
            ));
        }
        chosen.published.push(file);
    }
    Ok(chosen)
}

/// What the solution and the hidden checks mention.
fn secret_paths(lab: &Lab) -> Result<BTreeSet<RelPath>, CommandError> {
    let solution = match Solution::exists_for(lab) {
        true => Solution::load(lab)?,
        false => Solution::default(),
    };
    let mut hidden = lab.all_checks();
    hidden.retain(|check| lab.checks[*check].is_hidden);
    Ok(Reads::of_parts(lab, &hidden, solution.actions()).lab_paths)
}

/// Whether `path` is this file, or a folder around it. A `*` in it stands for any text.
fn covers(path: &RelPath, file: &RelPath) -> bool {
    let text = path.to_string();
    if !text.contains('*') {
        return file.below(path).is_some();
    }
    let pattern = join(text.split('*').map(regex::escape), ".*");
    Regex::new(&format!("^{pattern}(/|$)")).is_ok_and(|it| it.is_match(&file.to_string()))
}
