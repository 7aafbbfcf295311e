//! What the status in Moodle's worksheet says, in English, French and Japanese.

use regex::regex;

use crate::base::folded;
use crate::class::platforms::Receipt;

/// As in `Submitted for grading - 3 days 2 hours late - Graded`.
pub fn read(cell: &str) -> Receipt {
    let status = folded(cell);
    let late = status
        .split(" - ")
        .find(|part| regex!(r"\blate\b|\ben retard\b|遅く提出|遅れ").is_match(part));
    let is_submitted = regex!("^(submitted|remis pour|評定のために提出済み)").is_match(&status);
    Receipt {
        is_marked_late: late.is_some(),
        days_late: late.map_or(is_submitted.then_some(0), days_begun),
        is_extended: regex!("extension|prolong|délai supplémentaire|延長").is_match(&status),
        is_draft: regex!("^(draft|reopened|brouillon|r(é)?ouvert|下書き|再オープン)")
            .is_match(&status),
        ..Receipt::default()
    }
}

/// Moodle rounds down, so `1 day late` is in its second day.
fn days_begun(words: &str) -> Option<u32> {
    let amount = regex!(
        r"([0-9]{1,4}) ?(?:(years?|ans?|年)|(days?|jours?|日)|hours?|heures?|min|s|時間|分|秒)"
    );
    let days = amount.captures_iter(words).map(|found| {
        let length = if found.get(2).is_some() {
            365
        } else {
            found.get(3).is_some().into()
        };
        found[1].parse::<u32>().unwrap_or(0) * length
    });
    days.reduce(u32::saturating_add)
        .map(|whole| whole.saturating_add(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_gives_the_days_that_have_begun() {
        for (status, days, is_draft) in [
            ("Submitted for grading -  - ", Some(0), false),
            (
                "Submitted for grading - 3 days 2 hours late -  - ",
                Some(4),
                false,
            ),
            (
                "Submitted for grading - 1 day late - Extension granted until: 25 December 2026",
                Some(2),
                false,
            ),
            (
                "Remis pour évaluation - En retard de 5 min 1 s",
                Some(1),
                false,
            ),
            (
                "評定のために提出済み - 2 日 3 時間 遅く提出",
                Some(3),
                false,
            ),
            ("Submitted for grading - late", None, false),
            ("Draft (not submitted) -  - ", None, true),
            ("下書き (未提出)", None, true),
            ("No submission", None, false),
        ] {
            let receipt = read(status);
            assert_eq!(
                (receipt.days_late, receipt.is_draft),
                (days, is_draft),
                "{status}"
            );
        }
    }
}
