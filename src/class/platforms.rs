//! Reads who handed something in from the names that learning platforms give in a bulk download.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use regex::regex;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::base::{join, printable};

pub const GRADESCOPE_METADATA: &str = "submission_metadata.yml";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Platform {
    Canvas,
    /// Canvas with names hidden. Its ids match nothing in a gradebook.
    #[serde(rename = "canvas-anonymous")]
    Anonymous,
    Moodle,
    Gradescope,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Identity {
    pub platform: Platform,
    /// Canvas's user id, Moodle's participant number, or Gradescope's submission id.
    pub id: String,
    pub name: String,
}

/// Whose a submission is, as far as the submission itself tells.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Sender {
    /// Fit for a file's name and for a spreadsheet's cell.
    #[serde(rename = "submission")]
    pub name: String,
    pub lms: Option<Identity>,
    #[serde(default, skip_serializing_if = "Receipt::is_empty")]
    pub receipt: Receipt,
}

/// What a platform says about the handing in.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    #[serde(rename = "marked_late", skip_serializing_if = "std::ops::Not::not")]
    pub is_marked_late: bool,
    /// Whether the platform has given them more time. Its mark takes that into account.
    #[serde(rename = "extended", skip_serializing_if = "std::ops::Not::not")]
    pub is_extended: bool,
    /// As the platform spelled it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<String>,
    /// Canvas's id of the upload, which feedback has to name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attachment: Option<u64>,
    /// Gradescope's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub submitters: Vec<Submitter>,
}

/// For each folder of a Gradescope export.
pub type Receipts = BTreeMap<String, Receipt>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Submitter {
    #[serde(alias = ":name")]
    pub name: Option<String>,
    #[serde(alias = ":sid")]
    pub sid: Option<String>,
    #[serde(alias = ":email")]
    pub email: Option<String>,
}

/// It is part of the keys in `record.json`, so it cannot change.
impl Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Canvas | Self::Anonymous => "Canvas",
            Self::Moodle => "Moodle",
            Self::Gradescope => "Gradescope",
        })
    }
}

impl Receipt {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// One file or folder of a bulk download.
#[derive(Clone)]
pub struct DownloadPart {
    pub from: Identity,
    /// Canvas's attachment id, which is higher for a later upload. Else 0.
    pub order: u64,
    /// What the learner called it. Empty for a folder that the platform made.
    pub original: String,
    pub receipt: Receipt,
}

impl Identity {
    pub fn label(&self) -> String {
        let Self { platform, id, name } = self;
        match platform {
            Platform::Gradescope if name.is_empty() => format!("submission_{id}"),
            Platform::Gradescope => format!("{name}_submission_{id}"),
            _ => format!("{name}_{id}"),
        }
    }
}

/// `None` if no platform gives such a name. `receipts` are there if the download is Gradescope's.
pub fn recognise(name: &str, is_dir: bool, receipts: Option<&Receipts>) -> Option<DownloadPart> {
    if is_dir && let Some((receipts, id)) = receipts.zip(name.strip_prefix("submission_")) {
        let receipt = receipts.get(name).cloned().unwrap_or_default();
        return Some(from_gradescope(id, receipt));
    }
    // The groups of each are the learner's name, their id, the order, and the original name.
    let moodle = regex!(r"(?s)^(.*?)_([0-9]+)_assignsubmission_([a-z]+)_?(.*)$");
    let anonymous =
        regex!(r"(?s)^(?i:late_)?(anon)_([0-9A-Za-z]+)_(?:([0-9]+)_(.*)|(?:text|link)\.html)$");
    let canvas = regex!(r"(?s)^(.*?)(?:_LATE)?_([0-9]+)_(?:([0-9]+)_(.*)|(?:text|link)\.html)$");
    let (platform, found) = match moodle.captures(name) {
        Some(found) => (Platform::Moodle, found),
        // Canvas keeps no folders.
        None if is_dir => return None,
        None if let Some(found) = anonymous.captures(name) => (Platform::Anonymous, found),
        None => (Platform::Canvas, canvas.captures(name)?),
    };
    let group = |number: usize| found.get(number).map_or("", |group| group.as_str());
    // Only Canvas's mark of late work can stand before the name, or between it and the id.
    let around_name = name[..found.get(2)?.start()].replacen(group(1), "", 1);
    let receipt = Receipt {
        is_marked_late: around_name.to_lowercase().contains("late"),
        attachment: group(3).parse().ok(),
        ..Receipt::default()
    };
    Some(DownloadPart {
        from: Identity {
            platform,
            id: group(2).to_owned(),
            name: printable(group(1)),
        },
        order: group(3).parse().unwrap_or(0),
        original: group(4).to_owned(),
        receipt,
    })
}

fn from_gradescope(id: &str, receipt: Receipt) -> DownloadPart {
    let names = receipt.submitters.iter().flat_map(|it| &it.name);
    DownloadPart {
        from: Identity {
            platform: Platform::Gradescope,
            id: printable(id),
            name: printable(&join(names, " + ")),
        },
        order: 0,
        original: String::new(),
        receipt,
    }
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
pub fn gradescope_receipts(yaml: &str) -> Receipts {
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
    fn each_platform_s_names_give_the_id_and_the_original_name() {
        // A slash at the end marks a folder.
        for (name, label_and_original) in [
            ("sato_3143_99_lab.tar-1.gz", "sato_3143 lab.tar-1.gz"),
            ("de_vos_LATE_7_8_my_2_3_lab.zip", "de_vos_7 my_2_3_lab.zip"),
            ("佐藤_12_text.html", "佐藤_12 "),
            ("LATE_anon_a7Bc2_5_lab.zip", "anon_a7Bc2 lab.zip"),
            ("Zoé Roy_87681_assignsubmission_file/", "Zoé Roy_87681 "),
            ("Zoé Roy_87681_assignsubmission_file_/", "Zoé Roy_87681 "),
            ("a_Zoé_8_assignsubmission_file_1_2.zip", "a_Zoé_8 1_2.zip"),
            ("ada_1_2_work/", ""),
            ("ada.zip", ""),
        ] {
            let part = recognise(name.trim_end_matches('/'), name.ends_with('/'), None);
            let found = part.map(|part| format!("{} {}", part.from.label(), part.original));
            assert_eq!(found.unwrap_or_default(), label_and_original);
        }
    }

    #[test]
    fn gradescope_names_come_from_the_submitters_and_not_from_the_history() {
        let yaml = "---\nsubmission_1:\n  :submitters:\n  - :name: A\n    :sid: \n  - :sid: '2'\n    :name: B\n  \
                :history:\n  - :submitters:\n    - :name: Old\n  :score: &1 .nan\n  :results: !ruby/hash:Params\n    \
                a: !binary /w==\nsubmission_2:\n  :submitters: \n  :score: *1\nsubmission_3:\n  :submitters:\n  - :name: 007\n";
        let receipts = gradescope_receipts(yaml);
        let name = |folder| recognise(folder, true, Some(&receipts)).unwrap().from.name;
        let folders = ["submission_1", "submission_2", "submission_3"];
        assert_eq!(folders.map(name), ["A + B", "", "007"]);
    }

    #[test]
    fn only_canvas_s_own_mark_makes_work_late() {
        for (name, is_late) in [
            ("ada_LATE_7_8_lab.zip", true),
            ("LATE_anon_a7Bc2_5_lab.zip", true),
            ("slater_7_8_LATE_lab.zip", false),
            ("late_7_8_lab.zip", false),
        ] {
            let part = recognise(name, false, None).unwrap();
            assert_eq!(part.receipt.is_marked_late, is_late, "{name}");
        }
    }
}
