//! All that the instructor has said about one lab's class, and the standings that follow from it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::clock::Deadline;
use super::lateness::{LatePolicy, Penalty};
use super::standing::Standing;
use super::{rivals, rulings};
use crate::base::{Notices, Severity, UsageError, without_links};
use crate::class::people::matching::{Matcher, Owners};
use crate::class::people::person::{Account, Person};
use crate::class::people::roster::Roster;
use crate::class::people::{learner_ids, plausibility};
use crate::class::platforms::{Identity, Platform, Sender};
use crate::class::sheets::adjustments::{Adjustment, AdjustmentTable};
use crate::class::sheets::{Export, GradeColumn, people};
use crate::class::spelling::{letters, names_agree};
use crate::class::store::manifest::{Manifest, Shard};
use crate::class::store::marks_file;
use crate::class::store::record::{Given, Record, remember};
use crate::class::store::row::ClassRow;

/// What the instructor gives. `None` leaves all but the export as it was.
#[derive(Clone, Default)]
pub struct Instructions {
    /// The gradebook's column. By default the lab's title.
    pub assignment: Option<String>,
    /// What full marks are worth there.
    pub points: Option<u32>,
    /// A gradebook from the platform, to fill in.
    pub export: Option<PathBuf>,
    pub roster: Option<PathBuf>,
    pub adjustments: Option<PathBuf>,
    /// `Some(None)` takes the deadline away.
    pub deadline: Option<Option<Deadline>>,
    pub penalty: Option<Penalty>,
    pub grades_drafts: Option<bool>,
    /// Whether to replace grades that somebody else has set.
    pub overwrite: bool,
    /// Whether learners get to read why hidden checks failed.
    pub releases_hidden: bool,
}

pub struct Register {
    pub instructions: Instructions,
    /// With what has been given now.
    pub record: Record,
    pub export: Option<Export>,
    pub roster: Roster,
    pub marks: Vec<Adjustment>,
    /// The names in adjustments that have meant somebody in an earlier run, who may have left since.
    once_fitting: BTreeSet<String>,
}

/// One lab's class, ready to be written out.
pub struct Results {
    pub manifest: Manifest,
    /// The submissions by name, and then those who handed in nothing.
    pub standings: Vec<Standing>,
    pub notices: Notices,
}

impl Instructions {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.export, &self.roster, &self.adjustments]
            .into_iter()
            .flatten()
    }
}

impl Register {
    /// `record` is that of the output `folder`.
    pub fn open(
        mut instructions: Instructions,
        title: &str,
        mut record: Record,
        folder: &Path,
    ) -> Result<Self, UsageError> {
        // It is read anyway, and a remembered copy would bring back the marks that were taken out.
        instructions.adjustments.take_if(|it| {
            it.exists() && without_links(it) == without_links(&marks_file::path_in(folder))
        });
        let given_points = instructions.points;
        instructions.points = remember(&mut record.points, given_points);
        instructions.assignment = remember(&mut record.assignment, instructions.assignment);
        let assignment = instructions.assignment.as_deref().unwrap_or(title);
        // A new export's own maximum wins over one that is only remembered.
        let read = |path| {
            let own = Export::read(path, assignment, given_points);
            own.or_else(|error| {
                Export::read(path, assignment, instructions.points).map_err(|_| error)
            })
        };
        let export = instructions.export.as_deref().map(read).transpose()?;
        if export
            .as_ref()
            .is_some_and(|it| Some(it.column.points) != instructions.points.map(f64::from))
        {
            (instructions.points, record.points) = (None, None);
        }
        if let Some(export) = &export {
            record.exported = Some(Given::now(export.people()));
        }
        if let Some(path) = &instructions.roster {
            record.listed = Some(Given::now(people::read_roster(path)?));
        }
        // No run stores an adjustment that has never fitted anybody.
        let once_fitting = record
            .adjustments()
            .iter()
            .map(|it| it.submission.clone())
            .collect();
        if let Some(path) = &instructions.adjustments {
            record.adjustments = Some(Given::now(AdjustmentTable::read(path)?.adjustments));
        }
        remember(&mut record.deadline, instructions.deadline.clone());
        remember(&mut record.penalty, instructions.penalty);
        remember(&mut record.grades_drafts, instructions.grades_drafts);
        let [exported, listed] = [&record.exported, &record.listed]
            .map(|given| given.as_ref().map_or(&[][..], |it| &it.value));
        Ok(Self {
            roster: Roster::of(exported, listed),
            marks: marks_file::read(folder)?.adjustments,
            once_fitting,
            instructions,
            record,
            export,
        })
    }

    fn grades_drafts(&self) -> bool {
        self.record
            .grades_drafts
            .as_ref()
            .is_some_and(|it| it.value)
    }

    pub fn policy(&self) -> LatePolicy {
        LatePolicy {
            deadline: self
                .record
                .deadline
                .as_ref()
                .and_then(|it| it.value.clone()),
            penalty: self.record.penalty.as_ref().map(|it| it.value),
        }
    }

    /// Where grades go on this platform.
    pub fn column(&self, platform: Platform, manifest: &Manifest) -> GradeColumn {
        if let Some(export) = self.export_of(platform) {
            return export.column.clone();
        }
        let Instructions {
            assignment, points, ..
        } = &self.instructions;
        // An earlier export still says what the assignment is called, and what it is worth.
        let earlier = self.record.column.clone();
        let usual = earlier
            .filter(|_| self.roster.is_exported)
            .unwrap_or(GradeColumn {
                title: manifest.title.clone(),
                points: manifest.max_score as f64,
            });
        GradeColumn {
            title: assignment.clone().unwrap_or(usual.title),
            points: points.map_or(usual.points, f64::from),
        }
    }

    pub fn export_of(&self, platform: Platform) -> Option<&Export> {
        self.export.as_ref().filter(|it| it.platform == platform)
    }

    /// For the whole `class`, of which none need be graded yet. So a wrong adjustment costs no time.
    pub fn results(&self, manifest: Manifest, class: &[&Sender]) -> Result<Results, UsageError> {
        let matcher = Matcher::new(&self.roster, class, &manifest.lab);
        let mut notices = Notices::default();
        let mut present = BTreeSet::new();
        let mut standings = Vec::new();
        for sender in class {
            let owners = matcher.owners(sender);
            present.extend(owners.listed.iter().copied());
            let listed = owners.listed.clone();
            let people = self.people_behind(sender, owners, &mut notices);
            standings.push(Standing {
                listed,
                ..self.standing(sender, people, &manifest, &mut notices)
            });
        }
        let everybody = self.roster.people().iter().enumerate();
        for (place, person) in everybody.filter(|(place, _)| !present.contains(place)) {
            // Canvas adds this one to every course that has been seen as a student sees it.
            if letters(&person.name) != "studenttest" {
                standings.push(Standing {
                    people: vec![person.clone()],
                    listed: vec![place],
                    ..Standing::default()
                });
            }
        }
        let export = self.export.as_ref();
        plausibility::check(&self.roster, &self.record, export, &standings, &mut notices);
        let may_have_left = |name: &str| self.once_fitting.contains(name);
        rulings::assign(
            self.record.adjustments(),
            &may_have_left,
            &mut standings,
            &manifest,
            &mut notices,
        )?;
        rulings::assign_marks(&self.marks, &mut standings, &manifest, &mut notices)?;
        Ok(Results {
            manifest,
            standings,
            notices,
        })
    }

    /// For a class that has been graded.
    pub fn results_of_rows(
        &self,
        manifest: Manifest,
        rows: Vec<ClassRow>,
    ) -> Result<Results, UsageError> {
        let senders = Vec::from_iter(rows.iter().map(|row| &row.sender));
        let mut results = self.results(manifest, &senders)?;
        results.enter(rows);
        learner_ids::require_same_variants(&results.standings)?;
        Ok(results)
    }

    /// Who gets the grade for a submission. Warns of those whom no list has.
    fn people_behind(&self, sender: &Sender, owners: Owners, notices: &mut Notices) -> Vec<Person> {
        let name = &sender.name;
        let listed = owners
            .listed
            .iter()
            .map(|place| self.roster.people()[*place].clone());
        let mut people = Vec::from_iter(listed);
        // The roster may have no ids, or the school's own, where the download has the platform's.
        if let [only] = &mut people[..] {
            let is_theirs = |it: &&Identity| names_agree(&it.name, &only.name);
            let own = sender.lms.as_ref().filter(is_theirs).and_then(Account::of);
            let own = own.filter(|_| only.account.is_none() || !self.roster.is_exported);
            only.account = own.or(only.account.take());
        }
        let list = match self.record.exported {
            Some(_) => "in the exported gradebook",
            None => "on the roster",
        };
        if let Some(warning) = owners.warning {
            notices.warn(format!("{name} {warning}"));
        } else if people.is_empty() && !self.roster.people().is_empty() {
            notices.warn(format!("{name} is not {list}."));
        } else if !people.is_empty() {
            for stranger in &owners.strangers {
                notices.warn(format!("{}, of {name}, is not {list}.", stranger.label()));
            }
        }
        for mut stranger in owners.strangers {
            stranger
                .account
                .take_if(|it| self.export_of(it.platform).is_some());
            people.push(stranger);
        }
        people
    }

    fn standing(
        &self,
        sender: &Sender,
        people: Vec<Person>,
        manifest: &Manifest,
        notices: &mut Notices,
    ) -> Standing {
        let (mut receipt, policy) = (sender.receipt.clone(), self.policy());
        let receipts = people.iter().map(|it| &it.receipt);
        receipts.clone().for_each(|it| receipt.learn(it));
        // The instructor's lists correct a download.
        receipt.time = policy
            .latest(receipts.clone().flat_map(|it| &it.time))
            .cloned()
            .or(receipt.time);
        receipt.due = policy.latest(receipts.flat_map(|it| &it.due)).cloned();
        let own = Vec::from_iter(people.iter().flat_map(Person::deadlines));
        let late = policy.judge(&receipt, &own, manifest.max_score);
        if let Some(warning) = late.warning {
            let names = people.iter().map(|it| &it.name).find(|it| !it.is_empty());
            notices.warn_about(names.unwrap_or(&sender.name), warning);
        }
        // Work that came another way is no draft, whatever lies on the platform.
        let is_draft = receipt.is_draft && sender.lms.is_some() && !self.grades_drafts();
        Standing {
            sender: Some(sender.clone()),
            people,
            lateness: late.lateness,
            open_penalty: late.hold,
            is_draft,
            rubric_size: manifest.rubric.len(),
            time: receipt.time,
            ..Standing::default()
        }
    }
}

impl Results {
    /// Gives each submission its verdict. Of a shard, only its own submissions are left.
    pub fn enter(&mut self, rows: Vec<ClassRow>) {
        let mut rows =
            BTreeMap::from_iter(rows.into_iter().map(|row| (row.sender.name.clone(), row)));
        for standing in &mut self.standings {
            standing.row = standing
                .sender
                .as_ref()
                .and_then(|it| rows.remove(&it.name));
            for warning in standing.row.iter().flat_map(|row| &row.warnings) {
                self.notices
                    .warn_about(&standing.name_with_people(), warning);
            }
        }
        rivals::settle(&mut self.standings, &mut self.notices);
        for standing in self.standings.iter().filter(|it| it.row.is_some()) {
            if let Some(reason) = standing.hold() {
                self.notices.warn_about(
                    &standing.label(),
                    format!("No grade goes to the gradebook. {reason}"),
                );
            }
        }
        learner_ids::warn_of_unconfirmed(&self.standings, &mut self.notices);
        if self.manifest.shard != Shard::WHOLE {
            self.standings.retain(|standing| standing.row.is_some());
        }
    }

    /// Those from finding and grading the submissions, and then those about the class.
    pub fn all_warnings(&self) -> Vec<String> {
        let mut all = Vec::from_iter(self.manifest.warnings.iter().cloned());
        all.extend(self.notices.lines(Severity::Warning));
        all
    }

    pub fn rows(&self) -> impl Iterator<Item = &ClassRow> {
        self.standings.iter().flat_map(|standing| &standing.row)
    }
}
