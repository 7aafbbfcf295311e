//! Which lab a command is about.

use std::collections::BTreeSet;

use crate::base::{UsageError, printable, shorten};

/// Those who may name the lab. The work's own marker is not here, since it is read later.
#[derive(Debug, Clone, Default)]
pub struct LabChoice {
    /// A flag, a variable, or the argument of `start`.
    pub asked: Option<String>,
    /// The lab that `start` began in this folder.
    pub started: Option<String>,
    /// Whether a flag or a variable has named the course, whose own lab then wins over one that was started.
    pub is_course_named: bool,
    /// From the user's settings file.
    pub configured: Option<String>,
    pub default: String,
}

impl LabChoice {
    /// An id, or the path of a lab's folder. `marked` is what the work says about itself, so it may
    /// pick only among the `known` labs, and only if nobody else has picked.
    pub fn pick<'a>(
        &'a self,
        marked: Option<&'a str>,
        known: &BTreeSet<String>,
    ) -> Result<&'a str, UsageError> {
        let named = [&self.asked, &self.started, &self.configured];
        match (named.into_iter().flatten().next(), marked) {
            (Some(lab), _) => Ok(lab),
            (None, None) => Ok(&self.default),
            (None, Some(lab)) if known.contains(lab) => Ok(lab),
            (None, Some(lab)) => Err(UsageError::new(tr!(
                "this work is for the lab `{lab}`, which is unknown here; give `--lab` or `--config`",
                lab = printable(&shorten(lab, 60))
            ))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_strongest_voice_picks_the_lab() {
        let known = BTreeSet::from(["marked".to_owned()]);
        let named = |lab: &'static str| Some(lab).filter(|lab| !lab.is_empty());
        for (asked, started, configured, marked, picked) in [
            ("asked", "started", "configured", "marked", Some("asked")),
            ("", "started", "configured", "marked", Some("started")),
            ("", "", "configured", "../unknown", Some("configured")),
            ("", "", "", "marked", Some("marked")),
            ("", "", "", "../unknown", None),
            ("", "", "", "", Some("default")),
        ] {
            let choice = LabChoice {
                asked: named(asked).map(Into::into),
                started: named(started).map(Into::into),
                configured: named(configured).map(Into::into),
                default: "default".into(),
                is_course_named: false,
            };
            assert_eq!(choice.pick(named(marked), &known).ok(), picked);
        }
    }
}
