//! Finds the work among all that a learner handed in: under wrapper folders, in an archive, beside
//! screenshots.
//!
//! Each folder with something of the lab in it is a candidate. The latest upload wins, then the most
//! complete, then the one nearest the top. A tie between different work is refused, since a guess
//! could cost points.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::submission::Submission;
use super::work_pattern::{WorkPart, WorkPattern};
use crate::base::{Fault, Limits, Result, printable, shorten};
use crate::files::archive::is_meant_as_archive;
use crate::files::clutter::is_litter;
use crate::files::{Digests, Entry, FileKind, RelPath, Tree};
use crate::lab::Lab;

/// Each may unpack to the limit on a whole submission.
const MAX_ARCHIVES: usize = 8;

pub struct Search<'a> {
    pattern: &'a WorkPattern,
    limits: Limits,
    candidates: Vec<Candidate>,
    /// What to grade if there is no candidate: an archive rather than the folder that it is in.
    fallback: Option<Submission>,
    /// Why uploads could not be opened.
    pub refusals: Vec<Fault>,
    archives_seen: usize,
    folders_seen: usize,
}

struct Candidate {
    submission: Submission,
    /// The way to it, as the learner would know it.
    name: PathBuf,
    order: u64,
    /// The weight of its likeness to the lab.
    evidence: usize,
}

/// The work in this folder or archive.
pub fn work_at(path: &Path, lab: &Lab, limits: Limits) -> Result<Submission> {
    locate_work(Submission::open(path, limits)?, lab)
}

/// Takes a folder as the work, and finds the work in an archive.
pub fn locate_work(opened: Submission, lab: &Lab) -> Result<Submission> {
    if !opened.is_archive() {
        return Ok(opened.taken_as_work(&lab.id, lab.workdir.as_deref()));
    }
    let pattern = WorkPattern::of(lab);
    let mut search = Search::new(&pattern, *opened.folder.limits());
    search.walk(&opened, Path::new(""), 0)?;
    search.best()
}

impl<'a> Search<'a> {
    pub fn new(pattern: &'a WorkPattern, limits: Limits) -> Self {
        Self {
            pattern,
            limits,
            candidates: Vec::new(),
            fallback: None,
            refusals: Vec::new(),
            archives_seen: 0,
            folders_seen: 0,
        }
    }

    /// Looks through a folder or an archive, which the learner calls `name`. A higher `order` is a
    /// later upload.
    pub fn add(&mut self, path: &Path, name: impl AsRef<Path>, order: u64) -> Result<()> {
        self.archives_seen += usize::from(!path.is_dir());
        match Submission::open(path, self.limits) {
            Ok(opened) => self.walk(&opened, name.as_ref(), order)?,
            Err(fault @ Fault::Grader(_)) => return Err(fault),
            Err(fault) => self.refusals.push(fault),
        }
        Ok(())
    }

    fn walk(&mut self, opened: &Submission, name: &Path, order: u64) -> Result<()> {
        if !self.fallback.as_ref().is_some_and(Submission::is_archive) {
            self.fallback = Some(opened.below(&RelPath::default())?);
        }
        let mut pending = vec![RelPath::default()];
        while let Some(dir) = pending.pop()
            && self.folders_seen < self.limits.file_count
        {
            self.folders_seen += 1;
            let mut below = self.visit(opened, &dir, name, order)?;
            below.retain(|it| it.depth() < self.limits.depth);
            pending.extend(below);
        }
        Ok(())
    }

    /// Looks at one folder, and returns those in it that may have the work below them.
    fn visit(
        &mut self,
        opened: &Submission,
        dir: &RelPath,
        name: &Path,
        order: u64,
    ) -> Result<Vec<RelPath>> {
        // If this is past a limit, the checks will say so.
        let mut entries = opened.folder.list(dir).unwrap_or_default();
        entries.retain(|entry| !is_litter(entry.path.name()));
        let mut likeness = self.pattern.likeness_in(&opened.folder, dir);
        // A wrapper may happen to have the name of a part of the work. Then more of the lab's paths
        // are found in it than beside it.
        if let [only] = Vec::from_iter(likeness.parts.keys())[..]
            && self
                .pattern
                .likeness_in(&opened.folder, &dir.join(only)?)
                .paths
                > likeness.paths
        {
            likeness.parts.clear();
        }
        let is_own = |entry: &Entry| likeness.parts.contains_key(entry.path.name());
        let (mut own, other): (Vec<_>, Vec<_>) = entries.into_iter().partition(is_own);
        if !own.is_empty() || self.pattern.is_folder_name(dir.name()) {
            let submission = opened.below(dir)?;
            let marked = submission.marked_lab();
            if marked.is_some_and(|lab| lab != self.pattern.lab) {
                self.fallback = Some(submission);
                return Ok(Vec::new());
            }
            let was_packed = submission.marker.is_some() && opened.is_archive();
            self.candidates.push(Candidate {
                submission,
                name: name.join(dir),
                order,
                evidence: likeness.weight(),
            });
            // What `pack` made is the work, whatever lies in it.
            if was_packed {
                return Ok(Vec::new());
            }
        }
        for file in other.iter().filter(|entry| entry.kind == FileKind::File) {
            let path = opened.folder.root().join(&file.path);
            if self.archives_seen < MAX_ARCHIVES && is_meant_as_archive(&path) {
                self.add(&path, name.join(&file.path), order)?;
            }
        }
        own.retain(|entry| likeness.parts[entry.path.name()] != WorkPart::OfAnyRepository);
        Ok(self.wrappers(&own, other))
    }

    /// The folders to look into next. `own` are the entries that belong to the lab.
    fn wrappers(&self, own: &[Entry], mut other: Vec<Entry>) -> Vec<RelPath> {
        other.retain(|entry| entry.kind == FileKind::Dir && !entry.path.name().starts_with('.'));
        let has_lab_s_name = |entry: &&Entry| self.pattern.is_folder_name(entry.path.name());
        let mut named = other.iter().find(has_lab_s_name);
        // Beside files of the work, a folder that the lab reads is part of it, whatever its name.
        if own.iter().all(|entry| entry.kind == FileKind::Dir) {
            named = named.or(own.iter().find(has_lab_s_name));
        }
        match named {
            Some(dir) => vec![dir.path.clone()],
            None if own.is_empty() => other.into_iter().map(|dir| dir.path).collect(),
            None => Vec::new(),
        }
    }

    /// For what a platform has collected. A zero would go straight into its gradebook, so an upload
    /// with nothing of a lab in it is for a person to look at.
    pub fn best_of_upload(self) -> Result<Submission> {
        if self.is_fruitless() {
            let reason = tr!("The upload holds no archive and no file of the lab.");
            return Err(Fault::wrong(reason));
        }
        self.best()
    }

    /// Whether there is no archive, no repository and nothing of a lab.
    fn is_fruitless(&self) -> bool {
        let is_something = |found: &Submission| {
            found.is_archive()
                || found.marker.is_some()
                || found.folder.root().join(".git").is_dir()
        };
        let has_fallback = self.fallback.as_ref().is_some_and(is_something);
        self.candidates.is_empty() && self.refusals.is_empty() && !has_fallback
    }

    pub fn best(mut self) -> Result<Submission> {
        self.candidates.sort_by_key(Candidate::rank);
        let Some(mut best) = self.candidates.pop() else {
            return self.without_work();
        };
        // One stray file is no reason to grade without the archive that it came with.
        let is_lone_file = best.evidence == 1 && !best.submission.is_archive();
        let is_stray = best.evidence == 0 || is_lone_file;
        if is_stray && !self.refusals.is_empty() {
            return self.without_work();
        }
        if let Some(rival) = self.candidates.iter().rfind(|other| other.rivals(&best)) {
            let first = best.shown_name();
            let second = rival.shown_name();
            if rival.rank() == best.rank() {
                let reason = tr!(
                    "Both {first} and {second} hold work. Hand in only one.",
                    first,
                    second
                );
                return Err(Fault::wrong(reason));
            }
            let warning = tr!(
                "Both {first} and {second} hold work. The first was graded.",
                first,
                second
            );
            best.submission.warnings.push(warning);
        }
        if let Some(all) = best.submission.folder.left_out_around(&RelPath::default()) {
            best.submission.folder.list(all)?;
        }
        for refusal in self.refusals {
            let warning = printable(&refusal.to_string());
            best.submission.warnings.push(warning);
        }
        let WorkPattern { lab, workdir, .. } = self.pattern;
        Ok(best.submission.taken_as_work(lab, workdir.as_deref()))
    }

    fn without_work(self) -> Result<Submission> {
        let nothing = tr!("No file of the lab was found.");
        if let Some(refusal) = self.refusals.into_iter().next() {
            return Err(refusal);
        }
        let mut fallback = self.fallback.ok_or(Fault::wrong(&nothing))?;
        // The work may well be in a folder that was too large to look into.
        for folder in fallback.folder.left_out() {
            fallback.folder.list(folder)?;
        }
        if fallback.marker.is_none() {
            fallback.warnings.push(nothing);
        }
        let WorkPattern { lab, workdir, .. } = self.pattern;
        Ok(fallback.taken_as_work(lab, workdir.as_deref()))
    }
}

impl Candidate {
    /// Higher is better.
    fn rank(&self) -> (u64, usize, Reverse<usize>) {
        let depth = self.way().components().count();
        (self.order, self.evidence, Reverse(depth))
    }

    /// Whether this is other work than the best, and more than a stray file beside it.
    fn rivals(&self, best: &Self) -> bool {
        let is_stray = self.evidence <= 1 && self.order == best.order && self.rank() < best.rank();
        let content = |it: &Self| Digests::of(&it.submission.folder).ok().map(|it| it.content);
        !is_stray && content(self).is_none_or(|own| Some(own) != content(best))
    }

    /// Its name without any `.`.
    fn way(&self) -> PathBuf {
        self.name.iter().filter(|part| *part != ".").collect()
    }

    fn shown_name(&self) -> String {
        match &*self.way().to_string_lossy() {
            "" => RelPath::default().as_folder(),
            way => printable(&shorten(way, 120)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Fixture, default_settings, pattern_of};

    /// Which of these files is the `a.txt` of the work, and the warnings. Or else the refusal.
    fn find(files: &str) -> String {
        let pattern = pattern_of("a.txt b.txt app/c.txt .gitignore .git");
        let upload = Fixture::with_files(files);
        let mut search = Search::new(&pattern, default_settings().limits);
        search.add(upload.path(), "", 0).unwrap();
        match search.best() {
            Ok(work) => {
                let file = std::fs::read_to_string(work.folder.root().join("a.txt"));
                file.unwrap_or_default() + &work.warnings.concat()
            }
            Err(refusal) => refusal.to_string(),
        }
    }

    #[test]
    fn the_work_is_found_under_any_wrapper() {
        for (files, work) in [
            ("a.txt old/a.txt old/b.txt", "a.txt"),
            ("x/y/a.txt pictures/1.png __MACOSX/a.txt", "x/y/a.txt"),
            (".gitignore x/a.txt x/b.txt", "x/a.txt"),
            (".git/HEAD .gitignore x/a.txt", "x/a.txt"),
            ("a.txt trial/a.txt trial/b.txt", "trial/a.txt"),
            ("app/a.txt app/b.txt", "app/a.txt"),
            ("x.tf/a.txt", "x.tf/a.txt"),
            ("x/app/c.txt x/app/a.txt", ""),
        ] {
            assert_eq!(find(files), work, "{files}");
        }
    }

    #[test]
    fn a_doubt_is_told_and_a_tie_is_refused() {
        for (files, words) in [
            (
                "x/a.txt y/a.txt",
                "Both x and y hold work. Hand in only one.",
            ),
            (
                "x/a.txt x/b.txt y/z/a.txt y/z/b.txt",
                "x/a.txtBoth x and y/z",
            ),
            ("a.txt broken.zip", "The archive broken.zip was not graded."),
            (
                ".git/HEAD .gitignore broken.zip",
                "The archive broken.zip was not graded.",
            ),
            ("essay.pdf", "No file of the lab was found."),
        ] {
            assert!(find(files).starts_with(words), "{}", find(files));
        }
    }
}
