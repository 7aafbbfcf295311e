//! Tells whether an archive holds a class, and unpacks it so that each submission has its own limits.
//! Workers do both, since the archive may be one learner's.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::layout;
use super::layout::{Layout, PathKind};
use crate::base::{Fault, Limits, Listener, OrGraderFault, Result};
use crate::files::archive::{ArchiveFormat, Member, MemberContent, damaged};
use crate::files::unpack::Unpacker;
use crate::files::{Folder, archive};
use crate::handin::WorkPattern;
use crate::sandbox::worker::Request;

/// A tar has to be read to be listed. Past this many times `limits.total_size`, it is taken for one
/// submission.
const LARGEST_TAR: u64 = 16;
/// Beyond `limits.total_size`, an archive that may be a learner's unpacks to this many times its size.
const MOST_EXPANSION: u64 = 50;

/// The answer is `None` if the archive is one submission.
#[derive(Serialize, Deserialize)]
pub struct SurveyRequest {
    pub archive: OsString,
    pub pattern: WorkPattern,
    pub limits: Limits,
    /// Whether it was given beside others, as a learner's archive would be.
    pub is_one_of_several: bool,
}

#[derive(Serialize, Deserialize)]
pub struct ClassInArchive {
    /// The folder that holds the submissions. It is empty, or ends in a slash.
    pub wrapper: String,
    pub is_download: bool,
}

/// The answer says why each entry below `wrapper` that could not be unpacked was not.
#[derive(Serialize, Deserialize)]
pub struct UnpackRequest {
    pub archive: OsString,
    pub wrapper: String,
    pub to: OsString,
    pub limits: Limits,
}

impl Request for SurveyRequest {
    const NAME: &str = "survey";
    type Answer = Option<ClassInArchive>;

    fn answer(self, _: &dyn Listener) -> Self::Answer {
        let path = Path::new(&self.archive);
        let total_size = self.limits.total_size.bytes();
        let (names, claimed_bytes) = archive::names(path, total_size.saturating_mul(LARGEST_TAR))?;
        let allowance = path.metadata().ok()?.len().saturating_mul(MOST_EXPANSION);
        if self.is_one_of_several && claimed_bytes.saturating_sub(total_size) > allowance {
            return None;
        }
        let listings = layout::listings(&names);
        let list = &|inner: &str| listings.get(inner).cloned().unwrap_or_default();
        let (wrapper, is_download) = match (Layout {
            pattern: &self.pattern,
            list,
        })
        .kind_at("")
        {
            PathKind::Class(wrapper) => (wrapper, false),
            PathKind::Download(wrapper) => (wrapper, true),
            _ => return None,
        };
        Some(ClassInArchive {
            wrapper,
            is_download,
        })
    }
}

impl Request for UnpackRequest {
    const NAME: &str = "unpack";
    type Answer = Result<BTreeMap<String, Fault>>;

    fn answer(self, _: &dyn Listener) -> Self::Answer {
        unpack_class(
            self.archive.as_ref(),
            &self.wrapper,
            self.to.as_ref(),
            self.limits,
        )
    }
}

fn unpack_class(
    archive: &Path,
    wrapper: &str,
    to: &Path,
    mut limits: Limits,
) -> Result<BTreeMap<String, Fault>> {
    // An upload is a file here, and may be as large as a whole submission.
    limits.file_size = limits.file_size.max(limits.total_size);
    let into = Folder::open(to, limits).could_not("open a temporary folder")?;
    let unwrapped = |name: &str| {
        let rest = name.trim_start_matches("./").strip_prefix(wrapper);
        rest.map(str::to_owned)
    };
    let mut unpackers: BTreeMap<String, Unpacker> = BTreeMap::new();
    let mut refused = BTreeMap::new();
    let format = ArchiveFormat::of(archive).ok_or_else(damaged)?;
    format.read(archive, &mut |Member { name, mut content }| {
        let Some(name) = unwrapped(&name) else {
            return Ok(());
        };
        if let MemberContent::HardLink(earlier) = &mut content {
            *earlier = unwrapped(earlier).unwrap_or(earlier.clone());
        }
        let upload = name.split('/').next().unwrap_or_default().to_owned();
        if refused.contains_key(&upload) {
            return Ok(());
        }
        let unpacker = unpackers.entry(upload.clone()).or_default();
        match unpacker.add(&into, Member { name, content }) {
            Ok(()) => {}
            Err(fault @ Fault::Grader(_)) => return Err(fault),
            Err(fault) => {
                refused.insert(upload, fault);
            }
        }
        Ok(())
    })?;
    Ok(refused)
}
