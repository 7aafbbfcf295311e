//! Gradescope's export: `submission_ID/`, and a file that says whose each is.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::identity::{DownloadPart, Identity, Platform, Receipt, Receipts, Submitter};
use crate::base::{join, printable};

pub const METADATA: &str = "submission_metadata.yml";

pub fn part(folder: &str, receipts: &Receipts) -> Option<DownloadPart> {
    let id = folder.strip_prefix("submission_")?;
    let receipt = receipts.get(folder).cloned().unwrap_or_default();
    let names = receipt.submitters.iter().flat_map(|it| &it.name);
    Some(DownloadPart {
        from: Identity {
            platform: Platform::Gradescope,
            id: printable(id),
            name: printable(&join(names, " + ")),
        },
        order: 0,
        original: String::new(),
        receipt,
    })
}

#[derive(Deserialize)]
struct GradescopeSubmission {
    #[serde(rename = ":submitters")]
    submitters: Option<Vec<Submitter>>,
    #[serde(rename = ":created_at")]
    created_at: Option<GradescopeTime>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum GradescopeTime {
    Plain(String),
    /// Rails writes a time with its zone as a map.
    WithZone {
        utc: String,
    },
    Unknown(IgnoredAny),
}

/// A file that cannot be read costs only what it would have said.
pub fn receipts_in(yaml: &str) -> Receipts {
    // The file holds every earlier result too, so it is larger than the parser's usual budget.
    let options = serde_saphyr::options! { budget: None,
    non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::PassThrough, };
    let submissions: BTreeMap<String, GradescopeSubmission> =
        serde_saphyr::from_str_with_options(yaml, options).unwrap_or_default();
    let receipt = |submission: GradescopeSubmission| Receipt {
        time: submission.created_at.and_then(|time| match time {
            GradescopeTime::Plain(utc) | GradescopeTime::WithZone { utc } => Some(printable(&utc)),
            GradescopeTime::Unknown(_) => None,
        }),
        submitters: submission.submitters.unwrap_or_default(),
        ..Receipt::default()
    };
    Receipts::from_iter(
        submissions
            .into_iter()
            .map(|(folder, it)| (folder, receipt(it))),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gradescope_names_come_from_the_submitters_and_not_from_the_history() {
        let yaml = "---\nsubmission_1:\n  :submitters:\n  - :name: A\n    :sid: \n  - :sid: '2'\n    :name: B\n  \
                :history:\n  - :submitters:\n    - :name: Old\n  :score: &1 .nan\n  :results: !ruby/hash:Params\n    \
                a: !binary /w==\nsubmission_2:\n  :submitters: \n  :score: *1\nsubmission_3:\n  :submitters:\n  - :name: 007\n";
        let receipts = receipts_in(yaml);
        let name = |folder| part(folder, &receipts).unwrap().from.name;
        let folders = ["submission_1", "submission_2", "submission_3"];
        assert_eq!(folders.map(name), ["A + B", "", "007"]);
    }
}
