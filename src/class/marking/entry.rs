//! One line of the marking page, on its way into `marks.csv`.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::{CommandError, printable};
use crate::class::marks::rulings::ruling;
use crate::class::sheets::adjustments::{Adjustment, COMMENT, points_in};
use crate::class::spelling::decimal;
use crate::class::store::manifest::Manifest;
use crate::class::store::marks_file;

/// As its two fields show it. Both are empty where there is no mark.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct MarkFields {
    pub points: String,
    pub reason: String,
}

#[derive(Deserialize)]
pub struct MarkEntry {
    pub submission: String,
    step: String,
    /// What the marker saw before they typed.
    was: MarkFields,
    now: MarkFields,
}

pub enum EntryOutcome {
    Saved(MarkFields),
    /// With what somebody else has saved in the meantime.
    Overtaken(MarkFields),
}

impl MarkFields {
    pub fn of(mark: Option<&Adjustment>) -> Self {
        mark.map_or_else(Self::default, |it| Self {
            points: it.points.map(decimal).unwrap_or_default(),
            reason: it.reason.clone(),
        })
    }
}

impl MarkEntry {
    pub fn save(&self, folder: &Path, manifest: &Manifest) -> Result<EntryOutcome, CommandError> {
        let mark = self.as_mark(manifest).map_err(CommandError::usage)?;
        let (now, mut found) = (MarkFields::of(Some(&mark)), MarkFields::default());
        let is_saved = marks_file::save(folder, &mark, |old| {
            found = MarkFields::of(old);
            found == self.was || found == now
        })?;
        Ok(if is_saved {
            EntryOutcome::Saved(now)
        } else {
            EntryOutcome::Overtaken(found)
        })
    }

    fn as_mark(&self, manifest: &Manifest) -> Result<Adjustment, String> {
        if !manifest.submissions.contains(&self.submission) {
            return Err("the class has no such submission".to_owned());
        }
        let reason = printable(self.now.reason.replace("\r\n", "\n").trim());
        let points = match self.now.points.trim() {
            "" if reason.is_empty() || self.step == COMMENT => None,
            "" => return Err("it needs points too".to_owned()),
            typed => Some(points_in(typed).map_err(|cause| format!("it has {cause}"))?),
        };
        let mark = Adjustment {
            place: String::new(),
            submission: self.submission.clone(),
            step: self.step.clone(),
            points,
            reason,
        };
        ruling(&mark, manifest)?;
        Ok(mark)
    }
}
