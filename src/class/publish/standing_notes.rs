//! Tells a learner, in their language, what has been added to the grader's verdict.

use crate::base::Notices;
use crate::class::marks::standing::{Ruling, RulingTarget, Standing};
use crate::class::spelling::decimal;
use crate::class::store::manifest::Manifest;
use crate::class::store::row::StoredReport;
use crate::render::markup::PageExtras;

pub fn for_report(standing: &Standing, stored: &StoredReport, manifest: &Manifest) -> PageExtras {
    let mut notices = Notices::default();
    if let (Some(time), None) = (&standing.time, &standing.lateness) {
        notices.note(tr!("Handed in on {time}.", time));
    }
    sentences(standing, manifest)
        .iter()
        .for_each(|it| notices.note(it));
    for ruling in &standing.rulings {
        if let RulingTarget::Step(_) = ruling.target {
            notices.note_about(&ruling.step, about(ruling, standing, manifest));
        }
    }
    let graded = standing
        .graded(RulingTarget::Total)
        .filter(|_| stored.report.max_score() == manifest.max_score);
    let counting = standing.final_score().filter(|it| Some(*it) != graded);
    PageExtras {
        whose: Some(standing.label()),
        counting: counting.map(|score| (decimal(score), manifest.max_score)),
        notices,
        ..stored.extras()
    }
}

/// Empty if the work is on time and no person has added to it.
pub fn sentences(standing: &Standing, manifest: &Manifest) -> Vec<String> {
    let mut sentences = Vec::from_iter(standing.lateness.iter().map(|_| match &standing.time {
        Some(time) => tr!("Handed in late, on {time}.", time),
        None => tr!("Handed in late."),
    }));
    let has_penalty = standing.penalty() > 0.0;
    if has_penalty || standing.ruling(RulingTarget::LatePenalty).is_some() {
        sentences.push(tr!(
            "The late penalty takes off {points} of {total} points.",
            points = decimal(standing.penalty()),
            total = manifest.max_score
        ));
    }
    sentences.extend(
        standing
            .rulings
            .iter()
            .map(|ruling| about(ruling, standing, manifest)),
    );
    sentences.extend(
        standing
            .comment
            .iter()
            .map(|comment| tr!("From the instructor: {comment}", comment)),
    );
    if let Some(score) = standing
        .final_score()
        .filter(|_| has_penalty || !standing.rulings.is_empty())
    {
        sentences.push(tr!(
            "The score that counts is {score} of {total}.",
            score = decimal(score),
            total = manifest.max_score
        ));
    }
    sentences
}

fn about(ruling: &Ruling, standing: &Standing, manifest: &Manifest) -> String {
    let Ruling { step, reason, .. } = ruling;
    let points = decimal(ruling.points);
    let graded = standing.graded(ruling.target).map(decimal);
    let sentence = match ruling.target {
        RulingTarget::Step(_) if let Some(graded) = &graded => tr!(
            "The instructor set {step} to {points}, where the grader gave {graded}: {reason}",
            step,
            points,
            graded,
            reason
        ),
        RulingTarget::Total if let Some(graded) = &graded => tr!(
            "The instructor set the total to {points}, where the grader gave {graded}: {reason}",
            points,
            graded,
            reason
        ),
        RulingTarget::Step(_) => tr!(
            "The instructor set {step} to {points}: {reason}",
            step,
            points,
            reason
        ),
        RulingTarget::Total => tr!(
            "The instructor set the total to {points}: {reason}",
            points,
            reason
        ),
        RulingTarget::Rubric(place) => {
            let item = &manifest.rubric[place];
            format!(
                "{} ({points}/{}): {reason}",
                item.title.trim_end_matches('.'),
                item.points
            )
        }
        RulingTarget::LatePenalty => tr!(
            "The late penalty was set by the instructor: {reason}",
            reason
        ),
    };
    // The reason may be empty, or lack its full stop.
    let sentence = sentence.trim_end_matches([' ', ':']);
    let has_ending = sentence.ends_with(['.', '!', '?', '。', '）']);
    format!("{sentence}{}", if has_ending { "" } else { "." })
}
