//! Spoils each file that the learner makes and a check reads, to find the checks that do not notice.

use super::case::{PendingCase, Verdict, broken, holds};
use super::trial::{Trial, TrialWork};
use super::walkthrough::Walkthrough;
use crate::base::{OrGraderFault, Result, join};
use crate::files::{Entry, FileKind, FileUse, Folder, Journal, RelPath, Tree};

/// A file that the solution adds or changes, and that some check reads. Or else a repository's `.git`.
pub struct LearnerFile {
    pub path: RelPath,
    /// `None` for `.git`.
    pub bytes: Option<Vec<u8>>,
    /// Indices into `Lab::checks`.
    pub readers: Vec<usize>,
    pub uses: Vec<FileUse>,
}

/// `journals` has what each check read of the solution.
pub fn learner_made(done: &Walkthrough<'_>, journals: &[Journal]) -> Result<Vec<LearnerFile>> {
    let starter = done.after(0).folder();
    let solved = done.last().folder();
    let mut files = Vec::new();
    for Entry { path, kind, .. } in solved.work()? {
        let bytes = match kind {
            FileKind::File => Some(solved.read(&path)?),
            _ if path.name() == ".git" => None,
            _ => continue,
        };
        let reads = Vec::from_iter(journals.iter().map(|journal| journal.reads_of(&path)));
        let readers = Vec::from_iter((0..reads.len()).filter(|check| !reads[*check].is_empty()));
        let is_given = bytes.is_some() && starter.read(&path).ok() == bytes;
        if !readers.is_empty() && !is_given {
            files.push(LearnerFile {
                path,
                bytes,
                readers,
                uses: reads.concat(),
            });
        }
    }
    Ok(files)
}

/// The checks in `unproven` have not failed yet, so they run even when another has caught the
/// sabotage.
pub fn cases<'t>(
    done: &'t Walkthrough<'_>,
    second: &Walkthrough<'_>,
    files: &'t [LearnerFile],
    unproven: &'t [usize],
) -> Vec<PendingCase<'t>> {
    let mut cases = Vec::new();
    for file in files {
        // Each way has the file's new content.
        let mut ways = vec![("deleted", None)];
        if file.bytes.is_some() {
            let of_second_run = second.last().folder().read(&file.path).ok();
            ways.push(("emptied", Some(Vec::new())));
            ways.extend(of_second_run.map(|bytes| ("swapped", Some(bytes))));
            ways.retain(|(_, bytes)| *bytes != file.bytes);
        }
        for (how, bytes) in ways {
            let name = format!("{how} {}", file.path);
            cases.push(PendingCase::new(name, move |trial| {
                let work = trial.submit(done.last())?;
                spoil(&work.folder, file, bytes.as_deref())?;
                require_caught(trial, &work, file, unproven)
            }));
        }
    }
    cases
}

fn spoil(work: &Folder, file: &LearnerFile, bytes: Option<&[u8]>) -> Result<()> {
    let spoiled = match (bytes, &file.bytes) {
        (Some(bytes), _) => work.handle().write(&file.path, bytes),
        (None, Some(_)) => work.handle().remove_file(&file.path),
        (None, None) => work.handle().remove_dir_all(&file.path),
    };
    spoiled.could_not(format_args!("spoil {}", file.path))
}

fn require_caught(
    trial: &Trial<'_>,
    work: &TrialWork,
    file: &LearnerFile,
    unproven: &[usize],
) -> Result<Verdict> {
    let lab = trial.lab();
    match trial.first_miss(work, &file.readers, unproven) {
        Ok(Some(miss)) => return holds(format!("caught by {}", miss.culprit)),
        // Without the file, the grader has had to guess.
        Err(_) if lab.build.is_some() => return holds("gets no score"),
        outcome => outcome?,
    };
    let readers = join(file.readers.iter().map(|check| lab.name_of(*check)), ", ");
    broken(format!("survives, although it is read by {readers}"))
}
