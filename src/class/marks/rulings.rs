//! Gives each adjustment to the submission and the step that it names.

use std::collections::BTreeSet;
use std::mem::take;

use super::standing::{Ruling, RulingTarget, Standing};
use crate::base::{Notices, UsageError, folded, join, printable, suggest};
use crate::class::people::person::Person;
use crate::class::people::roster::Roster;
use crate::class::sheets::adjustments::Adjustment;
use crate::class::spelling::{decimal, words};
use crate::class::store::manifest::Manifest;
use crate::files::archive::without_ending;

/// Fails with every row that fits nobody, unless it is about somebody who `may_have_left`.
pub fn assign(
    adjustments: &[Adjustment],
    may_have_left: &dyn Fn(&str) -> bool,
    standings: &mut [Standing],
    manifest: &Manifest,
    notices: &mut Notices,
) -> Result<(), UsageError> {
    let directory = Directory::of(standings);
    let mut errors = Vec::new();
    for adjustment in adjustments {
        let name = &adjustment.submission;
        let place = directory.find(name, standings);
        if place.is_err() && may_have_left(name) && directory.roster.all_called(name).is_empty() {
            notices.warn_about(
                name,
                "Is no longer in the class, so their adjustments were passed over.",
            );
            continue;
        }
        let assigned =
            place.and_then(|place| add_ruling(&mut standings[place], adjustment, manifest));
        if let Err(cause) = assigned {
            let message = format!("{}: {cause}", adjustment.place);
            errors.push(UsageError::new(printable(&message)));
        }
    }
    UsageError::all(errors)
}

/// A line that only repeats an earlier one is passed over.
fn add_ruling(
    standing: &mut Standing,
    adjustment: &Adjustment,
    manifest: &Manifest,
) -> Result<(), String> {
    let ruling = ruling(adjustment, manifest)?;
    match standing.ruling(ruling.target) {
        None => standing.rulings.push(ruling),
        Some(earlier) if earlier.points == ruling.points => {}
        Some(_) => {
            let (step, name) = (&ruling.step, standing.name());
            return Err(format!(
                "an earlier line gives `{step}` of {name} other points"
            ));
        }
    }
    Ok(())
}

/// The submissions of a class and the people behind them, each with the place of their standing.
#[derive(Default)]
struct Directory {
    roster: Roster,
    standings: Vec<usize>,
}

impl Directory {
    fn of(standings: &[Standing]) -> Self {
        let mut directory = Self::default();
        for (place, standing) in standings.iter().enumerate() {
            let upload = standing.sender.iter().map(|sender| Person {
                submission: sender.name.clone(),
                name: join(sender.lms.iter().map(|it| &it.name), ""),
                ..Person::default()
            });
            let people = standing.people.iter().cloned().map(|mut person| {
                person.keys.insert(folded(&take(&mut person.submission)));
                person.keys.extend(person.account.take().map(|it| it.id));
                person
            });
            for person in upload.chain(people) {
                directory.roster.put(None, person);
                directory.standings.push(place);
            }
        }
        directory
    }

    fn find(&self, name: &str, standings: &[Standing]) -> Result<usize, String> {
        let mut uploads = [name, without_ending(name)]
            .into_iter()
            .flat_map(|it| self.roster.assigned_to(it));
        if let Some(upload) = uploads.next() {
            return Ok(self.standings[upload]);
        }
        if words(name).is_empty() {
            return Err("it names no submission".into());
        }
        let called = self.roster.all_called(name);
        let is_upload = |it: &usize| !self.roster.people()[*it].submission.is_empty();
        let is_whole = |place: usize| {
            called.iter().any(is_upload) || called.len() >= standings[place].people.len()
        };
        match Vec::from_iter(BTreeSet::from_iter(
            called.iter().map(|it| self.standings[*it]),
        ))[..]
        {
            [place] if is_whole(place) => Ok(place),
            [place] => Err(format!(
                "`{name}` is one of a team. Adjust the submission {}, or set one member's grade in the gradebook, where it is kept",
                standings[place].name()
            )),
            [] => {
                let choices = suggest(name, standings.iter().map(Standing::name));
                Err(format!(
                    "`{name}` is no submission or person of this class{choices}"
                ))
            }
            ref several => {
                let names = join(several.iter().map(|it| standings[*it].name()), ", ");
                Err(format!(
                    "`{name}` can mean each of {names}. Give the submission's whole name"
                ))
            }
        }
    }
}

fn ruling(adjustment: &Adjustment, manifest: &Manifest) -> Result<Ruling, String> {
    let Manifest { steps, lab, .. } = manifest;
    let wanted = folded(&adjustment.step);
    let (target, step, most) = match steps.iter().position(|id| folded(id) == wanted) {
        Some(place) => {
            let most = manifest
                .step_points
                .get(place)
                .map_or(manifest.max_score, |it| (*it).into());
            (RulingTarget::Step(place), steps[place].as_str(), most)
        }
        None if matches!(&*wanted, "" | "total") => {
            (RulingTarget::Total, "total", manifest.max_score)
        }
        None if wanted == "late" => (RulingTarget::LatePenalty, "late", manifest.max_score),
        None => {
            let choices = suggest(
                &wanted,
                steps.iter().map(String::as_str).chain(["total", "late"]),
            );
            return Err(format!("{lab} has no step `{}`{choices}", adjustment.step));
        }
    };
    if adjustment.points > most as f64 {
        let points = decimal(adjustment.points);
        return Err(format!(
            "`{step}` is worth {most} in the lab's own points, and cannot get {points}"
        ));
    }
    Ok(Ruling {
        target,
        step: step.to_owned(),
        points: adjustment.points,
        reason: adjustment.reason.clone(),
    })
}
