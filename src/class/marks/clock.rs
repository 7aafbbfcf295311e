//! Times as platforms and instructors write them.

use std::collections::BTreeSet;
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
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Deadline {
    at: Timestamp,
    /// Seconds ahead of UTC.
    offset: i32,
    /// Such as Europe/Paris. A time that names no zone is taken to be in this one, or else at `offset`.
    #[serde(default)]
    zone: Option<String>,
}

struct WrittenTime {
    /// Each that it can mean.
    dates: Vec<Date>,
    /// The hour and the minute.
    clock: Option<(i8, i8)>,
    second: Option<i8>,
    zone: Option<TimeZone>,
}

impl FromStr for Deadline {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let named = text
            .trim()
            .rsplit_once(' ')
            .filter(|(_, zone)| regex!("^[A-Za-z]+/").is_match(zone));
        let (text, zone) = match named {
            Some((text, zone)) => (
                text,
                TimeZone::get(zone).map_err(|_| "this machine knows no such time zone")?,
            ),
            None => (text, TimeZone::system()),
        };
        // What is not understood, such as a zone's abbreviation, must not be passed over.
        let form = regex!(
            r"^[0-9]{4}[-/][0-9]{1,2}[-/][0-9]{1,2}([ t][0-9:]+ ?([ap]m)? ?(z|utc|[+-][0-9]{2}(:?[0-9]{2})?)?)?$"
        );
        let parsed = form
            .is_match(&folded(text))
            .then(|| Self::read(text, zone, Timestamp::now()));
        parsed.flatten().ok_or("write it as 2026-12-20, \"2026-12-20 17:00\", \"2026-12-20 17:00 Europe/Paris\" or 2026-12-20T17:00+09:00")
    }
}

impl Display for Deadline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let zoned = self.at.to_zoned_datetime(self.zone());
        write!(f, "{}", zoned.strftime("%Y-%m-%d %H:%M:%S%:z"))
    }
}

impl Deadline {
    /// A day or a minute counts to its end.
    fn read(text: &str, zone: TimeZone, near: Timestamp) -> Option<Self> {
        let written = WrittenTime::read(text, near)?;
        let (hour, minute) = written.clock.unwrap_or((23, 59));
        let time = Time::new(hour, minute, written.second.unwrap_or(59), 0).ok()?;
        // An offset of 0 has the name UTC.
        let is_offset = written.zone.iter().any(|it| it.to_fixed_offset().is_ok());
        let zone = written.zone.unwrap_or(zone);
        let [date] = written.dates[..] else {
            return None;
        };
        let at = zone.to_timestamp(date.to_datetime(time)).ok()?;
        let name = zone.iana_name().filter(|_| !is_offset);
        Some(Self {
            at,
            offset: zone.to_offset(at).seconds(),
            zone: name.map(str::to_owned),
        })
    }

    /// One learner's, as a table spells it. It is in the zone of the class's.
    pub fn of_learner(text: &str, of_class: Option<&Self>) -> Option<Self> {
        match of_class {
            Some(it) => Self::read(text, it.zone(), it.at),
            None => Self::read(text, TimeZone::system(), Timestamp::now()),
        }
    }

    pub fn moment(&self) -> Timestamp {
        self.at
    }

    pub fn later(self, other: Self) -> Self {
        std::cmp::max_by_key(self, other, |it| it.at)
    }

    /// If not, it was given with an offset, which need not be that of a platform's times.
    pub fn has_named_zone(&self) -> bool {
        self.zone.is_some()
    }

    fn zone(&self) -> TimeZone {
        let named = self.zone.as_ref().and_then(|it| TimeZone::get(it).ok());
        named.unwrap_or(TimeZone::fixed(
            Offset::from_seconds(self.offset).unwrap_or(Offset::UTC),
        ))
    }

    /// How many days of 24 hours have begun between the deadline and that moment.
    pub fn days_before(&self, moment: Timestamp) -> u32 {
        const DAY: u64 = 24 * 60 * 60;
        let seconds = u64::try_from(moment.as_second() - self.at.as_second()).unwrap_or(0);
        seconds.div_ceil(DAY).try_into().unwrap_or(u32::MAX)
    }

    /// The same for a time as it is written. `None` if it cannot be read, or its readings disagree.
    pub fn days_until(&self, time: &str) -> Option<u32> {
        let written = WrittenTime::read(time, self.at)?;
        let (hour, minute) = written.clock?;
        let clock = Time::new(hour, minute, written.second.unwrap_or(0), 0).ok()?;
        let zone = written.zone.unwrap_or(self.zone());
        let moments = written
            .dates
            .iter()
            .flat_map(|date| zone.to_timestamp(date.to_datetime(clock)));
        let days = BTreeSet::from_iter(moments.map(|it| self.days_before(it)));
        days.first().copied().filter(|_| days.len() == 1)
    }
}

impl WrittenTime {
    /// A year of two digits must be that of `near`, or one beside it.
    fn read(text: &str, near: Timestamp) -> Option<Self> {
        let text = folded(text);
        let pattern = regex!(
            r"(?x) (午前|上午|오전|午後|下午|오후)? \s? ([0-9]{1,2}):([0-9]{2}) (?: :([0-9]{2}) (?:\.[0-9]+)? )?
            \s? (?: ([ap]) \.? \s? m \b \.? )?
            \s? ( [a-z]+/[a-z_/-]+$ | z\b | utc | gmt | [+-][0-9]{2} (?: :?[0-9]{2} )? )?"
        );
        let found = pattern.captures(&text);
        // What is not understood, such as a zone's abbreviation, must not be passed over.
        let rest = found
            .as_ref()
            .map_or("", |it| &text[it.get_match().end()..]);
        let has_more = rest.contains(char::is_alphabetic) && !rest.contains(char::is_numeric);
        if has_more || regex!(r"\b(noon|midnight|midi|minuit)\b|正午").is_match(&text) {
            return None;
        }
        let group = |number: usize| Some(found.as_ref()?.get(number)?.as_str());
        let number = |place: usize| group(place)?.parse::<i8>().ok();
        let hour = number(2).map(|hour| match group(1).or(group(5)) {
            Some("a" | "午前" | "上午" | "오전") => hour % 12,
            Some(_) => hour % 12 + 12,
            None => hour,
        });
        Some(Self {
            dates: dates_in(
                &pattern.replace(&text, " "),
                TimeZone::UTC.to_datetime(near).year(),
            ),
            clock: hour.zip(number(3)),
            second: number(4),
            zone: match group(6) {
                Some(name) if name.contains('/') => Some(TimeZone::get(name).ok()?),
                Some(offset) => Some(TimeZone::fixed(offset_of(offset)?)),
                None => None,
            },
        })
    }
}

/// Nobody can tell what 01/02/2026 means, so that has two.
fn dates_in(text: &str, near_year: i16) -> Vec<Date> {
    let numbers = Vec::from_iter(regex!("[0-9]+").find_iter(text).map(|it| it.as_str()));
    let mut words = text.rsplit(|c: char| !c.is_alphabetic());
    let month = words.find_map(|word| MONTHS.iter().position(|names| names.contains(&word)));
    let month = month.map(|index| (index + 1).to_string());
    let orders = match (&numbers[..], &month) {
        (&[a, b, c], None) => vec![[a, b, c], [c, a, b], [c, b, a]],
        (&[day, year], Some(month)) => vec![[year, month, day]],
        _ => Vec::new(),
    };
    let date = |[year, month, day]: [&str; 3]| {
        let year = match (year.len(), year.parse::<i16>().ok()?) {
            (4, year) => year,
            (2, year) if (2000 + year).abs_diff(near_year) <= 1 => 2000 + year,
            _ => return None,
        };
        Date::new(year, month.parse().ok()?, day.parse().ok()?).ok()
    };
    Vec::from_iter(BTreeSet::from_iter(orders.into_iter().filter_map(date)))
}

fn offset_of(zone: &str) -> Option<Offset> {
    let Some(digits) = zone.strip_prefix(['+', '-']) else {
        return Some(Offset::UTC);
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
            ("12/11/2026 10:30", Some(0)),
            ("01/02/2027 10:30", None),
            ("12/22/26 10:30", Some(2)),
            ("22/12/26 10:30", Some(2)),
            ("26/12/27 10:30", None),
            ("22/13/2026 10:30", None),
            ("2026-12-20 10:00 PST", None),
            ("2026-12-20 10:00 Eastern", None),
            ("2026-12-20 10:00 Nowhere/Town", None),
            ("2026-12-20 03:00 America/New_York", Some(0)),
            ("2026-12-20 13:00 America/New_York", Some(1)),
            ("2026-12-20 5:01 p.m.", Some(1)),
            ("2026/12/20 午後5:01", Some(1)),
            ("2026/12/20 午前12:30", Some(0)),
            ("5:01 PM, 20 December 2026", Some(1)),
            ("2026-12-20", None),
        ] {
            assert_eq!(deadline.days_until(time), days, "{time}");
        }
        assert!(Deadline::of_learner("Dec 22 2026 noon", Some(&deadline)).is_none());
        for (text, is_named) in [("Z", false), ("+00:00", false), (" Europe/Paris", true)] {
            let deadline: Deadline = format!("2026-12-20T17:00{text}").parse().unwrap();
            assert_eq!(deadline.has_named_zone(), is_named, "{text}");
        }
        let in_spring: Deadline = "2027-03-27 17:00 Europe/Paris".parse().unwrap();
        assert_eq!(in_spring.days_until("28 March 2027, 5:30 PM"), Some(1));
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
