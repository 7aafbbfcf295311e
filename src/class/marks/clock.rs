//! Times as platforms and instructors write them.

use std::fmt;
use std::fmt::Display;
use std::str::FromStr;

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::{Offset, TimeZone};
use regex::regex;
use serde::{Deserialize, Serialize};

use crate::base::folded;

/// In English, as English is shortened, and in French.
const MONTHS: [[&str; 3]; 12] = [
    ["january", "jan", "janvier"],
    ["february", "feb", "février"],
    ["march", "mar", "mars"],
    ["april", "apr", "avril"],
    ["may", "may", "mai"],
    ["june", "jun", "juin"],
    ["july", "jul", "juillet"],
    ["august", "aug", "août"],
    ["september", "sep", "septembre"],
    ["october", "oct", "octobre"],
    ["november", "nov", "novembre"],
    ["december", "dec", "décembre"],
];

/// The last second that is on time.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Deadline {
    at: Timestamp,
    /// Seconds ahead of UTC. A time that names no zone is taken to be in this one.
    offset: i32,
}

struct WrittenTime {
    date: Date,
    /// The hour and the minute.
    clock: Option<(i8, i8)>,
    second: Option<i8>,
    offset: Option<Offset>,
}

impl FromStr for Deadline {
    type Err = &'static str;

    /// A day or a minute counts to its end.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let deadline = || {
            let written = WrittenTime::read(text)?;
            let (hour, minute) = written.clock.unwrap_or((23, 59));
            let time = Time::new(hour, minute, written.second.unwrap_or(59), 0).ok()?;
            let zone = written
                .offset
                .map_or_else(TimeZone::system, TimeZone::fixed);
            let zoned = written
                .date
                .to_datetime(time)
                .to_zoned_datetime(zone)
                .ok()?;
            Some(Self {
                at: zoned.timestamp(),
                offset: zoned.offset().seconds(),
            })
        };
        // What is not understood, such as a zone's name, must not be passed over.
        let form = regex!(
            r"^[0-9]{4}[-/][0-9]{1,2}[-/][0-9]{1,2}([ t][0-9:]+ ?([ap]m)? ?(z|utc|[+-][0-9]{2}(:?[0-9]{2})?)?)?$"
        );
        let parsed = form.is_match(&folded(text)).then(deadline).flatten();
        parsed.ok_or("write it as 2026-12-20, \"2026-12-20 17:00\" or 2026-12-20T17:00+09:00")
    }
}

impl Display for Deadline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let zoned = self.at.to_zoned_datetime(TimeZone::fixed(self.offset()));
        write!(f, "{}", zoned.strftime("%Y-%m-%d %H:%M:%S%:z"))
    }
}

impl Deadline {
    fn offset(self) -> Offset {
        Offset::from_seconds(self.offset).unwrap_or(Offset::UTC)
    }

    /// How many days have begun between the deadline and that time. `None` if it cannot be read.
    pub fn days_until(self, time: &str) -> Option<u32> {
        const DAY: u64 = 24 * 60 * 60;
        let written = WrittenTime::read(time)?;
        let (hour, minute) = written.clock?;
        let clock = Time::new(hour, minute, written.second.unwrap_or(0), 0).ok()?;
        let offset = written.offset.unwrap_or(self.offset());
        let moment = offset.to_timestamp(written.date.to_datetime(clock)).ok()?;
        let seconds = u64::try_from(moment.as_second() - self.at.as_second()).unwrap_or(0);
        seconds.div_ceil(DAY).try_into().ok()
    }
}

impl WrittenTime {
    fn read(text: &str) -> Option<Self> {
        let text = folded(text);
        let pattern = regex!(
            r"([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:\.[0-9]+)?)? ?([ap]m)? ?(z\b|utc|[+-][0-9]{2}(?::?[0-9]{2})?|[a-z]{3,5}$)?"
        );
        let found = pattern.captures(&text);
        let group = |number: usize| Some(found.as_ref()?.get(number)?.as_str());
        let number = |place: usize| group(place)?.parse::<i8>().ok();
        let hour = number(1).map(|hour| match group(4) {
            Some("am") => hour % 12,
            Some(_) => hour % 12 + 12,
            None => hour,
        });
        Some(Self {
            date: date_in(&pattern.replace(&text, " "))?,
            clock: hour.zip(number(2)),
            second: number(3),
            offset: match group(5) {
                Some(zone) => Some(offset_of(zone)?),
                None => None,
            },
        })
    }
}

fn date_in(text: &str) -> Option<Date> {
    let numbers = Vec::from_iter(regex!("[0-9]+").find_iter(text).map(|it| it.as_str()));
    let mut words = text.rsplit(|c: char| !c.is_alphabetic());
    let month = words.find_map(|word| MONTHS.iter().position(|names| names.contains(&word)));
    let (year, month, day) = match (&numbers[..], month) {
        (&[first, second, year], None) if year.len() == 4 => {
            let (month, day) = month_and_day(first, second)?;
            (year, month, day)
        }
        (&[year, month, day], None) => (year, month.parse().ok()?, day),
        (&[day, year], Some(month)) => (year, i8::try_from(month).ok()? + 1, day),
        _ => return None,
    };
    let year = Some(year).filter(|digits| digits.len() == 4)?;
    Date::new(year.parse().ok()?, month, day.parse().ok()?).ok()
}

/// `None` if either could be the month: nobody can tell what 01/02/2026 means.
fn month_and_day<'a>(first: &'a str, second: &'a str) -> Option<(i8, &'a str)> {
    let as_month = |number: &str| number.parse::<i8>().ok().filter(|it| *it <= 12);
    match (as_month(first), as_month(second)) {
        (Some(month), None) => Some((month, second)),
        (None, Some(month)) => Some((month, first)),
        (Some(month), Some(same)) if month == same => Some((month, second)),
        _ => None,
    }
}

fn offset_of(zone: &str) -> Option<Offset> {
    let Some(digits) = zone.strip_prefix(['+', '-']) else {
        // Other names, such as CST, mean several zones.
        return matches!(zone, "z" | "utc" | "gmt").then_some(Offset::UTC);
    };
    let (hours, minutes) = digits.split_at(2);
    let minutes: i32 = minutes.trim_start_matches(':').parse().unwrap_or(0);
    let seconds = hours.parse::<i32>().ok()? * 3600 + minutes * 60;
    Offset::from_seconds(if zone.starts_with('-') {
        -seconds
    } else {
        seconds
    })
    .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_platform_s_time_is_held_against_the_deadline() {
        let deadline: Deadline = "2026-12-20T17:00+09:00".parse().unwrap();
        assert_eq!(deadline.to_string(), "2026-12-20 17:00:59+09:00");
        for (time, days) in [
            ("Sunday, 20 December 2026, 5:00 PM", Some(0)),
            ("Sunday, December 20, 2026, 5:01\u{202f}PM", Some(1)),
            ("Sunday, 20 December 2026, 12:30 AM", Some(0)),
            ("mardi 22 décembre 2026, 10:30", Some(2)),
            ("2026年 12月 21日(月曜日) 17:01", Some(2)),
            ("2026-12-20 08:00:59.900000000 Z", Some(0)),
            ("2026-12-20 00:01:00.000000000 -08:00", Some(1)),
            ("22.12.2026 10:30", Some(2)),
            ("12/22/2026 10:30 AM", Some(2)),
            ("12/12/2026 10:30", Some(0)),
            ("12/11/2026 10:30", None),
            ("22/13/2026 10:30", None),
            ("2026-12-20 10:00 PST", None),
            ("2026-12-20", None),
        ] {
            assert_eq!(deadline.days_until(time), days, "{time}");
        }
        for unclear in [
            "20/12/2026",
            "2026-12-20 17:00 JST",
            "2026-13-01",
            "2026-12-20 17",
        ] {
            assert!(unclear.parse::<Deadline>().is_err(), "{unclear}");
        }
    }
}
