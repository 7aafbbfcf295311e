//! Who has handed something in, and what their platform says about that.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Platform {
    Canvas,
    /// Canvas with names hidden. Its ids match nothing in a gradebook.
    #[serde(rename = "canvas-anonymous")]
    Anonymous,
    Moodle,
    Gradescope,
    Blackboard,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Identity {
    pub platform: Platform,
    /// Canvas's user id, Moodle's participant number, Gradescope's submission id, or Blackboard's username.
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
    /// What the learner called that upload.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attachment_name: Option<String>,
    /// How many days had begun, by the platform's own count. 0 if it has the work as on time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days_late: Option<u32>,
    /// Their due date on the platform, as that spelled it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due: Option<String>,
    #[serde(rename = "draft", skip_serializing_if = "std::ops::Not::not")]
    pub is_draft: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arrival: Option<Arrival>,
    /// Gradescope's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub submitters: Vec<Submitter>,
}

/// When a commit reached a repository, as far as our own looks at that can tell.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Arrival {
    /// The last look that did not find it.
    pub after: Option<Timestamp>,
    /// The first that did.
    pub by: Timestamp,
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

impl Platform {
    /// Whether its download also has a learner's earlier attempts. The files of one attempt then have one order.
    pub fn has_all_attempts(self) -> bool {
        self == Self::Blackboard
    }
}

/// It is part of the keys in `record.json`, so it cannot change.
impl Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Canvas | Self::Anonymous => "Canvas",
            Self::Moodle => "Moodle",
            Self::Gradescope => "Gradescope",
            Self::Blackboard => "Blackboard",
        })
    }
}

impl Receipt {
    /// Adds the status of one member of the team. The one who was given the most time counts.
    pub fn learn(&mut self, other: &Self) {
        self.is_marked_late |= other.is_marked_late;
        self.is_extended |= other.is_extended;
        self.is_draft |= other.is_draft;
        self.days_late = self.days_late.into_iter().chain(other.days_late).min();
    }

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
            Platform::Blackboard => id.clone(),
            _ => format!("{name}_{id}"),
        }
    }
}
