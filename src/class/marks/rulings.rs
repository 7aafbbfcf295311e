//! Gives each adjustment to the submission and the step that it names.

use std::collections::{BTreeMap, BTreeSet};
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

/// A mark names a submission exactly, so that it goes to nobody else once that has gone. It wins over an adjustment.
pub fn assign_marks(
    marks: &[Adjustment],
    standings: &mut [Standing],
    manifest: &Manifest,
    notices: &mut Notices,
) -> Result<(), UsageError> {
    let handed_in = standings
        .iter()
        .enumerate()
        .filter(|(_, it)| it.sender.is_some());
    let places = BTreeMap::from_iter(handed_in.map(|(place, it)| (folded(it.name()), place)));
    let mut marked = BTreeMap::<usize, Standing>::new();
    let mut errors = Vec::new();
    for mark in marks {
        let Some(place) = places.get(&folded(&mark.submission)) else {
            notices.warn_about(
                &mark.submission,
                "Is no submission of this run, so its rows in marks.csv were passed over.",
            );
            continue;
        };
        if let Err(cause) = add_ruling(marked.entry(*place).or_default(), mark, manifest) {
            errors.push(UsageError::new(printable(&format!(
                "{}: {cause}",
                mark.place
            ))));
        }
    }
    for (place, marks) in marked {
        let standing = &mut standings[place];
        for old in &standing.rulings {
            if marks
                .ruling(old.target)
                .is_some_and(|new| new.points != old.points)
            {
                notices.warn_about(
                    &standing.label(),
                    format!(
                        "marks.csv and the adjustments differ on `{}`. marks.csv counts.",
                        old.step
                    ),
                );
            }
        }
        standing
            .rulings
            .retain(|old| marks.ruling(old.target).is_none());
        standing.rulings.extend(marks.rulings);
        standing.comment = marks.comment.or(standing.comment.take());
    }
    UsageError::all(errors)
}

/// A line that only repeats an earlier one is passed over.
fn add_ruling(
    standing: &mut Standing,
    adjustment: &Adjustment,
    manifest: &Manifest,
) -> Result<(), String> {
    let Some(ruling) = ruling(adjustment, manifest)? else {
        let comments = standing.comment.iter().chain([&adjustment.reason]);
        standing.comment = Some(join(comments, "\n")).filter(|it| !it.is_empty());
        return Ok(());
    };
    match standing.ruling(ruling.target) {
        None => standing.rulings.push(ruling),
        Some(earlier) if earlier.points == ruling.points => {}
        Some(_) => {
            let (step, name) = (&ruling.step, &adjustment.submission);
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

/// All that can be given points: each with its id, and the most that it can get.
pub fn targets(manifest: &Manifest) -> Vec<(RulingTarget, &str, u64)> {
    let Manifest {
        steps,
        step_points,
        rubric,
        max_score,
        ..
    } = manifest;
    let steps = steps.iter().enumerate().map(|(place, id)| {
        let most = step_points.get(place).map_or(*max_score, |it| (*it).into());
        (RulingTarget::Step(place), id.as_str(), most)
    });
    let items = rubric.iter().enumerate().map(|(place, it)| {
        (
            RulingTarget::Rubric(place),
            it.id.as_str(),
            it.points.into(),
        )
    });
    let others = [
        (RulingTarget::Total, "total", *max_score),
        (RulingTarget::LatePenalty, "late", *max_score),
    ];
    steps.chain(items).chain(others).collect()
}

/// `None` for a comment.
pub fn ruling(adjustment: &Adjustment, manifest: &Manifest) -> Result<Option<Ruling>, String> {
    let Some(points) = adjustment.points else {
        return Ok(None);
    };
    let (wanted, targets) = (folded(&adjustment.step), targets(manifest));
    let is_wanted = |(target, id, _): &&(_, &str, _)| {
        folded(id) == wanted || wanted.is_empty() && *target == RulingTarget::Total
    };
    let Some(&(target, step, most)) = targets.iter().find(is_wanted) else {
        let choices = suggest(&wanted, targets.iter().map(|(_, id, _)| *id));
        return Err(format!(
            "{} has no step `{}`{choices}",
            manifest.lab, adjustment.step
        ));
    };
    if points > most as f64 {
        let points = decimal(points);
        return Err(format!(
            "`{step}` is worth {most} in the lab's own points, and cannot get {points}"
        ));
    }
    Ok(Some(Ruling {
        target,
        step: step.to_owned(),
        points,
        reason: adjustment.reason.clone(),
    }))
}
