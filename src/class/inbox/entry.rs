//! One learner's row before it is graded: all that they handed in, and the work among it.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use regex::regex;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::{Limits, OrGraderFault, Result, TempDir, digest_file, join, shorten};
use crate::class::platforms::Sender;
use crate::files::archive::is_folder_or_archive;
use crate::files::{Digests, Folder};
use crate::handin::{Search, Submission, WorkPattern};

#[derive(Clone, Serialize, Deserialize)]
pub struct InboxEntry {
    pub sender: Sender,
    /// The earliest first.
    pub uploads: Vec<Upload>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Upload {
    /// What the learner called it. Empty for a folder that is the whole submission.
    pub name: String,
    /// What messages call it: its name, unless another upload has that too.
    pub label: String,
    pub order: u64,
    /// A file or a folder, or why it could not be unpacked.
    #[serde(serialize_with = "write_raw", deserialize_with = "read_raw")]
    pub path: Result<PathBuf>,
}

impl Upload {
    pub fn may_hold_work(&self, pattern: &WorkPattern) -> bool {
        self.path.as_deref().map_or(true, is_folder_or_archive)
            || pattern.part(&self.name, false).is_some()
    }
}

impl InboxEntry {
    /// Files that came one by one are put together in `loose_files`.
    pub fn open(
        &self,
        pattern: &WorkPattern,
        limits: Limits,
        loose_files: &TempDir,
    ) -> Result<Submission> {
        let mut search = Search::new(pattern, limits);
        let mut has_loose_files = false;
        for Upload {
            name,
            label,
            order,
            path,
        } in &self.uploads
        {
            match path {
                Err(fault) => search.refusals.push(fault.clone()),
                Ok(path) if is_folder_or_archive(path) => search.add(path, label, *order)?,
                Ok(path) if path.is_file() && !matches!(name.as_str(), "" | "." | "..") => {
                    let copy = loose_files.path().join(as_uploaded(name, pattern));
                    fs::copy(path, copy).could_not("gather an upload's files")?;
                    has_loose_files = true;
                }
                Ok(_) => {}
            }
        }
        if has_loose_files {
            search.add(loose_files.path(), "", self.order_of_loose_files())?;
        }
        match self.sender.lms {
            Some(_) => search.best_of_upload(),
            None => search.best(),
        }
    }

    /// They give way to any archive, unless they are a later attempt.
    fn order_of_loose_files(&self) -> u64 {
        let latest = self.uploads.last().map_or(0, |it| it.order);
        let mut of_latest = self.uploads.iter().filter(|it| it.order == latest);
        let are_attempts = self
            .sender
            .lms
            .iter()
            .any(|it| it.platform.has_all_attempts());
        match are_attempts
            && !of_latest.any(|it| it.path.as_deref().is_ok_and(is_folder_or_archive))
        {
            true => latest,
            false => 0,
        }
    }

    /// Its name, and what the learner called each upload. It is the same on every machine.
    pub fn upload_names(&self) -> PathBuf {
        let mut names = Vec::from_iter(self.uploads.iter().map(|upload| &upload.name));
        names.retain(|name| !name.is_empty());
        match join(names, ", ") {
            names if names.is_empty() => self.sender.name.clone().into(),
            names => format!("{} ({})", self.sender.name, shorten(&names, 200)).into(),
        }
    }

    pub fn holds(&self, path: &Path) -> bool {
        let mut paths = self.uploads.iter().flat_map(|upload| &upload.path);
        paths.any(|upload| path.starts_with(upload))
    }

    /// The same on any machine that has the same uploads.
    pub fn digest(&self, limits: Limits) -> UploadsDigest {
        let of_upload = |upload: &Upload| {
            let path = upload.path.as_ref().ok()?;
            if let Ok(folder) = Folder::open(path, limits) {
                return Digests::of(&folder).ok();
            }
            // One that is too large is refused, whatever it holds.
            let file = path.metadata().ok().filter(|it| it.is_file())?;
            limits.check_total_size(file.len()).ok()?;
            Some(Digests {
                content: digest_file(path).ok()?,
                modes: String::new(),
                is_whole: true,
            })
        };
        let all = Vec::from_iter(self.uploads.iter().filter_map(of_upload));
        // `batch.json` has the digest of this spelling.
        let spelled = all.iter().map(|it| format!("Some(\"{}\")", it.content));
        let content = format!("{} [{}]\n", self.sender.name, join(spelled, ", "));
        let is_whole = all.iter().filter(|it| it.is_whole).count() == self.uploads.len();
        UploadsDigest {
            exact: is_whole.then(|| content.clone() + &join(all.iter().map(|it| &it.modes), " ")),
            content,
        }
    }
}

/// Tells whether a learner has handed in something else.
pub struct UploadsDigest {
    /// Of as much as can be read within the limits.
    pub content: String,
    /// With the files' modes. `None` if a part could not be read, and so may have changed unseen.
    pub exact: Option<String>,
}

/// Without the counter or UUID that Canvas puts in the name of a file that was uploaded before.
fn as_uploaded(name: &str, pattern: &WorkPattern) -> String {
    let mark = regex!(r"-(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9]+)(\.|$)");
    let plain = mark.replace(name, "$1");
    if pattern.part(&plain, false).is_some() && !pattern.names(name, false) {
        plain.into()
    } else {
        name.to_owned()
    }
}

/// serde takes a path only if it is UTF-8, and `unzip` leaves others.
fn write_raw<S: Serializer>(path: &Result<PathBuf>, to: S) -> Result<S::Ok, S::Error> {
    path.clone().map(PathBuf::into_os_string).serialize(to)
}

fn read_raw<'de, D: Deserializer<'de>>(from: D) -> Result<Result<PathBuf>, D::Error> {
    Ok(Result::<OsString>::deserialize(from)?.map(PathBuf::from))
}
