//! Tells a learner, in their language, what has been added to the grader's verdict.

use crate::base::{Notices, Severity};
use crate::class::marks::standing::{Ruling, RulingTarget, Standing};
use crate::class::spelling::decimal;
use crate::class::store::manifest::Manifest;

pub fn for_report(standing: &Standing, manifest: &Manifest) -> Notices {
    let mut notices = Notices::default();
    if let (Some(time), None) = (&standing.time, &standing.lateness) {
        notices.note(tr!("Handed in on {time}.", time));
    }
    sentences(standing, manifest)
        .iter()
        .for_each(|it| notices.note(it));
    for ruling in &standing.rulings {
        if let RulingTarget::Step(_) = ruling.target {
            notices.add(Severity::Note, Some(&ruling.step), about(ruling, standing));
        }
    }
    notices
}

/// Empty if the work is on time and has no adjustment.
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
            .map(|ruling| about(ruling, standing)),
    );
    if let Some(score) = standing
        .final_score()
        .filter(|_| has_penalty || standing.is_adjusted())
    {
        sentences.push(tr!(
            "The score that counts is {score} of {total}.",
            score = decimal(score),
            total = manifest.max_score
        ));
    }
    sentences
}

fn about(ruling: &Ruling, standing: &Standing) -> String {
    let Ruling { step, reason, .. } = ruling;
    let points = decimal(ruling.points);
    let graded = standing
        .graded(ruling.target)
        .map_or("?".to_owned(), decimal);
    let sentence = match ruling.target {
        RulingTarget::Step(_) => tr!(
            "The instructor set {step} to {points}, where the grader gave {graded}: {reason}",
            step,
            points,
            graded,
            reason
        ),
        RulingTarget::Total => tr!(
            "The instructor set the total to {points}, where the grader gave {graded}: {reason}",
            points,
            graded,
            reason
        ),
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
