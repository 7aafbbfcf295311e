//! Whether work is late, and what that costs.

use std::fmt;
use std::fmt::Display;
use std::str::FromStr;

use jiff::SignedDuration;
use regex::regex;
use serde::{Deserialize, Serialize};

use super::clock::Deadline;
use crate::base::{count, folded};
use crate::class::platforms::{Arrival, Receipt};
use crate::class::spelling::{decimal, readings};

/// A share of full marks.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Penalty {
    percent: f64,
    is_daily: bool,
    /// Whether Canvas's late policy takes it off, so that no import file may.
    #[serde(default)]
    pub is_left_to_canvas: bool,
}

#[derive(Clone, Default)]
pub struct LatePolicy {
    pub deadline: Option<Deadline>,
    pub penalty: Option<Penalty>,
}

#[derive(Clone, Serialize)]
pub struct Lateness {
    /// How many have begun since the deadline. `None` if only the platform's mark tells.
    pub days: Option<u32>,
    /// In the lab's points.
    pub penalty: f64,
}

impl FromStr for Penalty {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = folded(text);
        let found = regex!("^(?:canvas[: ]+)?([0-9.,]+) ?%? ?(/ ?day|per day)?$").captures(&text);
        let penalty = found.and_then(|found| match readings(&found[1])[..] {
            [percent] if percent <= 100.0 => Some(Self {
                percent,
                is_daily: found.get(2).is_some(),
                is_left_to_canvas: text.starts_with("canvas"),
            }),
            _ => None,
        });
        penalty.ok_or("give a share of full marks up to 100%, as in 20% or 10%/day. If Canvas takes it off itself, write canvas:10%/day")
    }
}

impl Display for Penalty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let each_day = if self.is_daily {
            " for each day begun"
        } else {
            ""
        };
        write!(f, "{}% of full marks{each_day}", decimal(self.percent))
    }
}

impl Penalty {
    /// Whether Canvas's policy makes the grade `held` of the one that was `entered`, out of `points`.
    pub fn explains(self, entered: f64, held: f64, points: f64, days: Option<u32>) -> bool {
        let each = points * self.percent / 100.0;
        let times = match (self.is_daily, days) {
            (false, _) => 1.0,
            (true, Some(days)) => f64::from(days),
            (true, None) => ((entered - held) / each).round().max(1.0),
        };
        // A 0 is also what a person gives, so it has to be certain.
        let is_certain = held > 0.0 || days.is_some() || !self.is_daily;
        self.is_left_to_canvas
            && is_certain
            && ((entered - times * each).max(0.0) - held).abs() < 0.011
    }
}

/// What is known of when some work came.
#[derive(Debug, PartialEq)]
enum Timing {
    /// So many had begun. 0 is on time.
    Days(u32),
    /// By an unknown time.
    Late,
    /// Nothing says that it was late.
    Unmarked,
    /// With the reason.
    Unclear(String),
}

#[derive(Default)]
pub struct LateVerdict {
    /// `None` for work that is not known to be late.
    pub lateness: Option<Lateness>,
    /// Why the penalty cannot be worked out.
    pub hold: Option<String>,
    pub warning: Option<String>,
}

impl LatePolicy {
    /// What import files take off.
    fn own_penalty(&self) -> Option<Penalty> {
        self.penalty
            .filter(|it| it.percent > 0.0 && !it.is_left_to_canvas)
    }

    /// The latest of these times.
    pub fn latest<'t>(&self, times: impl Iterator<Item = &'t String>) -> Option<&'t String> {
        times
            .max_by_key(|it| Deadline::of_learner(it, self.deadline.as_ref()).map(|it| it.moment()))
    }

    /// `own` are the deadlines that the roster gives those whose work it is.
    pub fn judge(&self, receipt: &Receipt, own: &[&str], max_score: u64) -> LateVerdict {
        let (mut verdict, penalty) = (LateVerdict::default(), self.own_penalty());
        let cure = "Give the roster their `submitted` time or a `deadline`, or set `late` in the adjustments.";
        let days = match self.timing(receipt, own) {
            Timing::Days(0) => return verdict,
            Timing::Days(days) => Some(days),
            Timing::Late => None,
            Timing::Unmarked => {
                let is_asked = self.deadline.is_some() && !receipt.is_extended;
                let result = match receipt.arrival {
                    Some(_) => "so it counts as on time. No `--collect` ran at the deadline",
                    None => "so only the platform's mark makes work late",
                };
                verdict.warning =
                    is_asked.then(|| format!("The time of handing in is unknown, {result}."));
                return verdict;
            }
            Timing::Unclear(reason) => {
                let said = Some(format!("{reason} {cure}"));
                (verdict.hold, verdict.warning) = if penalty.is_some() {
                    (said, None)
                } else {
                    (None, said)
                };
                return verdict;
            }
        };
        let percent = match (penalty, days) {
            (None, _) => 0.0,
            (Some(it), _) if !it.is_daily => it.percent,
            (Some(it), Some(days)) => (it.percent * f64::from(days)).min(100.0),
            (Some(_), None) => {
                verdict.hold = Some(format!(
                    "The work is late by an unknown time, so its penalty is open. {cure}"
                ));
                0.0
            }
        };
        if receipt.days_late == Some(0) {
            verdict.warning = Some(
                "The platform has the work as on time, and the deadline here makes it late."
                    .to_owned(),
            );
        } else if percent > 0.0 && receipt.attachment.is_some() && receipt.is_marked_late {
            verdict.warning = Some("If Canvas has a late policy of its own, that comes on top of this penalty. Then write the penalty as in `--late-penalty canvas:10%/day`.".to_owned());
        }
        verdict.lateness = Some(Lateness {
            days,
            penalty: max_score as f64 * percent / 100.0,
        });
        verdict
    }

    /// A time decides where it and the deadline are known, and else the platform.
    fn timing(&self, receipt: &Receipt, own: &[&str]) -> Timing {
        let read = |text: &&str| Deadline::of_learner(text, self.deadline.as_ref());
        if let Some(text) = own.iter().find(|it| read(it).is_none()) {
            return Timing::Unclear(format!(
                "Their deadline `{text}` is not as clear as 2026-12-20 17:00."
            ));
        }
        let by_platform = match (receipt.days_late, receipt.is_marked_late) {
            (Some(days), _) => Timing::Days(days),
            (None, true) => Timing::Late,
            (None, false) => Timing::Unmarked,
        };
        let of_class = self.deadline.clone().filter(|_| !receipt.is_extended);
        let deadline = match (
            own.iter().filter_map(read).reduce(Deadline::later),
            of_class,
            &receipt.due,
        ) {
            (Some(own), ..) => own,
            (None, Some(usual), None) => usual,
            (None, Some(usual), Some(due)) if let Some(due) = read(&due.as_str()) => {
                usual.later(due)
            }
            _ => return by_platform,
        };
        let days = receipt
            .time
            .as_ref()
            .and_then(|time| deadline.days_until(time));
        match (days, receipt.arrival, &receipt.time) {
            // No two zones are more than 26 hours apart.
            (Some(1 | 2), ..) if by_platform == Timing::Days(0) && own.is_empty() && !deadline.has_named_zone() => Timing::Unclear(
                "The platform has the work as on time, and its times may be in another zone than the deadline. End `--deadline` with the name of the platform's zone, such as Europe/Paris.".to_owned(),
            ),
            (Some(days), ..) => Timing::Days(days),
            (None, Some(arrival), None) => timing_of(arrival, &deadline),
            (None, _, Some(time)) if by_platform == Timing::Unmarked => Timing::Unclear(format!("The time `{time}` is not as clear as 2026-12-20 17:00.")),
            // The platform does not know of their own deadline.
            _ if !own.is_empty() && receipt.is_marked_late => Timing::Unclear("They have a deadline of their own, and the time of handing in is unknown.".to_owned()),
            _ => by_platform,
        }
    }

    /// `None` if there is no policy.
    pub fn sentence(&self) -> Option<String> {
        let deadline = self
            .deadline
            .as_ref()
            .map(|it| format!("The deadline is {it}."));
        let penalty =
            self.penalty
                .filter(|it| it.percent > 0.0)
                .map(|it| match it.is_left_to_canvas {
                    true => format!(
                        "Canvas takes {it} off late work, so the scores here are before that."
                    ),
                    false => format!("In the import file, late work loses {it}."),
                });
        let sentences = Vec::from_iter(deadline.into_iter().chain(penalty));
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }
}

/// The look that missed a commit gives the least that it was late, and the one that found it the most.
fn timing_of(Arrival { after, by }: Arrival, deadline: &Deadline) -> Timing {
    // A look in the deadline's own minute is at the deadline, and cloning a class takes a while.
    let missed = after.and_then(|it| it.checked_add(SignedDuration::from_mins(1)).ok());
    let least = missed.map_or(0, |it| deadline.days_before(it.min(by)));
    let most = deadline.days_before(by.checked_sub(SignedDuration::from_mins(15)).unwrap_or(by));
    match least {
        _ if most <= least => Timing::Days(least),
        0 => Timing::Unmarked,
        _ => Timing::Late,
    }
}

impl Display for Lateness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.days {
            Some(days) => write!(f, "{} late", count(days as usize, "day")),
            None => f.write_str("late"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of 50 points, with a deadline on the 20th at 17:00.
    fn cost(penalty: &str, receipt: Receipt, own: &[&str]) -> String {
        let policy = LatePolicy {
            deadline: "2026-12-20 17:00 Europe/Paris".parse().ok(),
            penalty: penalty.parse().ok(),
        };
        let verdict = policy.judge(&receipt, own, 50);
        match (verdict.hold, verdict.lateness) {
            (Some(_), _) => "held".to_owned(),
            (None, lateness) => lateness.map_or("on time".to_owned(), |it| decimal(it.penalty)),
        }
    }

    fn at(time: &str) -> Receipt {
        Receipt {
            time: Some(time.into()),
            ..Receipt::default()
        }
    }

    #[test]
    fn the_time_decides_what_lateness_costs_against_the_learner_s_own_deadline() {
        let (late, later) = (
            "2026-12-22 18:00",
            Some("27 December 2026, 5:00 PM".to_owned()),
        );
        for (penalty, receipt, own, expected) in [
            (
                "10%/day",
                Receipt {
                    is_marked_late: true,
                    ..at("2026-12-20 17:00")
                },
                &[][..],
                "on time",
            ),
            ("10%/day", at("2026-12-20 17:01"), &[], "5"),
            ("10%/day", at(late), &[], "15"),
            ("10%/day", at("2027-03-01 00:00"), &[], "50"),
            ("20%", at(late), &[], "10"),
            ("canvas:20%", at(late), &[], "0"),
            (
                "20%",
                Receipt {
                    is_extended: true,
                    ..at(late)
                },
                &[],
                "on time",
            ),
            (
                "20%",
                Receipt {
                    due: later,
                    ..at(late)
                },
                &[],
                "on time",
            ),
            ("10%/day", at(late), &["2026-12-21"], "5"),
            ("10%/day", at(late), &["2026-12-21", "12/23/26"], "on time"),
        ] {
            assert_eq!(cost(penalty, receipt, own), expected, "{penalty} {own:?}");
        }
    }

    #[test]
    fn canvas_s_policy_explains_only_what_it_can_have_given() {
        let penalty: Penalty = "canvas:10%/day".parse().unwrap();
        for (held, days, is_explained) in [
            (90.0, Some(1), true),
            (50.0, Some(1), false),
            (0.0, Some(1), false),
            (0.0, Some(12), true),
            (50.0, None, true),
            (55.0, None, false),
            (0.0, None, false),
        ] {
            assert_eq!(
                penalty.explains(100.0, held, 100.0, days),
                is_explained,
                "{held} {days:?}"
            );
        }
    }

    #[test]
    fn no_penalty_is_guessed() {
        let marked = || Receipt {
            is_marked_late: true,
            ..Receipt::default()
        };
        let seen = |after: &str, by: &str| {
            let day = |day: &str| format!("2026-12-{day}:00Z").parse().ok();
            Receipt {
                arrival: day(by).map(|by| Arrival {
                    after: day(after),
                    by,
                }),
                ..Receipt::default()
            }
        };
        for (penalty, receipt, own, expected) in [
            ("20%", marked(), &[][..], "10"),
            ("10%/day", marked(), &[], "held"),
            (
                "10%/day",
                Receipt {
                    days_late: Some(4),
                    ..marked()
                },
                &[],
                "20",
            ),
            ("20%", marked(), &["2026-12-27"], "held"),
            ("10%/day", at("12/01/2026 10:00"), &["2026-06-01"], "held"),
            ("20%", at("2026-12-22 18:00"), &["soon"], "held"),
            ("10%/day", seen("", "20T15"), &[], "on time"),
            ("10%/day", seen("", "25T15"), &[], "on time"),
            ("10%/day", seen("20T17", "21T15"), &[], "5"),
            ("10%/day", seen("20T17", "23T15"), &[], "held"),
            ("10%/day", seen("19T16", "20T16"), &[], "on time"),
            ("10%/day", seen("20T16", "21T16"), &[], "5"),
            ("10%/day", seen("21T16", "22T16"), &[], "10"),
        ] {
            assert_eq!(cost(penalty, receipt, own), expected, "{penalty} {own:?}");
        }
    }
}
