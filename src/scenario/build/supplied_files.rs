//! Files that the work reads, and that were not handed in or are not where it looks.

use crate::base::{Result, shorten};
use crate::files::{Folder, RelPath, Tree};
use crate::lab::Build;
use crate::terraform::{EngineError, set_aside};

/// Where a copy gets the files that the grader makes up.
const FOLDER: &str = ".iac-grader-files";

pub struct SuppliedFile {
    /// As the work spells it.
    path: String,
    /// Where it is read.
    pub place: (RelPath, usize),
    substitute: RelPath,
    /// `None` if the substitute is the work's own file.
    content: Option<String>,
}

impl SuppliedFile {
    /// `None` if the file lies in the work, and the path would miss it on any machine. `number` tells
    /// it from the others.
    pub fn for_error(
        error: &EngineError<'_>,
        number: usize,
        work: &Folder,
        root: &RelPath,
        build: &Build,
    ) -> Option<Self> {
        let (path, place) = error.unread_file().zip(error.place.clone())?;
        let name = path.rsplit(['/', '\\']).next()?.to_lowercase();
        let mut files = work.work_files().ok()?.into_iter();
        let Some(namesake) = files.find(|it| it.name().to_lowercase() == name) else {
            let content = build.files.iter().find(|(paths, _)| paths.is_match(&path));
            return Some(Self {
                substitute: RelPath::new(format!("{FOLDER}/{number}.txt")).ok()?,
                content: Some(content.map(|(_, text)| text.clone()).unwrap_or_default()),
                path,
                place,
            });
        };
        // Windows and macOS mind neither the case of a name, nor the former its slashes.
        let meant = root
            .join(path.replace('\\', "/"))
            .ok()
            .filter(|_| !path.starts_with('~') && !path.contains(':'));
        let is_it = |meant: &RelPath| {
            meant.to_string().to_lowercase() == namesake.to_string().to_lowercase()
        };
        meant.as_ref().is_none_or(is_it).then_some(Self {
            path,
            place,
            substitute: namesake,
            content: None,
        })
    }

    pub fn put_in(&self, copy: &Folder, root: &RelPath) -> Result<()> {
        if let Some(content) = &self.content {
            copy.write(&self.substitute, content.as_bytes())?;
        }
        set_aside::missing_file(
            copy,
            &self.place.0,
            self.place.1,
            &self.substitute.seen_from(root),
        )
    }

    /// If its content is made up, the words by which the code now names it, and those for a sentence.
    pub fn guess(&self) -> Option<(String, String)> {
        self.content
            .is_some()
            .then(|| (self.substitute.to_string(), shorten(&self.path, 120)))
    }

    pub fn adaptation(&self) -> String {
        let path = shorten(&self.path, 120);
        match self.content {
            Some(_) => tr!(
                "The file {path} was not handed in, so the grader supplied one.",
                path
            ),
            None => tr!(
                "{file} was read in place of {path}.",
                file = self.substitute,
                path
            ),
        }
    }
}
