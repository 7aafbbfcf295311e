//! The keys of a report in JSON. They are a contract: one may be added, and none renamed.
//!
//! The writing is spelled out because statuses and scores are derived, and so are no fields.

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::json;

use super::report::{CheckReport, Outcome, Report, Share, StepReport};

/// Of a report, and of the files of a class.
pub const FORMAT: u32 = 1;

/// Writes each `key: value`, unless it has an `=> condition` that is false.
macro_rules! entries {
    ($map:ident, $($key:literal: $value:expr $(=> $is_written:expr)?,)*) => {$(
        $(if $is_written)? {
            $map.serialize_entry($key, &$value)?;
        }
    )*};
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut map = to.serialize_map(None)?;
        entries! { map,
            "format": FORMAT,
            "lab": self.lab,
            "title": self.title,
            "source": self.source,
            "grader_version": self.grader_version,
            "status": self.status(),
            "score": self.score(),
            "max_score": self.max_score(),
            "engine": self.engine,
            "providers": self.providers => !self.providers.is_empty(),
            "sandbox": self.sandbox,
            "sandbox_gaps": self.sandbox_gaps => !self.sandbox_gaps.is_empty(),
            "learner": self.learner => self.learner.is_some(),
            "made_for": self.made_for => self.made_for.is_some(),
            "warnings": self.warnings,
            "adaptations": self.adaptations,
            "refusal": self.refusal,
            "notes": self.notes => !self.notes.is_empty(),
            "withheld": true => self.is_withheld,
            "drawing": self.drawing => self.drawing.is_some(),
            "seed": self.seed,
            "steps": self.steps,
        }
        map.end()
    }
}

impl Serialize for StepReport {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let share = |it: &Share| json!({ "check": it.check, "score": self.score_of(it), "max_score": it.points });
        let mut map = to.serialize_map(None)?;
        entries! { map,
            "id": self.id,
            "title": self.title,
            "status": self.status(),
            "score": self.score(),
            "max_score": self.points,
            "started": self.started,
            "task": self.task => self.task.is_some(),
            "task_is_markdown": true => self.task.is_some(),
            "check_points": Vec::from_iter(self.shares.iter().map(share)) => !self.shares.is_empty(),
            "hidden_checks": self.unpublished => self.unpublished > 0,
            "checks": self.checks,
        }
        map.end()
    }
}

impl Serialize for CheckReport {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut map = to.serialize_map(None)?;
        entries! { map,
            "id": self.id,
            "title": self.title,
            "status": self.outcome.status(),
            "hidden": true => self.is_hidden,
            "message": self.outcome.message(),
            "hint": self.outcome.failure().map_or("", |it| &it.hint),
            "commands": self.commands => !self.commands.is_empty(),
        }
        if let Outcome::Blocked { by, .. } = &self.outcome {
            entries! { map, "blocked_by": by => !by.is_empty(), }
        }
        if let Some(failure) = self.outcome.failure() {
            let mismatch = failure.mismatch.as_ref();
            let subject = mismatch.and_then(|it| it.subject.as_ref());
            entries! { map,
                "advice": failure.advice,
                "file": failure.file,
                "line": failure.line => failure.line.is_some(),
                "where": subject => subject.is_some(),
                "found": mismatch.map(|it| &it.found),
                "expected": mismatch.map(|it| &it.expected),
                "excerpt": failure.excerpt,
                "unfinished": true => failure.is_unfinished,
                "expectation": failure.expectation => failure.expectation.is_some(),
            }
        }
        map.end()
    }
}

/// GitHub's runner takes `##[` for a command anywhere in a log. JSON can spell it another way.
pub fn to_json(value: &impl Serialize) -> String {
    // Only a map with keys that are no strings fails to serialise.
    let json = serde_json::to_string_pretty(value).unwrap_or_default();
    json.replace("##[", r"#\u0023[") + "\n"
}
