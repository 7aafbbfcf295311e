//! Moodle's download: `NAME_NUMBER_assignsubmission_PLUGIN`, as a folder or before a file's name.

use regex::regex;

use super::identity::{DownloadPart, Identity, Platform, Receipt};
use crate::base::printable;

pub fn part(name: &str) -> Option<DownloadPart> {
    let found = regex!(r"(?s)^(.*?)_([0-9]+)_assignsubmission_[a-z]+_?(.*)$").captures(name)?;
    Some(DownloadPart {
        from: Identity {
            platform: Platform::Moodle,
            id: found[2].to_owned(),
            name: printable(&found[1]),
        },
        order: 0,
        original: found[3].to_owned(),
        receipt: Receipt::default(),
    })
}
