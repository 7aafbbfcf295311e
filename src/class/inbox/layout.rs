//! Tells a class from one submission, by names alone.

use std::collections::BTreeMap;

use crate::class::platforms;
use crate::class::platforms::{DownloadPart, gradescope};
use crate::files::archive::has_ending;
use crate::files::clutter::is_litter;
use crate::handin::{FolderNames, Likeness, MARKER, WorkPattern};

/// How many folders deep a class, or the work in a submission, is looked for.
const DEPTH: usize = 4;

/// A folder or an archive. Its paths are empty, or end in a slash.
pub struct Layout<'a> {
    pub pattern: &'a WorkPattern,
    pub list: &'a dyn Fn(&str) -> FolderNames,
}

/// What a path that the instructor gave turns out to be.
#[derive(Debug)]
pub enum PathKind {
    Submission,
    /// At most one piece of work, in a folder below: a class of one, or a submission in wrappers.
    Lone,
    /// A class, in the folder with this path.
    Class(String),
    /// The same, named as a learning platform names its downloads.
    Download(String),
    /// Only the archive with this path, which may be a class.
    Archive(String),
}

/// What the visible entries of one folder look like.
#[derive(Default)]
struct Census {
    /// Named as a platform names an upload.
    uploads: usize,
    /// Named as a part of the work is.
    parts_of_work: usize,
    /// Of the rest: how many are folders, and those that have work somewhere in them.
    folders: usize,
    holders: Vec<(String, bool)>,
}

impl Layout<'_> {
    pub fn kind_at(&self, path: &str) -> PathKind {
        let listing = (self.list)(path);
        if listing.contains_key(MARKER) {
            return PathKind::Submission;
        }
        let census = self.census(path, &listing);
        // A learner may have a name that the lab uses, and an instructor a stray file, so the
        // larger number decides.
        let is_download =
            listing.contains_key(gradescope::METADATA) || census.uploads > census.parts_of_work;
        if is_download {
            return PathKind::Download(path.to_owned());
        }
        if census.holders.len() > census.parts_of_work.max(1) {
            return PathKind::Class(path.to_owned());
        }
        if census.parts_of_work > 0 {
            return PathKind::Submission;
        }
        let may_go_deeper = path.matches('/').count() < DEPTH;
        match (&census.holders[..], census.folders) {
            ([(archive, false)], 0) => PathKind::Archive(format!("{path}{archive}")),
            (_, 0) => PathKind::Submission,
            ([(wrapper, true)], 1) if may_go_deeper => {
                match self.kind_at(&format!("{path}{wrapper}/")) {
                    PathKind::Submission => PathKind::Lone,
                    inner => inner,
                }
            }
            _ => PathKind::Lone,
        }
    }

    fn likeness(&self, path: &str) -> Likeness {
        self.pattern.likeness(&|way| match way.is_root() {
            true => (self.list)(path),
            false => (self.list)(&format!("{path}{way}/")),
        })
    }

    fn census(&self, path: &str, listing: &FolderNames) -> Census {
        let parts = self.likeness(path).parts;
        let mut census = Census::default();
        for (name, &is_dir) in listing.iter().filter(|(name, _)| is_visible(name)) {
            if self.is_upload(name, is_dir) {
                census.uploads += 1;
            } else if parts.contains_key(name) || (is_dir && self.pattern.is_folder_name(name)) {
                census.parts_of_work += 1;
            } else {
                census.folders += usize::from(is_dir);
                if self.leads_to_work(path, name, is_dir, DEPTH) {
                    census.holders.push((name.clone(), is_dir));
                }
            }
        }
        census
    }

    fn is_upload(&self, name: &str, is_dir: bool) -> bool {
        let Some(DownloadPart { original, .. }) = platforms::recognise(name, is_dir, None) else {
            return false;
        };
        original.is_empty()
            || self.pattern.part(&original, false).is_some()
            || has_ending(&original)
    }

    fn leads_to_work(&self, path: &str, name: &str, is_dir: bool, depth: usize) -> bool {
        if !is_dir || depth == 0 {
            return has_ending(name);
        }
        let path = format!("{path}{name}/");
        let listing = (self.list)(&path);
        let leads_on = |(name, &is_dir): (&String, &bool)| {
            let has_lab_s_name = is_dir && self.pattern.is_folder_name(name);
            is_visible(name)
                && (has_lab_s_name || self.leads_to_work(&path, name, is_dir, depth - 1))
        };
        listing.contains_key(gradescope::METADATA)
            || self.likeness(&path).weight() > 0
            || listing.iter().any(leads_on)
    }
}

/// Whether an entry of this name can be somebody's submission.
pub fn is_visible(name: &str) -> bool {
    !name.starts_with('.') && !is_litter(name)
}

/// The listing of each folder in an archive that has these names, down to where a layout looks.
pub fn listings(names: &[String]) -> BTreeMap<String, FolderNames> {
    let mut listings = BTreeMap::<String, FolderNames>::new();
    for name in names {
        let mut path = String::new();
        let parts = name.trim_start_matches("./").split_inclusive('/');
        for part in parts.take(2 * DEPTH + 2) {
            let listing = listings.entry(path.clone()).or_default();
            listing.insert(part.trim_end_matches('/').to_owned(), part.ends_with('/'));
            path += part;
        }
    }
    listings
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::pattern_of;

    #[test]
    fn names_alone_tell_a_class_from_a_submission() {
        let pattern = &pattern_of("a.txt app");
        for (names, kind) in [
            ("a.txt old/a.txt", "Submission"),
            (".iac-grader ada/a.txt bob/a.txt", "Submission"),
            ("essay.pdf", "Submission"),
            ("x/y/a.txt", "Lone"),
            ("x/a.txt pictures/1.png", "Lone"),
            ("ada/a.txt bob.zip .git/a.txt", r#"Class("")"#),
            ("app/a.txt ada/a.txt bob/a.txt", r#"Class("")"#),
            (
                "week/ada_1_2_lab.zip __MACOSX/a.txt",
                r#"Download("week/")"#,
            ),
            ("x/submission_metadata.yml", r#"Download("x/")"#),
            ("x/all.zip x/notes.pdf", r#"Archive("x/all.zip")"#),
        ] {
            let listings = listings(&Vec::from_iter(names.split(' ').map(String::from)));
            let list = &|path: &str| listings.get(path).cloned().unwrap_or_default();
            let found = Layout { pattern, list }.kind_at("");
            assert_eq!(format!("{found:?}"), kind, "{names}");
        }
    }
}
