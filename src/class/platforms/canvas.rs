//! Canvas's download: `NAME_[LATE_]USER_ATTACHMENT_FILE`, or `[LATE_]anon_ID_ATTACHMENT_FILE`.

use regex::regex;

use super::identity::{DownloadPart, Identity, Platform, Receipt};
use crate::base::printable;

pub fn part(name: &str) -> Option<DownloadPart> {
    let anonymous =
        regex!(r"(?s)^(?i:late_)?(anon)_([0-9A-Za-z]+)_(?:([0-9]+)_(.*)|(?:text|link)\.html)$");
    let named = regex!(r"(?s)^(.*?)(?:_LATE)?_([0-9]+)_(?:([0-9]+)_(.*)|(?:text|link)\.html)$");
    let (platform, found) = match anonymous.captures(name) {
        Some(found) => (Platform::Anonymous, found),
        None => (Platform::Canvas, named.captures(name)?),
    };
    let group = |number: usize| found.get(number).map_or("", |group| group.as_str());
    // Only the mark of late work can stand before the name, or between it and the id.
    let around_name = name[..found.get(2)?.start()].replacen(group(1), "", 1);
    Some(DownloadPart {
        from: Identity {
            platform,
            id: group(2).to_owned(),
            name: printable(group(1)),
        },
        order: group(3).parse().unwrap_or(0),
        original: group(4).to_owned(),
        receipt: Receipt {
            is_marked_late: around_name.to_lowercase().contains("late"),
            attachment: group(3).parse().ok(),
            attachment_name: Some(printable(group(4))).filter(|it| !it.is_empty()),
            ..Receipt::default()
        },
    })
}
