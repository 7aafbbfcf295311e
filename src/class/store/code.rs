//! `code/SUBMISSION.json`: what a learner wrote, for staff to read and for the grader to compare.

use std::collections::{BTreeMap, BTreeSet};

use regex::regex;
use serde::{Deserialize, Serialize};

use crate::base::{Limits, decode, digest, printable};
use crate::files::{RelPath, Tree};
use crate::lab::STARTER_FOLDER;
use crate::scenario::Context;
use crate::terraform::{block_shapes, names};

const MOST_FILES: usize = 200;
const MOST_BYTES: usize = 1 << 20;

#[derive(Default, Serialize, Deserialize)]
pub struct StoredCode {
    /// By their paths, with secrets masked.
    pub files: BTreeMap<String, String>,
    /// How many more there are, for which there was no room.
    pub left_out: usize,
    /// A digest for the shape of each block that the starter lacks. Empty in a lab with `unique` values, which tell more.
    pub shapes: BTreeSet<String>,
}

impl StoredCode {
    pub fn of(context: &Context<'_>) -> Self {
        let (lab, work) = (context.lab, context.submission);
        let mut paths = work.work_files().unwrap_or_default();
        paths.retain(|path| is_written_by_hand(path, &lab.files));
        paths.sort_by_key(|path| (!names::is_native_hcl(path.name()), path.depth()));
        let mut code = Self::default();
        let mut room = MOST_BYTES;
        for path in paths {
            let bytes = (code.files.len() < MOST_FILES)
                .then(|| work.read(&path).ok())
                .flatten();
            let Some(bytes) = bytes.filter(|it| it.len() <= room) else {
                code.left_out += 1;
                continue;
            };
            room -= bytes.len();
            let text = context
                .redactor()
                .mask(&decode(&bytes).replace("\r\n", "\n"));
            code.files
                .insert(printable(&path.to_string()), printable(&text));
            if lab.unique.is_empty() {
                code.shapes.extend(shapes_in(&path, &bytes, work.limits()));
            }
        }
        let starter =
            RelPath::new(STARTER_FOLDER).and_then(|it| lab.dir.files.walk(&it, &|_| true));
        for entry in starter.unwrap_or_default() {
            let bytes = lab.dir.files.read(&entry.path).unwrap_or_default();
            code.shapes = &code.shapes - &shapes_in(&entry.path, &bytes, work.limits());
        }
        code
    }
}

/// Never a state, a plan or a file of variables, which are where secrets are kept.
fn is_written_by_hand(path: &RelPath, of_lab: &[RelPath]) -> bool {
    let name = path.name();
    let is_source =
        regex!(r"(?i)\.(tf|tofu|tf\.json|tofu\.json|hcl|tftpl|tpl|sh|py|js|ya?ml|md|gitignore)$")
            .is_match(name);
    let is_private = names::may_hold_secrets(name)
        || name.contains(".tfvars")
        || name.contains("backend") && name.ends_with(".hcl");
    let is_a_tool_s =
        name == names::LOCK_FILE || path.to_string().split('/').any(names::is_package_folder);
    (is_source || of_lab.contains(path)) && !is_private && !is_a_tool_s
}

fn shapes_in(path: &RelPath, bytes: &[u8], limits: &Limits) -> BTreeSet<String> {
    let shapes = names::is_native_hcl(path.name()).then(|| block_shapes(path, bytes, limits));
    shapes
        .into_iter()
        .flatten()
        .map(|it| digest(it)[..16].to_owned())
        .collect()
}
