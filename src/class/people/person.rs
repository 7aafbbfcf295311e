//! All that is known of one person in a class.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::base::folded;
use crate::class::platforms::{Identity, Platform, Receipt};

/// Texts are empty where nothing is known.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Person {
    pub name: String,
    pub section: String,
    pub group: String,
    pub email: String,
    /// The submission that the instructor says is theirs.
    pub submission: String,
    /// The address of their Git repository.
    pub repository: String,
    /// The id that they are to start a lab with variants with.
    pub learner_id: String,
    /// Their own, as the roster spells it.
    pub deadline: String,
    /// What their further rows give: repositories, each by the name of its submission, and deadlines.
    pub further_repositories: BTreeMap<String, String>,
    pub further_deadlines: BTreeSet<String>,
    pub account: Option<Account>,
    /// Their other ids, logins and addresses, folded.
    pub keys: BTreeSet<String>,
    pub receipt: Receipt,
    /// The grade that the platform had for them, as it spelled it.
    pub held_grade: String,
    /// Whether the platform would refuse another grade.
    pub is_locked: bool,
}

/// What an import file knows a person by.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Account {
    pub platform: Platform,
    pub id: String,
}

impl Account {
    /// `None` for a platform that has no import file.
    pub fn of(identity: &Identity) -> Option<Self> {
        let Identity { platform, id, .. } = identity;
        matches!(platform, Platform::Canvas | Platform::Moodle).then(|| Self {
            platform: *platform,
            id: id.clone(),
        })
    }
}

impl Person {
    /// The best that there is to call them.
    pub fn label(&self) -> &str {
        let id = self.account.as_ref().map(|account| &account.id);
        let own = [&self.name, &self.submission, &self.email].into_iter();
        let mut labels = own.chain(&self.keys).chain(id);
        labels.find(|it| !it.is_empty()).map_or("", String::as_str)
    }

    /// What they may have started a lab with variants as, if no `learner_id` says.
    pub fn likely_ids(&self) -> impl Iterator<Item = &str> {
        let before_at = self
            .keys
            .iter()
            .filter_map(|key| Some(key.split_once('@')?.0));
        let account = self.account.iter().map(|account| &account.id);
        let own = self
            .keys
            .iter()
            .chain(account)
            .chain([&self.submission, &self.name]);
        own.map(String::as_str).chain(before_at)
    }

    pub fn id_on(&self, platform: Platform) -> Option<&str> {
        let account = self.account.as_ref().filter(|it| it.platform == platform);
        account.map(|it| it.id.as_str())
    }

    /// Two Canvas users or two addresses are two people, whatever their names.
    pub fn is_other_than(&self, other: &Self) -> bool {
        let accounts = self.account.as_ref().zip(other.account.as_ref());
        let emails = [&self.email, &other.email].map(|it| folded(it));
        accounts.is_some_and(|(a, b)| a.platform == b.platform && a.id != b.id)
            || (emails.iter().all(|it| !it.is_empty()) && emails[0] != emails[1])
    }

    pub fn has_id(&self) -> bool {
        self.account.is_some() || !self.keys.is_empty()
    }

    /// Each with the name of its submission.
    pub fn repositories(&self) -> impl Iterator<Item = (&String, &String)> {
        std::iter::once((&self.submission, &self.repository)).chain(&self.further_repositories)
    }

    pub fn deadlines(&self) -> impl Iterator<Item = &str> {
        let all = std::iter::once(&self.deadline).chain(&self.further_deadlines);
        all.map(String::as_str).filter(|it| !it.is_empty())
    }

    /// Takes from `other` whatever is not known of this one. Its time of handing in wins, since it is a correction.
    pub fn learn(&mut self, other: Self) {
        for (submission, address) in other.repositories() {
            if !self.repository.is_empty() && !address.is_empty() && *address != self.repository {
                self.further_repositories
                    .insert(submission.clone(), address.clone());
            }
        }
        self.further_deadlines
            .extend(other.deadlines().map(str::to_owned));
        if !self.submission.is_empty() && self.submission != other.submission {
            self.keys
                .extend(Some(folded(&other.submission)).filter(|it| !it.is_empty()));
        }
        for (own, theirs) in [
            (&mut self.name, other.name),
            (&mut self.section, other.section),
            (&mut self.group, other.group),
            (&mut self.email, other.email),
            (&mut self.submission, other.submission),
            (&mut self.repository, other.repository),
            (&mut self.learner_id, other.learner_id),
            (&mut self.deadline, other.deadline),
        ] {
            if own.is_empty() {
                *own = theirs;
            }
        }
        self.account = self.account.take().or(other.account);
        self.keys.extend(other.keys);
        self.further_repositories.extend(other.further_repositories);
        self.receipt.time = other.receipt.time.or(self.receipt.time.take());
    }
}
