//! Decides which grades go to a platform. One that somebody else has set there stays.

use crate::class::marks::lateness::Penalty;
use std::collections::{BTreeMap, BTreeSet};

use super::standing_notes;
use crate::base::{Notices, count, join};
use crate::class::marks::standing::Standing;
use crate::class::people::person::Person;
use crate::class::platforms::Platform;
use crate::class::sheets::GradeColumn;
use crate::class::spelling::{decimal, readings};
use crate::class::store::manifest::Manifest;
use crate::class::store::record::{Ledger, Written};

pub const IMPORT_FILES: [(Platform, &str); 2] = [
    (Platform::Canvas, "canvas.csv"),
    (Platform::Moodle, "moodle.csv"),
];

/// By the platform's id.
pub type ImportLines<'a> = BTreeMap<&'a str, ImportLine<'a>>;

pub struct ImportLine<'a> {
    pub person: &'a Person,
    /// Whether an export or a roster has them.
    pub is_listed: bool,
    pub grade: String,
    pub comment: String,
    /// Those that import files have had for them, which may be replaced.
    pub own_comments: BTreeSet<String>,
}

pub struct Importer<'a> {
    pub platform: Platform,
    pub manifest: &'a Manifest,
    pub column: &'a GradeColumn,
    pub overwrite: bool,
    pub penalty: Option<Penalty>,
    pub ledger: &'a mut Ledger,
    pub notices: &'a mut Notices,
}

impl Importer<'_> {
    /// `None` if nobody who has handed in, or has a score, has an id on the platform.
    pub fn lines<'s>(mut self, standings: &'s [Standing]) -> Option<ImportLines<'s>> {
        let platform = self.platform;
        let mut by_id: BTreeMap<&str, Vec<(&Standing, &Person)>> = BTreeMap::new();
        let mut without_id = Vec::new();
        for standing in standings
            .iter()
            .filter(|it| it.row.is_some() || it.score_so_far().is_some())
        {
            for person in &standing.people {
                match person.id_on(platform) {
                    Some(id) => by_id.entry(id).or_default().push((standing, person)),
                    None if standing.is_on_roster() && person.account.is_none() => {
                        without_id.push(person)
                    }
                    None => {}
                }
            }
        }
        if by_id.is_empty() {
            return None;
        }
        for person in without_id {
            let warning =
                format!("No id on {platform} is known, so the import file has no row for them.");
            self.notices.warn_about(person.label(), warning);
        }
        let mut lines = ImportLines::new();
        for (id, claims) in by_id {
            if let [(standing, person)] = claims[..] {
                lines.extend(self.line(id, standing, person).map(|line| (id, line)));
                continue;
            }
            let several = count(claims.len(), "submission");
            let names = join(claims.iter().map(|(standing, _)| standing.name()), ", ");
            self.notices.warn(format!(
                "{several} have the id {id}, so the import file leaves them out: {names}."
            ));
        }
        Some(lines)
    }

    /// An empty cell would wipe the grade that is there, so whoever has no score has no line.
    fn line<'s>(
        &mut self,
        id: &str,
        standing: &Standing,
        person: &'s Person,
    ) -> Option<ImportLine<'s>> {
        let Self {
            platform, manifest, ..
        } = *self;
        let grade = decimal(
            standing.final_score()? * self.column.points / manifest.max_score.max(1) as f64,
        );
        let (name, held) = (person.label(), &person.held_grade);
        if person.is_locked {
            self.notices.warn(format!(
                "{name}: {platform} has locked the grade, so it cannot become {grade}."
            ));
            return None;
        }
        let written = self
            .ledger
            .entry(&manifest.lab, &format!("{platform} {id}"));
        let late_policy = self.penalty.filter(|it| it.is_left_to_canvas);
        let is_of_policy = late_policy
            .zip(standing.lateness.as_ref())
            .is_some_and(|(it, late)| {
                is_from_canvas_s_policy(it, late.days, held, written, self.column)
            });
        match judge_held(held, &grade, written) {
            HeldGrade::Replaceable => {}
            _ if is_of_policy => self.notices.warn(format!(
                "{name}: Canvas's late or missing policy explains the grade {held}, so {grade} is entered in its place."
            )),
            HeldGrade::Outdated => self.notices.warn(format!(
                "{name}: the gradebook has {held}, which an earlier run wrote and a later one replaced. It becomes {grade}. If somebody set it back on purpose, add an adjustment."
            )),
            HeldGrade::Foreign => {
                let is_excusal = held.eq_ignore_ascii_case("EX");
                let what = if is_excusal { "excusal" } else { "grade" };
                if !self.overwrite {
                    self.notices.warn(format!(
                        "{name}: kept the {what} {held}, which no earlier run wrote. `--overwrite` would make it {grade}."
                    ));
                    return None;
                }
                let warning = format!("{name}: overwrote the {what} {held} with {grade}.");
                self.notices.warn(warning);
            }
        }
        written.add(grade.clone());
        let comment = comment(standing, manifest);
        if platform == Platform::Moodle {
            written.comments.insert(comment.clone());
        }
        Some(ImportLine {
            person,
            is_listed: standing.is_on_roster(),
            grade,
            comment,
            own_comments: written.comments.clone(),
        })
    }
}

/// What a gradebook's cell holds.
#[derive(PartialEq)]
enum HeldGrade {
    /// Nothing, the right grade, or that of our latest import file.
    Replaceable,
    /// That of an earlier import file. The latest was not imported, or somebody has undone it.
    Outdated,
    Foreign,
}

/// For late work: the 0 that it had while it was missing, or our last grade less the penalty.
fn is_from_canvas_s_policy(
    penalty: Penalty,
    days: Option<u32>,
    held: &str,
    written: &Written,
    column: &GradeColumn,
) -> bool {
    let entered = written.grades.last().and_then(|it| it.parse().ok());
    readings(held).into_iter().any(|held| match entered {
        Some(entered) => penalty.explains(entered, held, column.points, days),
        None => held == 0.0,
    })
}

/// Also forgets the grades that were written before the one that is held.
fn judge_held(held: &str, grade: &str, written: &mut Written) -> HeldGrade {
    let is_held = |grade: &str| {
        readings(held)
            .into_iter()
            .any(|number| decimal(number) == grade)
    };
    let place = written.grades.iter().position(|earlier| is_held(earlier));
    // Those before it have been replaced. If one comes back, a person has put it there.
    written.grades.drain(..place.unwrap_or(0));
    match place {
        _ if matches!(held, "" | "-") || is_held(grade) => HeldGrade::Replaceable,
        Some(_) if written.grades.len() == 1 => HeldGrade::Replaceable,
        Some(_) => HeldGrade::Outdated,
        None => HeldGrade::Foreign,
    }
}

/// Moodle shows it as HTML.
fn comment(standing: &Standing, manifest: &Manifest) -> String {
    let mut parts = Vec::new();
    if let Some(row) = &standing.row {
        for (step, status) in row.missed_steps(&manifest.steps) {
            parts.push(format!("{step}: {}", status.word()));
        }
    }
    parts.extend(standing_notes::sentences(standing, manifest));
    let escaped = parts.join("\n").replace('&', "&amp;").replace('<', "&lt;");
    join(escaped.lines(), "<br>")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_held_grade_is_replaced_only_if_an_import_file_has_had_it() {
        use HeldGrade::{Foreign, Outdated, Replaceable};
        for (held, verdict) in [
            ("", Replaceable),
            ("9,00", Replaceable),
            ("7", Replaceable),
            ("5", Outdated),
            ("6", Foreign),
            ("EX", Foreign),
        ] {
            let mut written = Written::default();
            ["5", "7"].into_iter().for_each(|it| written.add(it.into()));
            assert!(judge_held(held, "9", &mut written) == verdict, "{held}");
        }
    }
}
