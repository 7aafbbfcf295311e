//! Gives each adjustment to the submission and the step that it names.

use std::collections::{BTreeMap, BTreeSet};

use super::manifest::Manifest;
use super::sheets::adjustments::Adjustment;
use super::spelling::{decimal, words};
use super::standing::{Ruling, RulingTarget, Standing};
use crate::base::text::{folded, join, printable};
use crate::base::{UsageError, suggest};
use crate::files::archive::without_ending;

/// Fails with every row that fits nobody.
pub fn assign(
    adjustments: &[Adjustment],
    standings: &mut [Standing],
    manifest: &Manifest,
) -> Result<(), UsageError> {
    let directory = Directory::of(standings);
    let mut errors = Vec::new();
    for adjustment in adjustments {
        let place = directory.find(&adjustment.submission, standings);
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

/// The places of standings, by what an instructor may call them.
#[derive(Default)]
struct Directory {
    submissions: BTreeMap<String, usize>,
    /// By the words of a name, a login or an id.
    people: BTreeMap<Vec<String>, BTreeSet<usize>>,
    groups: BTreeMap<Vec<String>, BTreeSet<usize>>,
}

impl Directory {
    fn of(standings: &[Standing]) -> Self {
        let mut directory = Self::default();
        for (place, standing) in standings.iter().enumerate() {
            if let Some(sender) = &standing.sender {
                directory.submissions.insert(folded(&sender.name), place);
            }
            for person in &standing.people {
                let id = person.account.iter().map(|account| &account.id);
                for name in person.keys.iter().chain(id).chain([&person.name]) {
                    directory
                        .people
                        .entry(words(name))
                        .or_default()
                        .insert(place);
                }
                let called = standing
                    .sender
                    .iter()
                    .flat_map(|it| &it.lms)
                    .map(|it| &it.name);
                for name in called.chain([&person.group, &person.submission]) {
                    directory
                        .groups
                        .entry(words(name))
                        .or_default()
                        .insert(place);
                }
            }
        }
        directory
    }

    fn find(&self, name: &str, standings: &[Standing]) -> Result<usize, String> {
        let own = |name: &str| self.submissions.get(&folded(name)).copied();
        if let Some(place) = own(name).or(own(without_ending(name))) {
            return Ok(place);
        }
        let key = words(name);
        if key.is_empty() {
            return Err("it names no submission".into());
        }
        let group = self.groups.get(&key);
        let places = group.into_iter().chain(self.people.get(&key)).flatten();
        match Vec::from_iter(BTreeSet::from_iter(places.copied()))[..] {
            [place] if group.is_some() || standings[place].people.len() == 1 => Ok(place),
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
