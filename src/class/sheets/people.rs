//! The people in a table, which is an instructor's roster or a platform's export.

use super::status;
use std::path::Path;

use regex::regex;

use super::headings::{
    ADDRESS, CANVAS_ID, CHANGEABLE, DEADLINE, DUE, EMAIL, FIRST_NAME, GRADE, GROUP, LAST_NAME,
    LEARNER_ID, NAME, OTHER_IDS, PARTICIPANT, SECTION, STATUS, SUBMISSION, SUBMITTED,
};
use super::sheet::{Sheet, SheetRow, read_file};
use crate::base::{UsageError, folded, join};
use crate::class::people::person::{Account, Person};
use crate::class::platforms::{Platform, Receipt, repository};
use crate::class::spelling::{decimal, letters, readings};
use crate::settings::LearnerId;

/// Where a table has what.
pub struct PersonColumns {
    /// The parts of the name, the last name first.
    pub name: Vec<usize>,
    account: Option<(Platform, usize)>,
    keys: Vec<usize>,
    section: Option<usize>,
    group: Option<usize>,
    email: Option<usize>,
    submission: Option<usize>,
    address: Option<usize>,
    learner_id: Option<usize>,
    status: Option<usize>,
    deadline: Option<usize>,
    due: Option<usize>,
    pub submitted: Option<usize>,
    pub changeable: Option<usize>,
}

pub fn read_roster(path: &Path) -> Result<Vec<Person>, UsageError> {
    read_file(path, parse_roster)
}

fn parse_roster(text: &str) -> Result<Vec<Person>, String> {
    let telling = [
        NAME,
        LAST_NAME,
        EMAIL,
        SUBMISSION,
        ADDRESS,
        CANVAS_ID,
        PARTICIPANT,
        OTHER_IDS,
    ]
    .concat();
    let mut sheet = Sheet::find(text, |row, _| row.has(&telling)).ok_or(
        "has no header that says who each row is. Name a column `name`, `submission`, `email` or `id`.",
    )?;
    sheet.require_even_rows()?;
    sheet.rows.retain(|row| !is_points_row(row));
    let columns = PersonColumns::of(&sheet, account_column(&sheet));
    let mut people = Vec::from_iter(sheet.rows.iter().map(|row| columns.person(row)));
    people.retain(|person| !person.label().is_empty());
    people.dedup();
    for Person { learner_id, .. } in people.iter().filter(|it| !it.learner_id.is_empty()) {
        if learner_id.parse::<LearnerId>().is_err() {
            return Err(format!(
                "has the learner id `{learner_id}`, which `start --learner` would not take"
            ));
        }
    }
    if let Some(person) = people
        .iter()
        .find(|it| repository::has_password(&it.repository))
    {
        return Err(format!(
            "has a login in the address for {}. Take it out, and let Git's credential helper supply it.",
            person.label()
        ));
    }
    if people.is_empty() {
        return Err("lists nobody".into());
    }
    Ok(people)
}

/// A column has a platform's ids only if all of its values look like them.
fn account_column(sheet: &Sheet) -> Option<(Platform, usize)> {
    let holds_only = |column: usize, is_id: fn(&str) -> bool| {
        let mut cells = sheet.rows.iter().map(|row| row.get(column));
        cells.all(|cell| cell.is_empty() || is_id(cell))
    };
    let is_participant =
        |cell: &str| regex!("^(participant|参加者)[0-9]+$").is_match(&letters(cell));
    let mut moodle = sheet.columns(PARTICIPANT);
    moodle.retain(|column| holds_only(*column, is_participant));
    let mut canvas = sheet.columns(CANVAS_ID);
    canvas.retain(|column| holds_only(*column, |cell| canvas_id(cell).is_some()));
    let moodle = moodle.first().copied().or(sheet.column(&["participant"]));
    let moodle = moodle.map(|column| (Platform::Moodle, column));
    moodle.or(canvas.first().map(|column| (Platform::Canvas, *column)))
}

pub fn is_points_row(row: &SheetRow) -> bool {
    row.has(&["pointspossible"])
}

/// A spreadsheet may have made `3,143` or `3143.0` of it.
pub fn canvas_id(cell: &str) -> Option<String> {
    // Some ids are too long for a float.
    if regex!("^[0-9]+$").is_match(cell) {
        return Some(cell.to_owned());
    }
    // `1.23E+07` has lost digits.
    if cell.contains(['e', 'E']) {
        return None;
    }
    let mut numbers = readings(cell);
    numbers.retain(|number| number.fract() == 0.0);
    match numbers[..] {
        [id] => Some(decimal(id)),
        _ => None,
    }
}

/// The number in "Participant 87681", in any language.
pub fn participant_number(cell: &str) -> Option<String> {
    let text = folded(cell);
    Some(regex!("^[^0-9]*([0-9]+)$").captures(&text)?[1].to_owned())
}

impl PersonColumns {
    pub fn of(sheet: &Sheet, account: Option<(Platform, usize)>) -> Self {
        let in_parts = [LAST_NAME, FIRST_NAME].map(|part| sheet.column(part));
        let name = match (sheet.column(NAME), in_parts) {
            // In French, one word means a name and a last name.
            (Some(last), [None, Some(first)]) => vec![last, first],
            (Some(whole), _) => vec![whole],
            (None, parts) => parts.into_iter().flatten().collect(),
        };
        let mut keys = sheet.columns(&[EMAIL, CANVAS_ID, PARTICIPANT, OTHER_IDS].concat());
        keys.retain(|key| account.is_none_or(|(_, column)| column != *key));
        // Only a worksheet has a status that is about the work, and a due date for everybody.
        let is_worksheet = matches!(account, Some((Platform::Moodle, _)))
            && [STATUS, GRADE].iter().all(|it| sheet.column(it).is_some());
        let due = sheet.column(DUE);
        Self {
            deadline: match is_worksheet {
                // In French, another of these headings is that of Moodle's cut-off date.
                true => sheet.column(&DEADLINE[..1]),
                false => sheet.column(DEADLINE).or(due),
            },
            due: due.filter(|_| is_worksheet),
            name,
            account,
            keys,
            section: sheet.column(SECTION),
            group: sheet.column(GROUP),
            email: sheet.column(EMAIL),
            submission: sheet.column(SUBMISSION),
            address: sheet.column(ADDRESS),
            learner_id: sheet.column(&[LEARNER_ID]),
            status: sheet.column(STATUS).filter(|_| is_worksheet),
            submitted: sheet.column(SUBMITTED),
            changeable: sheet.column(CHANGEABLE),
        }
    }

    pub fn person(&self, row: &SheetRow) -> Person {
        let filled = |columns: &[usize]| {
            let cells = columns.iter().map(|column| row.get(*column));
            Vec::from_iter(cells.filter(|cell| !cell.is_empty()))
        };
        let account = self.account.and_then(|(platform, column)| {
            let id = match platform {
                Platform::Moodle => participant_number(row.get(column))?,
                _ => canvas_id(row.get(column))?,
            };
            Some(Account { platform, id })
        });
        let time_in =
            |column| Some(row.get(column).to_owned()).filter(|it| !matches!(it.as_str(), "" | "-"));
        // A column `repository` may hold a name or an address.
        let (address, submission) = match (row.get(self.address), row.get(self.submission)) {
            ("", either) if repository::folder_for(either).is_some() => (either, ""),
            both => both,
        };
        Person {
            name: join(filled(&self.name), ", "),
            section: row.get(self.section).to_owned(),
            group: row.get(self.group).to_owned(),
            email: row.get(self.email).to_owned(),
            submission: repository::folder_for(address)
                .filter(|_| submission.is_empty())
                .unwrap_or(submission.to_owned()),
            repository: address.to_owned(),
            learner_id: row.get(self.learner_id).to_owned(),
            deadline: time_in(self.deadline).unwrap_or_default(),
            account,
            keys: filled(&self.keys).into_iter().map(folded).collect(),
            receipt: Receipt {
                time: time_in(self.submitted),
                due: time_in(self.due),
                ..status::read(row.get(self.status))
            },
            is_locked: matches!(
                &*folded(row.get(self.changeable)),
                "no" | "non" | "nein" | "nee" | "não" | "いいえ"
            ),
            ..Person::default()
        }
    }
}
