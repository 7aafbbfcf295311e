//! What expressions need of their lab: its facts, its variant values and its own files.

use std::collections::{BTreeMap, BTreeSet};

use crate::files::{FileKind, LAB_PREFIX, Located, RelPath, Tree, as_stored};
use crate::terraform::config;
use crate::value::Value;

#[derive(Default)]
pub struct LabUse {
    pub facts: BTreeSet<String>,
    /// The defined ones, also those that only another calls.
    pub functions: BTreeSet<String>,
    /// Those that are asked for by name.
    pub variant_values: BTreeSet<String>,
    pub has_whole_variant: bool,
    /// The paths that are written out in full, whatever became of them.
    pub written: BTreeSet<RelPath>,
    /// The paths that are given to a reader or copied. A folder among them is taken whole.
    pub taken: BTreeSet<RelPath>,
    /// The same for those that depend on the work or the learner, with `*` for each such part.
    pub computed: BTreeSet<RelPath>,
    /// What each search of a folder finds, by the folder and what is searched for.
    pub found: BTreeMap<(RelPath, String), BTreeSet<RelPath>>,
}

impl LabUse {
    /// Notes a call of a reader on one of the lab's paths. Gives its result, if further paths may be
    /// made of that.
    pub(super) fn read(
        &mut self,
        files: &dyn Tree,
        reader: &str,
        path: RelPath,
        glob: &str,
    ) -> Option<Value> {
        let at = Located::new(files, as_stored(files, path.clone()));
        let kind = match reader {
            "fileset" => FileKind::File,
            "dirs" => FileKind::Dir,
            "config" if files.is_dir(&path).ok()? => {
                let found = config::files(files, &path).ok()?.into_iter().collect();
                self.found
                    .insert((path, "the configuration".to_owned()), found);
                return None;
            }
            _ => {
                self.taken.extend(files.resolve(&path));
                self.taken.insert(path);
                return if reader == "file" {
                    at.text().ok()
                } else {
                    None
                };
            }
        };
        let names = at.names(kind, glob).ok()?;
        let real = files.resolve(&path).ok()?;
        let place = |name: &Value| real.join(name.str().ok()?).ok();
        let found = Vec::from_iter(names.leaves().iter().filter_map(place));
        // A link is noted for itself too.
        self.taken.extend((real != path).then(|| path.clone()));
        let search = self.found.entry((path, glob.to_owned())).or_default();
        search.extend(found);
        Some(names)
    }
}

/// The place that a `lab:` path names.
pub(super) fn in_lab(path: &str) -> Option<RelPath> {
    RelPath::new(path.strip_prefix(LAB_PREFIX)?).ok()
}
