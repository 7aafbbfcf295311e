//! Work that came through Git. A checkout lacks all that `.gitignore` keeps out, so its hand-in
//! branch is graded if it has one.

use std::sync::Arc;

use super::marker::MARKER;
use super::sealed::open_sealed;
use super::submission::Submission;
use crate::base::Result;
use crate::files::{FileKind, Lack, RelPath, TempFolder, Tree};
use crate::git::{BRANCH, Checkout, History, copy_repository};
use crate::lab::{Lab, Reads};
use crate::settings::CourseKey;
use crate::terraform::names;

/// Who is having the work graded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Requester {
    /// The learner, in a folder where they have begun the lab.
    Owner,
    /// Somebody at a terminal, who may be the learner.
    Anybody,
    /// CI, or an instructor with a class.
    Course,
}

/// Notes the commit. If this is a checkout, and not the folder where the work is being done, it
/// also turns to the hand-in, and opens what is sealed there.
pub fn follow(
    mut submission: Submission,
    lab: &Lab,
    requester: Requester,
    key: &CourseKey,
) -> Result<Submission> {
    submission.note_left_out();
    let mut work = work_in_git(submission, lab, requester)?;
    work.folder.has_modes &= work.checkout.is_none() && work.branch.is_none();
    open_sealed(&mut work, key)?;
    Ok(work)
}

fn work_in_git(mut submission: Submission, lab: &Lab, requester: Requester) -> Result<Submission> {
    let Some(checkout) = Checkout::around(&submission.folder, submission.boundary()) else {
        if is_export(&submission, requester) {
            submission.checkout = Checkout::exported(&submission.folder);
        }
        return Ok(submission);
    };
    submission.commit = checkout.head.map(|id| id.to_string());
    let reads_history = Reads::of(lab).include_history();
    let was_packed = submission.is_archive() && submission.marker.is_some() && reads_history;
    if was_packed || is_working_folder(&submission, &checkout, requester) {
        return Ok(submission);
    }
    match open_hand_in(&checkout, lab, reads_history)? {
        Some(hand_in) if requester != Requester::Course && was_made_in(&hand_in, &submission) => {}
        Some(mut hand_in) => {
            hand_in.warnings.splice(..0, submission.warnings);
            return Ok(hand_in);
        }
        None => {
            for path in &checkout.hollow {
                submission
                    .folder
                    .blanks
                    .add(path.clone(), FileKind::Dir, Lack::Gitlink);
            }
            submission.checkout = Some(checkout);
        }
    }
    Ok(submission)
}

fn is_working_folder(submission: &Submission, checkout: &Checkout, requester: Requester) -> bool {
    let work = &submission.folder;
    let mut untracked = work.work_files().unwrap_or_default();
    untracked.retain(|path| !checkout.tracks(path) && !work.blanks.has(path));
    let has_untracked = |is_kind: fn(&str) -> bool| untracked.iter().any(|it| is_kind(it.name()));
    // No clone has a state that Git does not track.
    if has_untracked(names::is_state) {
        return true;
    }
    match requester {
        Requester::Owner => true,
        Requester::Course => submission.is_archive() && !checkout.has_remote(),
        Requester::Anybody => {
            !checkout.has_remote()
                || was_made_in(submission, submission)
                || has_untracked(names::is_sign_of_work)
                || checkout.is_edited(work)
        }
    }
}

/// Whether the marker of `work` says that it was last started or packed in that very folder.
fn was_made_in(work: &Submission, place: &Submission) -> bool {
    let origin = work.marker.as_ref().and_then(|it| it.origins.first());
    origin.is_some_and(|origin| origin == place.folder.root())
}

/// A lock file shows that `init` has run. If nothing else of the engine's is there, then it was
/// filtered out.
fn is_export(submission: &Submission, requester: Requester) -> bool {
    let entries = submission.folder.work().unwrap_or_default();
    let has = |is_kind: fn(&str) -> bool| entries.iter().any(|it| is_kind(it.path.name()));
    (submission.is_archive() || requester == Requester::Course)
        && has(|name| name == names::LOCK_FILE)
        && !has(|name| name == names::DATA_DIR || names::is_state(name))
}

/// `None` if the checkout has no hand-in of this lab for this folder.
fn open_hand_in(checkout: &Checkout, lab: &Lab, reads_history: bool) -> Result<Option<Submission>> {
    let Some(history) = History::with_hand_in(&checkout.top)? else {
        return Ok(None);
    };
    let files = Arc::new(TempFolder::new(*checkout.top.limits())?);
    let Some(found) = history.check_out_hand_in(&checkout.way, &files.folder)? else {
        return Ok(None);
    };
    let whole = Submission::of_temporary(Arc::clone(&files))?;
    let Some(work) = packed_work(whole, lab)? else {
        return Ok(None);
    };
    if reads_history && checkout.way.is_root() && work.folder.root() == files.folder.root() {
        copy_repository(&checkout.top, &files.folder)?;
        work.folder.list_anew();
    }
    let mut hand_in = work.taken_as_work(&lab.id, lab.workdir.as_deref());
    hand_in.note_left_out();
    hand_in.commit = Some(found.commit);
    hand_in.branch = Some(BRANCH);
    if found.is_out_of_date {
        hand_in.warnings.push(tr!(
            "The branch {branch} was graded, and it is older than the work that was committed since. Run `iac-grader pack --git` again, and push it.",
            branch = BRANCH
        ));
    }
    Ok(Some(hand_in))
}

/// What `pack` has marked in a hand-in: its top, or else the one folder that has this lab's work. The
/// checked-out branch may have no such folder.
fn packed_work(whole: Submission, lab: &Lab) -> Result<Option<Submission>> {
    if whole.folder.is_file(&RelPath::new(MARKER)?)? {
        return Ok(Some(whole));
    }
    let mut found = Vec::new();
    for path in whole.folder.work_files()? {
        if path.name() == MARKER {
            let work = whole.below(&path.parent())?;
            found.extend((work.marked_lab() == Some(&lab.id)).then_some(work));
        }
    }
    Ok(found.pop().filter(|_| found.is_empty()))
}
