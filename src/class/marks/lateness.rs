//! Whether work is late, and what that costs.

use std::fmt;
use std::fmt::Display;
use std::str::FromStr;

use regex::regex;
use serde::{Deserialize, Serialize};

use super::clock::Deadline;
use crate::base::{count, folded};
use crate::class::platforms::Receipt;
use crate::class::spelling::{decimal, readings};

/// A share of full marks.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Penalty {
    percent: f64,
    is_daily: bool,
}

#[derive(Clone, Copy, Default)]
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
        let found = regex!("^([0-9.,]+) ?%? ?(/ ?day|per day)?$").captures(&text);
        let penalty = found.and_then(|found| match readings(&found[1])[..] {
            [percent] if percent <= 100.0 => Some(Self {
                percent,
                is_daily: found.get(2).is_some(),
            }),
            _ => None,
        });
        penalty.ok_or("give a share of full marks up to 100%, as in 20% or 10%/day")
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

impl LatePolicy {
    /// `None` for work that is on time. The time decides if it and the deadline are known, and else
    /// the platform's mark.
    pub fn judge(self, receipt: &Receipt, max_score: u64) -> Option<Lateness> {
        let days = self.days_late(receipt);
        let is_late = days.map_or(receipt.is_marked_late, |days| days > 0);
        let percent = self.penalty.map_or(0.0, |penalty| {
            let times = days.filter(|_| penalty.is_daily).unwrap_or(1);
            (penalty.percent * f64::from(times)).min(100.0)
        });
        is_late.then_some(Lateness {
            days,
            penalty: max_score as f64 * percent / 100.0,
        })
    }

    fn days_late(self, receipt: &Receipt) -> Option<u32> {
        let deadline = self.deadline.filter(|_| !receipt.is_extended)?;
        deadline.days_until(receipt.time.as_ref()?)
    }

    /// Why the policy could not be applied to this work as it was meant.
    pub fn warning(self, receipt: &Receipt) -> Option<String> {
        let is_daily = self.penalty.is_some_and(|it| it.is_daily);
        let needs_time = self.deadline.is_some() || (is_daily && receipt.is_marked_late);
        if !needs_time || self.days_late(receipt).is_some() {
            return None;
        }
        let cause = match (&receipt.time, self.deadline) {
            _ if receipt.is_extended => "They have an extension".to_owned(),
            (Some(time), Some(_)) => {
                format!("The time `{time}` is not as clear as 2026-12-20 17:00")
            }
            (Some(_), None) => "There is no `--deadline`".to_owned(),
            (None, _) => "The time of handing in is unknown".to_owned(),
        };
        let as_one_day = if is_daily {
            ", and counts as one day"
        } else {
            ""
        };
        Some(format!(
            "{cause}, so only the platform's mark makes work late{as_one_day}."
        ))
    }

    /// `None` if there is no policy.
    pub fn sentence(self) -> Option<String> {
        let deadline = self.deadline.map(|it| format!("The deadline is {it}."));
        let penalty = self.penalty.filter(|it| it.percent > 0.0);
        let penalty = penalty.map(|it| format!("In the import file, late work loses {it}."));
        let sentences = Vec::from_iter(deadline.into_iter().chain(penalty));
        (!sentences.is_empty()).then(|| sentences.join(" "))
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

    #[test]
    fn the_time_decides_what_lateness_costs_and_else_the_platform_s_mark() {
        for (penalty, time, is_marked_late, is_extended, cost) in [
            ("10%/day", "2026-12-20 17:00", true, false, None),
            ("10%/day", "2026-12-20 17:01", false, false, Some(5.0)),
            ("10%/day", "2026-12-22 18:00", false, false, Some(15.0)),
            ("10%/day", "2027-03-01 00:00", false, false, Some(50.0)),
            ("20%", "2026-12-22 18:00", false, false, Some(10.0)),
            ("20%", "2026-12-22 18:00", false, true, None),
            ("20%", "some day", true, false, Some(10.0)),
        ] {
            let policy = LatePolicy {
                deadline: "2026-12-20 17:00".parse().ok(),
                penalty: penalty.parse().ok(),
            };
            let receipt = Receipt {
                time: Some(time.into()),
                is_marked_late,
                is_extended,
                ..Receipt::default()
            };
            assert_eq!(
                policy.judge(&receipt, 50).map(|it| it.penalty),
                cost,
                "{time}"
            );
        }
    }
}
