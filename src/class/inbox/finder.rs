//! Finds the submissions under the paths that the instructor gave.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::bulk::{ClassInArchive, SurveyRequest, UnpackRequest};
use super::entry::InboxEntry;
use super::layout::{Layout, PathKind};
use super::naming::FoundPath;
use super::{layout, naming};
use crate::base::{
    Fault, Limits, Listener, OrGraderFault, Result, TempDir, cores, decode, decode_name,
    in_parallel, interrupt, printable,
};
use crate::class::people::roster::Roster;
use crate::class::platforms;
use crate::class::platforms::gradescope;
use crate::class::store::output;

use crate::files::archive::{ArchiveFormat, is_folder_or_archive, without_ending};
use crate::handin::{FolderNames, WorkPattern};
use crate::sandbox::worker;

/// Where the submissions under a path lie.
enum ClassSource {
    Folder {
        path: PathBuf,
        is_download: bool,
    },
    Archive(PathBuf, ClassInArchive),
    /// A folder with at most one piece of work below it.
    Lone(PathBuf),
}

impl ClassSource {
    /// A learner who keeps several attempts side by side looks just like a class.
    fn could_be_one_learner_s(&self) -> bool {
        match self {
            Self::Folder { is_download, .. }
            | Self::Archive(_, ClassInArchive { is_download, .. }) => !is_download,
            Self::Lone(_) => false,
        }
    }
}

pub struct Inbox<'a> {
    pattern: &'a WorkPattern,
    limits: Limits,
    listener: &'a dyn Listener,
    has_several_paths: bool,
    /// This run's output folder.
    destination: &'a Path,
    /// Sorted by name.
    pub entries: Vec<InboxEntry>,
    unpacked: TempDir,
}

impl<'a> Inbox<'a> {
    pub fn of(
        paths: &[PathBuf],
        destination: &'a Path,
        pattern: &'a WorkPattern,
        roster: &Roster,
        limits: Limits,
        listener: &'a dyn Listener,
    ) -> Result<Self> {
        // Sorted, so that every shard numbers them alike.
        let mut real_paths = BTreeSet::new();
        for path in paths {
            let attempt = format_args!("find {}", path.display());
            real_paths.insert(path.canonicalize().could_not(attempt)?);
        }
        let mut inbox = Self {
            pattern,
            limits,
            listener,
            has_several_paths: real_paths.len() > 1,
            destination,
            entries: Vec::new(),
            unpacked: TempDir::new()?,
        };
        let real_paths = Vec::from_iter(
            real_paths
                .into_iter()
                .filter(|path| !is_output(&name_of(path), path)),
        );
        let sources = in_parallel(&real_paths, cores(), |path| inbox.class_at(path));
        interrupt::check()?;
        let balance = balance_of_classes(&real_paths, &sources);
        let mut found = Vec::new();
        for (path, source) in real_paths.iter().zip(sources) {
            let is_odd_one_out = balance[&family_of(path)] < 0;
            match source {
                Some(source) if !source.could_be_one_learner_s() || !is_odd_one_out => {
                    found.extend(inbox.class_under(path, source)?);
                    continue;
                }
                Some(_) => listener.warn(&format!(
                    "{} is graded as one submission, like the others beside it. If it is a class, give it in a run of its own.",
                    printable(&name_of(path))
                )),
                None => {}
            }
            found.push(inbox.submission_at(path));
        }
        naming::settle_ids(&mut found, roster, listener);
        inbox.entries = naming::entries(found, pattern, inbox.has_several_paths, listener);
        Ok(inbox)
    }

    fn submission_at(&self, path: &Path) -> FoundPath {
        let mut name = name_of(path);
        // As in ada/LAB and bob/LAB.tar.gz, where the folder above has the name that tells them apart.
        if self.pattern.is_folder_name(without_ending(&name)) {
            name = name_of(path.parent().unwrap_or(path));
        }
        FoundPath::new(name, Ok(path.to_owned()), None)
    }

    /// `None` if the path is one submission.
    fn class_at(&self, path: &Path) -> Option<ClassSource> {
        let is_upload = platforms::recognise(&name_of(path), path.is_dir(), None).is_some();
        if is_upload && (path.is_dir() || self.has_several_paths) {
            return None;
        }
        if !path.is_dir() {
            return self.class_in_archive(path);
        }
        let list = &|inner: &str| {
            let entries = entries_of(&path.join(inner)).unwrap_or_default();
            let entries = entries
                .into_iter()
                .filter(|(name, path)| !is_output(name, path));
            FolderNames::from_iter(entries.map(|(name, it)| (name, it.is_dir())))
        };
        let folder = |inner: &str, is_download| ClassSource::Folder {
            path: path.join(inner),
            is_download,
        };
        let pattern = self.pattern;
        Some(match (Layout { pattern, list }).kind_at("") {
            PathKind::Submission => return None,
            PathKind::Class(inner) => folder(&inner, false),
            PathKind::Download(inner) => folder(&inner, true),
            PathKind::Archive(inner) => self
                .class_in_archive(&path.join(inner))
                .unwrap_or(ClassSource::Lone(path.to_owned())),
            PathKind::Lone => ClassSource::Lone(path.to_owned()),
        })
    }

    /// One that a worker cannot even list is a submission, and gets its error in its own row.
    fn class_in_archive(&self, path: &Path) -> Option<ClassSource> {
        ArchiveFormat::of(path)?;
        let request = SurveyRequest {
            archive: path.into(),
            pattern: self.pattern.clone(),
            limits: self.limits,
            is_one_of_several: self.has_several_paths,
        };
        let class = worker::ask(&request, &self.limits_for(path), self.listener).ok()??;
        Some(ClassSource::Archive(path.to_owned(), class))
    }

    /// An archive as large as many submissions gets the time of as many.
    fn limits_for(&self, archive: &Path) -> Limits {
        let size = archive.metadata().map_or(0, |it| it.len());
        let factor = u32::try_from(1 + size / self.limits.total_size.bytes());
        let worker_time = self
            .limits
            .worker_time
            .saturating_mul(factor.unwrap_or(u32::MAX));
        Limits {
            worker_time,
            ..self.limits
        }
    }

    fn class_under(&self, given: &Path, source: ClassSource) -> Result<Vec<FoundPath>> {
        let mut class = match source {
            ClassSource::Folder { path, .. } | ClassSource::Lone(path) => {
                self.class_in_folder(&path, BTreeMap::new())?
            }
            ClassSource::Archive(path, class) => self.unpack(&path, class.wrapper)?,
        };
        for found in &mut class {
            found.under = Some(name_of(given));
        }
        Ok(class)
    }

    fn unpack(&self, archive: &Path, wrapper: String) -> Result<Vec<FoundPath>> {
        let folder = tempfile::tempdir_in(self.unpacked.path());
        let folder = folder.could_not("make a temporary folder")?.keep();
        let request = UnpackRequest {
            archive: archive.into(),
            wrapper,
            to: folder.clone().into(),
            limits: self.limits,
        };
        let answer = worker::ask(&request, &self.limits_for(archive), self.listener);
        match answer.unwrap_or_else(|lost| Err(lost.fault)) {
            Ok(refused) => self.class_in_folder(&folder, refused),
            Err(fault) => {
                let fault =
                    Fault::grader(format!("Could not unpack {}. {fault}", archive.display()));
                if !self.has_several_paths {
                    return Err(fault);
                }
                drop(fs::remove_dir_all(folder));
                Ok(vec![FoundPath::new(name_of(archive), Err(fault), None)])
            }
        }
    }

    /// `refused` says why entries that belong in the folder could not be unpacked.
    fn class_in_folder(
        &self,
        folder: &Path,
        refused: BTreeMap<String, Fault>,
    ) -> Result<Vec<FoundPath>> {
        let metadata = folder.join(gradescope::METADATA);
        let yaml = metadata
            .is_file()
            .then(|| fs::read(metadata).ok())
            .flatten();
        let receipts = yaml.map(|yaml| gradescope::receipts_in(&decode(&yaml)));
        let found =
            |name: String, path: Result<PathBuf>| FoundPath::new(name, path, receipts.as_ref());

        let mut all = Vec::new();
        for (name, path) in entries_of(folder)? {
            if is_output(&name, &path) {
                // A learner's folder can be made to look like one.
                if path != self.destination {
                    self.listener.warn(&format!(
                        "{} holds the output of a batch, so it was passed over.",
                        printable(&name)
                    ));
                }
                continue;
            }
            // In a download, a link could lead to another learner's work, or to the grader's files.
            let is_planted = path.is_symlink() && folder.starts_with(self.unpacked.path());
            let refusal = is_planted.then(|| Fault::bad_file(printable(&name), "is a link."));
            if !refused.contains_key(&name) {
                all.push(found(name, refusal.map_or(Ok(path), Err)));
            }
        }
        for (name, fault) in refused {
            all.push(found(name, Err(fault)));
        }
        all.retain(|it| layout::is_visible(&it.name) && it.name != gradescope::METADATA);
        Ok(all)
    }
}

/// The archives in one folder are a family, and so are its folders.
fn family_of(path: &Path) -> (Option<&Path>, bool) {
    (path.parent(), path.is_dir())
}

/// For each family, how many more of its members look like a class than like a submission.
fn balance_of_classes<'p>(
    paths: &'p [PathBuf],
    sources: &[Option<ClassSource>],
) -> BTreeMap<(Option<&'p Path>, bool), isize> {
    let mut balance = BTreeMap::new();
    for (path, source) in paths.iter().zip(sources) {
        let is_class = !matches!(source, None | Some(ClassSource::Lone(_)));
        let is_submission = !is_class && is_folder_or_archive(path);
        *balance.entry(family_of(path)).or_default() +=
            isize::from(is_class) - isize::from(is_submission);
    }
    balance
}

/// `unzip` leaves names in the encoding that the archive had.
fn name_of(path: &Path) -> String {
    decode_name(path.file_name().unwrap_or_default().as_encoded_bytes())
}

/// What has a platform's name is an upload, whatever it holds.
fn is_output(name: &str, path: &Path) -> bool {
    let receipts = name.starts_with("submission_").then(Default::default);
    output::is_output(path) && platforms::recognise(name, true, receipts.as_ref()).is_none()
}

/// Names and paths, sorted.
fn entries_of(folder: &Path) -> Result<BTreeSet<(String, PathBuf)>> {
    let attempt = format_args!("list {}", folder.display());
    let mut all = BTreeSet::new();
    for entry in fs::read_dir(folder).could_not(attempt)? {
        let path = entry.could_not(attempt)?.path();
        all.insert((name_of(&path), path));
    }
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Silent, join};
    use crate::testing::{Fixture, default_settings, pattern_of};

    #[test]
    fn each_learner_gets_one_row_with_a_name_of_their_own() {
        let pattern = pattern_of("a.txt");
        for (files, paths, names) in [
            ("x/ada/a.txt x/bob.zip x/notes.pdf", "x", "ada bob"),
            ("ada/trial/a.txt bob/trial.zip", "ada/trial bob", "ada bob"),
            ("x/a.zip x/b.zip y/a.zip y/c.zip", "x y", "b c x_a y_a"),
            ("x/Ada.zip x/ada.zip x/=1.zip", "x", "Ada _=1 ada-2"),
            ("x/ada_1_10_a.zip x/ada_1_9_a.txt", "x", "ada_1"),
            ("x/a_1_2_a.zip x/b_1_3_a.zip", "x", "a_1_2_a b_1_3_a"),
        ] {
            let root = Fixture::with_files(files);
            let paths = Vec::from_iter(paths.split(' ').map(|path| root.path().join(path)));
            let inbox = Inbox::of(
                &paths,
                Path::new("out"),
                &pattern,
                &Roster::default(),
                default_settings().limits,
                &Silent,
            )
            .unwrap();
            assert_eq!(
                join(inbox.entries.iter().map(|it| &it.sender.name), " "),
                names
            );
        }
    }
}
