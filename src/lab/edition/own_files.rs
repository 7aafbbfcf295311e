//! Picks those of a lab's files that its visible checks, its texts and its starter may read.

use std::collections::BTreeSet;

use regex::{Regex, regex};

use super::visible::VisibleLab;
use crate::base::CommandError;
use crate::base::text::join;
use crate::files::clutter::is_litter;
use crate::files::{Entry, FileKind, RelPath};
use crate::lab::solution::{self, STARTER_FOLDER};
use crate::lab::{LAB_FILE, Lab, Reads, Solution, starter};

/// Where authors keep what their solutions copy.
const SOLUTION_FOLDER: &str = "solution";

/// The lab's definitions, which hold what must stay hidden.
const DEFINITIONS: [&str; 4] = [LAB_FILE, solution::FILE, "locales", "checks"];

#[derive(Default)]
pub struct ChosenFiles {
    pub published: Vec<RelPath>,
    /// Those that are published, which may be empty.
    pub folders: Vec<RelPath>,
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
    let place = &lab.dir.location;
    for Entry { path: file, kind } in lab.dir.files.work()? {
        let lies_in = |name: &str| file.as_ref().starts_with(name);
        let is_definition = DEFINITIONS.into_iter().any(lies_in);
        let is_secret = lies_in(SOLUTION_FOLDER) || secret.iter().any(|path| covers(path, &file));
        let mentions = open.iter().filter(|path| covers(path, &file));
        let mention = mentions.max_by_key(|path| path.before_glob().depth());
        let mention = mention.filter(|it| **it == file || !is_leftover(file.name()));
        let Some(mention) = mention else {
            let is_unused = kind != FileKind::Dir && !is_secret && !is_definition;
            chosen.unused.extend(is_unused.then_some(file));
            continue;
        };
        // A folder or a pattern may take in a file that its author meant to keep back.
        let is_meant = lies_in(STARTER_FOLDER) || *mention == file;
        match kind {
            FileKind::Dir => chosen
                .folders
                .extend((!is_secret && !is_definition).then_some(file)),
            FileKind::Link | FileKind::Special => {
                return Err(CommandError::usage(format!(
                    "{place}/{file} is no plain file; put a copy in its place"
                )));
            }
            FileKind::File if is_definition || (is_secret && !is_meant) => {
                return Err(CommandError::usage(format!(
                    "in {place}, `lab:{mention}` takes in {file}, which learners must not get; move it out of there, or name it in `attachments` if they may"
                )));
            }
            FileKind::File => {
                if lies_in(SOLUTION_FOLDER) {
                    chosen.warnings.push(format!(
                        "{place}/{file} is published, since the rest of the lab needs it too."
                    ));
                }
                chosen.published.push(file);
            }
        }
    }
    Ok(chosen)
}

/// What an editor or a file manager has left.
fn is_leftover(name: &str) -> bool {
    is_litter(name) || regex!(r"^\.?#|(\.(bak|orig|sw[a-p])|~)$").is_match(name)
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
