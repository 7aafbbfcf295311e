//! Puts the shards of one class together.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::base::{Fault, Result, UsageError, interrupt, join};
use crate::class::store::manifest::{Manifest, Shard};
use crate::class::store::output::{manifest_in, record_in, report_in};
use crate::class::store::record::Record;
use crate::class::store::row::{ClassRow, StoredReport};

/// A folder that a batch wrote, and what that batch graded.
pub type ShardOutput<'a> = (&'a Path, Manifest);

const MOST_NAMED_AS_MISSING: usize = 100;

/// Fails with every complaint, unless these are the shards of one batch, each once.
pub fn open(folders: &[PathBuf]) -> Result<Vec<ShardOutput<'_>>, UsageError> {
    let mut shards: Vec<ShardOutput<'_>> = Vec::new();
    let mut complaints = Vec::new();
    for folder in folders {
        let name = folder.display();
        let Some(manifest) = manifest_in(folder) else {
            complaints.push(format!(
                "{name} holds no finished batch; run `batch` into it again"
            ));
            continue;
        };
        if let Some((other, first)) = shards.first() {
            let other = other.display();
            for what in differences(&manifest, first) {
                complaints.push(format!("{name} was graded with {what} than {other}"));
            }
        }
        shards.push((folder, manifest));
    }

    let count = shards.first().map_or(0, |(_, first)| first.shard.count);
    let mut holders: BTreeMap<Shard, Vec<_>> = BTreeMap::new();
    for (folder, Manifest { shard, .. }) in &shards {
        holders.entry(*shard).or_default().push(folder.display());
    }
    let all = (0..count).map(|index| Shard { index, count });
    let missing = all.filter(|shard| !holders.contains_key(shard));
    for shard in missing.take(MOST_NAMED_AS_MISSING) {
        complaints.push(format!("shard {shard} is missing"));
    }
    for (shard, folders) in holders {
        if shard.count == count && folders.len() > 1 {
            let folders = join(folders, ", ");
            complaints.push(format!("shard {shard} is repeated: {folders}"));
        }
    }
    UsageError::all(complaints.into_iter().map(UsageError::new))?;
    Ok(shards)
}

fn differences(a: &Manifest, b: &Manifest) -> impl Iterator<Item = &'static str> {
    let other_lab = "another lab, or another version of the lab or the grader,";
    let differences = [
        (a.lab_digest != b.lab_digest).then_some(other_lab),
        (a.class_digest != b.class_digest).then_some("other submissions"),
        (a.settings_digest != b.settings_digest).then_some("another engine or other limits"),
        (a.shard.count != b.shard.count).then_some("another number of shards"),
    ];
    differences.into_iter().flatten()
}

/// The manifest and the rows of the whole class.
pub fn combine(shards: &[ShardOutput<'_>]) -> Result<(Manifest, Vec<ClassRow>)> {
    let Some((_, first)) = shards.first() else {
        return Err(Fault::grader("There is nothing to merge."));
    };
    let mut manifest = first.clone();
    let mut rows: Vec<ClassRow> = Vec::new();
    for_each_report(shards, |_, stored| {
        // The first release did not list them.
        manifest.step_points = stored.report.steps.iter().map(|step| step.points).collect();
        rows.push(stored.into());
        Ok(())
    })?;
    rows.sort_by(|a, b| a.sender.name.cmp(&b.sender.name));
    manifest.shard = Shard::WHOLE;
    manifest.submissions = rows.iter().map(|row| row.sender.name.clone()).collect();
    manifest
        .warnings
        .extend(shards.iter().flat_map(|(_, it)| it.warnings.clone()));
    Ok((manifest, rows))
}

pub fn for_each_report(
    shards: &[ShardOutput<'_>],
    mut take: impl FnMut(&Path, StoredReport) -> Result<()>,
) -> Result<()> {
    for (folder, manifest) in shards {
        let is_whole = |it: &StoredReport| it.report.steps.len() == manifest.steps.len();
        for name in &manifest.submissions {
            interrupt::check()?;
            let Some(stored) = report_in(folder, name).filter(is_whole) else {
                let folder = folder.display();
                return Err(Fault::grader(format!(
                    "The report of {name} in {folder} is missing or damaged. Run `batch` into it again."
                )));
            };
            take(folder, stored)?;
        }
    }
    Ok(())
}

/// What the shards remember. Where they differ, what was given last counts. But adjustments that
/// differ are refused unless `are_replaced`, since one would be dropped.
pub fn record(shards: &[ShardOutput<'_>], are_replaced: bool) -> Result<Record, UsageError> {
    let mut all = Record::default();
    for (folder, _) in shards {
        let own = record_in(folder)?;
        let (theirs, others) = (own.adjustments(), all.adjustments());
        if !are_replaced && !theirs.is_empty() && !others.is_empty() && theirs != others {
            let folder = folder.display();
            return Err(UsageError::new(format!(
                "{folder} was given other adjustments than another shard; give `merge` the right ones with `--adjustments`"
            )));
        }
        all.absorb(own);
    }
    Ok(all)
}
