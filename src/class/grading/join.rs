//! Opens the results of several labs, and has them written out together.

use std::path::{Path, PathBuf};

use super::merge;
use crate::base::{CommandError, UsageError, without_links};
use crate::class::marks::register::{Instructions, Register};
use crate::class::marks::term::{TermLab, name_the_unlisted};
use crate::class::platforms::Platform;
use crate::class::publish::{Published, publish_term};
use crate::class::store::manifest::{Manifest, Shard};
use crate::class::store::output::{claim, lock_to_read, manifest_in, record_in};
use crate::class::store::record::Record;

/// `assignments` are the gradebook's columns, one for each folder, or none to keep each lab's own.
pub fn join_labs(
    folders: &[PathBuf],
    assignments: &[String],
    destination: &Path,
    instructions: &Instructions,
) -> Result<Published, CommandError> {
    if !assignments.is_empty() && assignments.len() != folders.len() {
        return Err(CommandError::usage(
            "give `--assignment` once for each folder, in their order",
        ));
    }
    let (claim, mut record) = claim(destination, "", instructions.files())?;
    // A pattern such as `graded/*` takes in the output of the last run.
    let is_a_lab_s = |folder: &&PathBuf| without_links(folder) != without_links(destination);
    let _locks = lock_to_read(folders.iter().filter(is_a_lab_s))?;
    let mut labs: Vec<TermLab> = Vec::new();
    for (place, folder) in folders.iter().enumerate().filter(|(_, it)| is_a_lab_s(it)) {
        let manifest = whole_batch(folder)?;
        if let Some(given) = assignments.get(place) {
            record
                .assignments
                .insert(manifest.lab.clone(), given.clone());
        }
        let instructions = Instructions {
            assignment: record
                .assignments
                .get(&manifest.lab)
                .or(manifest.assignment.as_ref())
                .cloned(),
            points: manifest.points,
            ..instructions.clone()
        };
        let lab = open_lab(folder, manifest, instructions, &mut record, destination)?;
        require_new_column(&lab, &labs)?;
        labs.push(lab);
    }
    if labs.is_empty() {
        return Err(CommandError::usage(
            "name the output folder of at least one lab",
        ));
    }
    name_the_unlisted(&mut labs);
    let output = claim.open(&record)?;
    Ok(publish_term(&labs, record, output)?)
}

pub fn whole_batch(folder: &Path) -> Result<Manifest, UsageError> {
    let name = folder.display();
    match manifest_in(folder) {
        Some(manifest) if manifest.shard == Shard::WHOLE => Ok(manifest),
        Some(_) => Err(UsageError::new(format!(
            "{name} holds one shard; `merge` the shards first"
        ))),
        None => Err(UsageError::new(format!(
            "{name} holds no finished batch; run `batch` into it"
        ))),
    }
}

/// `joined` is the record of the joined output, which learns what this lab's import files have held.
fn open_lab(
    folder: &Path,
    manifest: Manifest,
    instructions: Instructions,
    joined: &mut Record,
    destination: &Path,
) -> Result<TermLab, CommandError> {
    let (manifest, rows) = merge::combine(&[(folder, manifest)])?;
    let mut record = record_in(folder)?;
    joined.written.absorb(std::mem::take(&mut record.written));
    record.absorb(Record {
        listed: joined.listed.clone(),
        ..Record::default()
    });
    let register = Register::open(instructions, &manifest.title, record, folder)?;
    if register.export_of(Platform::Moodle).is_some() {
        return Err(CommandError::usage(
            "a Moodle worksheet is for one assignment; give it to that lab's `batch`",
        ));
    }
    if register.instructions.roster.is_some() {
        joined.listed.clone_from(&register.record.listed);
    }
    let results = register.results_of_rows(manifest, rows)?;
    Ok(TermLab {
        relative_path: path_between(destination, folder),
        register,
        results,
    })
}

fn require_new_column(lab: &TermLab, earlier: &[TermLab]) -> Result<(), UsageError> {
    let title_of = |lab: &TermLab| Some(lab.register.export.as_ref()?.column.title.clone());
    let id = lab.id();
    let message = if earlier.iter().any(|other| other.id() == id) {
        format!("two folders hold the lab {id}; grade all of its submissions in one `batch`")
    } else if let Some(title) = title_of(lab).filter(|it| {
        earlier
            .iter()
            .any(|other| title_of(other).as_ref() == Some(it))
    }) {
        format!("two labs have the column `{title}`; give `--assignment` once for each folder")
    } else {
        return Ok(());
    };
    Err(UsageError::new(message))
}

/// A relative path, so that links still hold when the folders are moved together.
fn path_between(from: &Path, to: &Path) -> String {
    let (from, to) = (without_links(from), without_links(to));
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let up = from.iter().skip(shared).map(|_| "..".as_ref());
    PathBuf::from_iter(up.chain(to.iter().skip(shared)))
        .to_string_lossy()
        .into_owned()
}
